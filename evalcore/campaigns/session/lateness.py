"""What becomes of an answer that arrives after its moment. It is always kept; this says whether it counts."""

from evalcore.campaigns.assignment.board_store import EXCLUDED_EVALUATORS, withdraw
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
    if state == "withdrawn" and (skipping or not _take_back(db, campaign, evaluator.id, assignment)):
        return "This task had been withdrawn or finished by someone else."
    if skipping and not db.value(f"SELECT {MAY_SKIP} FROM assignments WHERE evaluator_id = ?", evaluator.id):
        return "You cannot skip any more for now. Answer this one as well as you can, or tell the organiser."
    return None


def _take_back(db: Session, campaign: Campaign, evaluator_id: int, assignment: int) -> bool:
    """The first to finish a reassigned task keeps it, and the other is spared the work.

    An excluded evaluator's answer stands in for nobody's.
    """
    task_id, segment_id = db.rows(
        """SELECT a.task_id, any_value(i.segment_id) FILTER (i.purpose = 'test')
           FROM assignments a LEFT JOIN items i ON i.task_id = a.task_id WHERE a.id = ? GROUP BY ALL""",
        assignment,
    )[0]
    if segment_id is None:
        return True
    rivals = db.rows(
        f"""SELECT a.id, a.state, a.evaluator_id = $evaluator AS own
           FROM assignments a JOIN evaluators e ON e.id = a.evaluator_id
           WHERE a.campaign_id = $campaign AND a.state IN ('open', 'done') AND e.status NOT IN ('tester', 'key')
             AND (own OR a.evaluator_id NOT IN {EXCLUDED_EVALUATORS} AND $evaluator NOT IN {EXCLUDED_EVALUATORS})
             AND (a.task_id = $task OR $once AND a.evaluator_id = $evaluator AND a.task_id IN (
                  SELECT task_id FROM items WHERE campaign_id = $campaign AND segment_id = $segment))
           ORDER BY own DESC, a.id DESC""",
        campaign=campaign.id, evaluator=evaluator_id, task=task_id, segment=segment_id,
        once=campaign.protocol.once_per_segment,
    )  # fmt: skip
    if rivals and rivals[0][2]:
        rivals = rivals[:1]  # they were given it again: only one of the two can count
    elif campaign.protocol.once_per_segment or len(rivals) < campaign.protocol.settings.judgments_per_item:
        return True
    waiting = [id_ for id_, state, _ in rivals if state == "open"]
    withdraw(db, waiting[:1])
    return bool(waiting)
