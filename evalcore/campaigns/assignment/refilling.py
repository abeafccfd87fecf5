"""Tops up a running campaign's plan."""

from evalcore.campaigns.assignment.ledger import has_plan as has_plan
from evalcore.campaigns.assignment.snapshot import load_segments, save_workload
from evalcore.campaigns.assignment.workload import Workload
from evalcore.campaigns.design import samples
from evalcore.campaigns.design.order import hand_out
from evalcore.campaigns.design.suggestions import attach_suggestions
from evalcore.errors import InvalidInput
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session


def planned(db: Session, name: str) -> Campaign:
    """A campaign that hands out work."""
    campaign = load_campaign(db, name)
    if not has_plan(db, campaign):
        raise InvalidInput(f"'{name}' holds imported judgments and hands out no work. Start a campaign on its dataset.")
    return campaign


def is_given_set(db: Session, campaign: Campaign) -> bool:
    """Whether a file laid out its screens."""
    return bool(db.value("SELECT import_id FROM campaigns WHERE id = ?", campaign.id))


def draw_from_reserve(db: Session, campaign: Campaign, work: Workload, dataset_id: int, count: int | None) -> int:
    """Put a dataset's next unused segments on the work, and say how many there were."""
    protocol = campaign.protocol
    used = set(db.column("SELECT DISTINCT segment_id FROM items WHERE campaign_id = ?", campaign.id))
    # A model imported since the launch is no part of the campaign until it is added.
    query = "SELECT DISTINCT model FROM items WHERE campaign_id = ? AND dataset_id = ? AND model IS NOT NULL"
    models = protocol.settings.models or db.column(query, campaign.id, dataset_id) or None
    order = samples.draw(protocol, load_segments(db, "dataset_id", [dataset_id], models))
    fresh = [segment for segment in order if segment.id not in used][:count]
    tasks = [task for segment in fresh for task in samples.tasks_of(protocol, segment)]
    attach_suggestions(db, protocol, tasks)
    work.tests += tasks
    return len(fresh)


def refill(db: Session, campaign: Campaign, work: Workload) -> None:
    """Deal whatever lacks evaluators. New work goes before a closing feedback screen that is still due."""
    hand_out(work)
    ends = {person.id: person.position for person in work.people if person.screens and person.position}
    save_workload(db, campaign, work)
    for person in work.people:
        if person.id in ends:
            db.run(
                """UPDATE assignments SET position = ? WHERE evaluator_id = ? AND position = ? AND state = 'open'
                   AND task_id IN (SELECT id FROM tasks WHERE kind = 'feedback')""",
                person.position + 1, person.id, ends[person.id],
            )  # fmt: skip
