"""The only module that writes the table `assignments`."""

from collections.abc import Collection
from datetime import timedelta

from evalcore.store.database import Store
from evalcore.store.records import Campaign
from evalcore.store.session import Session, among, now

EXCLUDED_EVALUATORS = "(SELECT evaluator_id FROM exclusions WHERE evaluator_id IS NOT NULL AND lifted_at IS NULL)"


def has_plan(db: Session, campaign: Campaign) -> bool:
    """Whether a campaign hands out work. One that holds imported judgments does not."""
    return not db.value("SELECT 1 FROM answers WHERE campaign_id = ? AND import_id IS NOT NULL LIMIT 1", campaign.id)


def record_submissions(db: Session, assignment_ids: Collection[int], state: str | None) -> None:
    """Count one submission for each. `state` is `done`, `abandoned`, or None for an answer that came too late."""
    chosen = among("id", assignment_ids)
    db.run(f"UPDATE assignments SET revisions = revisions + 1, state = coalesce(?, state) WHERE {chosen}", state)


def record_sent(store: Store, campaign: Campaign, assignment_ids: Collection[int]) -> None:
    """Note that these screens are going to a browser, where a person may meet a segment only once."""


def renew_leases(db: Session, campaign: Campaign, evaluator_id: int) -> None:
    """Keep an evaluator's leased work theirs for a while longer. Work that was dealt in advance has no lease."""
    if campaign.protocol.settings.assignment != "fixed":
        until = now() + timedelta(minutes=campaign.protocol.settings.lease_minutes)
        query = "UPDATE assignments SET leased_until = ? WHERE evaluator_id = ? AND state = 'open'"
        db.run(query + " AND leased_until IS NOT NULL", until, evaluator_id)


def insert_imported(db: Session, query: str) -> None:
    """Store the finished assignments behind imported judgments, which `query` selects by column name."""
    db.run(f"INSERT INTO assignments BY NAME {query}")


def delete(db: Session, condition: str) -> None:
    """Remove assignments together with what they belong to, such as an import. `condition` is never user input."""
    db.run(f"DELETE FROM assignments WHERE {condition}")


def withdraw(db: Session, assignment_ids: Collection[int], reason: str = "moved") -> None:
    """Take tasks away from their evaluators, with the controls that would have checked them."""
    if assignment_ids:
        db.run(
            f"""UPDATE assignments a SET state = 'withdrawn', withdrawn_for = ?, withdrawn_at = ?
               FROM (SELECT DISTINCT w.evaluator_id, i.task_id FROM assignments w
                     JOIN items own ON own.task_id = w.task_id
                     JOIN items i ON i.campaign_id = own.campaign_id AND i.segment_id = own.segment_id
                                 AND (i.id = own.id OR i.purpose = 'control' AND i.model = own.model)
                     WHERE {among("w.id", assignment_ids)}) gone
               WHERE a.evaluator_id = gone.evaluator_id AND a.task_id = gone.task_id AND a.state = 'open'""",
            reason,
            now(),
        )


def take_back(db: Session, campaign: Campaign, evaluator_id: int, assignment: int) -> bool:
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
