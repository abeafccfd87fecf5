"""Saved queries that the dashboard shows, as a table or a chart.

A query can read every campaign, so a viewer who is limited to some is shown none. No view holds pay or email addresses.
"""

import time
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from threading import Lock
from typing import Literal, get_args
from weakref import WeakKeyDictionary

import pandas as pd

from evalcore.errors import InvalidInput, NotFound, StorageFailure, listing
from evalcore.sql.queries import sql
from evalcore.sql.saved import saved_query
from evalcore.store.database import Store
from evalcore.store.operation import current_caller
from evalcore.store.permissions import viewers
from evalcore.store.session import Session, from_json, now, to_json

Kind = Literal["table", "bars", "lines", "points"]
MOST_PINS, MOST_ROWS = 12, 1_000
# A result is reused for so long after a manager's change, after a judgment, and with no change (it may use now()).
_AFTER_EDIT, _AFTER_JUDGMENT, _UNCHANGED = 2, 30, 600
_REST = 10  # times as long as a query took, before it runs again

PIN_VIEWERS = viewers(lambda call: [])


@dataclass(frozen=True)
class Look:
    """A chart has a mark for each `x` and `colour`, whose size or height is `y`. All three name columns."""

    kind: Kind = "table"
    x: str | None = None
    y: str | None = None
    colour: str | None = None


@dataclass(frozen=True)
class Pinned:
    name: str
    look: Look
    table: pd.DataFrame  # the first rows
    rows: int
    as_of: datetime
    error: str = ""


@dataclass
class _Slot:
    running: Lock = field(default_factory=Lock)
    result: Pinned | None = None
    version: int = 0
    edition: int = 0
    ended: float = 0
    took: float = 0

    def is_due(self, store: Store) -> bool:
        changed = _AFTER_EDIT if store.edition != self.edition else _AFTER_JUDGMENT
        is_same = store.version == self.version and not (self.result and self.result.error)
        wait = max(_UNCHANGED if is_same else changed, _REST * self.took)
        return self.result is None or time.monotonic() - self.ended >= wait


_slots: WeakKeyDictionary[Store, dict[str, _Slot]] = WeakKeyDictionary()
_finding = Lock()


def pin_query(
    store: Store, name: str, kind: Kind = "table", x: str | None = None, y: str | None = None, colour: str | None = None
) -> None:
    """Show a saved query's result on the dashboard, to managers and to the viewers who see every campaign.

    A chart is of the numbers in `y` for each `x`: the last such column and the first other one, unless they are named.
    """
    if kind not in (kinds := get_args(Kind)):
        raise InvalidInput(f"A query is pinned as one of: {listing(kinds)}.")
    table = sql(store, saved_query(store, name))
    look = Look() if kind == "table" else _chart(table, Look(kind, x, y, colour))

    def pin(db: Session) -> None:
        if db.value("SELECT count(*) FROM pinned_queries WHERE name <> ?", name) >= MOST_PINS:
            raise InvalidInput(f"The dashboard holds {MOST_PINS} queries. Unpin one first.")
        query = "INSERT INTO pinned_queries VALUES (?, ?, ?) ON CONFLICT (name) DO UPDATE SET look = excluded.look"
        db.run(query, name, to_json(asdict(look)), now())

    store.write(pin)


def _chart(table: pd.DataFrame, look: Look) -> Look:
    numbers = [name for name in table.columns if table[name].dtype.kind in "iuf"]
    for name in (look.x, look.y, look.colour):
        if name is not None and name not in table:
            raise NotFound(f"The query has no column '{name}'. Columns: {listing(table.columns)}.")
    y = look.y or next(reversed(numbers), None)
    if y not in numbers:
        raise InvalidInput("A chart needs a column of numbers to show.")
    return replace(look, x=look.x or next((name for name in table.columns if name not in (y, look.colour)), y), y=y)


def unpin_query(store: Store, name: str) -> None:
    """Take a query off the dashboard. It stays saved."""
    if name not in (names := pinned_names(store)):
        raise NotFound(f"There is no pinned query '{name}'. Pinned queries: {listing(names)}.")
    store.write(lambda db: db.rows("DELETE FROM pinned_queries WHERE name = ?", name))


def pinned_names(store: Store) -> list[str]:
    """The pinned queries, in the dashboard's order."""
    return [name for name, _, _ in _pins(store)]


def pinned_queries(store: Store) -> list[Pinned]:
    """Each pinned query's latest result. All callers share it. It can be half a minute old, or more if slow."""
    pins = _pins(store)
    with _finding:
        known = _slots.get(store, {})
        slots = _slots[store] = {query: known.get(query) or _Slot() for _, query, _ in pins}
    results = [replace(_latest(store, query, slots[query]), name=name, look=look) for name, query, look in pins]
    if current_caller.get().role != "viewer":
        return results
    # DuckDB's message quotes the query, which only managers may read.
    return [replace(one, error=one.error and "This query failed. A manager can see why.") for one in results]


def _pins(store: Store) -> list[tuple[str, str, Look]]:
    with store.read() as db:
        rows = db.rows(
            "SELECT name, query, look FROM pinned_queries JOIN saved_queries USING (name) ORDER BY pinned_at"
        )
    return [(name, query, Look(**from_json(look))) for name, query, look in rows]


def _latest(store: Store, query: str, slot: _Slot) -> Pinned:
    """One caller runs the query. The others take the last result, and wait only if there is none."""
    if slot.running.acquire(blocking=slot.result is None):
        try:
            if slot.is_due(store):
                version, edition, begun = store.version, store.edition, time.monotonic()
                slot.result = _run(store, query)
                slot.version, slot.edition, slot.ended = version, edition, time.monotonic()
                slot.took = slot.ended - begun
        finally:
            slot.running.release()
    assert slot.result
    return slot.result


def _run(store: Store, query: str) -> Pinned:
    moment = now()
    try:
        table = sql(store, query)
    except (InvalidInput, StorageFailure) as error:
        return Pinned("", Look(), pd.DataFrame(), 0, moment, str(error))
    return Pinned("", Look(), table.head(MOST_ROWS).copy(), len(table), moment)
