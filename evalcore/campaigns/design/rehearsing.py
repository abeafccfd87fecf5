"""Links with which a manager uses the evaluators' screen. Nothing done through them counts."""

from collections.abc import Callable

from evalcore.campaigns import people
from evalcore.campaigns.assignment.board import Board, Person
from evalcore.campaigns.assignment.board_store import load_board, save_board
from evalcore.campaigns.assignment.dealing import units
from evalcore.campaigns.assignment.refilling import planned
from evalcore.campaigns.design.latin_square import LatinSquare
from evalcore.campaigns.design.sequencing import seat, seat_candidate
from evalcore.errors import InvalidInput
from evalcore.people import links
from evalcore.store.database import Store
from evalcore.store.session import Session

_PREVIEWED = 20


def preview_link(store: Store, campaign: str) -> str:
    """A short session as evaluators will meet it."""

    def fill(db: Session, board: Board, tester: Person) -> None:
        tasks = board.tests
        if board.protocol.once_per_segment:
            tasks = LatinSquare(board, units(board, tasks), [tester]).deal()[tester]
        seat(board, tester, tasks, closing=True)

    return store.write(lambda db: _link(db, campaign, Person(people.TESTER, "tester"), fill))


def key_link(store: Store, campaign: str) -> str:
    """The training and test screens. What is answered here is the key that candidates are scored against."""

    def fill(db: Session, board: Board, maker: Person) -> None:
        if not board.protocol.settings.qualification:
            raise InvalidInput("This campaign has no qualification test.")
        # Candidates wait for the whole key, so a screen that was skipped comes back.
        keyed = db.column("SELECT DISTINCT task_id FROM items WHERE expected IS NOT NULL")
        board.extras = [task for task in board.extras if task.id not in keyed]
        seat_candidate(board, maker)

    return store.write(lambda db: _link(db, campaign, Person(people.KEY_MAKER, "key"), fill))


def _link(db: Session, campaign: str, person: Person, fill: Callable[[Session, Board, Person], None]) -> str:
    found = planned(db, campaign)
    person.id, person.position, due = db.rows(
        """SELECT max(e.id), coalesce(max(a.position), 0), count(a.id) FILTER (a.state = 'open')
           FROM evaluators e LEFT JOIN assignments a ON a.evaluator_id = e.id
           WHERE e.campaign_id = ? AND e.status = ?""",
        found.id,
        person.status,
    )[0]
    if not due:
        query = "SELECT DISTINCT task_id FROM items WHERE campaign_id = ? AND purpose = 'test' ORDER BY 1 LIMIT ?"
        board = load_board(db, found, only=db.column(query, found.id, _PREVIEWED))
        board.people = [person]
        fill(db, board, person)
        save_board(db, found, board)
    return links.address(
        db, db.value("SELECT token FROM links WHERE evaluator_id = ? AND revoked_at IS NULL", person.id)
    )
