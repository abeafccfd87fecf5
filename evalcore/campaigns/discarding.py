"""Takes an input out for all models, and brings in the next one from the reserve."""

from evalcore.campaigns import sampling
from evalcore.campaigns.board import Board
from evalcore.campaigns.board_store import load_board, load_segments, save_board
from evalcore.campaigns.sequencing import hand_out
from evalcore.campaigns.suggestions import attach_suggestions
from evalcore.store.records import Campaign
from evalcore.store.session import Session, now


def discard(db: Session, campaign: Campaign, segment_id: int, reason: str) -> bool:
    """Whether the reserve had a replacement. Judgments of the input stay, uncounted."""
    query = "SELECT 1 FROM exclusions WHERE campaign_id = ? AND segment_id = ? AND lifted_at IS NULL"
    if db.value(query, campaign.id, segment_id):
        return False
    record_exclusion(db, campaign.id, reason, segment_id=segment_id)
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


def record_exclusion(db: Session, campaign_id: int, reason: str, **target: int) -> None:
    (id_,) = db.new_ids(1)
    db.insert("exclusions", [{"id": id_, "campaign_id": campaign_id, "reason": reason, "excluded_at": now(), **target}])


def draw_from_reserve(db: Session, campaign: Campaign, board: Board, dataset_id: int, count: int | None) -> int:
    """Put a dataset's next unused segments on the board, and say how many there were."""
    protocol = campaign.protocol
    used = set(db.column("SELECT DISTINCT segment_id FROM items WHERE campaign_id = ?", campaign.id))
    order = sampling.draw(protocol, load_segments(db, "dataset_id", [dataset_id], protocol.settings.models))
    fresh = [segment for segment in order if segment.id not in used][:count]
    tasks = [task for segment in fresh for task in sampling.tasks_of(protocol, segment)]
    attach_suggestions(db, protocol, tasks)
    board.tests += tasks
    return len(fresh)


def refill(db: Session, campaign: Campaign, board: Board) -> None:
    """Deal whatever lacks evaluators. New work goes before a closing feedback screen that is still due."""
    hand_out(board)
    ends = {person.id: person.position for person in board.people if person.seats and person.position}
    save_board(db, campaign, board)
    for person in board.people:
        if person.id in ends:
            db.run(
                """UPDATE assignments SET position = ? WHERE evaluator_id = ? AND position = ? AND state = 'open'
                   AND task_id IN (SELECT id FROM tasks WHERE kind = 'feedback')""",
                person.position + 1, person.id, ends[person.id],
            )  # fmt: skip
