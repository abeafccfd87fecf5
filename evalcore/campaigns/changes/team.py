"""Changes who works on a running campaign."""

from evalcore.campaigns.assignment.reconcile import reconcile
from evalcore.campaigns.assignment.snapshot import load_workload, save_workload
from evalcore.campaigns.assignment.workload import Member
from evalcore.campaigns.design.order import queue_test
from evalcore.store.records import Campaign
from evalcore.store.session import Session


def enlist(db: Session, campaign: Campaign, newcomers: list[Member]) -> None:
    """Store new evaluators, whose `id` is then set. A candidate gets the test; the others get nothing yet."""
    work = load_workload(db, campaign, only=())
    work.people = newcomers
    for member in newcomers:
        if member.status == "candidate":
            queue_test(work, member)
    save_workload(db, campaign, work)


def stand_down(db: Session, campaign: Campaign, evaluator_id: int) -> None:
    """Take an evaluator off a campaign, and give their unfinished work to the others. Their judgments stay."""
    db.run("UPDATE evaluators SET status = 'left' WHERE id = ?", evaluator_id)
    db.run("UPDATE assignments SET state = 'withdrawn' WHERE evaluator_id = ? AND state = 'open'", evaluator_id)
    reconcile(db, campaign)


def resume(db: Session, campaign: Campaign, evaluator_id: int) -> None:
    """Undo `stand_down`."""
    db.run("UPDATE evaluators SET status = 'active' WHERE id = ? AND status = 'left'", evaluator_id)
    reconcile(db, campaign)
