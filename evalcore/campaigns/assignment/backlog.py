"""Reconciles after an edit has been committed, so that saving does not wait for it and a crash does not lose it."""

from functools import partial
from threading import Lock
from uuid import UUID
from weakref import WeakKeyDictionary

from evalcore.campaigns.assignment.reconcile import EVERYTHING, Scope, reconcile_aside
from evalcore.store.database import Store
from evalcore.store.session import Session

# Two deals that are worked out at once outdate each other, and the second would be made again on the writer.
_turns: WeakKeyDictionary[Store, Lock] = WeakKeyDictionary()


def defer(db: Session, campaign_id: int, scope: Scope = EVERYTHING) -> None:
    """Call this in the transaction of an edit, and `catch_up` after it."""
    segments = None if scope.segments is None else list(scope.segments)
    query = "INSERT INTO backlog (campaign_id, segments, rebalance) VALUES (?, ?, ?)"
    db.run(query, campaign_id, segments, scope.rebalance)


def catch_up(store: Store, campaign_id: int | None = None) -> None:
    """Reconcile all that has been deferred, in one campaign or in every one."""
    query = """SELECT b.id, campaign_id, segments, rebalance FROM backlog b JOIN campaigns c ON c.id = campaign_id
               WHERE c.id = coalesce(?, c.id) ORDER BY b.rowid"""
    with _turns.setdefault(store, Lock()):
        with store.read() as db:
            waiting = db.rows(query, campaign_id)
        for id_, campaign, segments, rebalance in waiting:
            reconcile_aside(store, campaign, Scope(segments, rebalance))
            store.write(partial(_strike, id_=id_))


def _strike(db: Session, id_: UUID) -> None:
    db.run("DELETE FROM backlog WHERE id = ?", id_)
