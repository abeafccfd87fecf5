"""A DuckDB file of the public views, for notebooks."""

from pathlib import Path

import duckdb

from evalcore.errors import InvalidInput, StorageFailure
from evalcore.sql.views import VIEWS, export
from evalcore.store.database import Store
from evalcore.store.files import refuse_live_database, scratch
from evalcore.store.memory import duckdb_settings
from evalcore.store.operation import Progress, quietly

# Left to itself, DuckDB 2 writes files that no 1.x release opens.
_CONFIG: dict[str, str | bool | int | float | list[str]] = {"storage_compatibility_version": "v1.0.0", "threads": 1}


def snapshot(store: Store, path: str | Path, *, overwrite: bool = False, progress: Progress = quietly) -> Path:
    """Write every public view as a table of a new DuckDB file. It holds no link, session or secret."""
    path = Path(path).resolve()
    if not path.parent.is_dir() or path.is_dir():
        raise InvalidInput(f"{path} cannot be written: give a file name in a folder that exists.")
    refuse_live_database(path)
    if path.exists() and not overwrite:
        raise InvalidInput(f"{path} already exists. Choose another name, or ask to overwrite it.")
    try:
        # Built beside its destination, so that the file appears whole or not at all.
        with scratch(store.path, path.parent) as folder:
            _build(store, folder, progress).replace(path)
    except (OSError, duckdb.IOException, duckdb.FatalException) as error:
        raise StorageFailure(f"{path} could not be written: {error}") from None
    return path


def snapshot_bytes(store: Store) -> bytes:
    """A snapshot's contents, for a download."""
    with scratch(store.path) as folder:
        return snapshot(store, folder / "snapshot.duckdb").read_bytes()


def _build(store: Store, folder: Path, progress: Progress) -> Path:
    progress(0, "Copying the data")
    files, built = export(store, VIEWS, folder, progress), folder / "snapshot.duckdb"
    with duckdb.connect(built, config={**duckdb_settings(), **_CONFIG}) as target:
        for done, (view, file) in enumerate(files.items(), 1):
            progress(done / (len(files) + 1), f"Writing {view}")
            target.execute(f"CREATE TABLE {view} AS FROM read_parquet(?, hive_partitioning = false)", [file])
        target.execute("CHECKPOINT")  # closing would do so too, but would hide a failure
    return built
