"""Queries kept under a name, and the examples that come with Evalcore."""

import tomllib
from pathlib import Path

from evalcore.errors import InvalidInput, NotFound, listing
from evalcore.sql.queries import check_length
from evalcore.store.database import Store
from evalcore.store.session import Session

NAME_LENGTH = 100


def examples() -> dict[str, str]:
    queries = tomllib.loads(Path(__file__).with_name("examples.toml").read_text(encoding="utf-8"))
    return {name: query.strip() for name, query in queries.items()}


def saved_queries(store: Store) -> dict[str, str]:
    """The text of each saved query, by name."""
    with store.read() as db:
        return dict(db.rows("SELECT name, query FROM saved_queries ORDER BY lower(name)"))


def saved_query(store: Store, name: str) -> str:
    """The text of one saved query."""
    found = saved_queries(store)
    if name not in found:
        raise NotFound(f"There is no saved query '{name}'. Saved queries: {listing(found)}.")
    return found[name]


def save_query(store: Store, name: str, query: str, *, overwrite: bool = False) -> None:
    """Keep a query for every manager of this database."""
    name = name.strip()
    check_length(query)
    if not name or len(name) > NAME_LENGTH or not query.strip():
        raise InvalidInput(f"Give a query, and a name of at most {NAME_LENGTH} characters.")

    def save(db: Session) -> None:
        if not overwrite and db.value("SELECT query <> ? FROM saved_queries WHERE name = ?", query, name):
            raise InvalidInput(f"Another query is saved as '{name}'. Choose a new name, or ask to overwrite it.")
        db.run("INSERT OR REPLACE INTO saved_queries VALUES (?, ?)", name, query)

    store.write(save)


def delete_query(store: Store, name: str) -> None:
    """Delete a saved query for every manager, and take it off the dashboard."""
    saved_query(store, name)

    def delete(db: Session) -> None:
        for table in ("saved_queries", "pinned_queries"):
            db.run(f"DELETE FROM {table} WHERE name = ?", name)

    store.write(delete)
