"""Reads as much of a campaign's workload as a policy needs, and stores the tasks that are new."""

from collections.abc import Collection, Iterable

from evalcore.campaigns.assignment import ledger, unasked
from evalcore.campaigns.assignment.workload import Member, PlannedItem, Task, Workload
from evalcore.campaigns.design.samples import load_segments
from evalcore.people import enrolment
from evalcore.store.records import Campaign
from evalcore.store.session import Session, among, from_json, now, to_json


def load_tasks(db: Session, campaign: Campaign, segments: Collection[int] | None) -> Workload:
    """The screens that never count, and the wanted test tasks of these segments (of all, if None)."""
    rows = db.rows(
        f"""SELECT i.task_id, t.wanted, d.language, i.dataset_id, i.segment_id, i.model, i.purpose, i.setup, i.id,
                   i.chosen,
                   i.id IN (SELECT id FROM live_items WHERE campaign_id = $id AND purpose <> 'control')
            FROM items i JOIN tasks t ON t.id = i.task_id JOIN datasets d ON d.id = i.dataset_id
            WHERE i.campaign_id = $id AND i.unasked IS NULL
              AND (i.purpose IN ('practice', 'calibration', 'qualification')
                  OR (i.purpose = 'test' OR i.control = 'companion')
                     AND {"i.segment_id IS NOT NULL" if segments is None else among("i.segment_id", segments)})
            ORDER BY i.purpose = 'control', i.id""",
        id=campaign.id,
    )
    found = {segment.id: segment for segment in load_segments(db, "id", {row[4] for row in rows} - {None}, None)}
    sharers = f"""SELECT same_as, list(DISTINCT model ORDER BY model) FROM items
                  WHERE campaign_id = ? AND purpose = 'test' AND same_as IS NOT NULL
                  AND {"true" if segments is None else among("segment_id", segments)}
                  AND id NOT IN {unasked.STANDING} GROUP BY ALL"""
    also = dict(db.rows(sharers, campaign.id)) if campaign.protocol.merges_identical else {}
    tasks: dict[int, Task] = {}
    for task_id, wanted, language, dataset_id, segment_id, model, purpose, setup, item_id, chosen, _ in rows:
        if task_id not in tasks:
            tasks[task_id] = Task([], language, found.get(segment_id), wanted=wanted, id=task_id)
        item = PlannedItem(dataset_id, segment_id, model, purpose, setup=from_json(setup), id=item_id, chosen=chosen)
        item.also = tuple(other for other in also.get(item_id, ()) if other != model)
        tasks[task_id].items.append(item)
    live = [tasks[task_id] for task_id in dict.fromkeys(row[0] for row in rows if row[-1])]
    tests, extras = ([task for task in live if (task.purpose == "test") == kind] for kind in (True, False))
    return Workload(campaign.protocol, [], tests, extras)


def load_workload(
    db: Session, campaign: Campaign, segments: Collection[int] | None, only: int | None = None
) -> Workload:
    """`load_tasks`, with who holds them. Only the evaluator `only`, if given, has their counts filled in."""
    work, whose = load_tasks(db, campaign, segments), "true" if only is None else f"evaluator_id = {only:d}"
    tests = {task.id: task for task in work.tests if task.id}
    holds = db.rows(
        f"""SELECT task_id, evaluator_id, CASE WHEN state = 'done' THEN 'done' WHEN leased_until < ? THEN 'expired'
                                               WHEN sent THEN 'sent' ELSE 'open' END
            FROM holdings WHERE {among("task_id", tests)} ORDER BY id""",
        now(),
    )
    rows = db.rows(
        f"""SELECT e.id, name, if(e.id IN {ledger.EXCLUDED_EVALUATORS}, 'excluded', status), coalesce(position, 0)
            FROM evaluators e
            LEFT JOIN (SELECT evaluator_id, max(position) AS position FROM assignments
                       WHERE campaign_id = $id AND {whose} GROUP BY ALL) ON evaluator_id = e.id
            WHERE campaign_id = $id AND status NOT IN ('tester', 'key')
              AND {"true" if only is None else among("e.id", {only, *(hold[1] for hold in holds)})} ORDER BY e.id""",
        id=campaign.id,
    )
    members = {id_: Member(name, status, position=position, id=id_) for id_, name, status, position in rows}
    work.people = list(members.values())
    for task_id, evaluator_id, hold in holds:
        tests[task_id].holders[members[evaluator_id]] = hold
    theirs = f"FROM assignments WHERE campaign_id = $id AND {whose}"
    own = f"""FROM ({theirs}) a JOIN (
                  SELECT task_id, segment_id, model, 1 / count(*) OVER (PARTITION BY task_id) AS part
                  FROM items WHERE campaign_id = $id AND purpose IN ('test', 'removed') AND unasked IS NULL
                    AND {"true" if only is None else f"task_id IN (SELECT task_id {theirs})"}
              ) i USING (task_id)"""
    query = f"SELECT evaluator_id, model, count(*), sum(part) {own} WHERE state IN ('open', 'done') GROUP BY ALL"
    screens = dict.fromkeys(members, 0.0)
    for evaluator_id, model, outputs, parts in db.rows(query, id=campaign.id):
        if member := members.get(evaluator_id):
            screens[evaluator_id] += parts
            member.begun, member.held, member.models[model] = True, round(screens[evaluator_id]), outputs
    if empty_handed := [id_ for id_, member in members.items() if not member.begun]:
        query = f"SELECT DISTINCT evaluator_id {own} WHERE {among('evaluator_id', empty_handed)}"
        for evaluator_id in db.column(query, id=campaign.id):  # all their work was withdrawn
            members[evaluator_id].begun = True
    if campaign.protocol.once_per_segment:
        query = f"""SELECT evaluator_id, segment_id, if(bool_and(state = 'withdrawn') AND min(task_id) = max(task_id),
                                                        min(task_id), NULL)
                    {own} WHERE (sent OR revisions > 0) AND state <> 'open' AND NOT (state = 'done'
                    AND task_id IN (SELECT task_id FROM live_items WHERE campaign_id = $id)) GROUP BY 1, 2"""
        for evaluator_id, segment_id, task_id in db.rows(query, id=campaign.id):
            if member := members.get(evaluator_id):
                member.seen[segment_id] = tests.get(task_id)
    return work


def save_tasks(db: Session, campaign: Campaign, tasks: Iterable[Task]) -> None:
    """Store those of these tasks, and of their items, that have no id yet."""
    tasks, campaign_id = list(dict.fromkeys(tasks)), campaign.id
    fresh = [task for task in tasks if task.id is None]
    items = [(task, item) for task in tasks for item in (*task.items, *task.unasked) if item.id is None]
    new: list[Task | PlannedItem] = [*fresh, *(item for _, item in items)]
    for one, id_ in zip(new, db.new_ids(len(new)), strict=True):
        one.id = id_
    db.insert("tasks", [{"id": t.id, "campaign_id": campaign_id, "kind": t.kind, "wanted": t.wanted} for t in fresh])
    db.insert(
        "items",
        [
            {
                "id": item.id, "campaign_id": campaign_id, "task_id": task.id, "dataset_id": item.dataset_id,
                "segment_id": item.segment_id, "model": item.model, "purpose": item.purpose,
                "control": item.control, "texts": to_json(item.texts), "setup": to_json(item.setup),
                "expected": to_json(item.expected), "unasked": item.unasked,
                "same_as": item.same_as and item.same_as.id,
            }
            for task, item in items
        ],
    )  # fmt: skip
    if shared := [item.id for _, item in items if item.id and item.same_as]:
        unasked.show_alike(db, shared)
    if ties := {task.id for task, item in items if task.id and item.unasked == "tie"}:
        unasked.answer_ties(db, campaign, ties)
    if campaign.protocol.merges_identical and campaign.protocol.settings.repeat_share:
        touched = {i.segment_id for _, i in items if i.segment_id and (i.same_as or i.control == "repeat")}
        unasked.share_repeats(db, campaign_id, touched)


def save_workload(db: Session, campaign: Campaign, work: Workload) -> None:
    """Store the evaluators, tasks and screens that are new."""
    newcomers = [member for member in work.people if member.id is None]
    for member, id_ in zip(newcomers, db.new_ids(len(newcomers)), strict=True):
        member.id = id_
    if newcomers:
        rows = [{"id": m.id, "name": m.name, "status": m.status, "person_id": m.person_id} for m in newcomers]
        db.insert("evaluators", [row | {"campaign_id": campaign.id} for row in rows])
        enrolment.enrol(db, [member.id for member in newcomers if member.id])
    queued = (screen.task for member in work.people for screen in member.screens)
    save_tasks(db, campaign, (*work.extras, *work.tests, *work.unasked, *queued))
    ledger.give(db, campaign, work.people)
