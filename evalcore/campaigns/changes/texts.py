"""Adds segments or models to a running campaign."""

from collections.abc import Sequence
from dataclasses import replace

from evalcore.campaigns import people
from evalcore.campaigns.assignment.refilling import draw_from_reserve, planned, refill
from evalcore.campaigns.assignment.snapshot import load_segments, load_workload, save_workload
from evalcore.campaigns.design import samples
from evalcore.campaigns.design.suggestions import attach_suggestions
from evalcore.campaigns.review.exclusions import extend_exclusions
from evalcore.errors import InvalidInput, listing
from evalcore.protocols.base import Segment
from evalcore.store.database import Store
from evalcore.store.records import dataset_ids, store_settings
from evalcore.store.session import Session, from_json


def add_segments(store: Store, campaign: str, dataset: str, count: int | None = None) -> int:
    """Bring in `count` unused segments of a dataset (all, if None), and say how many that was."""
    if count is not None and count < 1:
        raise InvalidInput("Add at least one segment.")

    def add(db: Session) -> int:
        found = planned(db, campaign)
        work, added = load_workload(db, found), 0
        for id_ in dataset_ids(db, dataset):
            added += draw_from_reserve(db, found, work, id_, count)
            if not db.value("SELECT 1 FROM campaign_datasets WHERE campaign_id = ? AND dataset_id = ?", found.id, id_):
                db.run("INSERT INTO campaign_datasets VALUES (?, ?)", found.id, id_)
        if not added:
            raise InvalidInput(f"'{dataset}' has no usable segments that this campaign has not used.")
        people.refuse_barred(db, work.protocol, work.active(), {task.language for task in work.tests})
        refill(db, found, work)
        return added

    return store.write(add)


def add_models(store: Store, campaign: str, models: Sequence[str]) -> None:
    """Have these models' outputs judged too, on the campaign's present segments."""

    def add(db: Session) -> None:
        found = planned(db, campaign)
        query = "SELECT DISTINCT model FROM items WHERE campaign_id = ? AND model IS NOT NULL ORDER BY model"
        present = db.column(query, found.id)
        if not models or (again := set(models) & set(present)):
            raise InvalidInput(f"Already in this campaign: {listing(again)}." if models else "Name a model.")
        found = store_settings(db, found, {"models": [*present, *models]})
        protocol = found.protocol
        if protocol.once_per_segment:  # the conditions of unseen segments are dealt afresh
            db.run(
                """UPDATE assignments SET state = 'withdrawn' WHERE campaign_id = $id AND state = 'open'
                   AND task_id IN (SELECT task_id FROM items WHERE campaign_id = $id AND purpose = 'test')""",
                id=found.id,
            )
        work = load_workload(db, found)
        query = "SELECT segment_id, any_value(setup) FROM items WHERE campaign_id = ? AND purpose = 'test' GROUP BY ALL"
        setups = dict(db.rows(query, found.id))
        standing, tasks = {task.items[0].segment_id for task in work.tests}, []
        for segment in load_segments(db, "id", setups, protocol.settings.models):
            if (reason := protocol.unfit(segment)) and not protocol.unfit(_showing(segment, present)):
                if segment.id in standing:
                    raise InvalidInput(f"With these outputs, some segments {reason}. Replace '{segment.name}' first.")
                continue
            if protocol.settings.together:
                segment = _showing(segment, models)
            tasks += [task for task in samples.tasks_of(protocol, segment) if set(task.condition) & set(models)]
        if missing := set(models) - {model for task in tasks for model in task.condition}:
            raise InvalidInput(f"Import their outputs for this campaign's segments first: {listing(missing)}.")
        for task in tasks if protocol.once_per_segment else ():
            task.items[0].setup = from_json(setups[task.items[0].segment_id])  # the same gaps in every condition
        attach_suggestions(db, protocol, tasks)
        work.tests += [task for task in tasks if task.items[0].segment_id in standing]
        refill(db, found, work)
        work.tests += tasks  # an excluded segment's are stored too, to be dealt if it comes back
        save_workload(db, found, work)
        extend_exclusions(db, found)

    store.write(add)


def _showing(segment: Segment, models: Sequence[str]) -> Segment:
    return replace(segment, outputs={model: text for model, text in segment.outputs.items() if model in models})
