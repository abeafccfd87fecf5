"""Leaves an evaluator, an input or one output out of the scores, with a reason and reversibly."""

import pandas as pd

from evalcore.campaigns.board_store import load_board
from evalcore.campaigns.discarding import discard, record_exclusion
from evalcore.campaigns.refilling import has_plan, planned, refill
from evalcore.errors import InvalidInput, NotFound, listing
from evalcore.store.database import Store
from evalcore.store.records import Campaign, find_evaluator, load_campaign
from evalcore.store.session import Session, now


def exclude(
    store: Store,
    campaign: str,
    reason: str,
    *,
    evaluator: str | None = None,
    segment: str | None = None,
    dataset: str | None = None,
    model: str | None = None,
) -> None:
    """Exclude an evaluator, or a segment: for every model unless `model` is given. No judgment is deleted."""
    reason = _reason(reason)
    if (evaluator is None) == (segment is None):
        raise InvalidInput("Exclude either an evaluator or a segment.")
    if evaluator is not None and (model or dataset):
        raise InvalidInput("An evaluator is excluded whole. A model or a dataset goes with a segment.")

    def record(db: Session) -> None:
        found = load_campaign(db, campaign)
        if evaluator is not None:
            column, targets = "evaluator_id", [find_evaluator(db, found, evaluator)]
        elif model is None:
            column, targets = "segment_id", [_find_segment(db, found, segment or "", dataset)]
        else:
            column, targets = "item_id", _items(db, found, _find_segment(db, found, segment or "", dataset), model)
        if not targets:
            raise NotFound(f"Segment '{segment}' has no output from '{model}' in this campaign.")
        if not record_exclusion(db, found.id, reason, column, targets):
            raise InvalidInput("That is excluded already.")

    store.write(record)


def replace_segment(store: Store, campaign: str, segment: str, reason: str, dataset: str | None = None) -> bool:
    """Discard an input for all models and deal the next from the reserve. False if the reserve was empty."""

    def swap(db: Session) -> bool:
        found = planned(db, campaign)
        return discard(db, found, _find_segment(db, found, segment, dataset), _reason(reason))

    return store.write(swap)


def lift_exclusion(store: Store, campaign: str, exclusion: int) -> None:
    """Count it again. `exclusion` is the number that `exclusions` shows."""

    def lift(db: Session) -> None:
        found = load_campaign(db, campaign)
        lifted = db.rows(
            """UPDATE exclusions SET lifted_at = $1 WHERE campaign_id = $3 AND lifted_at IS NULL
               AND (id = $2 OR item_id IS NOT NULL
                    AND excluded_at = (SELECT excluded_at FROM exclusions WHERE id = $2))""",
            now(), exclusion, found.id,
        )  # fmt: skip
        if not lifted[0][0]:
            raise NotFound(f"'{campaign}' has no standing exclusion {exclusion}.")
        if db.value("SELECT segment_id FROM exclusions WHERE id = ?", exclusion) and has_plan(db, found):
            refill(db, found, load_board(db, found))

    store.write(lift)


def exclusions(store: Store, campaign: str) -> pd.DataFrame:
    """The standing exclusions, with their reasons."""
    with store.read() as db:
        return db.frame(
            """SELECT x.id AS exclusion, e.name AS evaluator, d.name AS dataset, s.name AS segment, i.model,
                      x.reason, x.excluded_at
               FROM exclusions x
               LEFT JOIN evaluators e ON e.id = x.evaluator_id
               LEFT JOIN items i ON i.id = x.item_id
               LEFT JOIN segments s ON s.id = coalesce(x.segment_id, i.segment_id)
               LEFT JOIN datasets d ON d.id = s.dataset_id
               WHERE x.campaign_id = ? AND x.lifted_at IS NULL
               QUALIFY row_number() OVER (PARTITION BY x.excluded_at, e.id, s.id ORDER BY x.id) = 1
               ORDER BY x.id""",
            load_campaign(db, campaign).id,
        )


def _reason(reason: str) -> str:
    if not reason.strip() or len(reason) > 2000:
        raise InvalidInput("Give a reason, of up to 2,000 characters. It is published with the results.")
    return reason.strip()


def _items(db: Session, campaign: Campaign, segment_id: int, model: str) -> list[int]:
    """An output's items, then those that were judged against it: a win over an excluded output is no win."""
    return db.column(
        """WITH own AS (SELECT id, task_id FROM items WHERE campaign_id = $1 AND segment_id = $2 AND model = $3)
           SELECT id FROM items WHERE id IN (SELECT id FROM own) OR $4 AND task_id IN (SELECT task_id FROM own)
           ORDER BY model <> $3, id""",
        campaign.id, segment_id, model, not campaign.protocol.rates_outputs_singly,
    )  # fmt: skip


def _find_segment(db: Session, campaign: Campaign, segment: str, dataset: str | None) -> int:
    query = """SELECT DISTINCT dataset, segment_id FROM item_facts
               WHERE campaign_id = ? AND segment = ? AND dataset = coalesce(?, dataset)
                 AND purpose IN ('test', 'control') ORDER BY ALL"""
    found = dict(db.rows(query, campaign.id, segment, dataset))
    if not found:
        raise NotFound(f"'{campaign.name}' has no segment '{segment}' that counts.")
    if len(found) > 1:
        raise InvalidInput(f"Say which dataset's segment '{segment}' you mean: {listing(found)}.")
    return int(*found.values())
