"""Starts items from another campaign's answers, such as imported model-labelled spans."""

from evalcore.campaigns.assignment.workload import Task
from evalcore.protocols.base import AnyProtocol
from evalcore.store.records import load_campaign
from evalcore.store.session import Session, from_json


def attach_suggestions(db: Session, protocol: AnyProtocol, tasks: list[Task]) -> int:
    """Returns how many items got one. It lives in the set-up, so nothing counts until a person submits."""
    name = protocol.settings.suggestions_from
    if not name or not tasks:
        return 0
    rows = db.rows(
        """SELECT j.model, t.source, t.output, j.answer, j.evaluator
           FROM judgment_facts j JOIN item_texts t USING (item_id)
           WHERE j.campaign_id = ? AND j.counted ORDER BY j.answer_id DESC""",
        load_campaign(db, name).id,
    )
    # Matched on the texts, as the spans are only right for those; the two datasets may differ otherwise.
    offered = {(model, source, output): (answer, by) for model, source, output, answer, by in rows}
    found = 0
    for task in tasks:
        for item in task.items:
            segment = task.segment
            if segment and (match := offered.get((item.model, segment.source, segment.outputs.get(item.model or "")))):
                suggested = protocol.suggest(from_json(match[0]))
                item.setup = (item.setup or {}) | {"suggested": suggested, "suggested_by": match[1]}
                found += 1
    return found
