"""Links with which a manager uses the evaluators' screen. Nothing done through them counts."""

from collections.abc import Callable

from evalcore.campaigns import people
from evalcore.campaigns.assignment.dealing import units
from evalcore.campaigns.assignment.refilling import planned
from evalcore.campaigns.assignment.snapshot import load_workload, save_workload
from evalcore.campaigns.assignment.workload import Member, Workload
from evalcore.campaigns.design.latin_square import LatinSquare
from evalcore.campaigns.design.order import queue_test, seat
from evalcore.errors import InvalidInput
from evalcore.people import links
from evalcore.store.database import Store
from evalcore.store.session import Session

_PREVIEWED = 20


def preview_link(store: Store, campaign: str) -> str:
    """A short session as evaluators will meet it."""

    def fill(db: Session, work: Workload, tester: Member) -> None:
        tasks = work.tests
        if work.protocol.once_per_segment:
            tasks = LatinSquare(work, units(work, tasks), [tester]).deal()[tester]
        seat(work, tester, tasks, closing=True)

    return store.write(lambda db: _link(db, campaign, Member(people.TESTER, "tester"), fill))


def key_link(store: Store, campaign: str) -> str:
    """The training and test screens. What is answered here is the key that candidates are scored against."""

    def fill(db: Session, work: Workload, maker: Member) -> None:
        if not work.protocol.settings.qualification:
            raise InvalidInput("This campaign has no qualification test.")
        # Candidates wait for the whole key, so a screen that was skipped comes back.
        keyed = db.column("SELECT DISTINCT task_id FROM items WHERE expected IS NOT NULL")
        work.extras = [task for task in work.extras if task.id not in keyed]
        queue_test(work, maker)

    return store.write(lambda db: _link(db, campaign, Member(people.KEY_MAKER, "key"), fill))


def _link(db: Session, campaign: str, person: Member, fill: Callable[[Session, Workload, Member], None]) -> str:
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
        work = load_workload(db, found, only=db.column(query, found.id, _PREVIEWED))
        work.people = [person]
        fill(db, work, person)
        save_workload(db, found, work)
    assert person.id
    return links.address(db, links.evaluator_token(db, person.id))
