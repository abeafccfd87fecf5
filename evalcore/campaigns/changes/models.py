"""Adds models to a running campaign, and removes them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from evalcore.campaigns.assignment.reconcile import EVERYTHING, Scope
from evalcore.campaigns.assignment.snapshot import save_tasks
from evalcore.campaigns.changes.edits import make, refuse, remember, require_plan
from evalcore.campaigns.changes.effects import Effect
from evalcore.campaigns.changes.segments import drop_items, planned
from evalcore.campaigns.changes.shared_screens import regroup
from evalcore.campaigns.changes.shared_texts import carry_again, hand_over, merge_latecomers
from evalcore.campaigns.design import feasibility, samples
from evalcore.campaigns.design.suggestions import attach_suggestions
from evalcore.campaigns.review.exclusions import extend_exclusions
from evalcore.errors import InvalidInput, listing
from evalcore.protocols.base import Segment
from evalcore.store.database import Store
from evalcore.store.records import Campaign, store_settings
from evalcore.store.session import Session, from_json


def add_models(store: Store, campaign: str, models: Sequence[str]) -> Effect:
    """Have these models' outputs judged too, on the campaign's present segments."""

    def add(db: Session, found: Campaign) -> Scope:
        remember(db, found, "add_models", models=list(dict.fromkeys(models)))
        return want_models(db, found, list(dict.fromkeys(models)))

    return make(store, campaign, add)


def remove_models(store: Store, campaign: str, models: Sequence[str]) -> Effect:
    """Take models out of a campaign, so long as nobody has judged their outputs."""

    def remove(db: Session, found: Campaign) -> Scope:
        remember(db, found, "remove_models", models=list(dict.fromkeys(models)))
        return drop_models(db, found, models)

    return make(store, campaign, remove)


def models_of(db: Session, campaign: Campaign) -> list[str]:
    query = "SELECT DISTINCT model FROM items WHERE campaign_id = ? AND purpose = 'test' AND model NOTNULL ORDER BY 1"
    return db.column(query, campaign.id)


def _require_changeable(db: Session, campaign: Campaign) -> None:
    require_plan(db, campaign)
    if campaign.protocol.fixed_models:
        raise InvalidInput(
            "Each output is scored against the others on its screen, so the models cannot change after the launch. "
            "Start another campaign with the models that you want."
        )


def want_models(db: Session, campaign: Campaign, models: Sequence[str]) -> Scope:
    _require_changeable(db, campaign)
    present = models_of(db, campaign)
    if not models or (again := set(models) & set(present)):
        raise InvalidInput(f"Already in this campaign: {listing(sorted(again))}." if models else "Name a model.")
    campaign = store_settings(db, campaign, {"models": [*present, *models]})
    protocol = campaign.protocol
    query = """SELECT segment_id, any_value(setup) FROM items
               WHERE campaign_id = ? AND purpose = 'test' AND segment_id IS NOT NULL GROUP BY ALL"""
    setups = {segment_id: from_json(setup) or {} for segment_id, setup in db.rows(query, campaign.id)}
    live = set(db.column("SELECT segment_id FROM live_items WHERE campaign_id = ?", campaign.id))
    segments = []
    for segment in samples.load_segments(db, "id", setups, protocol.settings.models):
        if not (reason := protocol.unfit(segment)) or protocol.unfit(_showing(segment, present)):
            segments.append(segment)  # an excluded one too, to be judged if it comes back
        elif segment.id in live:
            raise InvalidInput(f"With these outputs, some segments {reason}. Replace '{segment.name}' first.")
    items = feasibility.count_items(protocol, segments)
    items -= feasibility.count_items(protocol, [_showing(segment, present) for segment in segments])
    refuse(feasibility.in_size(items, protocol, planned(db, campaign)))
    tasks = [
        task
        for segment in segments
        for task in samples.tasks_of(protocol, _showing(segment, models) if protocol.settings.together else segment)
        if set(task.condition) & set(models)
    ]
    if missing := set(models) - {model for task in tasks for model in task.condition}:
        raise InvalidInput(f"Import their outputs for this campaign's segments first: {listing(sorted(missing))}.")
    for task in tasks if protocol.once_per_segment else ():
        task.items[0].setup = setups[task.items[0].segment_id] or None  # the same gaps in every condition
    merge_latecomers(db, campaign, tasks)
    suggested = [task for task in tasks if task.items and "suggested" in setups[task.items[0].segment_id]]
    if bare := attach_suggestions(db, protocol, suggested):
        raise InvalidInput(
            f"The other models' outputs start from errors suggested by '{protocol.settings.suggestions_from}', so "
            f"outputs without any would stand out. Import suggestions there first for: {listing(sorted(bare))}."
        )
    save_tasks(db, campaign, tasks)
    extend_exclusions(db, campaign)
    hand_over(db, campaign)
    regroup(db, campaign)
    return Scope(rebalance=protocol.once_per_segment)


def drop_models(db: Session, campaign: Campaign, models: Sequence[str]) -> Scope:
    _require_changeable(db, campaign)
    present, settings = models_of(db, campaign), campaign.protocol.settings
    if not models or (unknown := set(models) - set(present)):
        raise InvalidInput(f"Not in this campaign: {listing(sorted(unknown))}." if models else "Name a model.")
    if settings.baseline in models:
        raise InvalidInput(f"'{settings.baseline}' is this round's baseline, so it must stay.")
    kept = [model for model in present if model not in models]
    if kept and settings.level and len(kept) < (needed := settings.levels[settings.level].models):
        raise InvalidInput(f"The {settings.level} level compares {needed} models, and {len(kept)} would be left.")
    item_ids = db.column(
        """WITH own AS (FROM items WHERE campaign_id = $1 AND purpose IN ('test', 'control'))
           SELECT id FROM own WHERE list_contains($2, model)
              OR $3 AND task_id IN (SELECT task_id FROM own WHERE list_contains($2, model))""",
        campaign.id, list(models), not campaign.protocol.rates_outputs_singly,
    )  # fmt: skip
    instead = "You can leave a model out of the results with their filters."
    leaving = hand_over(db, campaign, item_ids)
    drop_items(db, campaign, leaving, f"the outputs of {listing(models)}", instead)
    campaign = store_settings(db, campaign, {"models": kept})
    regroup(db, campaign)
    carry_again(db, campaign, leaving)
    return EVERYTHING


def _showing(segment: Segment, models: Collection[str]) -> Segment:
    return replace(segment, outputs={model: text for model, text in segment.outputs.items() if model in models})
