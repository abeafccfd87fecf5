"""Loads the records that planning, annotation and reports all start from."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

from evalcore import protocols
from evalcore.errors import InvalidInput, NotFound, listing
from evalcore.protocols.base import AnyProtocol, Item
from evalcore.store.session import Session, among, from_json


@dataclass(frozen=True)
class Campaign:
    id: int
    name: str
    preset: str
    state: str
    protocol: AnyProtocol
    created_at: datetime
    follows: int | None = None  # the id of the earlier round that it was made like
    round_status: str | None = None  # "unfinished" or "adaptive", if it was imported from the export of such a round


@lru_cache(maxsize=256)
def _bound(protocol: str, settings: str) -> AnyProtocol:
    return protocols.bind(protocol, json.loads(settings))


def load_campaign(db: Session, key: str | int) -> Campaign:
    """By name or by id."""
    if isinstance(key, Collection) and not isinstance(key, str):
        raise InvalidInput("This takes the name of one campaign, and not a list of them.")
    column = "name" if isinstance(key, str) else "id"
    found = db.rows(
        f"""SELECT id, name, preset, state, protocol, settings, created_at, follows, round_status
            FROM campaigns WHERE {column} = ?""",
        key,
    )
    if not found:
        names = listing(db.column("SELECT name FROM campaigns ORDER BY id"))
        raise NotFound(f"There is no campaign '{key}'. Campaigns: {names}.")
    campaign_id, name, preset, state, protocol, settings, *rest = found[0]
    return Campaign(campaign_id, name, preset, state, _bound(protocol, settings), *rest)


def store_settings(db: Session, campaign: Campaign, changes: Mapping[str, Any]) -> Campaign:
    """Replace some settings, and return the campaign as it then is."""
    protocol = protocols.bind(campaign.protocol.name, campaign.protocol.settings.model_dump() | dict(changes))
    db.run("UPDATE campaigns SET settings = ? WHERE id = ?", protocol.settings.model_dump_json(), campaign.id)
    return load_campaign(db, campaign.id)


def find_evaluator(db: Session, campaign: Campaign, name: str) -> int:
    query = "SELECT name, id FROM evaluators WHERE campaign_id = ? AND status NOT IN ('tester', 'key') ORDER BY id"
    ids: dict[str, int] = dict(db.rows(query, campaign.id))
    if name not in ids:
        raise NotFound(f"'{campaign.name}' has no evaluator '{name}'. Evaluators: {listing(ids)}.")
    return ids[name]


def dataset_ids(db: Session, name: str) -> list[int]:
    """One dataset, or all of those (`name/en-de`, `name/en-fr`) that one imported file was split into."""
    found = db.column(
        "SELECT id FROM datasets WHERE name = $name OR starts_with(name, $name || '/') ORDER BY id", name=name
    )
    if not found:
        names = listing(db.column("SELECT name FROM datasets ORDER BY id"))
        raise NotFound(f"There is no dataset '{name}'. Datasets: {names}.")
    return found


def load_items(db: Session, item_ids: Collection[int]) -> dict[int, Item]:
    query = "SELECT item_id, language, source, refs, output, layout, setup FROM item_texts WHERE "
    rows = db.rows(query + among("item_id", item_ids))
    return {
        item_id: Item(language, source, references, output, from_json(layout), from_json(setup) or {})
        for item_id, language, source, references, output, layout, setup in rows
    }
