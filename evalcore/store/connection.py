"""The life of the file: opened when first used, created when first written, and reopened after a fatal error."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import count
from pathlib import Path
from threading import Condition, RLock

import duckdb

from evalcore.errors import StorageFailure
from evalcore.store import migrations
from evalcore.store.failures import Busy as Busy
from evalcore.store.failures import explained, explanation, is_of_storage
from evalcore.store.files import commit_count_of, log_of
from evalcore.store.health import Health
from evalcore.store.opening import connect, open_database
from evalcore.store.session import Session, Writing
from evalcore.store.swapping import finish_swap
from evalcore.store.wal import Log, refuse_stranded_log

# No two states share a number, whatever their database, so a version is a safe key for a cache.
_versions = count(1)
_DRAIN_SECONDS = 5


@cache
def _empty() -> duckdb.DuckDBPyConnection:
    """It is only ever read, so one serves every project that has no file yet."""
    connection = connect(None)
    migrations.migrate(Session(connection), set())
    return connection


class Connection:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.version = self.opened = next(_versions)
        self.layout: float = self.version
        self.answered: dict[int, int] = {}  # by campaign, the version of its last commit of answers or of work
        self.health = Health(path)
        self._log = Log(path)
        self._file: duckdb.DuckDBPyConnection | None = None
        self._creating = self._suspect = False
        self._cursors = 0
        self._change = Condition()
        self._writing = RLock()  # always taken before `_change`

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
                    self._let_go()
            self._suspect = False
            if not self._file and not self._creating:
                with explained(self.path, "cannot be opened"):
                    finish_swap(self.path)
                    refuse_stranded_log(self.path)
                if self.path.exists():
                    self._file, _ = open_database(self.path, self._log)
                    self.version = self.layout = self.opened = next(_versions)

    def release(self) -> None:
        """Let go of the file until it is next used, unless a thread is using it now."""
        with self._writing:
            self.settle()
            with self._change:
                self._let_go()
                self._log.in_use &= self.held

    def _let_go(self) -> None:
        if self._file and not self._cursors:
            self._file.close()
            self._file = None

    @contextmanager
    def cursor(self) -> Iterator[Session]:
        """On the file or, while there is none, on an empty database in memory."""
        with self._change:
            self.open()
            source = self._file or _empty()
            self._cursors += 1
        try:
            with self._reported(), source.cursor() as cursor:
                yield Session(cursor)
        finally:
            with self._change:
                self._cursors -= 1
                self._change.notify_all()

    @contextmanager
    def transaction(self, campaign_ids: Iterable[int]) -> Iterator[Session]:
        """For the writer thread alone. Closing a cursor rolls back what it has not committed."""
        with self._writing, self.health.watching():
            with self._change:
                self.open()
                self._creating = not self._file
            try:
                with self._first_cursor() if self._creating else self.cursor() as db, self._committed(db):
                    yield (writing := Writing(db.cursor))
                    if writing.changes_layout:
                        self.layout = math.nan  # which equals nothing, while readers may or may not see the commit
            finally:
                if math.isnan(self.layout):
                    self.layout = next(_versions)
            version = next(_versions)
            self.answered.update(dict.fromkeys(campaign_ids, version))  # first, or an old result could pass for new
            self.version = version

    @contextmanager
    def _committed(self, db: Session) -> Iterator[None]:
        if not self.path.exists():
            raise StorageFailure(
                f"{self.path} was moved or deleted while in use, so nothing more can be saved. Put it back, or make a "
                "backup before stopping the server."
            )
        number = self._log.begin(db)
        yield
        db.run("COMMIT")
        self._log.acknowledge(number)

    def settle(self) -> None:
        """Move the log into the database file. After a failed write, also find out whether writing works again."""
        with self._writing:
            if self._log.in_use or (self.held and self.health.failing):
                with suppress(StorageFailure, OSError), self.health.watching(), self.cursor() as db:
                    if self.health.failing:
                        with self._committed(db):
                            pass
                    self._log.empty(db)

    @contextmanager
    def _first_cursor(self) -> Iterator[Session]:
        """Readers see the new file only once it holds a commit, so it can be removed if there is none."""
        try:
            connection, new = open_database(self.path, self._log)
            try:
                with self._reported(), connection.cursor() as cursor:
                    yield Session(cursor)
            except BaseException:
                if new:
                    for file in (commit_count_of(self.path), log_of(self.path), self.path):
                        file.unlink(missing_ok=True)
                self._log.in_use = False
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
        except duckdb.Error as error:
            if not is_of_storage(error):
                raise
            self._suspect = True
            raise explanation(self.path, error, "could not be read or written") from None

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
            if self._file:
                self._file.close()
            self._file = None
