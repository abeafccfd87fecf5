"""Lets a text that has not changed keep the judgments of an earlier round."""

from evalcore.campaigns.assignment.workload import PlannedItem, Task, grouped
from evalcore.campaigns.design.sharing import fingerprints
from evalcore.protocols.base import AnyProtocol
from evalcore.reports.scope import is_model_labelled
from evalcore.store.adjudications import score_adjudications
from evalcore.store.records import Campaign
from evalcore.store.session import Session, from_json

Sources = dict[PlannedItem, int]  # for each carried item, the earlier round's


def why_not(db: Session, earlier: Campaign, protocol: AnyProtocol) -> str | None:
    """Why the earlier round's judgments would not mean the same under this protocol."""
    if not protocol.rates_outputs_singly:
        return "each depends on the outputs beside it"
    if is_model_labelled(db, earlier):
        return f"a model made those of '{earlier.name}'"
    if protocol.scheme() != earlier.protocol.scheme():
        return f"'{earlier.name}' was scored differently"
    shown = ("show_source", "show_reference", "context")
    if any(getattr(protocol.settings, name) != getattr(earlier.protocol.settings, name) for name in shown):
        return f"the evaluators of '{earlier.name}' saw other texts beside each output"
    return None


def unchanged(tasks: list[Task]) -> dict[int, Task]:
    """By segment, those in which all the models give one text."""
    by_segment = grouped((task for task in tasks if task.items), lambda task: task.items[0].segment_id or 0)
    return {id_: own[0] for id_, own in by_segment.items() if len(own) == len(own[0].items) == 1}


def plan(db: Session, earlier: Campaign, protocol: AnyProtocol, tasks: list[Task]) -> Sources:
    """Mark what is carried: each segment in which all the models give one text, if that text has been judged.

    Where they differ, even an unchanged text is judged again, or a new team's harshness would pass for the new model's.
    """
    settled = unchanged(tasks)
    marks, sources = fingerprints(db, settled, protocol.settings.context), {}
    judged = db.rows(
        """SELECT j.segment_id, j.model, item_id, t.output, shown.setup
           FROM (SELECT DISTINCT segment_id, model, item_id, judged_item_id FROM judgment_facts
                 WHERE campaign_id = ? AND counted AND purpose = 'test') j
           JOIN item_texts t USING (item_id) JOIN items shown ON shown.id = judged_item_id
           ORDER BY j.model = ? DESC, item_id""",
        earlier.id,
        protocol.settings.baseline,
    )
    for segment_id, model, item_id, output, setup in judged:
        task = settled.get(segment_id)
        if task and task.segment and task.items:
            (item,) = task.items
            if marks.get((segment_id, model)) == marks[segment_id, item.model]:
                item.unasked, item.setup, sources[item] = "carried", from_json(setup), item_id
                # Spans are offsets into the very characters that were shown.
                item.texts = None if output == task.segment.outputs[item.model or ""] else {"output": output}
                task.set_aside()
    return sources


def store(db: Session, earlier: Campaign, campaign: Campaign, sources: Sources) -> None:
    """Copy the judgments that count now. Someone who is in both rounds has theirs under their new part."""
    if not sources:
        return
    pairs = "(SELECT unnest($new::BIGINT[]) AS new_id, unnest($old::BIGINT[]) AS item_id)"
    db.run(
        f"""CREATE TEMP TABLE carrying AS
            SELECT nextval('ids') AS id, * FROM (
                SELECT $id AS campaign_id, j.assignment_id, new_id AS item_id, made.id AS original_id, j.origin,
                       coalesce(now.id, j.evaluator_id) AS evaluator_id, made.evaluator_id AS author_id,
                       j.answer, j.submitted_at, j.answer_id
                FROM judgment_facts j JOIN {pairs} USING (item_id)
                JOIN answers made ON made.id = if(j.carried, j.original_id, j.answer_id)
                LEFT JOIN evaluators now ON now.campaign_id = $id AND now.person_id = j.person_id
                WHERE j.campaign_id = $earlier AND counted ORDER BY new_id, j.answer_id)""",
        new=[item.id for item in sources], old=list(sources.values()), id=campaign.id, earlier=earlier.id,
    )  # fmt: skip
    db.run("INSERT INTO unasked_answers BY NAME SELECT * EXCLUDE (answer_id) FROM carrying")
    db.run(
        """INSERT INTO measures BY NAME
           SELECT m.* REPLACE (c.campaign_id AS campaign_id, c.id AS answer_id)
           FROM measures m JOIN carrying c ON c.answer_id = m.answer_id
           WHERE m.campaign_id = ? ORDER BY c.id, m.rowid""",
        earlier.id,
    )
    db.run("DROP TABLE carrying")
    score_adjudications(db, campaign)


def adopt(db: Session, campaign: Campaign) -> None:
    """The same for someone who is added later, so that excluding them here reaches all their judgments."""
    db.run(
        """UPDATE unasked_answers u SET evaluator_id = now.id
           FROM evaluators before JOIN evaluators now USING (person_id)
           WHERE u.campaign_id = $1 AND now.campaign_id = $1 AND before.id = u.evaluator_id AND before.id <> now.id""",
        campaign.id,
    )
