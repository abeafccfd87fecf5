"""The campaigns and their settings."""

import pandas as pd

from evalcore.campaigns.changes.models import models_of
from evalcore.campaigns.design import settings_file
from evalcore.protocols.base import AnyProtocol, Item
from evalcore.store.database import Store
from evalcore.store.records import load_campaign, load_items


def campaigns(store: Store) -> pd.DataFrame:
    """Every campaign, newest first."""
    with store.read() as db:
        return db.frame(
            """SELECT c.name AS campaign, c.protocol, c.preset, c.state,
                      c.id IN (SELECT campaign_id FROM answers WHERE import_id IS NOT NULL) AS imported,
                      string_agg(DISTINCT d.language, ', ' ORDER BY d.language) AS languages, c.created_at,
                      c.id IN (SELECT campaign_id FROM answers WHERE origin = 'model-labelled') AS model_labelled
               FROM campaigns c
               JOIN campaign_datasets cd ON cd.campaign_id = c.id
               JOIN datasets d ON d.id = cd.dataset_id
               GROUP BY c.id, c.name, c.protocol, c.preset, c.state, c.created_at
               ORDER BY c.id DESC"""
        )


def protocol(store: Store, campaign: str) -> AnyProtocol:
    """A campaign's protocol, with its `settings` and `measures()`."""
    with store.read() as db:
        return load_campaign(db, campaign).protocol


def settings_toml(store: Store, campaign: str) -> str:
    """With the same data and evaluators, these settings give the same plan again."""
    with store.read() as db:
        found = load_campaign(db, campaign)
    return settings_file.write(found.preset, found.protocol.settings)


def example(store: Store, campaign: str) -> list[Item]:
    """The items of one of a campaign's screens."""
    with store.read() as db:
        query = """SELECT list(id ORDER BY id) FROM items WHERE campaign_id = ? AND purpose = 'test'
                   AND same_as IS NULL GROUP BY task_id ORDER BY bool_or(model IS NULL), task_id LIMIT 1"""
        return list(load_items(db, db.value(query, load_campaign(db, campaign).id) or []).values())


def campaign_datasets(store: Store, campaign: str) -> list[str]:
    with store.read() as db:
        query = "SELECT name FROM datasets JOIN campaign_datasets ON dataset_id = id WHERE campaign_id = ? ORDER BY id"
        return db.column(query, load_campaign(db, campaign).id)


def unjudged_models(store: Store, campaign: str) -> list[str]:
    """The models that could be added: they have outputs for a campaign's segments, and no items in it."""
    with store.read() as db:
        return db.column(
            """WITH own AS (FROM items WHERE campaign_id = $id AND purpose = 'test')
               SELECT model FROM model_outputs WHERE segment_id IN (SELECT segment_id FROM own) AND text IS NOT NULL
               EXCEPT SELECT model FROM own ORDER BY model""",
            id=load_campaign(db, campaign).id,
        )


def judged_models(store: Store, campaign: str) -> list[str]:
    """The models whose outputs a campaign judges."""
    with store.read() as db:
        return models_of(db, load_campaign(db, campaign))
