"""A record, outside the database, of what has been revoked or erased, so that restoring a backup does not undo it.

The view `revocations` says what to record. The file lies in the backup folder,
so it is copied along with the backups and outlives a database that is lost or damaged.
"""

import json
import logging
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from threading import Lock

from evalcore.errors import StorageFailure
from evalcore.store.copying import OWNER_ONLY
from evalcore.store.files import backup_folder, made_backup_folder
from evalcore.store.session import Session

FILE = "revocations.jsonl"

# (kind, key) -> value. None says that an earlier restriction has been lifted.
Revocations = dict[tuple[str, str], str | None]


def in_database(db: Session) -> Revocations:
    return {(kind, key): value for kind, key, value in db.rows("SELECT kind, key, value FROM revocations")}


def in_folder(folder: Path) -> Revocations:
    found: Revocations = {}
    with suppress(FileNotFoundError):
        for line in (folder / FILE).read_bytes().splitlines():
            with suppress(ValueError, TypeError):  # a line that a kill or a full disk cut short
                kind, key, value = json.loads(line)
                found[kind, key] = value
    return found


def record(database: Path, revocations: Revocations) -> None:
    """Append whatever the file does not say yet."""
    known = in_folder(backup_folder(database))
    if lines := [json.dumps([*key, value]) for key, value in revocations.items() if known.get(key) != value]:
        path = made_backup_folder(database) / FILE
        path.touch(OWNER_ONLY)
        with path.open("a", encoding="ascii") as file:
            file.write("\n" + "\n".join(lines))
            file.flush()
            os.fsync(file.fileno())


class Mirror:
    """Keeps the file up to date with the view."""

    def __init__(self, database: Path, read: Callable[[], AbstractContextManager[Session]]) -> None:
        self._database, self._read = database, read
        self._recorded: object = None
        self._lock = Lock()

    def update(self) -> None:
        """After a commit, which stands even if this fails. The next commit then tries again."""
        try:
            with self._lock, self._read() as db:
                state = db.rows("SELECT bit_xor(hash(kind, key, value)) FROM revocations WHERE value IS NOT NULL")
                if state != self._recorded:
                    record(self._database, in_database(db))
                    self._recorded = state
        except (OSError, StorageFailure) as error:
            logging.getLogger(__name__).warning("Revoked links could not be recorded beside the backups: %s", error)
