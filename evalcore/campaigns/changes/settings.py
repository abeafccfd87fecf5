"""Changes a running campaign's state and settings."""

from collections.abc import Mapping
from typing import Any

from evalcore.campaigns.assignment.refilling import planned, refill
from evalcore.campaigns.assignment.snapshot import load_workload
from evalcore.campaigns.design import feasibility
from evalcore.errors import InvalidInput, listing
from evalcore.protocols.settings import Settings
from evalcore.store.database import Store
from evalcore.store.measures import rescore
from evalcore.store.records import Campaign, load_campaign, store_settings
from evalcore.store.session import Session, now

STATES = ("open", "paused", "closed", "archived")

# The shared settings that the plan does not rest on. A protocol names those of its own that it does rest on.
ADJUSTABLE = {
    "label", "title", "summary", "instructions", "wording", "show_source", "show_reference", "lease_minutes",
    "can_abandon", "standardise_controls", "disagreement", "resample", "ranking_test", "join_limit", "work_limit",
    "completion_code", "partial_code", "judgments_per_item", "bar_protocols",
}  # fmt: skip


def set_state(store: Store, campaign: str, state: str) -> None:
    """Open, pause, close or archive. Any of them can be undone by opening again."""
    if state not in STATES:
        raise InvalidInput(f"A campaign is one of: {listing(STATES)}.")
    query = (
        "UPDATE campaigns SET state = $1, stopped_at = if($1 = 'open', NULL, coalesce(stopped_at, $2)) WHERE id = $3"
    )
    store.write(lambda db: db.run(query, state, now(), load_campaign(db, campaign).id))


def update_settings(store: Store, campaign: str, changes: Mapping[str, Any]) -> None:
    """Change wording, weights or limits. Scores are rebuilt from the judgments, which stay as they are."""

    def update(db: Session) -> None:
        before = load_campaign(db, campaign)
        after = store_settings(db, before, changes)
        old, new = before.protocol.settings, after.protocol.settings
        changed = {name for name in changes if getattr(old, name) != getattr(new, name)}
        if fixed := changed & (Settings.model_fields.keys() - ADJUSTABLE | before.protocol.plan_settings):
            raise InvalidInput(
                f"The plan rests on these settings, so they cannot change now: {listing(sorted(fixed))}."
            )
        standing = list(feasibility.in_settings(before.protocol))  # imported campaigns were never held to these
        for obstacle in feasibility.in_settings(after.protocol):
            if obstacle not in standing:
                raise InvalidInput(obstacle.message)
        if "judgments_per_item" in changed:
            _judge_more(db, planned(db, campaign), old.judgments_per_item)
        if changed - Settings.model_fields.keys():
            _forget_preview(db, before.id)
            used = db.column("SELECT DISTINCT error_type FROM measure_facts WHERE campaign_id = ?", before.id)
            if used and (conflict := after.protocol.conflict(before.protocol, used)):
                raise InvalidInput(conflict)
            try:
                rescore(db, after)
            except InvalidInput as error:
                raise InvalidInput(f"Judgments already given do not fit these settings. {error}") from None

    store.write(update)


def _judge_more(db: Session, campaign: Campaign, before: int) -> None:
    """This is how a round goes on from one level to the next."""
    if (campaign.protocol.settings.judgments_per_item or 0) < before:
        raise InvalidInput(f"Evaluators per item can only rise after the launch, and it is {before} now.")
    refill(db, campaign, load_workload(db, campaign))


def _forget_preview(db: Session, campaign_id: int) -> None:
    """The tester's answers must not hold a scheme in place: trying the screen is how its faults are found."""
    tester = "evaluator_id IN (SELECT id FROM evaluators WHERE campaign_id = ? AND status = 'tester')"
    db.run(f"UPDATE answers SET latest = false WHERE {tester}", campaign_id)
    db.run(f"UPDATE assignments SET state = 'withdrawn' WHERE state = 'done' AND {tester}", campaign_id)
