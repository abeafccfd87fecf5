"""Puts one database file in another's place, so that a kill at any moment leaves the old one or the new one.

The database, its log and its commit count cannot be replaced in one step. So the new file is first renamed to
`<database>.restoring`, and from that moment whoever next opens the database finishes the job.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from evalcore.store.failures import Busy
from evalcore.store.files import commit_count_of, log_of


def _waiting(database: Path) -> Path:
    return database.with_name(f"{database.name}.restoring")


@contextmanager
def locked(file: Path, *, wait: bool = False) -> Iterator[BinaryIO]:
    """Holds the lock that DuckDB takes, even on a file that it cannot open. Read the file only through this handle."""
    with file.open("r+b") as handle:  # Windows refuses this by itself while DuckDB has the file
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.lockf(handle, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            except OSError:
                raise Busy(f"{file} is in use. Stop the server, and close any notebook that has it open.") from None
        yield handle


def swap_in(new: Path, database: Path) -> None:
    """The caller holds the old database's lock, and has kept a copy of it and of its log."""
    new.replace(_waiting(database))
    finish_swap(database)


def finish_swap(database: Path) -> None:
    waiting = _waiting(database)
    with suppress(FileNotFoundError), locked(waiting, wait=True) as handle:
        if sys.platform == "win32":  # which cannot rename an open file
            handle.close()
        if waiting.exists():  # else another process finished while this one waited
            log_of(database).unlink(missing_ok=True)
            commit_count_of(database).unlink(missing_ok=True)
            waiting.replace(database)
