"""Records a step on the way in, and admits or turns away whoever it decides about."""

from collections.abc import Callable

from evalcore.campaigns.assignment import backlog
from evalcore.campaigns.assignment.policies import policy_of
from evalcore.campaigns.assignment.reconcile import Scope
from evalcore.campaigns.changes.team import set_status
from evalcore.campaigns.outcomes import key_is_ready
from evalcore.campaigns.review.quality.qualification import candidate_score
from evalcore.campaigns.session.evaluator import Evaluator
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session, now

# It returns the evaluator's new status, if they get one.
Decision = Callable[[Session, Campaign], str | None]

# The test is marked once. Whoever a manager brings back after that is the manager's to admit.
_AWAITS_MARKING = """
SELECT status = 'candidate' AND NOT EXISTS (FROM entry_steps WHERE evaluator_id = $id AND step = 'test')
       AND (SELECT bool_and(state IN ('done', 'abandoned') OR coalesce(withdrawn_for, '') IN ('unwanted', 'lost'))
            FROM assignments WHERE evaluator_id = $id)
FROM evaluators WHERE id = $id"""


def record(
    db: Session, evaluator: Evaluator, step: str, passed: bool, wording: str | None = None, score: float | None = None
) -> None:
    whose = {"id": db.new_ids(1)[0], "campaign_id": evaluator.campaign.id, "evaluator_id": evaluator.id}
    taken = {"step": step, "passed": passed, "wording": wording, "score": score, "taken_at": now()}
    db.insert("entry_steps", [whose | taken])


def decide(store: Store, evaluator: Evaluator, decision: Decision) -> None:
    def write(db: Session) -> None:
        campaign = load_campaign(db, evaluator.campaign.id)
        if status := decision(db, campaign):
            set_status(db, [evaluator.id], status)
            # In a pool, someone who is admitted takes work by asking for it.
            if not (status == "active" and policy_of(campaign.protocol.settings).on_demand):
                backlog.defer(db, campaign.id, Scope(rebalance=status == "active"))

    store.write(write)
    backlog.catch_up(store, evaluator.campaign.id)


def mark_test(store: Store, evaluator: Evaluator) -> None:
    """Where the campaign has a pass mark, decide about a candidate who has finished the test."""

    def is_due(db: Session, campaign: Campaign) -> bool:
        if campaign.protocol.settings.qualification_mark is None or campaign.state != "open":
            return False
        return bool(db.value(_AWAITS_MARKING, id=evaluator.id)) and key_is_ready(db, campaign.id)

    def mark(db: Session, campaign: Campaign) -> str | None:
        if not is_due(db, campaign):
            return None
        score = candidate_score(db, campaign, evaluator.id)
        passed = score >= campaign.protocol.settings.qualification_mark - 1e-9
        record(db, evaluator, "test", passed, score=score)
        return "active" if passed else "turned_down"

    if evaluator.status == "candidate" and not evaluator.excluded:
        with store.read() as db:
            due = is_due(db, evaluator.campaign)
        if due:
            decide(store, evaluator, mark)
