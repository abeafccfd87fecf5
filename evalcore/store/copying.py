"""Copies an open database through DuckDB, as reading the file itself would release its lock."""

import os
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import duckdb

from evalcore.store.session import Session, now

OWNER_ONLY = 0o600
PARTIAL = ".partial-"


def literal(path: Path) -> str:
    """ATTACH takes no parameters."""
    return "'" + str(path).replace("'", "''") + "'"


def log_of(path: Path) -> Path:
    """DuckDB's write-ahead log, which holds the latest commits."""
    return path.with_name(f"{path.name}.wal")


def backup_folder(path: Path) -> Path:
    return Path(os.environ.get("EVALCORE_BACKUPS") or path.parent).resolve() / f"{path.name}.backups"


def new_backup(path: Path, kind: str) -> Path:
    """Where to put a backup of the database at `path`. Names sort by time."""
    backup_folder(path).mkdir(mode=0o700, parents=True, exist_ok=True)
    return backup_folder(path) / f"{now():%Y-%m-%d-%H%M%S-%f}.{kind}.duckdb"


def copy_database(db: Session, target: Path) -> None:
    """One consistent state, which appears at `target` whole or not at all. `db` must be in no transaction."""
    alias, source = f"copy_{uuid4().hex}", db.value("SELECT current_database()").replace('"', '""')
    with TemporaryDirectory(prefix=PARTIAL, dir=target.parent) as folder:
        partial = Path(folder, "copy.duckdb")
        db.run(f"ATTACH {literal(partial)} AS {alias}")
        try:
            db.run(f'COPY FROM DATABASE "{source}" TO {alias}')
            db.run(f"CHECKPOINT {alias}")
        finally:
            with suppress(duckdb.Error):
                db.run(f"DETACH {alias}")
        partial.chmod(OWNER_ONLY)
        partial.replace(target)
