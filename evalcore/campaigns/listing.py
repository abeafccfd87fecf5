"""The campaigns, their settings and their links."""

import pandas as pd
import tomli_w

from evalcore.access import links
from evalcore.protocols.base import AnyProtocol
from evalcore.store.database import Store
from evalcore.store.records import load_campaign


def campaigns(store: Store) -> pd.DataFrame:
    """Every campaign, newest first."""
    with store.read() as db:
        return db.frame(
            """SELECT c.name AS campaign, c.protocol, c.preset, c.state, c.import_id IS NOT NULL AS imported,
                      string_agg(DISTINCT d.language, ', ' ORDER BY d.language) AS languages, c.created_at
               FROM campaigns c
               JOIN campaign_datasets cd ON cd.campaign_id = c.id
               JOIN datasets d ON d.id = cd.dataset_id
               GROUP BY c.id, c.name, c.protocol, c.preset, c.state, c.import_id, c.created_at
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
    values = found.protocol.settings.model_dump()
    # TOML has no null, and an omitted key would fall back to the preset's value.
    unset = [name for name, value in values.items() if value is None]
    return tomli_w.dumps(
        {"preset": found.preset, "unset": unset} | found.protocol.settings.model_dump(exclude_none=True),
        multiline_strings=True,
    )


def evaluator_links(store: Store, campaign: str) -> pd.DataFrame:
    """Each evaluator's personal link."""
    with store.read() as db:
        rows = db.rows(
            """SELECT e.name, l.token FROM evaluators e JOIN links l ON l.evaluator_id = e.id
               WHERE e.campaign_id = ? AND l.revoked_at IS NULL AND e.status IN ('active', 'candidate')
               ORDER BY e.id""",
            load_campaign(db, campaign).id,
        )
        return pd.DataFrame([(name, links.address(db, token)) for name, token in rows], columns=["evaluator", "link"])
