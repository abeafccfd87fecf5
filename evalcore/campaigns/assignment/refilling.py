"""Tops up a running campaign's plan."""

from evalcore.campaigns.assignment.board import Board
from evalcore.campaigns.assignment.board_store import load_segments, save_board
from evalcore.campaigns.design import sampling
from evalcore.campaigns.design.sequencing import hand_out
from evalcore.campaigns.design.suggestions import attach_suggestions
from evalcore.errors import InvalidInput
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session


def planned(db: Session, name: str) -> Campaign:
    """A campaign that hands out work."""
    campaign = load_campaign(db, name)
    if not has_plan(db, campaign):
        raise InvalidInput(f"'{name}' holds imported judgments and hands out no work. Start a campaign on its dataset.")
    return campaign


def has_plan(db: Session, campaign: Campaign) -> bool:
    return not db.value("SELECT 1 FROM answers WHERE campaign_id = ? AND import_id IS NOT NULL LIMIT 1", campaign.id)


def is_given_set(db: Session, campaign: Campaign) -> bool:
    """Whether a file laid out its screens."""
    return bool(db.value("SELECT import_id FROM campaigns WHERE id = ?", campaign.id))


def draw_from_reserve(db: Session, campaign: Campaign, board: Board, dataset_id: int, count: int | None) -> int:
    """Put a dataset's next unused segments on the board, and say how many there were."""
    protocol = campaign.protocol
    used = set(db.column("SELECT DISTINCT segment_id FROM items WHERE campaign_id = ?", campaign.id))
    # A model imported since the launch is no part of the campaign until it is added.
    query = "SELECT DISTINCT model FROM items WHERE campaign_id = ? AND dataset_id = ? AND model IS NOT NULL"
    models = protocol.settings.models or db.column(query, campaign.id, dataset_id) or None
    order = sampling.draw(protocol, load_segments(db, "dataset_id", [dataset_id], models))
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
