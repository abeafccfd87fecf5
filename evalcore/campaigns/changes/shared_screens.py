"""Where a segment's outputs share a screen, keeps them on one as models and exclusions change."""

from collections import defaultdict
from typing import NamedTuple

from evalcore.campaigns.assignment import ledger
from evalcore.campaigns.assignment.snapshot import save_tasks
from evalcore.campaigns.assignment.workload import PlannedItem, Task
from evalcore.campaigns.design.samples import seeded
from evalcore.store.records import Campaign
from evalcore.store.session import Session, from_json

# A preview's screens hold nothing in place.
_SHOWN = """SELECT task_id FROM assignments WHERE campaign_id = $id AND (sent OR revisions > 0)
            AND evaluator_id NOT IN (SELECT id FROM evaluators WHERE status = 'tester')"""


class _Item(NamedTuple):
    id: int
    task_id: int
    dataset_id: int
    segment_id: int
    model: str
    setup: str | None
    excluded: bool
    shown: bool  # its screen has reached someone, and so must stay as it is


def regroup(db: Session, campaign: Campaign) -> None:
    """Gather the outputs that nobody has been shown, without the excluded ones.

    Where the rest of the segment has been shown already, a latecomer would be alone, and so known for what it is.
    It gets a companion: another model's output again, whose judgment does not count.
    """
    settings = campaign.protocol.settings
    if not settings.together or not ledger.has_plan(db, campaign):
        return
    unshown = f"campaign_id = $id AND task_id NOT IN ({_SHOWN})"
    db.run(
        f"UPDATE items SET purpose = 'removed', control = NULL WHERE control = 'companion' AND {unshown}",
        id=campaign.id,
    )
    rows = db.rows(
        f"""SELECT id, task_id, dataset_id, segment_id, model, setup,
                   id IN (SELECT item_id FROM exclusions WHERE item_id IS NOT NULL AND lifted_at IS NULL),
                   task_id IN ({_SHOWN})
            FROM items WHERE campaign_id = $id AND purpose = 'test' AND unasked IS NULL ORDER BY id""",
        id=campaign.id,
    )
    by_segment = defaultdict(list)
    for item in map(_Item._make, rows):
        by_segment[item.segment_id].append(item)
    rng = seeded(settings, "regroup", len(rows))
    homes: dict[_Item, Task] = {}
    for items in by_segment.values():
        waiting = [item for item in items if not item.shown and not item.excluded]
        if not waiting:
            continue
        home = Task([], id=waiting[0].task_id)
        homes |= dict.fromkeys(waiting, home)
        for item in items:
            if item.excluded and item.task_id == home.id:
                homes[item] = Task([], wanted=settings.judgments_per_item)
        if earlier := [item for item in items if item.shown and not item.excluded]:
            twin = rng.choice(earlier)
            place = (twin.dataset_id, twin.segment_id, twin.model)
            home.items.append(PlannedItem(*place, "control", "companion", setup=from_json(twin.setup)))
    save_tasks(db, campaign, homes.values())
    moved = {item.id: task.id for item, task in homes.items() if task.id != item.task_id}
    db.run(
        """UPDATE items SET task_id = new.task_id
           FROM (SELECT unnest(?::BIGINT[]) AS id, unnest(?::BIGINT[]) AS task_id) new WHERE items.id = new.id""",
        list(moved), list(moved.values()),
    )  # fmt: skip
    outdated = db.rows(
        """SELECT a.id, items FROM assignments a
           JOIN (SELECT task_id, list(id ORDER BY id) AS items FROM items
                 WHERE campaign_id = $id AND purpose <> 'removed' AND unasked IS NULL GROUP BY ALL) USING (task_id)
           WHERE NOT sent AND revisions = 0 AND list_sort(a.item_ids) <> items ORDER BY a.id""",
        id=campaign.id,
    )
    ledger.rearrange(db, {id_: rng.sample(items, len(items)) for id_, items in outdated})
