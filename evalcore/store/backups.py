"""Backups: on request, by the hour, and putting one back."""

import logging
import shutil
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

import duckdb
import pandas as pd

from evalcore.errors import InvalidInput, NotFound, StorageFailure
from evalcore.store import migrations
from evalcore.store.connection import Busy, connect
from evalcore.store.copying import PARTIAL, backup_folder, copy_database, literal, log_of, new_backup
from evalcore.store.database import Store
from evalcore.store.session import Session, now

EVERY = timedelta(hours=1)
KEPT_LATEST, KEPT_DAYS = 6, 14


def backup(store: Store, path: Path | None = None, *, overwrite: bool = False) -> Path:
    """Copy the whole database, links included, to a file or into a folder; by default, into the backup folder."""
    if not store.path.exists():
        raise NotFound(f"There is no database at {store.path}.")
    target = Path(path).resolve() if path else new_backup(store.path, "manual")
    if target.is_dir():
        target /= f"{store.path.stem}-{now():%Y-%m-%d-%H%M%S}.duckdb"
    if target in (store.path, log_of(store.path)):
        raise InvalidInput("That is the database itself. Choose another name for the backup.")
    if not target.parent.is_dir():
        raise InvalidInput(f"There is no folder {target.parent}.")
    if target.exists() and not overwrite:
        raise InvalidInput(f"{target} exists. Choose another name, or add --force to replace it.")
    _copy(store, target)
    return target


def _copy(store: Store, target: Path) -> None:
    # A backup must never be what fills the disk.
    needed = 2 * sum(file.stat().st_size for file in _with_log(store.path))
    if shutil.disk_usage(target.parent).free < needed:
        raise StorageFailure(f"A backup needs {needed / 1e6:,.0f} MB free in {target.parent}. Free some space.")
    with store.connection.cursor() as db:
        copy_database(db, target)


def _with_log(path: Path) -> list[Path]:
    return [file for file in (path, log_of(path)) if file.exists()]


def _written(file: Path) -> datetime:
    return datetime.fromtimestamp(file.stat().st_mtime, UTC).replace(tzinfo=None)


def backups(store: Store) -> pd.DataFrame:
    """What the backup folder holds, newest first. Times are UTC."""
    files = sorted(backup_folder(store.path).glob("*.*.duckdb"), reverse=True)
    rows = [(_written(file), file.suffixes[-2][1:], file.stat().st_size / 1e6, str(file)) for file in files]
    return pd.DataFrame(rows, columns=["time", "kind", "megabytes", "file"])


def backup_is_due(store: Store, after: timedelta = EVERY) -> bool:
    """Whether the database has changed since the last automatic backup, and that is older than `after`."""
    last = max(backup_folder(store.path).glob("*.automatic.duckdb"), default=None)
    if last is None:
        return True
    begun = datetime.strptime(last.name.partition(".")[0], "%Y-%m-%d-%H%M%S-%f")
    return now() - begun >= after and max(map(_written, _with_log(store.path))) > begun


def outdated(names: Collection[str]) -> set[str]:
    """All but the latest few, and the last of each recent day that has one. Names start with their date."""
    ordered = sorted(names)
    last_of_day = list({name[:10]: name for name in ordered}.values())
    return set(ordered) - {*ordered[-KEPT_LATEST:], *last_of_day[-KEPT_DAYS:]}


def back_up_if_due(store: Store) -> None:
    if not backup_is_due(store):
        return
    folder = backup_folder(store.path)
    for left in folder.glob(f"{PARTIAL}*"):  # by a kill
        if now() - _written(left) > EVERY:
            shutil.rmtree(left)
    _copy(store, new_backup(store.path, "automatic"))
    for name in outdated([file.name for file in folder.glob("*.automatic.duckdb")]):
        (folder / name).unlink()


@contextmanager
def automatic(store: Store, check_seconds: float = 60) -> Iterator[None]:
    stop = Event()

    def watch() -> None:
        while not stop.wait(check_seconds):
            try:
                back_up_if_due(store)
            except Exception as error:
                logging.getLogger(__name__).error("The automatic backup failed, and will be tried again: %s", error)

    thread = Thread(target=watch, name="evalcore-backups", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def restore(source: Path, database: Path, *, overwrite: bool) -> Path | None:
    """Put a backup in a database's place. Returns where the database that it replaced is kept."""
    if not source.is_file():
        raise NotFound(f"There is no file {source}.")
    if database.exists() and source.samefile(database):
        raise InvalidInput("That is the database itself. Name the backup to restore.")
    with TemporaryDirectory(prefix=PARTIAL, dir=database.parent) as folder, ExitStack() as lock:
        # Holding the file keeps a server from starting on it meanwhile. One that is damaged cannot be held.
        try:
            if database.exists():
                lock.enter_context(connect(database, read_only=True))
        except Busy:
            raise StorageFailure(f"{database} is in use. Stop the server, then restore.") from None
        except StorageFailure:
            pass
        if database.exists() and not overwrite:
            raise InvalidInput(f"{database} exists. Add --force to replace it; it is then kept among the backups.")
        checked = _checked_copy(source, Path(folder, "restored.duckdb"))
        kept = new_backup(database, "before-restore") if _with_log(database) else None
        if kept:  # a log that stayed would be replayed onto the wrong database
            for old, new in ((database, kept), (log_of(database), log_of(kept))):
                with suppress(FileNotFoundError):
                    shutil.move(old, new)
        checked.replace(database)
        return kept


def _checked_copy(source: Path, copy: Path) -> Path:
    """Rewrites every row and index, so that DuckDB checks each block's checksum."""
    try:
        with connect(None) as connection:
            db = Session(connection)
            db.run(f"ATTACH {literal(source)} AS source (TYPE duckdb, READ_ONLY)")
            db.run("USE source")
            if not migrations.applied(db, source):
                raise StorageFailure(f"{source} is not an Evalcore database.")
            copy_database(db, copy)
    except duckdb.Error as error:
        raise StorageFailure(f"{source} is damaged, or is no backup. Nothing was restored. {error}") from None
    return copy
