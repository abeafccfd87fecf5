"""Brings a database up to this release's schema."""

from evalcore.errors import StorageFailure
from evalcore.paths import ROOT
from evalcore.store.session import Session, now


def migrate(db: Session) -> None:
    """Apply the numbered files that are new, then the views, which hold no data and are simply replaced."""
    files = {int(path.name.partition("_")[0]): path for path in sorted(ROOT.glob("db/migrations/*.sql"))}
    db.run("CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY, applied_at TIMESTAMP)")
    applied = set(db.column("SELECT version FROM migrations"))
    if applied - files.keys():
        raise StorageFailure("This database was written by a newer Evalcore. Upgrade Evalcore to open it.")
    for version in sorted(files.keys() - applied):
        db.run(files[version].read_text(encoding="utf-8"))
        db.run("INSERT INTO migrations VALUES (?, ?)", version, now())
    for path in sorted(ROOT.glob("db/views/*.sql")):
        db.run(path.read_text(encoding="utf-8"))
