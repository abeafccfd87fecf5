"""Removes who an evaluator was, and keeps what they judged."""

import re
from collections.abc import Callable
from typing import Any

from evalcore.people import links
from evalcore.store.database import Store
from evalcore.store.records import find_evaluator, load_campaign
from evalcore.store.session import Session, from_json, to_json
from evalcore.text import fold

# Inside a sentence, a shorter name ("A", "12") is more likely to be an ordinary word.
_SHORTEST_IN_PROSE = 3
_NOT_PEOPLE = ("campaign", "dataset", "datasets", "model", "models", "preset", "segment")


def erase_evaluator(store: Store, campaign: str, evaluator: str) -> str:
    """Give an evaluator a meaningless name for good, and revoke their link. Returns that name."""

    def erase(db: Session) -> str:
        found = load_campaign(db, campaign)
        id_ = find_evaluator(db, found, evaluator)
        alias, folded = f"erased-{id_}", fold(evaluator)
        scrub = _scrubber(evaluator, alias)
        db.run("UPDATE evaluators SET name = ? WHERE id = ?", alias, id_)
        links.revoke(db, "evaluator_id", id_)
        _rewrite(db, "exclusions", "reason", f"campaign_id = {found.id}", scrub)
        _rewrite(db, "submissions", "note", f"evaluator_id = {id_}", scrub)
        _rewrite(db, "campaigns", "settings", f"id = {found.id}", lambda stored: _in_settings(stored, scrub))
        # While the name also takes part elsewhere, what concerns other campaigns must go on naming them.
        elsewhere = folded in map(fold, db.column("SELECT DISTINCT name FROM evaluators"))

        def in_audit(stored: str) -> str | None:
            details = from_json(stored)
            ours = campaign in (details.get("campaign"), details.get("name"))
            return to_json(scrub(details)) if ours or not elsewhere else stored

        _rewrite(db, "audit", "details", "true", in_audit)
        if not elsewhere:
            _rewrite(db, "segments", "translator", "true", lambda who: alias if fold(who) == folded else who)
        return alias

    return store.write(erase)


def _scrubber(name: str, alias: str) -> Callable[[Any], Any]:
    """Replaces the name throughout a JSON value."""
    in_prose = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])")

    def scrub(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: scrub_field(key, inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(scrub, value))
        if not isinstance(value, str):
            return value
        if fold(value) == fold(name):
            return alias
        return in_prose.sub(alias, value) if len(name) >= _SHORTEST_IN_PROSE else value

    def scrub_field(key: str, value: Any) -> Any:
        if key == "evaluator_languages" and isinstance(value, dict):
            return {scrub(who): spoken for who, spoken in value.items()}
        return value if key in _NOT_PEOPLE else scrub(value)

    return scrub


def _in_settings(stored: str, scrub: Callable[[Any], Any]) -> str | None:
    """Only the settings that can name a person: an evaluator called "Major" must not rename a severity."""
    settings = from_json(stored)
    named = ("title", "summary", "instructions", "evaluator_languages")
    return to_json(settings | scrub({key: settings[key] for key in named if key in settings}))


def _rewrite(db: Session, table: str, column: str, where: str, change: Callable[[str], str | None]) -> None:
    for old in db.column(f"SELECT DISTINCT {column} FROM {table} WHERE {where} AND {column} IS NOT NULL"):
        if (new := change(old)) != old:
            db.run(f"UPDATE {table} SET {column} = ? WHERE {where} AND {column}::VARCHAR = ?", new, old)
