"""A file's bytes. Those on disk stay there, so that a large table can be read in pieces."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import SEEK_END, BytesIO
from pathlib import Path
from typing import BinaryIO

from evalcore.errors import InvalidInput
from evalcore.formats import limits
from evalcore.store.files import refuse_live_database

_START = 20_000
_BLOCK = 1 << 18


class Content:
    def __init__(self, data: bytes | Path = b"") -> None:
        self._data = data
        with self.opened() as stream:
            self.start = stream.read(_START)
            if not stream.seekable():  # a pipe can be read only once
                self._data = self.start + stream.read(limits.BYTES)
            self.size = len(self._data) if isinstance(self._data, bytes) else stream.seek(0, SEEK_END)

    @contextmanager
    def opened(self) -> Iterator[BinaryIO]:
        if isinstance(self._data, bytes):
            yield BytesIO(self._data)
            return
        refuse_live_database(self._data)
        try:
            with self._data.open("rb", _BLOCK) as stream:
                yield stream
        except OSError as error:
            raise InvalidInput(f"{self._data} cannot be read: {error.strerror}.") from None

    def whole(self) -> bytes:
        with self.opened() as stream:
            return stream.read(self.size)

    def blocks(self) -> Iterator[bytes]:
        with self.opened() as stream:
            yield from (stream.read(_BLOCK) for _ in range(0, self.size, _BLOCK))
