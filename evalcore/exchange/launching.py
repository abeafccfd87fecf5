"""Starts a campaign whose screens a file has already laid out, as the GoURMET tools' sets do."""

from collections.abc import Mapping
from typing import Any

from evalcore import protocols
from evalcore.campaigns import people
from evalcore.campaigns.assignment.workload import PlannedItem, Screen, Task, Workload
from evalcore.campaigns.design import plans
from evalcore.errors import InvalidInput
from evalcore.exchange.merging import Merge
from evalcore.formats.bundle import Bundle
from evalcore.people.enrolment import mark_strangers
from evalcore.store.session import Session


def launch(
    db: Session, bundle: Bundle, merge: Merge, name: str, preset: str, settings: Mapping[str, Any], import_id: int
) -> None:
    """Everyone gets the whole set in the file's order, as in those tools."""
    real = merge.staging.real
    (dataset,) = merge.datasets.values()
    count = len(bundle.evaluators) or 1
    # The file is the design, so the preset's sampling, series and level do not apply.
    as_given = {"segments": None, "min_documents": 1, "series": 1, "practice": 0, "level": None}
    protocol = protocols.from_preset(preset, {**as_given, "judgments_per_item": count, **settings})
    if protocol.name != bundle.protocol:
        raise InvalidInput(f"This set is for {bundle.protocol}, and '{preset}' is a preset of {protocol.name}.")
    work = Workload(protocol, people.strangers(protocol, bundle.evaluators or count))
    tasks = []
    for t in bundle.tasks:
        segment_id = real(t.segment.id) if t.segment else None
        tasks.append(Task([PlannedItem(real(dataset.id), segment_id, t.model, t.purpose, None, t.texts, t.setup)]))
        tasks[-1].wanted = (protocol.settings.judgments_per_item or count) * (t.purpose == "test")
        (work.tests if t.purpose == "test" else work.extras).append(tasks[-1])
    for person in work.people:
        closing = [Task([], kind="feedback")] if protocol.settings.feedback else []
        person.screens = [Screen(task, task.items) for task in (*tasks, *closing)]
    campaign = plans.launch(db, name, preset, [real(dataset.id)], work)
    mark_strangers(db, [person.id for person in work.people if person.id], "imported")
    db.run("UPDATE campaigns SET import_id = ? WHERE id = ?", import_id, campaign.id)
