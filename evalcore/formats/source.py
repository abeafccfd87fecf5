"""A file being read: its bytes as text, lines, JSON or a table, and the place to blame for an error."""

import gzip
import re
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa

from evalcore.errors import InvalidInput
from evalcore.formats import delimited, json_values, language_names, limits, table
from evalcore.formats.table import Cell, Grid, Table
from evalcore.store.operation import Progress, quietly

T = TypeVar("T")
CONTAINERS = ("csv", "tsv", "tsv-quoted", "tsv-unquoted", "xlsx", "json", "jsonl", "parquet")
_CODE_PAGES = {
    "cp1250": "bs cs hr hu pl ro sk sl sq", "cp1251": "be bg kk ky mk mn ru sr tt uk", "cp1253": "el",
    "cp1254": "az tr", "cp1255": "he", "cp1256": "ar fa ur", "cp1257": "et lt lv", "cp1258": "vi", "cp874": "th",
    "cp932": "ja", "cp949": "ko", "gb18030": "zh", "cp950": "zh",
}  # fmt: skip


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

    def __post_init__(self) -> None:
        self.language = language_names.normalise(self.language) if self.language else None


class Located(InvalidInput):
    """Its message already names the file."""


class Source:
    def __init__(self, file: File, reading: Reading, progress: Progress = quietly) -> None:
        self.reading, self.progress = reading, progress
        self.name = file.name if isinstance(file, Upload) else Path(file).name
        self.notes: list[str] = []
        self.sheets: list[str] = []
        self.row: int | None = None
        progress(0, f"Opening {self.name}")
        with self.blamed():
            self.data = _unpacked(file.data if isinstance(file, Upload) else _read(Path(file)))

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Readers raise only the cause and the mend. This adds the file and the row."""
        try:
            yield
        except Located:
            raise
        except InvalidInput as error:
            raise Located(f"{self.name}{f', row {self.row}' if self.row else ''}: {error}") from None

    def walk(self, rows: Collection[tuple[int, T]], doing: str = "Reading") -> Iterator[T]:
        for done, (self.row, value) in enumerate(rows):
            if not done % 10_000:
                self.progress(done / len(rows), f"{doing} {self.name}")
            yield value
        self.row = None

    def named_rows(self, roles: Mapping[str, str]) -> Iterator[dict[str, Cell]]:
        """The table's rows, by role."""
        places = {role: self.table.header.index(name) for name, role in roles.items()}.items()
        return ({role: cells[index] for role, index in places} for cells in self.walk(self.table.rows))

    def release(self) -> None:
        """Frees the parsed copies, which for a large file take far more memory than what was read from them."""
        for name in ("text", "lines", "values", "grid", "table"):
            vars(self).pop(name, None)

    @property
    def stem(self) -> str:
        return Path(self.name.removesuffix(".gz")).stem

    @property
    def is_named_json(self) -> bool:
        return self.name.lower().removesuffix(".gz").endswith((".json", ".jsonl"))

    @cached_property
    def container(self) -> str:
        if self.reading.format in CONTAINERS:
            return self.reading.format.replace("jsonl", "json")
        if self.data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return "xlsx"
        if self.data.startswith(b"PAR1"):
            return "parquet"
        return "json" if self.is_named_json or re.match(r'\s*(\{\s*["}]|\[\s*[\[\]{])', self.text) else "text"

    @property
    def head(self) -> str:
        """The start of a text file, by which a reader recognises it."""
        return "" if self.container in ("xlsx", "parquet") else self.text[:20_000].lstrip()

    @cached_property
    def text(self) -> str:
        text = self._decode()
        # What a model wrote often comes in a Markdown code block.
        fenced = text.startswith("```") and re.fullmatch(r"```\w*\r?\n(.*\n)```\s*", text, re.DOTALL)
        return fenced[1] if fenced else text

    def _decode(self) -> str:
        if self.reading.encoding:
            return _decoded(self.data, self.reading.encoding)
        from charset_normalizer import from_bytes

        # Among all encodings a short file is easily misjudged, so only those of its languages compete.
        spoken = set(re.split(r"[\W_]", self.reading.language or ""))
        pages = [page for page, tags in _CODE_PAGES.items() if spoken & set(tags.split())] or ["cp1252"]
        matches = from_bytes(
            self.data, cp_isolation=["utf_8", "utf_16", "utf_32", *pages], threshold=100, preemptive_behaviour=False
        )
        match = min(matches, key=lambda found: "utf_8" not in found.could_be_from_charset, default=None)
        if match is None or "\0\0" in str(match)[:1000] or str(match)[:1000].count("\0") > 20:
            raise InvalidInput("This is not text in a known encoding. Save it as UTF-8, or name one (--encoding).")
        if not match.encoding.startswith("utf"):
            self.notes.append(f"{self.name} is not UTF-8 and was read as {match.encoding}. Check its accented letters.")
        return str(match).removeprefix("\ufeff")

    @cached_property
    def lines(self) -> list[str]:
        return [line.rstrip("\r") for line in delimited.split_lines(self.text)]

    @cached_property
    def values(self) -> list[tuple[int, Any]]:
        return json_values.read(self.text) if self.container == "json" else []

    @property
    def first_object(self) -> dict[str, Any]:
        """What a JSON file starts with."""
        return next((value for _, value in self.values[:1] if isinstance(value, dict)), {})

    @cached_property
    def grid(self) -> Grid:
        """The rows of a workbook or a delimited file, before any is taken for the header."""
        if self.container in ("json", "parquet"):
            return []
        if self.container != "xlsx":
            quoted = {"csv": True, "tsv-quoted": True, "tsv-unquoted": False}.get(self.container)
            return delimited.read(self.text, "\t" if self.container.startswith("tsv") else None, quoted)
        from evalcore.formats import workbook

        grid, self.sheets = workbook.read(self.data, self.reading.sheet)
        if len(self.sheets) > 1 and not self.reading.sheet:
            self.notes.append(f"Of the {len(self.sheets)} sheets, only '{self.sheets[0]}' was read.")
        return grid

    @cached_property
    def table(self) -> Table:
        if self.container == "parquet":
            found = table.from_records(list(enumerate(_parquet(self.data), 1)))
        elif self.container == "json":
            found = table.from_records(json_values.records(self.values))
        else:
            found = table.from_grid(self.grid)
        if not found.rows:
            raise InvalidInput("There are no rows under the header. A table needs a header row, then its rows.")
        self.notes += found.notes
        return found


def _read(path: Path) -> bytes:
    try:
        limits.check(path.stat().st_size, limits.BYTES, "bytes")
        with path.open("rb") as stream:
            return stream.read(limits.BYTES + 1)
    except OSError as error:
        raise InvalidInput(f"{path} cannot be read: {error.strerror}.") from None


def _unpacked(data: bytes) -> bytes:
    limits.check(len(data), limits.BYTES, "bytes")
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        with gzip.open(BytesIO(data)) as stream:
            # Measured first, so that a file that is refused never fills the memory.
            limits.check(stream.seek(limits.BYTES + 1), limits.BYTES, "bytes once unpacked")
        return gzip.decompress(data)
    except (OSError, EOFError, zlib.error):
        raise InvalidInput("The gzip file is damaged or cut short. Copy it again.") from None


def _decoded(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InvalidInput(f"'{encoding}' is not an encoding. Examples: utf-8, cp1252, utf-16.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidInput(f"Line {line} is not {encoding}. Name another encoding, or save it as UTF-8.") from None


def _parquet(data: bytes) -> list[dict[str, Any]]:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(BytesIO(data))
        limits.check(file.metadata.num_rows, limits.ROWS, "rows")
        limits.check(file.metadata.num_rows * file.metadata.num_columns, limits.CELLS, "cells")
        rows, size = [], 0
        for batch in file.iter_batches(1000):
            size += batch.nbytes
            limits.check(size, limits.BYTES, "bytes once unpacked")
            rows += batch.to_pylist()
    except (pa.ArrowException, OSError):
        raise InvalidInput("The Parquet file is damaged or cut short. Copy it again.") from None
    return rows
