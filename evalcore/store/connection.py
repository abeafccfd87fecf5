"""The life of the file: opened when first used, created when first written, and reopened after a fatal error."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from threading import Condition

import duckdb

from evalcore.errors import StorageFailure
from evalcore.store import migrations
from evalcore.store.copying import OWNER_ONLY, copy_database, log_of, new_backup
from evalcore.store.session import Session

# No two states share a number, whatever their database, so a version is a safe key for a cache.
_versions = count(1)
_DRAIN_SECONDS = 5


class Busy(StorageFailure):
    """Another process holds the file."""


def connect(path: Path | None, *, read_only: bool = False) -> duckdb.DuckDBPyConnection:
    # Larger work spills to disk. The limit leaves room for Python within 1.5 GB.
    memory = os.environ.get("EVALCORE_MEMORY") or "768MiB"
    try:
        return duckdb.connect(
            path or ":memory:", read_only, {"autoinstall_known_extensions": False, "memory_limit": memory}
        )
    except duckdb.Error as error:
        if "Could not set lock" in str(error):
            raise Busy(
                f"{path} is in use by another command or notebook. Let that finish, or run `evalcore serve`, "
                "through which any number can work at once."
            ) from None
        raise StorageFailure(f"{path} cannot be opened: {error}") from None


def _open(path: Path) -> tuple[duckdb.DuckDBPyConnection, bool]:
    """An up-to-date database, and whether it is new."""
    connection = connect(path)
    db = Session(connection)
    try:
        versions = migrations.applied(db, path)
        if not versions:
            path.chmod(OWNER_ONLY)
        elif migrations.pending(versions):
            copy_database(db, new_backup(path, "before-upgrade"))
        migrations.migrate(db, versions)
    except BaseException as error:
        with suppress(duckdb.Error):  # a file that we refuse stays as it is
            db.run("PRAGMA disable_checkpoint_on_shutdown")
        connection.close()
        if isinstance(error, duckdb.Error | OSError):
            raise StorageFailure(f"{path} could not be brought up to date, and is unchanged: {error}") from None
        raise
    return connection, not versions


class Connection:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.version = self.opened = next(_versions)
        self._file: duckdb.DuckDBPyConnection | None = None
        self._empty: duckdb.DuckDBPyConnection | None = None
        self._creating = self._suspect = False
        self._cursors = 0
        self._change = Condition()

    @property
    def held(self) -> bool:
        return self._file is not None

    def open(self) -> None:
        """Take hold of the file, if there is one."""
        with self._change:
            if self._suspect and self._invalidated():
                # DuckDB hands back the same broken instance for as long as any cursor is open.
                if not self._change.wait_for(lambda: not self._cursors or not self._suspect, _DRAIN_SECONDS):
                    raise StorageFailure("The database is recovering from a failed write. Try again in a moment.")
                if self._suspect:
                    self.release()
            self._suspect = False
            if not self._file and not self._creating and self.path.exists():
                self._file, _ = _open(self.path)
                self.version = self.opened = next(_versions)

    def release(self) -> None:
        """Let go of the file until it is next used, unless a thread is using it now."""
        with self._change:
            if self._file and not self._cursors:
                self._file.close()
                self._file = None

    @contextmanager
    def cursor(self) -> Iterator[Session]:
        """On the file or, while there is none, on an empty database in memory."""
        with self._change:
            self.open()
            if not self._file and not self._empty:
                self._empty = connect(None)
                migrations.migrate(Session(self._empty), set())
            source = self._file or self._empty
            assert source
            self._cursors += 1
        try:
            with self._reported(), source.cursor() as cursor:
                yield Session(cursor)
        finally:
            with self._change:
                self._cursors -= 1
                self._change.notify_all()

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        """For the writer thread alone. Closing a cursor rolls back what it has not committed."""
        with self._change:
            self.open()
            self._creating = not self._file
        with self._first_cursor() if self._creating else self.cursor() as db:
            db.run("BEGIN")
            yield db
            db.run("COMMIT")
        self.version = next(_versions)
        with suppress(OSError):  # DuckDB makes a new log after each checkpoint
            log_of(self.path).chmod(OWNER_ONLY)

    @contextmanager
    def _first_cursor(self) -> Iterator[Session]:
        """Readers see the new file only once it holds a commit, so it can be removed if there is none."""
        try:
            connection, new = _open(self.path)
            try:
                with self._reported(), connection.cursor() as cursor:
                    yield Session(cursor)
            except BaseException:
                if new:
                    self.path.unlink()
                    log_of(self.path).unlink(missing_ok=True)
                connection.close()
                raise
            self._file = connection
        finally:
            self._creating = False

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except duckdb.OutOfMemoryException:
            raise StorageFailure(
                "The database ran out of memory or of disk space. Free some space, or set EVALCORE_MEMORY=2GB."
            ) from None
        except (duckdb.OperationalError, duckdb.FatalException, duckdb.InternalException) as error:
            self._suspect = True
            raise StorageFailure(f"The database could not be read or written: {error}") from None

    def _invalidated(self) -> bool:
        try:
            if self._file:
                self._file.execute("SELECT count(*) FROM migrations").fetchall()
        except duckdb.Error:
            return True
        return False

    def close(self) -> None:
        with self._change:
            self._change.wait_for(lambda: not self._cursors, _DRAIN_SECONDS)
            for connection in filter(None, (self._file, self._empty)):
                connection.close()
            self._file = self._empty = None
