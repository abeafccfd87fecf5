"""Keeps each text judged once, and for every model that gave it, as models and exclusions change."""

from collections.abc import Collection

from evalcore.campaigns.assignment import unasked
from evalcore.campaigns.assignment.snapshot import load_tasks
from evalcore.campaigns.assignment.workload import PlannedItem, Task
from evalcore.campaigns.design import carrying, sharing
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session, among, to_json


def merge_latecomers(db: Session, campaign: Campaign, tasks: list[Task]) -> None:
    """A new model's text shares an equal one's judgments. Where it differs, a carried text is judged again."""
    if not campaign.protocol.merges_identical:
        return
    planned: dict[int, Task] = {}
    query = """SELECT task_id, dataset_id, segment_id, model, unasked, id FROM items WHERE campaign_id = ?
               AND purpose = 'test' AND coalesce(unasked, 'carried') = 'carried' AND segment_id NOTNULL ORDER BY id"""
    for task_id, dataset_id, segment_id, model, why, id_ in db.rows(query, campaign.id):
        item = PlannedItem(dataset_id, segment_id, model, "test", unasked=why, id=id_)
        planned.setdefault(task_id, Task([])).items.append(item)
    sharing.merge(db, campaign.protocol, tasks, planned.values())
    differing = {item.segment_id for task in tasks for item in task.items}
    items = (item for task in planned.values() for item in task.items)
    if campaign.follows and (again := [item.id for item in items if item.id and item.segment_id in differing]):
        unasked.forget_answers(db, campaign, again)
        db.run(f"UPDATE items SET unasked = NULL WHERE {among('id', again)}")


def carry_again(db: Session, campaign: Campaign, leaving: Collection[int]) -> None:
    """The reverse: where only the `leaving` items differed and nobody has answered, the earlier judgments return."""
    protocol, earlier_id = campaign.protocol, db.value("SELECT id FROM campaigns WHERE id = ?", campaign.follows)
    earlier = load_campaign(db, earlier_id) if earlier_id and protocol.merges_identical else None
    if not earlier or carrying.why_not(db, earlier, protocol):
        return
    segments = db.column(
        f"""SELECT segment_id FROM items WHERE {among("id", leaving)} AND unasked IS NULL
            EXCEPT SELECT segment_id FROM judgment_facts WHERE campaign_id = ? AND NOT tester""",
        campaign.id,
    )
    sources = carrying.plan(db, earlier, protocol, load_tasks(db, campaign, segments).tests)
    db.run(
        """UPDATE items SET unasked = 'carried', setup = new.setup, texts = new.texts
           FROM (SELECT unnest(?::BIGINT[]) AS id, unnest(?::VARCHAR[]) AS setup, unnest(?::VARCHAR[]) AS texts) new
           WHERE items.id = new.id""",
        [item.id for item in sources], [to_json(item.setup) for item in sources],
        [to_json(item.texts) for item in sources],
    )  # fmt: skip
    carried = among("same_as", [item.id for item in sources if item.id])
    unasked.show_alike(db, db.column(f"SELECT id FROM items WHERE {carried}"))
    carrying.store(db, earlier, campaign, sources)


def hand_over(db: Session, campaign: Campaign, leaving: Collection[int] = ()) -> list[int]:
    """Where a shown item is excluded or `leaving`, and one that shares its text stays, the two swap models.

    The text then stays on people's screens and keeps its answers. Returns the ids that the leaving items now have.
    """
    if not campaign.protocol.merges_identical:
        return list(leaving)
    # All the sides of a comparison must pass to one other comparison.
    order = "twin.model" if campaign.protocol.rates_outputs_singly else "twin.task_id, twin.id"
    heirs = dict(
        db.rows(
            f"""WITH own AS (SELECT *, if({among("id", leaving)}, 2, (id IN {unasked.STANDING})::INTEGER) AS gone
                             FROM items WHERE campaign_id = ? AND purpose <> 'removed')
                SELECT shown.id, first(twin.id ORDER BY twin.gone, {order})
                FROM own shown JOIN own twin ON twin.same_as = shown.id AND twin.gone < shown.gone GROUP BY ALL""",
            campaign.id,
        )
    )
    swaps = heirs | {heir: shown for shown, heir in heirs.items()}
    pairs, values = "(SELECT unnest(?::BIGINT[]) AS one, unnest(?::BIGINT[]) AS other)", ([*swaps], [*swaps.values()])
    if swaps:
        query = f"SELECT one, model, texts, chosen FROM {pairs} JOIN items ON id = other"
        own = "model = new.model, texts = new.texts, chosen = new.chosen"
        db.run(f"UPDATE items SET {own} FROM ({query}) new WHERE id = one", *values)
        db.run(f"UPDATE exclusions SET item_id = other FROM {pairs} WHERE item_id = one", *values)
    if campaign.protocol.settings.repeat_share and not leaving:
        unasked.share_repeats(db, campaign.id)
    return [swaps.get(id_, id_) for id_ in leaving]
