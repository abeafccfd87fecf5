"""Takes a skipped input out for all models, and brings in the next one from the reserve."""

from datetime import datetime

from evalcore.campaigns.assignment import backlog
from evalcore.campaigns.assignment.ledger import EXCLUDED_EVALUATORS
from evalcore.campaigns.assignment.reconcile import Scope
from evalcore.campaigns.assignment.snapshot import save_tasks
from evalcore.campaigns.design import samples, sharing
from evalcore.campaigns.design.double_judging import keep_twice
from evalcore.campaigns.design.suggestions import attach_suggestions
from evalcore.protocols.base import Segment
from evalcore.store.records import Campaign
from evalcore.store.session import Session, among, now


def replace_skipped(db: Session, campaign: Campaign, assignment: int, note: str | None) -> None:
    """A skip discards an input for everyone, unless it came from someone whose answers do not count."""
    query = f"""SELECT i.segment_id FROM items i
                JOIN (SELECT task_id, evaluator_id FROM assignments WHERE id = ?) a USING (task_id)
                JOIN evaluators e ON e.id = a.evaluator_id
                WHERE i.purpose = 'test' AND e.status = 'active' AND e.id NOT IN {EXCLUDED_EVALUATORS} LIMIT 1"""
    segment_id = db.value(query, assignment)
    if not segment_id or are_excluded(db, campaign.id, "segment_id", [segment_id]):
        return
    added = discard(db, campaign, segment_id, f"Skipped: {note or 'no reason given'}")
    keep_twice(db, campaign, added)
    backlog.defer(db, campaign.id, Scope([segment_id, *added]))


def discard(db: Session, campaign: Campaign, segment_id: int, reason: str) -> list[int]:
    """Returns the replacement's id, if the reserve had one. Judgments of the input stay, uncounted."""
    record_exclusion(db, campaign.id, reason, "segment_id", [segment_id])
    dataset_id = db.value("SELECT dataset_id FROM segments WHERE id = ?", segment_id)
    return want_segments(db, campaign, samples.reserve(db, campaign, dataset_id, 1))


def want_segments(db: Session, campaign: Campaign, segments: list[Segment]) -> list[int]:
    """Make these segments part of a campaign, and return their ids."""
    tasks = [task for segment in segments for task in samples.tasks_of(campaign.protocol, segment)]
    sharing.merge(db, campaign.protocol, tasks)
    attach_suggestions(db, campaign.protocol, tasks)
    save_tasks(db, campaign, tasks)
    return [segment.id for segment in segments]


def are_excluded(db: Session, campaign_id: int, column: str, targets: list[int]) -> bool:
    """`column` is evaluator_id, segment_id or item_id."""
    query = f"SELECT count(DISTINCT {column}) FROM exclusions WHERE campaign_id = ? AND lifted_at IS NULL AND "
    return bool(db.value(query + among(column, targets), campaign_id) == len(targets))


def record_exclusion(
    db: Session, campaign_id: int, reason: str, column: str, targets: list[int], moment: datetime | None = None
) -> None:
    """The rows of one act share their `moment`, by which they are listed and lifted together."""
    act = {"campaign_id": campaign_id, "reason": reason, "excluded_at": moment or now()}
    ids = db.new_ids(len(targets))
    db.insert("exclusions", [act | {"id": id_, column: target} for id_, target in zip(ids, targets, strict=True)])
