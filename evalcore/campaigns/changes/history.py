"""The changes that were made to a running campaign, and undoing one."""

import pandas as pd

from evalcore.campaigns.assignment.reconcile import EVERYTHING, Scope
from evalcore.campaigns.changes import models, segments, settings, team
from evalcore.campaigns.changes.edits import make
from evalcore.campaigns.changes.effects import Effect
from evalcore.errors import InvalidInput, NotFound, listing
from evalcore.numbers import counted
from evalcore.protocols.base import Json
from evalcore.protocols.settings import Settings
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session, among, from_json, now

_WORDS = {
    "add_segments": "Added {segments} of '{dataset}'",
    "replace_segment": "Replaced the segment '{name}'",
    "add_models": "Added to the models: {models}",
    "remove_models": "Removed from the models: {models}",
    "add_evaluators": "Added to the evaluators: {evaluators}",
    "admit": "Admitted {evaluators}",
    "turn_down": "Turned down {evaluators}",
    "reassign": "Took {evaluators} off the campaign",
    "update_settings": "Changed {before}",
}


def changes(store: Store, campaign: str) -> pd.DataFrame:
    """The changes to a campaign's work that have not been undone, newest first."""
    with store.read() as db:
        id_ = load_campaign(db, campaign).id
        names = dict(db.rows("SELECT id, name FROM evaluators WHERE campaign_id = ?", id_))
        rows = db.rows("SELECT id, kind, subject, made_at FROM changes WHERE campaign_id = ? ORDER BY id DESC", id_)
    described = [(id_, _describe(kind, from_json(subject), names), at) for id_, kind, subject, at in rows]
    return pd.DataFrame(described, columns=["change", "description", "made_at"])


def _describe(kind: str, subject: Json, names: dict[int, str]) -> str:
    before = (
        f"{Settings.model_fields[key].title} (it was {old or 'not set'})"
        for key, old in subject.get("before", {}).items()
    )
    spelt = {
        "segments": counted(len(subject.get("segments", ())), "segment"),
        "models": listing(subject.get("models", ())),
        "evaluators": listing(names[id_] for id_ in subject.get("evaluators", ())),
        "before": listing(before),
    }
    return _WORDS[kind].format_map(subject | spelt)


def undo_change(store: Store, campaign: str, change: int | None = None) -> Effect:
    """Undo a change, by the number that `changes` shows; else the latest. Work that has been judged cannot go."""

    def undo(db: Session, found: Campaign) -> Scope:
        query = "SELECT id, kind, subject FROM changes WHERE campaign_id = ? ORDER BY id DESC"
        row = next((row for row in db.rows(query, found.id) if change in (None, row[0])), None)
        if row is None:
            raise NotFound(f"'{campaign}' has no change{'' if change is None else f' {change}'} to undo.")
        db.run("DELETE FROM changes WHERE id = ?", row[0])
        return _reverse(db, found, row[1], from_json(row[2])) or EVERYTHING

    return make(store, campaign, undo)


def _reverse(db: Session, campaign: Campaign, kind: str, subject: Json) -> Scope | None:
    match kind:
        case "add_models":
            return models.drop_models(db, campaign, subject["models"])
        case "remove_models":
            return models.want_models(db, campaign, subject["models"])
        case "update_settings":
            return settings.replan(db, campaign, subject["before"])
        case "add_segments" | "replace_segment":
            segments.drop_segments(db, campaign, subject["segments"])
            query = "UPDATE exclusions SET lifted_at = ? WHERE campaign_id = ? AND segment_id = ? AND lifted_at IS NULL"
            db.run(query, now(), campaign.id, subject.get("replaced"))
        case "reassign" | "turn_down":
            team.reinstate(db, campaign, subject["evaluators"])
        case _:
            chosen = among("evaluator_id", subject["evaluators"])
            query = f"SELECT DISTINCT evaluator FROM judgment_facts WHERE {chosen} AND own AND purpose = 'test'"
            if begun := db.column(query):
                raise InvalidInput(
                    f"It is too late, as they have begun: {listing(sorted(begun))}. Reassign their work."
                )
            team.set_status(db, subject["evaluators"], "turned_down" if kind == "admit" else "left")
    return None
