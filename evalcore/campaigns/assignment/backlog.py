"""Reconciles after an edit has been committed, so that saving does not wait for it and a crash does not lose it."""

from functools import partial
from threading import Lock
from uuid import UUID
from weakref import WeakKeyDictionary

from evalcore.campaigns.assignment.reconcile import EVERYTHING, Scope, reconcile_aside
from evalcore.store.database import Store
from evalcore.store.session import Session

# Two deals for one campaign that are worked out at once outdate each other, and one is made again on the writer.
_turns: WeakKeyDictionary[Store, dict[int, Lock]] = WeakKeyDictionary()


def defer(db: Session, campaign_id: int, scope: Scope = EVERYTHING) -> None:
    """Call this in the transaction of an edit, and `catch_up` after it."""
    segments = None if scope.segments is None else list(scope.segments)
    query = "INSERT INTO backlog (campaign_id, segments, rebalance) VALUES (?, ?, ?)"
    db.run(query, campaign_id, segments, scope.rebalance)


def catch_up(store: Store, campaign_id: int | None = None) -> None:
    """Reconcile all that has been deferred, in one campaign or in every one."""
    with store.read() as db:
        query = "SELECT id FROM campaigns WHERE id IN (SELECT campaign_id FROM backlog) AND id = coalesce(?, id)"
        campaign_ids = db.column(query, campaign_id)
    for campaign in campaign_ids:
        with _turns.setdefault(store, {}).setdefault(campaign, Lock()):
            with store.read() as db:
                query = "SELECT id, segments, rebalance FROM backlog WHERE campaign_id = ? ORDER BY rowid"
                waiting = db.rows(query, campaign)
            for id_, segments, rebalance in waiting:
                reconcile_aside(store, campaign, Scope(segments, rebalance))
                store.write(partial(_strike, id_=id_))


def _strike(db: Session, id_: UUID) -> None:
    db.run("DELETE FROM backlog WHERE id = ?", id_)
