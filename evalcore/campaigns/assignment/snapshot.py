"""Reads a work from the database, and stores what planning added to it."""

from collections.abc import Collection
from datetime import timedelta

from evalcore.campaigns.assignment.ledger import EXCLUDED_EVALUATORS
from evalcore.campaigns.assignment.workload import Member, PlannedItem, Task, Workload
from evalcore.people import enrolment
from evalcore.protocols.base import Segment
from evalcore.store.records import Campaign
from evalcore.store.session import Session, among, from_json, now, to_json


def load_segments(db: Session, column: str, ids: Collection[int], models: list[str] | None) -> list[Segment]:
    """The segments whose `column` (id or dataset_id) is among `ids`, with those models' outputs."""
    rows = db.rows(
        f"""SELECT s.id, s.dataset_id, s.name, d.language, s.document, s.source, s.refs, s.translator,
                   o.models, o.texts, s.layout
            FROM segments s
            JOIN datasets d ON d.id = s.dataset_id
            LEFT JOIN (SELECT segment_id, list(model ORDER BY model) AS models, list(text ORDER BY model) AS texts
                       FROM model_outputs
                       WHERE text IS NOT NULL AND ($models::VARCHAR[] IS NULL OR list_contains($models, model))
                       GROUP BY segment_id) o ON o.segment_id = s.id
            WHERE {among(f"s.{column}", ids)}
            ORDER BY s.id""",
        models=models,
    )
    return [
        Segment(id_, dataset, name, language, document, source, refs, translator,
                dict(zip(names or (), texts or (), strict=True)), from_json(layout))
        for id_, dataset, name, language, document, source, refs, translator, names, texts, layout in rows
    ]  # fmt: skip


def load_workload(db: Session, campaign: Campaign, *, only: Collection[int] | None = None) -> Workload:
    """The whole work, or of its test tasks `only` those. Replaced and excluded segments are left out."""
    rows = db.rows(
        f"""SELECT i.task_id, d.language, i.dataset_id, i.segment_id, i.model, i.purpose, i.setup, i.id,
                  i.id IN (SELECT item_id FROM exclusions WHERE item_id IS NOT NULL AND lifted_at IS NULL)
           FROM items i JOIN datasets d ON d.id = i.dataset_id
           WHERE i.campaign_id = $id AND i.purpose <> 'control'
             AND (i.purpose <> 'test' OR {"true" if only is None else among("i.task_id", only)})
             AND NOT EXISTS (SELECT 1 FROM exclusions x
                             WHERE x.campaign_id = $id AND x.segment_id = i.segment_id AND x.lifted_at IS NULL)
           ORDER BY i.id""",
        id=campaign.id,
    )
    found = load_segments(db, "id", {row[3] for row in rows} - {None}, campaign.protocol.settings.models)
    segments = {segment.id: segment for segment in found}
    tasks: dict[int, Task] = {}
    for task_id, language, dataset_id, segment_id, model, purpose, setup, item_id, excluded in rows:
        task = tasks.setdefault(task_id, Task([], language, segments.get(segment_id), excluded=excluded, id=task_id))
        task.items.append(PlannedItem(dataset_id, segment_id, model, purpose, setup=from_json(setup), id=item_id))
    tests = {task_id: task for task_id, task in tasks.items() if task.purpose == "test"}
    work = Workload(campaign.protocol, [], list(tests.values()), [t for t in tasks.values() if t.purpose != "test"])
    _load_people(db, campaign, work, tests)
    return work


def _load_people(db: Session, campaign: Campaign, work: Workload, tests: dict[int, Task]) -> None:
    rows = db.rows(
        f"""SELECT e.id, e.name, e.status, coalesce(max(a.position), 0),
                  list(a.task_id ORDER BY a.position)
                      FILTER (a.state IN ('open', 'done') AND {among("a.task_id", tests)}),
                  list(a.task_id) FILTER (a.state = 'abandoned' AND {among("a.task_id", tests)}),
                  count(a.id) FILTER (a.task_id IN (SELECT task_id FROM items
                                                    WHERE campaign_id = $id AND purpose = 'test')) > 0,
                  e.id IN {EXCLUDED_EVALUATORS}
           FROM evaluators e LEFT JOIN assignments a ON a.evaluator_id = e.id
           WHERE e.campaign_id = $id AND e.status NOT IN ('tester', 'key')
           GROUP BY e.id, e.name, e.status ORDER BY e.id""",
        id=campaign.id,
    )
    for id_, name, status, position, held, skipped, begun, excluded in rows:
        person = Member(name, "excluded" if excluded else status, begun=begun, position=position, id=id_)
        work.people.append(person)
        work.meet(person, [tests[task_id] for task_id in skipped or ()])
        if not excluded:  # their judgments do not count, so their tasks need someone else
            work.give(person, [tests[task_id] for task_id in held or ()])


def save_workload(db: Session, campaign: Campaign, work: Workload) -> None:
    """Store the people, tasks and seats that are new."""
    newcomers = [person for person in work.people if person.id is None]
    for person, id_ in zip(newcomers, db.new_ids(len(newcomers)), strict=True):
        person.id = id_
    db.insert(
        "evaluators",
        [
            {"id": p.id, "campaign_id": campaign.id, "name": p.name, "status": p.status, "person_id": p.person_id}
            for p in newcomers
        ],
    )
    enrolment.enrol(db, [person.id for person in newcomers if person.id])
    seated = (seat.task for person in work.people for seat in person.screens)
    _save_tasks(db, campaign.id, [t for t in dict.fromkeys((*work.extras, *work.tests, *seated)) if t.id is None])
    _save_seats(db, campaign, work)


def _save_tasks(db: Session, campaign_id: int, tasks: list[Task]) -> None:
    ids = iter(db.new_ids(sum(1 + len(task.items) for task in tasks)))
    for task in tasks:
        task.id = next(ids)
        for item in task.items:
            item.id = next(ids)
    db.insert("tasks", [{"id": task.id, "campaign_id": campaign_id, "kind": task.kind} for task in tasks])
    db.insert(
        "items",
        [
            {
                "id": item.id, "campaign_id": campaign_id, "task_id": task.id, "dataset_id": item.dataset_id,
                "segment_id": item.segment_id, "model": item.model, "purpose": item.purpose,
                "control": item.control, "texts": to_json(item.texts), "setup": to_json(item.setup),
                "expected": to_json(item.expected),
            }
            for task in tasks
            for item in task.items
        ],
    )  # fmt: skip


def _save_seats(db: Session, campaign: Campaign, work: Workload) -> None:
    settings = campaign.protocol.settings
    lease = now() + timedelta(minutes=settings.lease_minutes) if settings.assignment == "pool" else None
    ids = iter(db.new_ids(sum(len(person.screens) for person in work.people)))
    db.insert(
        "assignments",
        [
            {
                "id": next(ids), "campaign_id": campaign.id, "task_id": seat.task.id,
                "evaluator_id": person.id, "position": position, "state": "open",
                "item_ids": [item.id for item in seat.items],
                "leased_until": lease if seat.task.purpose == "test" and person.status == "active" else None,
            }
            for person in work.people
            for position, seat in enumerate(person.screens, person.position + 1)
        ],
    )  # fmt: skip
    for person in work.people:
        person.position += len(person.screens)
        person.screens = []
