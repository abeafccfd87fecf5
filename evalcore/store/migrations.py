"""Brings a database up to this release's schema."""

from hashlib import sha256
from pathlib import Path

from evalcore.errors import StorageFailure
from evalcore.paths import ROOT
from evalcore.store.measures import rescore
from evalcore.store.records import load_campaign
from evalcore.store.session import Session, now

_COMPOSES_POST_EDITS = 6  # from this version on, edits are counted between texts in NFC


def _files() -> dict[int, Path]:
    return {int(path.name.partition("_")[0]): path for path in sorted(ROOT.glob("db/migrations/*.sql"))}


def _views() -> tuple[str, str]:
    """Their SQL, and its hash."""
    sql = "\n".join(path.read_text(encoding="utf-8") for path in sorted(ROOT.glob("db/views/*.sql")))
    return sql, sha256(sql.encode()).hexdigest()


def applied(db: Session, path: Path) -> set[int]:
    """The migrations that a database has had. Refuses one that is not ours to change."""
    tables = db.column("SELECT table_name FROM duckdb_tables() WHERE database_name = current_database()")
    # DuckDB opens a CSV or Parquet file as a database in memory, which would lose every write.
    on_disk = db.value("SELECT path FROM duckdb_databases() WHERE database_name = current_database()")
    if not on_disk or (tables and not {"migrations", "view_hash"} <= set(tables)):
        raise StorageFailure(f"{path} is not an Evalcore database.")
    versions = set(db.column("SELECT version FROM migrations")) if tables else set()
    if versions - _files().keys():
        raise StorageFailure(f"{path} was written by a newer Evalcore. Upgrade Evalcore to open it.")
    return versions


def pending(versions: set[int]) -> list[int]:
    return sorted(_files().keys() - versions)


def migrate(db: Session, versions: set[int]) -> None:
    """Apply the files that are not among `versions`, then the views, all or nothing. Writes nothing if up to date."""
    views, digest = _views()
    if not pending(versions) and db.value("SELECT sha256 FROM view_hash") == digest:
        return
    db.run("BEGIN")
    db.run("CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY, applied_at TIMESTAMP)")
    for version in pending(versions):
        db.run(_files()[version].read_text(encoding="utf-8"))
        db.run("INSERT INTO migrations VALUES (?, ?)", version, now())
    db.run(views)
    if versions and _COMPOSES_POST_EDITS in pending(versions):
        _count_edits_again(db)
    db.run("CREATE OR REPLACE TABLE view_hash AS SELECT ? AS sha256", digest)
    db.run("COMMIT")


def _count_edits_again(db: Session) -> None:
    query = """SELECT DISTINCT campaign_id
               FROM (SELECT campaign_id, concat(detail ->> 'output', ' ', detail ->> 'post_edit') AS texts
                     FROM measures WHERE kind = 'edit')
               WHERE texts <> nfc_normalize(texts)"""
    for campaign_id in db.column(query):
        rescore(db, load_campaign(db, campaign_id))
