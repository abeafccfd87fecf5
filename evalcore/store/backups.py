"""Backups: on request, and by the hour."""

import shutil
from collections.abc import Collection
from contextlib import AbstractContextManager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pandas as pd

from evalcore.errors import InvalidInput, NotFound, StorageFailure
from evalcore.store.copying import copy_database
from evalcore.store.database import Store
from evalcore.store.failures import explained
from evalcore.store.files import backup_files, backup_folder, kind_of, new_backup, refuse_live_database, with_log
from evalcore.store.repeating import repeating
from evalcore.store.session import now

EVERY = timedelta(hours=1)
KEPT_LATEST, KEPT_DAYS = 6, 14


def backup(store: Store, path: Path | None = None, *, overwrite: bool = False) -> Path:
    """Copy the whole database, links included, to a file or into a folder; by default, into the backup folder."""
    if not store.path.exists() and not store.connection.held:
        raise NotFound(f"There is no database at {store.path}.")
    with explained(store.path, "could not be backed up", backup_folder(store.path).parent):
        target = Path(path).resolve() if path else new_backup(store.path, "manual")
    if target.is_dir():
        target /= f"{store.path.stem}-{now():%Y-%m-%d-%H%M%S}.duckdb"
    refuse_live_database(target)
    if not target.parent.is_dir():
        raise InvalidInput(f"There is no folder {target.parent}.")
    if target.exists() and not overwrite:
        raise InvalidInput(f"{target} exists. Choose another name, or add --force to replace it.")
    _copy(store, target)
    return target


def _copy(store: Store, target: Path) -> None:
    # A backup must never be what fills the disk.
    needed = 2 * sum(file.stat().st_size for file in with_log(store.path))
    if shutil.disk_usage(target.parent).free < needed:
        raise StorageFailure(f"A backup needs {needed / 1e6:,.0f} MB free in {target.parent}. Free some space.")
    with store.connection.cursor() as db, explained(store.path, "could not be backed up", target.parent):
        copy_database(db, target, store.path)


def _written(file: Path) -> datetime:
    return datetime.fromtimestamp(file.stat().st_mtime, UTC).replace(tzinfo=None)


def backups(store: Store) -> pd.DataFrame:
    """What the backup folder holds, newest first. Times are UTC."""
    rows = [(_written(file), kind_of(file), file.stat().st_size / 1e6, str(file)) for file in backup_files(store.path)]
    return pd.DataFrame(rows, columns=["time", "kind", "megabytes", "file"])


def backup_is_due(store: Store, after: timedelta = EVERY) -> bool:
    """Whether the database has changed since the last automatic backup, and that is older than `after`."""
    last = max(backup_folder(store.path).glob("*.automatic.duckdb"), default=None)
    if last is None:
        return True
    begun = datetime.strptime(last.name.partition(".")[0], "%Y-%m-%d-%H%M%S-%f")
    return now() - begun >= after and max(map(_written, with_log(store.path))) > begun


def outdated(names: Collection[str]) -> set[str]:
    """All but the latest few, and the last of each recent day that has one. Names start with their date."""
    ordered = sorted(names)
    last_of_day = list({name[:10]: name for name in ordered}.values())
    return set(ordered) - {*ordered[-KEPT_LATEST:], *last_of_day[-KEPT_DAYS:]}


def back_up_if_due(store: Store) -> None:
    if not backup_is_due(store):
        return
    folder = backup_folder(store.path)
    _copy(store, new_backup(store.path, "automatic"))
    for name in outdated([file.name for file in folder.glob("*.automatic.duckdb")]):
        (folder / name).unlink()


def automatic(store: Store) -> AbstractContextManager[None]:
    return repeating(lambda: back_up_if_due(store), 60, "The automatic backup")
