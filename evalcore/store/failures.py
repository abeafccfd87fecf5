"""Turns what DuckDB and the operating system report into the cause and the mend."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from evalcore.errors import StorageFailure
from evalcore.store.files import backup_files, backup_folder, kind_of, log_of

# DuckDB raises one class for most of these, so only the wording tells them apart.
_FULL = ("No space left", "Disk quota exceeded", "File too large")
_FORBIDDEN = ("Permission denied", "Read-only file system", "Operation not permitted")
_FOREIGN_LOG = ("replaying WAL", "WAL checkpoint iteration")
_DAMAGED = ("Corrupt database", "not a valid DuckDB database", "Could not read enough bytes", "Serialization Error")


class Busy(StorageFailure):
    """Another process holds the file."""


def command(database: Path, *words: str | Path) -> str:
    """An `evalcore` command that does the same in whichever folder it is run."""
    elsewhere = backup_folder(database).parent
    setting = "" if elsewhere == database.parent else f"EVALCORE_BACKUPS={shlex.quote(str(elsewhere))} "
    return setting + shlex.join(map(str, ("evalcore", *words, "--db", database)))


def how_to_restore(database: Path) -> str:
    # What a restore replaced may be the very file that was damaged.
    usable = [file for file in backup_files(database) if kind_of(file) != "before-restore"]
    if not usable:
        return (
            f"There is no backup in {backup_folder(database)}. If you have one elsewhere, restore it with:\n"
            f"  {command(database, 'restore', 'BACKUP', '--force')}"
        )
    return f"To go back to the newest backup, run:\n  {command(database, 'restore', usable[0], '--force')}"


def incomplete(database: Path, cause: str) -> StorageFailure:
    """For a database that can be read, but lacks its latest commits."""
    return StorageFailure(
        f"{cause} The latest answers may be missing, so the database was left as it is.\n"
        f"If you still have the right {log_of(database).name}, put it beside the database and try again.\n"
        f"To carry on with what the database holds, run:\n  {command(database, 'recover')}\n{how_to_restore(database)}"
    )


def explanation(database: Path, error: Exception, otherwise: str, folder: Path | None = None) -> StorageFailure:
    """`folder` is where the failed write was going, if not beside the database."""
    reported, folder = str(error), folder or database.parent

    def mentions(phrases: tuple[str, ...]) -> bool:
        return any(phrase in reported for phrase in phrases)

    if "Could not set lock" in reported:
        return Busy(
            f"{database} is in use by another command or notebook. Let that finish, or run `evalcore serve`, "
            "through which any number can work at once."
        )
    if mentions(_FULL):
        return StorageFailure(f"The disk that holds {folder} is full. Free some space, then try again. ({reported})")
    if mentions(_FORBIDDEN):
        barred = [file for file in (database, log_of(database)) if file.exists() and not os.access(file, os.W_OK)]
        return StorageFailure(
            f"Evalcore may not write to {next(iter(barred), folder)}: it is read-only, or belongs to another user. "
            f"Run Evalcore as its owner, make it writable, or choose another folder. ({reported})"
        )
    if not folder.is_dir():
        return StorageFailure(f"There is no folder {folder}. Create it, or choose another.")
    if mentions(_FOREIGN_LOG):
        return incomplete(database, f"{log_of(database)} is damaged, or belongs to another copy of the database.")
    if mentions(_DAMAGED):
        return StorageFailure(f"{database} is damaged, or is not a database. ({reported})\n{how_to_restore(database)}")
    return StorageFailure(f"{database} {otherwise}: {reported}")


@contextmanager
def explained(database: Path, otherwise: str, folder: Path | None = None) -> Iterator[None]:
    try:
        yield
    except (duckdb.Error, OSError) as error:
        raise explanation(database, error, otherwise, folder) from None


def is_damage(error: Exception) -> bool:
    return any(phrase in str(error) for phrase in _DAMAGED + _FOREIGN_LOG)


def is_of_storage(error: duckdb.Error) -> bool:
    """False for an error in a statement. A wrong checksum is raised as the base class."""
    kinds = duckdb.OperationalError | duckdb.FatalException | duckdb.InternalException
    return isinstance(error, kinds) or type(error) is duckdb.Error
