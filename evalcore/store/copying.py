"""Copies an open database through DuckDB, as reading the file itself would release its lock."""

from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import duckdb

from evalcore.store.files import scratch
from evalcore.store.session import Session

OWNER_ONLY = 0o600


def literal(path: Path) -> str:
    """ATTACH takes no parameters."""
    return "'" + str(path).replace("'", "''") + "'"


def copy_database(db: Session, target: Path, database: Path) -> None:
    """One consistent state, which appears at `target` whole or not at all. `db` must be in no transaction.

    If this process is killed, the next one to open `database` removes the unfinished copy.
    """
    alias, source = f"copy_{uuid4().hex}", db.value("SELECT current_database()").replace('"', '""')
    with scratch(database, target.parent) as folder:
        partial = folder / "copy.duckdb"
        db.run(f"ATTACH {literal(partial)} AS {alias}")
        try:
            db.run(f'COPY FROM DATABASE "{source}" TO {alias}')
            with suppress(duckdb.CatalogException):  # a copy has no log; an older schema has no such table
                db.run(f"DELETE FROM {alias}.main.log_in_use")
            db.run(f"CHECKPOINT {alias}")
        finally:
            with suppress(duckdb.Error):
                db.run(f"DETACH {alias}")
        partial.chmod(OWNER_ONLY)
        partial.replace(target)
