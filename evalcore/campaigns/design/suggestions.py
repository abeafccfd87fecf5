"""Starts items from another campaign's answers, such as imported model-labelled spans."""

from evalcore.campaigns.assignment.workload import Task
from evalcore.protocols.base import AnyProtocol
from evalcore.store.records import load_campaign
from evalcore.store.session import Session, from_json


def attach_suggestions(db: Session, protocol: AnyProtocol, tasks: list[Task]) -> set[str]:
    """Returns the models of which some output has none. They live in the set-up, so nothing counts until submitted.

    A segment gets suggestions for all of its outputs or for none, as having them would otherwise tell models apart.
    """
    name = protocol.settings.suggestions_from
    texts = [
        (item, task.segment.id, (task.segment.source, task.segment.outputs.get(item.model or "")))
        for task in (tasks if name else ())
        for item in task.items
        if task.segment
    ]
    if not texts:
        return set()
    rows = db.rows(
        """SELECT t.source, t.output, j.answer, j.evaluator FROM judgment_facts j JOIN item_texts t USING (item_id)
           WHERE j.campaign_id = ? AND j.counted AND t.output IN (SELECT unnest(?::VARCHAR[]))
           ORDER BY j.answer_id DESC""",
        load_campaign(db, name).id,
        list({output for _, _, (_, output) in texts}),
    )
    # Matched on the texts alone. The spans are only right for those, and a model may have another name there.
    offered = {(source, output): (answer, by) for source, output, answer, by in rows}
    bare = {(segment_id, item.model or "") for item, segment_id, text in texts if text not in offered}
    passed_over = {segment_id for segment_id, _ in bare}
    for item, segment_id, text in texts:
        if segment_id not in passed_over:
            answer, by = offered[text]
            item.setup = (item.setup or {}) | {"suggested": protocol.suggest(from_json(answer)), "suggested_by": by}
    return {model for _, model in bare}
