"""Leaves an evaluator, an input or one output out of the scores, with a reason and reversibly."""

import pandas as pd

from evalcore.campaigns.assignment.reconcile import EVERYTHING, Scope, reconcile_followers
from evalcore.campaigns.changes.edits import make
from evalcore.campaigns.changes.effects import Effect
from evalcore.campaigns.changes.shared_screens import regroup
from evalcore.campaigns.changes.shared_texts import hand_over
from evalcore.campaigns.changes.skips import are_excluded, record_exclusion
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
) -> Effect:
    """Exclude an evaluator, or a segment: for every model unless `model` is given.

    No judgment is deleted. Excluded texts are no longer handed out, and an excluded evaluator's items go to others.
    """
    reason = checked_reason(reason)
    if (evaluator is None) == (segment is None):
        raise InvalidInput("Exclude either an evaluator or a segment.")
    if evaluator is not None and (model or dataset):
        raise InvalidInput("An evaluator is excluded whole. A model or a dataset goes with a segment.")

    def record(db: Session, found: Campaign) -> Scope:
        if evaluator is not None:
            column, targets = "evaluator_id", [find_evaluator(db, found, evaluator)]
        elif model is None:
            column, targets = "segment_id", [find_segment(db, found, segment or "", dataset)]
        else:
            column, targets = "item_id", _items(db, found, find_segment(db, found, segment or "", dataset), model)
        if not targets:
            raise NotFound(f"Segment '{segment}' has no output from '{model}' in this campaign.")
        refuse_excluded(db, found, column, targets)
        record_exclusion(db, found.id, reason, column, targets)
        if column == "item_id":
            hand_over(db, found)
            regroup(db, found)
        elif column == "evaluator_id":
            reconcile_followers(db, found)
        return Scope(targets) if column == "segment_id" else EVERYTHING

    return make(store, campaign, record)


def lift_exclusion(store: Store, campaign: str, exclusion: int) -> Effect:
    """Count it again. `exclusion` is the number that `exclusions` shows."""

    def lift(db: Session, found: Campaign) -> Scope:
        lifted = db.rows(
            """UPDATE exclusions SET lifted_at = $1 WHERE campaign_id = $3 AND lifted_at IS NULL
               AND (id = $2 OR item_id IS NOT NULL
                    AND excluded_at = (SELECT excluded_at FROM exclusions WHERE id = $2))""",
            now(), exclusion, found.id,
        )  # fmt: skip
        if not lifted[0][0]:
            raise NotFound(f"'{campaign}' has no standing exclusion {exclusion}.")
        if db.value("SELECT item_id FROM exclusions WHERE id = ?", exclusion):
            hand_over(db, found)
            regroup(db, found)
        else:
            reconcile_followers(db, found)
        return EVERYTHING

    return make(store, campaign, lift)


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


def extend_exclusions(db: Session, campaign: Campaign) -> None:
    """Keep each excluded output out of the comparisons that have been added since."""
    acts = db.rows(
        """SELECT excluded_at, any_value(reason), list(item_id), arg_min(i.segment_id, x.id), arg_min(i.model, x.id)
           FROM exclusions x JOIN items i ON i.id = x.item_id
           WHERE x.campaign_id = ? AND lifted_at IS NULL GROUP BY excluded_at""",
        campaign.id,
    )
    for moment, reason, known, segment_id, model in acts:
        added = [item_id for item_id in _items(db, campaign, segment_id, model) if item_id not in known]
        record_exclusion(db, campaign.id, reason, "item_id", added, moment)


def refuse_excluded(db: Session, campaign: Campaign, column: str, targets: list[int]) -> None:
    if are_excluded(db, campaign.id, column, targets):
        raise InvalidInput("That is excluded already.")


def checked_reason(reason: str) -> str:
    if not reason.strip() or len(reason) > 2000:
        raise InvalidInput("Give a reason, of up to 2,000 characters. It is published with the results.")
    return reason.strip()


def _items(db: Session, campaign: Campaign, segment_id: int, model: str) -> list[int]:
    """An output's items, then those that were judged against it: a win over an excluded output is no win."""
    return db.column(
        """WITH own AS (SELECT id, task_id FROM items WHERE campaign_id = $1 AND segment_id = $2 AND model = $3
                        AND purpose <> 'removed')
           SELECT id FROM items WHERE id IN (SELECT id FROM own) OR $4 AND task_id IN (SELECT task_id FROM own)
           ORDER BY model <> $3, id""",
        campaign.id, segment_id, model, not campaign.protocol.rates_outputs_singly,
    )  # fmt: skip


def find_segment(db: Session, campaign: Campaign, segment: str, dataset: str | None) -> int:
    query = """SELECT DISTINCT dataset, segment_id FROM item_facts
               WHERE campaign_id = ? AND segment = ? AND dataset = coalesce(?, dataset)
                 AND purpose IN ('test', 'control') ORDER BY ALL"""
    found = dict(db.rows(query, campaign.id, segment, dataset))
    if not found:
        raise NotFound(f"'{campaign.name}' has no segment '{segment}' that counts.")
    if len(found) > 1:
        raise InvalidInput(f"Say which dataset's segment '{segment}' you mean: {listing(found)}.")
    return int(*found.values())
