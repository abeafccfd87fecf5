"""The files that belong to a database, and temporary folders that a kill does not leave behind."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from evalcore.errors import InvalidInput
from evalcore.store.session import now

_PARTIAL = ".partial-"

# The databases that this process has a store for.
live: set[Path] = set()
_scratch_in_use: set[Path] = set()


def log_of(database: Path) -> Path:
    """DuckDB's write-ahead log, which holds the latest commits."""
    return database.with_name(f"{database.name}.wal")


def commit_count_of(database: Path) -> Path:
    """The number of the last commit that was acknowledged. It exists while the log is in use."""
    return database.with_name(f"{database.name}.commits")


def with_log(database: Path) -> list[Path]:
    """Whichever of the database and its log exist."""
    return [file for file in (database, log_of(database)) if file.exists()]


def backup_folder(database: Path) -> Path:
    return Path(os.environ.get("EVALCORE_BACKUPS") or database.parent).resolve() / f"{database.name}.backups"


def made_backup_folder(database: Path) -> Path:
    backup_folder(database).mkdir(mode=0o700, parents=True, exist_ok=True)
    return backup_folder(database)


def new_backup(database: Path, kind: str) -> Path:
    """Where to put a backup. Names sort by time."""
    return made_backup_folder(database) / f"{now():%Y-%m-%d-%H%M%S-%f}.{kind}.duckdb"


def backup_files(database: Path) -> list[Path]:
    """Newest first."""
    return sorted(backup_folder(database).glob("*.*.duckdb"), reverse=True)


def kind_of(backup: Path) -> str:
    return backup.suffixes[-2][1:]


def refuse_live_database(path: Path) -> None:
    """Call this before opening a file that a user named, to read it or to write it.

    Closing any handle on a file releases the whole process's lock on it, and a second process could then write to it.
    """
    for database in list(live):
        for own in (database, log_of(database), commit_count_of(database)):
            with suppress(OSError):
                if Path(os.path.realpath(path)) == own or path.samefile(own):
                    raise InvalidInput(f"{path} is the live database itself, or a part of it. Choose another file.")


def refuse_database(path: Path) -> None:
    """Call this before writing over a file that a user named."""
    refuse_live_database(path)
    if path.is_file():
        with path.open("rb") as existing:
            if existing.read(12)[8:] == b"DUCK":
                raise InvalidInput(f"{path} is a database, and would be lost. Choose another file.")


@contextmanager
def scratch(database: Path, within: Path | None = None) -> Iterator[Path]:
    """A private temporary folder for copies of a database's contents.

    A symbolic link beside the database records where it is, so that `remove_leftovers` finds it after a kill.
    """
    temporary = TemporaryDirectory(prefix=_PARTIAL, dir=within)
    folder = Path(temporary.name)
    pointer = database.with_name(f".{database.name}{folder.name}")
    _scratch_in_use.add(folder)
    with suppress(OSError):  # a backup must be able to leave a full disk
        pointer.symlink_to(folder)
    try:
        yield folder
    finally:
        _scratch_in_use.discard(folder)
        temporary.cleanup()
        with suppress(OSError):
            pointer.unlink()


def remove_leftovers(database: Path) -> None:
    """Remove the temporary folders of killed processes. Only whoever holds the database's lock may do so."""
    for folder in set(backup_folder(database).glob(f"{_PARTIAL}*")) - _scratch_in_use:
        shutil.rmtree(folder, ignore_errors=True)
    for pointer in database.parent.glob(f".*{_PARTIAL}*"):
        with suppress(OSError):
            folder = pointer.readlink()
            ours = folder.name.startswith(_PARTIAL) and pointer.name == f".{database.name}{folder.name}"
            if ours and folder not in _scratch_in_use:
                shutil.rmtree(folder, ignore_errors=True)
                pointer.unlink()
