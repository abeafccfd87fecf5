"""Python values as JSON, and back. docs/remote.md describes the format.

Whatever JSON has no form for is an object with a `$type`. Bytes stand in the JSON as base64 or, in a stream, follow
it in the order in which it mentions them, so that a large file or table is never turned into text.
"""

import base64
import dataclasses
import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import Path
from typing import IO, Any
from uuid import UUID

import numpy as np
import pandas as pd
from pydantic import BaseModel

from evalcore.api import frames, limits
from evalcore.errors import EvalcoreError, InvalidInput
from evalcore.protocols.base import Protocol

Json = dict[str, Any]
STREAM = "application/vnd.evalcore.stream"
CHUNK = 2**20
_PLAIN = (str, int, bool, type(None))
# Values that are written as text: their class, how to write one and how to read it. Subclasses come first.
_TEXTUAL: dict[str, tuple[type, Callable[[Any], str], Callable[[str], Any]]] = {
    "timestamp": (pd.Timestamp, pd.Timestamp.isoformat, pd.Timestamp),
    "datetime": (datetime, datetime.isoformat, datetime.fromisoformat),
    "date": (date, date.isoformat, date.fromisoformat),
    "time": (time, time.isoformat, time.fromisoformat),
    "decimal": (Decimal, str, Decimal),
    "uuid": (UUID, str, UUID),
    "float": (float, str, float),  # only nan and the infinities
}
_COLLECTIONS: dict[str, type[Any]] = {"tuple": tuple, "set": set, "frozenset": frozenset}


def tagged(kind: str, /, **fields: Any) -> Json:
    return {"$type": kind, **fields}


class Encoder:
    """Encodes one message. If it is a stream, `parts` gathers what must follow the JSON."""

    def __init__(self, *, stream: bool, path: Callable[["Encoder", Path], Json] | None = None) -> None:
        self.stream, self._path = stream, path
        self.parts: list[tuple[memoryview | Path, int]] = []

    def __call__(self, value: Any) -> Any:
        if type(value) in _PLAIN or (type(value) is float and math.isfinite(value)):
            return value
        if type(value) is list:
            return [self(inner) for inner in value]
        return self._scalar(value) or self._record(value) or self._collection(value)

    def _scalar(self, value: Any) -> Json | None:
        if value is pd.NA or value is pd.NaT:
            return tagged("missing", time=value is pd.NaT)
        if isinstance(value, bytes | bytearray):
            return self.contents(memoryview(value))
        if isinstance(value, Path):
            return self._path(self, value) if self._path else tagged("path", value=str(value.absolute()))
        if isinstance(value, timedelta):
            return tagged("duration", seconds=value.total_seconds())
        for name, (kind, write, _) in _TEXTUAL.items():
            if isinstance(value, kind) and not isinstance(value, np.generic):
                return tagged(name, value=write(value))
        return None

    def _record(self, value: Any) -> Json | None:
        if isinstance(value, pd.DataFrame):
            return tagged("table", **frames.pack(value, self, self.contents if self.stream else None))
        if isinstance(value, pd.Series):
            return tagged("series", name=self(value.name), table=self(value.to_frame("values")))
        if isinstance(value, Protocol):
            return tagged("protocol", name=value.name, settings=value.settings.model_dump(mode="json"))
        name = f"{type(value).__module__}.{type(value).__name__}"
        if not name.startswith("evalcore."):
            return None
        if isinstance(value, Enum):
            return tagged("enum", name=name, value=self(value.value))
        fields = _fields(value)
        return None if fields is None else tagged("object", name=name, fields=self(fields))

    def _collection(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            return self(pd.Timestamp(value) if isinstance(value, np.datetime64) else value.item())
        if isinstance(value, str):
            return str.__str__(value)
        if isinstance(value, np.ndarray):
            return tagged("array", items=self(value.tolist()))
        if isinstance(value, Mapping):
            if "$type" not in value and all(type(key) is str for key in value):
                return {key: self(inner) for key, inner in value.items()}
            return tagged("mapping", items=[[self(key), self(inner)] for key, inner in value.items()])
        if not isinstance(value, Iterable):
            raise TypeError(f"A {type(value).__name__} cannot be sent to or from a server.")
        items, name = [self(inner) for inner in value], type(value).__name__
        return tagged(name, items=items) if name in _COLLECTIONS else items

    def contents(self, source: memoryview | Path) -> Json:
        if not self.stream:
            data = source.read_bytes() if isinstance(source, Path) else source
            return tagged("bytes", base64=base64.b64encode(data).decode())
        size = source.stat().st_size if isinstance(source, Path) else source.nbytes
        self.parts.append((source, size))
        return tagged("bytes", size=size)

    def file(self, path: Path, name: str | None = None) -> Json:
        return tagged("file", name=name or path.name, data=self.contents(path))

    def following(self) -> Iterator[bytes]:
        for source, size in self.parts:
            if isinstance(source, Path):
                with source.open("rb") as file:
                    yield from _chunks(file, size, f"{source} changed while it was being sent. Try again.")
            else:
                yield from (bytes(source[start : start + CHUNK]) for start in range(0, size, CHUNK))


def _fields(value: Any) -> Json | None:
    if isinstance(value, EvalcoreError):
        return vars(value) | {"args": value.args}
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, BaseModel):
        return dict(value)
    return dict(value._asdict()) if hasattr(value, "_asdict") else None


def line(message: Json) -> bytes:
    return json.dumps(message, separators=(",", ":"), allow_nan=False).encode() + b"\n"


def _chunks(source: IO[bytes], size: int, if_short: str) -> Iterator[bytes]:
    while size > 0:
        if not (chunk := source.read(min(size, CHUNK))):
            raise InvalidInput(if_short)
        size -= len(chunk)
        yield chunk


class Decoder:
    """Decodes one message, whose bytes are read from `following`.

    A type is read by the method `read_<type>`. Paths, files and objects are left to the subclasses, because a server
    and a client can trust them differently.
    """

    def __init__(self, following: IO[bytes]) -> None:
        self.following, self._depth = following, 0

    def __call__(self, value: Any) -> Any:
        if not isinstance(value, list | dict):
            return value
        self._depth += 1
        try:
            if self._depth > limits.NESTING:
                raise InvalidInput(f"Values may be nested at most {limits.NESTING} levels deep.")
            if isinstance(value, list):
                return [self(inner) for inner in value]
            return self._tagged(value) if "$type" in value else {key: self(inner) for key, inner in value.items()}
        finally:
            self._depth -= 1

    def _tagged(self, value: Json) -> Any:
        kind = value["$type"]
        if kind in _TEXTUAL:
            return _TEXTUAL[kind][2](value["value"])
        if kind in _COLLECTIONS:
            return _COLLECTIONS[kind](self(value["items"]))
        if not hasattr(self, f"read_{kind}"):
            raise InvalidInput(f"A value of the $type '{kind}' cannot be used here.")
        return getattr(self, f"read_{kind}")(value)

    def chunks(self, value: Json) -> Iterator[bytes]:
        if "base64" in value:
            return iter([base64.b64decode(value["base64"], validate=True)])
        return _chunks(self.following, int(value["size"]), "The data ended before all of it had arrived.")

    def read_bytes(self, value: Json) -> bytes:
        return b"".join(self.chunks(value))

    def read_missing(self, value: Json) -> Any:
        return pd.NaT if value["time"] else pd.NA

    def read_duration(self, value: Json) -> timedelta:
        return timedelta(seconds=value["seconds"])

    def read_mapping(self, value: Json) -> dict[Any, Any]:
        return dict(self(value["items"]))

    def read_array(self, value: Json) -> Any:
        items = self(value["items"])
        if all(isinstance(item, int | float) for item in items):
            return np.array(items)
        return np.fromiter(items, object, len(items))

    def read_table(self, value: Json) -> pd.DataFrame:
        return frames.unpack(value, self)

    def read_series(self, value: Json) -> Any:
        return self(value["table"])["values"].rename(self(value["name"]))
