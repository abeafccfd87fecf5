"""Takes an input out for all models, and brings in the next one from the reserve."""

from datetime import datetime

from evalcore.campaigns.assignment.ledger import EXCLUDED_EVALUATORS
from evalcore.campaigns.assignment.refilling import draw_from_reserve, refill
from evalcore.campaigns.assignment.snapshot import load_workload
from evalcore.store.records import Campaign
from evalcore.store.session import Session, among, now


def replace_skipped(db: Session, campaign: Campaign, assignment: int, note: str | None) -> None:
    """A skip discards an input for everyone, unless it came from someone whose answers do not count."""
    query = f"""SELECT DISTINCT i.segment_id FROM assignments a JOIN items i ON i.task_id = a.task_id
               JOIN evaluators e ON e.id = a.evaluator_id
               WHERE a.id = ? AND i.purpose = 'test' AND e.status = 'active' AND e.id NOT IN {EXCLUDED_EVALUATORS}"""
    for segment_id in db.column(query, assignment):
        discard(db, campaign, segment_id, f"Skipped: {note or 'no reason given'}")


def discard(db: Session, campaign: Campaign, segment_id: int, reason: str) -> bool:
    """Whether the reserve had a replacement. Judgments of the input stay, uncounted."""
    if are_excluded(db, campaign.id, "segment_id", [segment_id]):
        return False
    record_exclusion(db, campaign.id, reason, "segment_id", [segment_id])
    db.run(
        """UPDATE assignments SET state = 'withdrawn' WHERE campaign_id = $id AND state = 'open'
           AND task_id IN (SELECT task_id FROM items WHERE campaign_id = $id AND segment_id = $segment)""",
        id=campaign.id,
        segment=segment_id,
    )
    work = load_workload(db, campaign)
    added = draw_from_reserve(
        db, campaign, work, db.value("SELECT dataset_id FROM segments WHERE id = ?", segment_id), 1
    )
    refill(db, campaign, work)
    return added > 0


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
