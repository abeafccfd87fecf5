"""Links with which a manager uses the evaluators' screen. Nothing done through them counts."""

from collections.abc import Callable

from evalcore.campaigns.assignment.policies import Deal
from evalcore.campaigns.assignment.snapshot import load_tasks, save_workload
from evalcore.campaigns.assignment.workload import Member, Workload
from evalcore.campaigns.changes.edits import require_plan
from evalcore.campaigns.design.latin_square import rotate
from evalcore.campaigns.design.order import queue, queue_test
from evalcore.errors import InvalidInput
from evalcore.people import links
from evalcore.people.records import KEY_MAKER, TESTER
from evalcore.store.database import Store
from evalcore.store.records import load_campaign
from evalcore.store.session import Session

_PREVIEWED = 20


def preview_link(store: Store, campaign: str) -> str:
    """A short session as evaluators will meet it."""

    def fill(db: Session, work: Workload, tester: Member) -> None:
        tasks = work.tests
        if work.protocol.once_per_segment:
            rotate(deal := Deal(work), tasks, [tester])
            tasks = deal.given[tester]
        queue(work, tester, tasks[:_PREVIEWED], closing=True)

    return store.write(lambda db: _link(db, campaign, Member(TESTER, "tester"), fill))


def key_link(store: Store, campaign: str) -> str:
    """The training and test screens. What is answered here is the key that candidates are scored against."""

    def fill(db: Session, work: Workload, maker: Member) -> None:
        if not work.protocol.settings.qualification:
            raise InvalidInput("This campaign has no qualification test.")
        # Candidates wait for the whole key, so a screen that was skipped comes back.
        keyed = db.column("SELECT DISTINCT task_id FROM items WHERE expected IS NOT NULL")
        work.extras = [task for task in work.extras if task.id not in keyed]
        queue_test(work, maker)

    return store.write(lambda db: _link(db, campaign, Member(KEY_MAKER, "key"), fill))


def key_progress(store: Store, campaign: str) -> tuple[int, int]:
    """How many of the answer key's screens have been answered, and how many there are."""
    query = """SELECT count(DISTINCT task_id) FILTER (expected IS NOT NULL), count(DISTINCT task_id)
               FROM items WHERE campaign_id = ? AND purpose IN ('practice', 'qualification')"""
    with store.read() as db:
        answered, screens = db.rows(query, load_campaign(db, campaign).id)[0]
    return answered, screens


def _link(db: Session, campaign: str, person: Member, fill: Callable[[Session, Workload, Member], None]) -> str:
    found = load_campaign(db, campaign)
    require_plan(db, found)
    person.id, person.position, due = db.rows(
        """SELECT max(e.id), coalesce(max(a.position), 0), count(a.id) FILTER (a.state = 'open')
           FROM evaluators e LEFT JOIN assignments a ON a.evaluator_id = e.id
           WHERE e.campaign_id = ? AND e.status = ?""",
        found.id,
        person.status,
    )[0]
    if not due:
        query = """SELECT DISTINCT segment_id FROM live_items
                   WHERE campaign_id = ? AND purpose = 'test' AND segment_id IS NOT NULL ORDER BY 1 LIMIT ?"""
        work = load_tasks(db, found, db.column(query, found.id, _PREVIEWED))
        work.people = [person]
        fill(db, work, person)
        save_workload(db, found, work)
    assert person.id
    return links.address(db, links.evaluator_token(db, person.id))
