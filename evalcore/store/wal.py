"""Keeps the write-ahead log short-lived, and notices when it has been lost.

DuckDB commits to `<database>.wal`, and moves those commits into the database at a checkpoint. It opens a database
whose log is missing or cut short without a word. So while the log is in use, two records say so:

- `<database>.commits` holds the number of the last acknowledged commit, which the database must have reached.
- A row of `log_in_use`, checkpointed into the database file itself, tells on a file that was moved away alone.

A checkpoint after a few quiet seconds removes both, and the database is then one whole file again.
"""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import duckdb

from evalcore.errors import StorageFailure
from evalcore.store.copying import OWNER_ONLY
from evalcore.store.failures import how_to_restore, incomplete
from evalcore.store.files import commit_count_of, log_of, new_backup
from evalcore.store.session import Session, now

QUIET_SECONDS = 5
_CHECKPOINT_BYTES = 4 * 2**20  # of free disk, besides twice the log


def refuse_stranded_log(database: Path) -> None:
    """DuckDB would delete the log on making a new database in its place."""
    if log_of(database).exists() and not database.exists():
        raise StorageFailure(
            f"{database} is missing, but its log {log_of(database).name} is still there and holds the latest answers. "
            "If the database was moved, put the two side by side again. To start a new database instead, move the "
            f"log away.\n{how_to_restore(database)}"
        )


def last_value(db: Session, sequence: str) -> int:
    query = """SELECT coalesce(last_value, start_value - 1) FROM duckdb_sequences()
               WHERE database_name = current_database() AND sequence_name = ?"""
    return db.value(query, sequence) or 0


class Log:
    """The state of one database's log. Only the writer thread changes it."""

    def __init__(self, database: Path) -> None:
        self._database, self._file, self._count = database, log_of(database), commit_count_of(database)
        self.in_use = self._marked = False

    def verify(self, db: Session) -> None:
        """On opening the database: refuse it if commits are missing."""
        since = None
        with suppress(duckdb.CatalogException):  # an older schema
            since = db.value("SELECT min(since) FROM log_in_use")
        if self._count.exists():
            # It is not flushed to disk, so after a power cut it may be behind or blank. It is never ahead.
            counted = self._count.read_bytes().strip()
            if counted.isdigit() and last_value(db, "commits") < int(counted):
                state = "cut short or damaged" if self._size() else "missing"
                raise incomplete(self._database, f"The log {self._file} is {state}.")
        elif self._size():
            # Nothing says whether this log is whole, and DuckDB will discard any part that it could not read.
            kept = shutil.copy(self._file, log_of(new_backup(self._database, "unverified")))
            Path(kept).chmod(OWNER_ONLY)
        elif since:
            raise incomplete(
                self._database,
                f"{self._database} was moved or copied without its log {self._file.name}, which had been in use "
                f"since {since:%Y-%m-%d %H:%M} UTC.",
            )
        self.in_use, self._marked = bool(since) or self._count.exists(), False

    def begin(self, db: Session) -> int:
        """Start a transaction, and return its number."""
        self.in_use = True
        if not self._marked and self._has_room():
            if not self._count.exists():  # first, so that a kill after the checkpoint raises no false alarm
                self.acknowledge(0)
            db.run("INSERT INTO log_in_use VALUES (?)", now())
            self._marked = _checkpoint(db)
        db.run("BEGIN")
        number: int = db.value("SELECT nextval('commits')")
        return number

    def acknowledge(self, number: int) -> None:
        """After a commit. A failure here must not make a stored answer look lost."""
        with suppress(OSError):
            # Written in place and at one width, which needs no free space and cannot leave half a number.
            with os.fdopen(os.open(self._count, os.O_WRONLY | os.O_CREAT, OWNER_ONLY), "wb") as file:
                file.write(b"%20d\n" % number)
            self._file.chmod(OWNER_ONLY)  # DuckDB makes a new log after each checkpoint

    def empty(self, db: Session) -> None:
        """Move every commit into the database file, if that can be done now."""
        if self._has_room():
            self._marked = False
            db.run("DELETE FROM log_in_use")
            if _checkpoint(db) and not self._size():
                self._count.unlink(missing_ok=True)
                self.in_use = False

    def _size(self) -> int:
        return self._file.stat().st_size if self._file.exists() else 0

    def _has_room(self) -> bool:
        """A checkpoint that fails makes DuckDB refuse even reads until the file is opened again."""
        return shutil.disk_usage(self._database.parent).free > 2 * self._size() + _CHECKPOINT_BYTES


def _checkpoint(db: Session) -> bool:
    try:
        db.run("CHECKPOINT")
    except duckdb.TransactionException:  # a reader still needs rows as they were before an update
        return False
    return True
