"""Puts a backup, or what is left of the database itself, in the database's place."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import duckdb

from evalcore.errors import InvalidInput, NotFound, StorageFailure
from evalcore.store import files, migrations, revocations
from evalcore.store.copying import OWNER_ONLY, copy_database, literal
from evalcore.store.failures import explained, explanation, how_to_restore, is_damage
from evalcore.store.opening import connect
from evalcore.store.revocations import Revocations
from evalcore.store.session import Session
from evalcore.store.swapping import finish_swap, locked, swap_in
from evalcore.store.wal import last_value

# Browsers and the record of erasures still hold ids that were handed out after the backup. Nobody knows how many of
# those a lost database used, so new ids start this far beyond the highest that is known.
_IDS_SKIPPED = 1_000_000

# Changes the restored copy before it takes the database's place, given all that has ever been revoked.
Amend = Callable[[Session, Revocations], object]


def restore(backup: Path, database: Path, amend: Amend, *, overwrite: bool) -> Path | None:
    """Returns where the database that it replaced is kept."""
    if not os.access(backup, os.R_OK) or not backup.is_file():
        raise NotFound(f"There is no file {backup} that this user may read.")
    if database.exists() and backup.samefile(database):
        raise InvalidInput("That is the database itself. Name the backup to restore.")
    with _set_aside(database, overwrite) as (old, new):
        try:
            _rewrite(backup, new, database)
        except duckdb.Error as error:
            if not is_damage(error):
                raise explanation(database, error, "could not be restored") from None
            raise StorageFailure(f"{backup} is damaged, or is no backup. Nothing was restored. ({error})") from None
        return _replace(database, old, new, amend, revocations.in_folder(backup.parent))


def recover(database: Path, amend: Amend) -> Path:
    """Carry on with whatever can be read of a database whose log is lost. Returns where it is kept as it was."""
    if not database.exists():
        raise NotFound(f"There is no database at {database}. {how_to_restore(database)}")
    with _set_aside(database, overwrite=True) as (old, new):
        _rewrite(_salvaged(old), new, database)
        kept = _replace(database, old, new, amend, {})
        assert kept
        return kept


@contextmanager
def _set_aside(database: Path, overwrite: bool) -> Iterator[tuple[Path, Path]]:
    """Locks the database, so that no server starts on it. Yields a byte-for-byte copy, and a place for the new one."""
    with explained(database, "could not be restored"), ExitStack() as stack:
        finish_swap(database)
        handle = stack.enter_context(locked(database)) if database.exists() else None
        if handle and not overwrite:
            raise InvalidInput(f"{database} exists. Add --force to replace it; it is then kept among the backups.")
        files.remove_leftovers(database)
        old = stack.enter_context(files.scratch(database, files.made_backup_folder(database))) / "old.duckdb"
        if handle:
            _copy(handle, old)
            if sys.platform == "win32":  # which cannot replace an open file
                handle.close()
        with suppress(FileNotFoundError), files.log_of(database).open("rb") as log:
            _copy(log, files.log_of(old))
        yield old, stack.enter_context(files.scratch(database, database.parent)) / "new.duckdb"


def _copy(source: BinaryIO, target: Path) -> None:
    target.touch(OWNER_ONLY)
    with target.open("wb") as copy:
        shutil.copyfileobj(source, copy)
        copy.flush()
        os.fsync(copy.fileno())


def _rewrite(source: Path, target: Path, database: Path) -> None:
    """Copies every row and index, so that DuckDB checks each block's checksum."""
    with connect(None) as connection:
        db = Session(connection)
        db.run(f"ATTACH {literal(source)} AS source (TYPE duckdb, READ_ONLY)")
        db.run("USE source")
        if not migrations.applied(db, source):
            raise StorageFailure(f"{source} is not an Evalcore database.")
        copy_database(db, target, database)


def _salvaged(old: Path) -> Path:
    """A copy that may be changed, with as much of the log as DuckDB accepts."""
    copy = old.with_name("salvaged.duckdb")
    shutil.copy(old, copy)
    with suppress(FileNotFoundError):
        shutil.copy(files.log_of(old), files.log_of(copy))
    _trim_log(copy)
    return copy


def _trim_log(path: Path) -> None:
    """DuckDB replays a log up to where it was cut, but refuses one with a wrong checksum or of another database."""
    log = files.log_of(path)
    while log.exists():
        try:
            connect(path).close()
            return
        except duckdb.Error as error:
            if not is_damage(error):
                raise
            damaged_at = re.search(r"byte position (\d+)", str(error))
            if damaged_at and int(damaged_at[1]) < log.stat().st_size:
                os.truncate(log, int(damaged_at[1]))
            else:
                log.unlink()


@contextmanager
def _up_to_date(path: Path) -> Iterator[Session]:
    with connect(path) as connection:
        db = Session(connection)
        migrations.migrate(db, migrations.applied(db, path))
        yield db


def _replace(database: Path, old: Path, new: Path, amend: Amend, beside_backup: Revocations) -> Path | None:
    revoked, last_id = beside_backup | revocations.in_folder(files.backup_folder(database)), 0
    # The file knows all that this release has revoked. The old database may know more, if it can still be read.
    with suppress(duckdb.Error, StorageFailure, FileNotFoundError), _up_to_date(_salvaged(old)) as db:
        last_id = last_value(db, "ids")
        revoked |= revocations.in_database(db)
    final = new.with_name("final.duckdb")
    with _up_to_date(new) as db:
        last_id = max(last_id, last_value(db, "ids"), int(revoked.get(("ids", "")) or 0)) + _IDS_SKIPPED
        db.run("BEGIN")
        db.run(f"CREATE OR REPLACE SEQUENCE ids START {last_id + 1}")
        amend(db, revoked)
        db.run("COMMIT")
        copy_database(db, final, database)  # which leaves erased names behind, in the blocks that they once filled
    revocations.record(database, revoked | {("ids", ""): str(last_id)})
    kept = files.new_backup(database, "before-restore") if files.with_log(old) else None
    if kept:
        for copy, name in ((files.log_of(old), files.log_of(kept)), (old, kept)):
            with suppress(FileNotFoundError):
                copy.replace(name)
    _hand_over(database, final)
    swap_in(final, database)
    return kept and files.with_log(kept)[0]


def _hand_over(database: Path, new: Path) -> None:
    """After `sudo evalcore restore`, the server's own user must still be able to open everything."""
    if sys.platform != "win32" and os.geteuid() == 0:
        owner, folder = (database if database.exists() else database.parent).stat(), files.backup_folder(database)
        for path in (new, folder, *folder.iterdir()):
            if path.lstat().st_uid == 0:
                os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)
