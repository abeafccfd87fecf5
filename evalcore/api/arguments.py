"""Turns the body of a request into an operation's arguments, trusting nothing in it.

No class is looked up by a name that the caller sent: records are built by pydantic, from the operation's own
annotations. A remote caller's files are put in a temporary folder, and any other path is refused.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from functools import cache, cached_property
from pathlib import Path, PurePath
from typing import IO, Any

import pyarrow as pa
from pydantic import ConfigDict, TypeAdapter, ValidationError

from evalcore.api import limits, parameters
from evalcore.api.values import Decoder, Json
from evalcore.errors import InvalidInput, NotAllowed, listing
from evalcore.problems import sentence
from evalcore.store.files import scratch
from evalcore.store.operation import operation

_LENIENT = ConfigDict(arbitrary_types_allowed=True, coerce_numbers_to_str=True)
_NO_PATHS = "A remote caller cannot name a file on the server. Send the file itself, as Project and evalcore do."
_LONGEST_NAME, _DEEPEST_FOLDER = 255, 20


class Arguments(Decoder):
    """`cleanup` removes the temporary files. Only the owner, who is on the server's machine, may name paths."""

    def __init__(
        self, called: operation[..., Any], body: IO[bytes], database: Path, cleanup: ExitStack, *, owner: bool
    ) -> None:
        super().__init__(body)
        self._called, self._database, self._cleanup, self._owner = called, database, cleanup, owner
        self._places: list[Path] = []
        self._given: set[PurePath] = set()
        self._files = 0

    def read(self, *, stream: bool) -> dict[str, Any]:
        text = self.following.readline(limits.JSON_BYTES + 1) if stream else self.following.read(limits.JSON_BYTES + 1)
        limits.check_size(len(text), limits.JSON_BYTES)
        try:
            sent = json.loads(text or b"{}")
        except (ValueError, RecursionError):
            sent = None
        if not isinstance(sent, dict):
            raise InvalidInput("Send the arguments as one JSON object, by name.")
        known = parameters.annotations(self._called)
        if unknown := sent.keys() - known.keys():
            raise InvalidInput(f"{self._called.name} has no argument '{min(unknown)}'. It takes: {listing(known, 40)}.")
        try:
            self._called.signature.bind(None, **sent)
        except TypeError as error:
            raise InvalidInput(f"{self._called.name} is {error}.") from None
        return {name: self._argument(name, value) for name, value in sent.items()}

    def _argument(self, name: str, sent: Any) -> Any:
        try:
            value = self(sent)
        except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, pa.ArrowException):
            raise InvalidInput(f"The argument '{name}' is not written as the API expects.") from None
        try:
            (value,) = _validator(self._called, name).validate_python((value,))
            value = list(value) if isinstance(value, Iterator) else value
        except ValidationError as error:
            if not self._owner:  # whose call must do what it would without a server
                problem = sentence("it", error.errors()[0])
                raise InvalidInput(f"The argument '{name}' cannot be used: {problem}.") from None
        if not self._owner and name in parameters.paths(self._called) and self._names_a_path(value):
            raise NotAllowed(_NO_PATHS)
        return value

    def _names_a_path(self, value: Any) -> bool:
        if isinstance(value, str | bytes | PurePath):
            return value not in self._given
        if fields := parameters.fields(type(value)):
            inner = [getattr(value, name) for name, kind in fields.items() if parameters.can_hold(kind, PurePath)]
        elif isinstance(value, Mapping):
            inner = [*value.values(), *(key for key in value if isinstance(key, PurePath))]
        else:
            inner = list(value) if isinstance(value, list | tuple | set | frozenset) else []
        return any(map(self._names_a_path, inner))

    def read_object(self, value: Json) -> Any:
        return self(value["fields"])

    def read_enum(self, value: Json) -> Any:
        return self(value["value"])

    def read_array(self, value: Json) -> Any:
        return self(value["items"])

    def read_table(self, value: Json) -> Any:
        if not parameters.takes_uploads(self._called):
            raise InvalidInput(f"{self._called.name} takes no table.")
        return super().read_table(value)

    def read_path(self, value: Json) -> Path:
        if not self._owner:
            raise NotAllowed(_NO_PATHS)
        return Path(value["value"])

    def read_file(self, value: Json) -> Path:
        path = self._place(value["name"])
        self._write(path, value["data"])
        return path

    def read_folder(self, value: Json) -> Path:
        folder = self._place(value["name"])
        folder.mkdir()
        limits.check_files(len(value["files"]))
        for file in value["files"]:
            steps = file["name"].split("/")
            if len(steps) > _DEEPEST_FOLDER:
                raise InvalidInput(f"A folder may be at most {_DEEPEST_FOLDER} levels deep.")
            self._write(folder.joinpath(*map(_checked_name, steps)), file["data"])
        return folder

    def read_download(self, value: Json) -> Path:
        """Where the operation is to write a file that will be sent back: a new name, or else an empty folder."""
        path = self._place(value.get("name", "download"))
        if "name" not in value:
            path.mkdir()
        return path

    @cached_property
    def _folder(self) -> Path:
        return self._cleanup.enter_context(scratch(self._database)).resolve()

    def _place(self, name: str) -> Path:
        """Each file keeps its name, from which readers take its format, so each needs a folder of its own."""
        if not parameters.paths(self._called):
            raise InvalidInput(f"{self._called.name} takes no file.")
        limits.check_files(len(self._places) + 1)
        place = self._folder / str(len(self._places))
        place.mkdir()
        self._places.append(place)
        self._given.add(path := place / _checked_name(name))
        return path

    def _write(self, path: Path, data: Json) -> None:
        self._files += 1
        limits.check_files(self._files)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.writelines(self.chunks(data))
        except (FileExistsError, NotADirectoryError):
            raise InvalidInput(f"The name '{path.name}' is sent twice in one folder.") from None

    def is_temporary(self, path: Path) -> bool:
        return any(path.is_relative_to(place) for place in self._places)

    def without_places(self, message: str) -> str:
        """The temporary folders mean nothing to the caller."""
        for place in self._places:
            message = message.replace(f"{place}{os.sep}", "")
        return message


def _checked_name(name: str) -> str:
    if name in ("", ".", "..") or PurePath(name).name != name or "\0" in name or len(os.fsencode(name)) > _LONGEST_NAME:
        raise InvalidInput(f"'{name[:_LONGEST_NAME]}' cannot be the name of a file.")
    return name


@cache
def _validator(called: operation[..., Any], name: str) -> TypeAdapter[Any]:
    # In a tuple, because pydantic takes no configuration for a bare dataclass.
    wrapped: Any = tuple.__class_getitem__(parameters.annotations(called)[name])
    return TypeAdapter(wrapped, config=_LENIENT)
