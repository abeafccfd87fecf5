"""What becomes of an answer that arrives after its moment. It is always kept; this says whether it counts."""

from evalcore.campaigns.assignment import ledger
from evalcore.campaigns.session.skipping import MAY_SKIP
from evalcore.campaigns.session.work import Evaluator
from evalcore.store.records import Campaign
from evalcore.store.session import Session


def why_late(
    db: Session, campaign: Campaign, evaluator: Evaluator, assignment: int, state: str, *,
    superseded: bool, skipping: bool,
) -> str | None:  # fmt: skip
    """None if the answer counts. A paused campaign still takes what was already on someone's screen."""
    if evaluator.status in ("tester", "key"):
        return None
    if campaign.state in ("closed", "archived"):
        return "The round had closed when this answer arrived."
    if superseded:
        return "You gave a newer answer in another tab or on another device, and that one counts."
    if state == "abandoned":
        return "You had skipped this task."
    if state == "withdrawn" and (skipping or not ledger.take_back(db, campaign, evaluator.id, assignment)):
        return "This task had been withdrawn or finished by someone else."
    if skipping and not db.value(f"SELECT {MAY_SKIP} FROM assignments WHERE evaluator_id = ?", evaluator.id):
        return "You cannot skip any more for now. Answer this one as well as you can, or tell the organiser."
    return None
