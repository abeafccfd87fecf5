"""Opens a database file: within the memory limit, whole, and up to date."""

import logging
from contextlib import suppress
from pathlib import Path

import duckdb

from evalcore.store import migrations
from evalcore.store.copying import OWNER_ONLY, copy_database
from evalcore.store.failures import explained, how_to_restore
from evalcore.store.files import backup_files, commit_count_of, kind_of, new_backup, remove_leftovers
from evalcore.store.memory import duckdb_settings
from evalcore.store.session import Session
from evalcore.store.wal import Log


def connect(path: Path | None) -> duckdb.DuckDBPyConnection:
    return duckdb.connect(path or ":memory:", config={"autoinstall_known_extensions": False, **duckdb_settings()})


def open_database(path: Path, log: Log) -> tuple[duckdb.DuckDBPyConnection, bool]:
    """An up-to-date database, and whether it is new."""
    with explained(path, "cannot be opened"):
        if not path.exists():
            commit_count_of(path).unlink(missing_ok=True)
        connection = connect(path)
    db = Session(connection)
    try:
        with explained(path, "cannot be opened"):
            versions = migrations.applied(db, path)
            log.verify(db)
            remove_leftovers(path)
        with explained(path, "could not be brought up to date, and is unchanged"):
            if not versions:
                path.chmod(OWNER_ONLY)
                _spare_earlier_backups(path)
            _migrate(db, path, versions)
    except BaseException:
        with suppress(duckdb.Error):  # a file that we refuse stays as it is, and so does its log
            db.run("PRAGMA disable_checkpoint_on_shutdown")
        connection.close()
        raise
    return connection, not versions


def _migrate(db: Session, path: Path, versions: set[int]) -> None:
    backup = new_backup(path, "before-upgrade") if versions and migrations.pending(versions) else None
    if backup:
        copy_database(db, backup, path)
    try:
        migrations.migrate(db, versions)
    except duckdb.Error:
        if backup:  # nothing changed, and a server that is restarted again and again would fill the disk with these
            backup.unlink()
        raise


def _spare_earlier_backups(path: Path) -> None:
    """A new database beside backups may mean that the old one was lost. Its last backup must not be rotated away."""
    if backups := backup_files(path):
        if kind_of(backups[0]) == "automatic":
            backups[0].rename(backups[0].with_name(backups[0].name.replace(".automatic.", ".earlier-database.")))
        logging.getLogger(__name__).warning(
            "There was no database at %s, so an empty one was made, but there are backups of an earlier one. %s",
            path,
            how_to_restore(path),
        )
