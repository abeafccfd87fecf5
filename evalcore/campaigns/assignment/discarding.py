"""Takes an input out for all models, and brings in the next one from the reserve."""

from datetime import datetime

from evalcore.campaigns.assignment.board_store import load_board
from evalcore.campaigns.assignment.refilling import draw_from_reserve, refill
from evalcore.store.records import Campaign
from evalcore.store.session import Session, among, now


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
    board = load_board(db, campaign)
    added = draw_from_reserve(
        db, campaign, board, db.value("SELECT dataset_id FROM segments WHERE id = ?", segment_id), 1
    )
    refill(db, campaign, board)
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
