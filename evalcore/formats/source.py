"""A file being read: its bytes as text, lines, JSON or a table, and the place to blame for an error."""

import glob
import hashlib
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any, Protocol, TypeVar

from evalcore.errors import InvalidInput, listing
from evalcore.formats import archives, decoding, delimited, json_values, language_names, table
from evalcore.formats.coded import Column, Places, firsts
from evalcore.formats.content import Content
from evalcore.formats.grid import Grid
from evalcore.formats.lines import Lines, tidied
from evalcore.formats.table import Cell, Table
from evalcore.store.operation import Progress, quietly

T = TypeVar("T", covariant=True)
CONTAINERS = ("csv", "tsv", "tsv-quoted", "tsv-unquoted", "xlsx", "json", "jsonl", "parquet")


@dataclass(frozen=True)
class Upload:
    """A file that is not on disk."""

    name: str
    data: bytes = field(repr=False)


File = Upload | Path | str


@dataclass
class Reading:
    """What the user said about a file. Whatever is unset is recognised from the file."""

    language: str | None = None
    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    model_name: str | None = None  # for outputs whose model the file does not name
    has_model_files: bool = False  # whether other files bring outputs for it
    stored_language: str | None = None  # of the dataset that it is added to

    def __post_init__(self) -> None:
        self.language = language_names.normalise(self.language) if self.language else None


class Numbered(Protocol[T]):
    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[tuple[int, T]]: ...


class Located(InvalidInput):
    """Its message already names the file."""


class Source:
    """A folder or an archive stands for its only file, or for the one named as the `sheet`.

    With several files it remains a `folder`, which only the readers of whole folders can read.
    """

    def __init__(self, file: File, reading: Reading, progress: Progress = quietly) -> None:
        self.reading, self.progress = reading, progress
        self.name = file.name if isinstance(file, Upload) else Path(file).resolve().name
        self.notes: list[str] = []
        self.sheets: list[str] = []
        self.row: int | None = None
        self.folder: archives.Folder | None = None
        # Where `nearby` looks: a folder on disk, or a path inside a folder or archive that was opened.
        self._home: Path | tuple[archives.Folder, str] | None = None
        progress(0, f"Opening {self.name}")
        with self.blamed():
            self._open(file if isinstance(file, Upload) else Path(file))
            self._hash = hashlib.sha256()
            for block in self.content.blocks():
                self._hash.update(block)

    def _open(self, file: Upload | Path) -> None:
        self.content = Content()
        if isinstance(file, Path) and file.is_dir():
            folder: archives.Folder | None = archives.of_directory(file)
        else:
            self.content = archives.decompressed(Content(file.data if isinstance(file, Upload) else file))
            folder = archives.of_archive(self.content)
        if folder is None:
            self.name, self._home = file.name, file.parent if isinstance(file, Path) else None
            return
        if not folder.names:
            raise InvalidInput("It holds no files.")
        wanted = [name for name in folder.names if self.reading.sheet in (name, PurePosixPath(name).name)]
        if len(chosen := wanted or folder.names) > 1:
            self.folder, self._home, self.content, self.sheets = folder, (folder, ""), Content(), folder.names
            return
        self.name, self.content = PurePosixPath(chosen[0]).name, Content(folder.read(chosen[0]))
        self._home = folder, posixpath.dirname(chosen[0])
        if wanted:
            self.reading, self.sheets = replace(self.reading, sheet=None), list(dict.fromkeys(wanted + folder.names))

    @property
    def digest(self) -> str:
        return (self.folder.hash if self.folder else self._hash).hexdigest()

    def member(self, name: str) -> "Source":
        """One file of this folder, by its path in it."""
        assert self.folder
        return self._inside(self.folder, name)

    def nearby(self, pattern: str) -> list["Source"]:
        """The files that belong with this one, by a pattern from its own folder, such as `../tasks/*.json`."""
        if isinstance(self._home, Path):
            return [self.companion(path) for path in sorted(self._home.glob(pattern)) if path.is_file()]
        if self._home is None:
            return []
        folder, start = self._home
        wanted = posixpath.normpath(posixpath.join(glob.escape(start), pattern))
        names = (name for name in folder.names if name.count("/") == wanted.count("/") and fnmatchcase(name, wanted))
        return [self._inside(folder, name) for name in names]

    def companion(self, file: File) -> "Source":
        """Another file of the same import, whose notes are shown with this one's."""
        other = Source(file, Reading(self.reading.language, encoding=self.reading.encoding))
        other.notes = self.notes
        return other

    def _inside(self, folder: archives.Folder, name: str) -> "Source":
        other = self.companion(Upload(name, folder.read(name)))
        other._home = folder, posixpath.dirname(name)
        return other

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Readers raise only the cause and the mend. This adds the file and the row."""
        try:
            yield
        except Located:
            raise
        except InvalidInput as error:
            raise Located(f"{self.name}{f', row {self.row}' if self.row else ''}: {error}") from None

    def walk(self, rows: Numbered[T], doing: str = "Reading") -> Iterator[T]:
        """Each value, while its number is the row to blame."""
        for done, (self.row, value) in enumerate(rows):
            if not done % 10_000:
                self.progress(done / len(rows), f"{doing} {self.name}")
            yield value
        self.row = None

    def parsed(self, column: Column, numbers: Places, parse: Callable[[Cell], T]) -> Iterator[list[T]]:
        """Each different cell, some at a time. The first row that has a bad one is to blame."""
        done = 0
        for cells in column.batches():
            self.progress(done / len(column.values), f"Checking {self.name}")
            found: list[T] = []
            try:
                found.extend(map(parse, cells))  # which keeps those before a bad one
            except InvalidInput:
                self.row = int(numbers[firsts(column.codes)[done + len(found)]])
                raise
            done += len(cells)
            yield found

    def by_role(self, roles: Mapping[str, str]) -> Table:
        """Hands the table over, with its columns named by their roles. Only its header stays here."""
        found = Table({role: self.table.columns[name] for name, role in roles.items()}, self.table.numbers)
        self.table = self.table.take(slice(0))
        return found

    def named_rows(self, roles: Mapping[str, str]) -> Iterator[dict[str, Cell]]:
        return self.walk(self.by_role(roles))

    @property
    def stem(self) -> str:
        return Path(archives.without_compression(self.name)).stem

    @property
    def is_named_json(self) -> bool:
        return archives.without_compression(self.name).lower().endswith((".json", ".jsonl"))

    @cached_property
    def container(self) -> str:
        if self.folder:
            return "folder"
        if self.reading.format in CONTAINERS:
            return self.reading.format.replace("jsonl", "json")
        if self.content.start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return "xlsx"
        if self.content.start.startswith(b"PAR1"):
            return "parquet"
        return "json" if self.is_named_json or re.match(r'\{\s*["}]|\[\s*[\[\]{]', self._start) else "text"

    @property
    def head(self) -> str:
        """The start of a text file, by which a reader recognises it."""
        return "" if self.container in ("xlsx", "parquet", "folder") else self._start

    @cached_property
    def _start(self) -> str:
        return self._utf8.start.decode("utf-8-sig", "replace").lstrip()

    def _refuse_folder(self) -> None:
        if self.folder:
            raise InvalidInput(
                f"It holds several files, and is no folder of a known layout: {listing(self.folder.names)}. "
                "Choose the file to import (--sheet NAME)."
            )

    @cached_property
    def _utf8(self) -> Content:
        self._refuse_folder()
        encoding = self.reading.encoding or decoding.encoding_of(self.content, self.reading.language or "")
        if not self.reading.encoding and not encoding.startswith("utf"):
            self.notes.append(f"{self.name} is not UTF-8 and was read as {encoding}. Check its accented letters.")
        return tidied(decoding.as_utf8(self.content, encoding))

    @property
    def text(self) -> str:
        return decoding.decoded(self._utf8.whole())

    @cached_property
    def lines(self) -> list[str]:
        return [line.rstrip("\r") for line in Lines(self._utf8)]

    @cached_property
    def values(self) -> list[tuple[int, Any]]:
        return json_values.read(self.text) if self.container == "json" else []

    @property
    def first_object(self) -> dict[str, Any]:
        """What a JSON file starts with."""
        return next((value for _, value in self.values[:1] if isinstance(value, dict)), {})

    @property
    def records(self) -> list[tuple[int, Any]]:
        """The entries of a JSON list, or the lines of JSON Lines."""
        is_list = len(self.values) == 1 and isinstance(self.values[0][1], list)
        return list(enumerate(self.values[0][1], 1)) if is_list else self.values

    @property
    def first_record(self) -> dict[str, Any]:
        first = next((value[0] if isinstance(value, list) and value else value for _, value in self.values), None)
        return first if isinstance(first, dict) else {}

    @cached_property
    def grid(self) -> Grid:
        """The rows of a workbook or a delimited file, before any is taken for the header."""
        if self.container in ("json", "parquet", "folder"):
            return Grid()
        if self.container != "xlsx":
            quoted = {"csv": True, "tsv-quoted": True, "tsv-unquoted": False}.get(self.container)
            separator = "\t" if self.container.startswith("tsv") else None
            lines = Lines(self._utf8, lambda share: self.progress(share, f"Opening {self.name}"))
            return delimited.read(lines, separator, quoted)
        from evalcore.formats import workbook

        grid, self.sheets = workbook.read(self.content.whole(), self.reading.sheet)
        if len(self.sheets) > 1 and not self.reading.sheet:
            self.notes.append(f"Of the {len(self.sheets)} sheets, only '{self.sheets[0]}' was read.")
        return grid

    @cached_property
    def table(self) -> Table:
        """Once a file is taken for a table, its `head` is the only other form that is kept."""
        self._refuse_folder()
        if self.container == "parquet":
            from evalcore.formats import parquet

            found = parquet.read(self.content)
        elif self.container == "json":
            found = table.from_records(json_values.records(self.values))
        else:
            found = table.from_grid(self.grid)
        if not len(found):
            raise InvalidInput("There are no rows under the header. A table needs a header row, then its rows.")
        self.notes += found.notes
        self._start = self.head
        for name in ("content", "_utf8", "lines", "values", "grid"):
            vars(self).pop(name, None)
        return found
