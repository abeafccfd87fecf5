"""Opens the file and hands out readers and the writer."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import duckdb

from evalcore.errors import StorageFailure
from evalcore.store.migrations import migrate
from evalcore.store.session import Session
from evalcore.store.writer import Writer

T = TypeVar("T")
R = TypeVar("R")


class Store:
    """Never open or copy `path` by other means while this is open: that would release DuckDB's lock."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._connection = duckdb.connect(path, config={"autoinstall_known_extensions": False})
        except duckdb.Error as error:
            raise StorageFailure(f"{path} cannot be opened: {error}") from None
        self._writer = Writer(self._connection.cursor())
        self.write(migrate)

    @property
    def version(self) -> int:
        """Changes with every commit, so a result computed at one version can be reused until the next."""
        return self._writer.commits

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A consistent view of the data, for this thread alone."""
        with self._connection.cursor() as cursor:
            cursor.execute("BEGIN TRANSACTION READ ONLY")
            yield Session(cursor)

    def write(self, change: Callable[[Session], R]) -> R:
        """Run one change on the writer thread, all or nothing, and return after its commit."""
        return self._writer.submit(lambda db, _: [change(db)], None).result()

    def write_grouped(self, handler: Callable[[Session, Sequence[T]], Sequence[R]], payload: T) -> Future[R]:
        return self._writer.submit(handler, payload)

    def close(self) -> None:
        self._writer.close()
        self._connection.close()
