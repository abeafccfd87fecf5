"""Bronze, silver and gold: how thoroughly each language has been evaluated."""

import pandas as pd

from evalcore.store.cache import cached_by_round
from evalcore.store.database import Store
from evalcore.store.records import load_campaign


def levels(store: Store) -> pd.DataFrame:
    """For each language and campaign that has levels: the level reached, the next, and what that still needs."""
    with store.read() as db:
        names = db.column("SELECT name FROM campaigns WHERE state <> 'archived' ORDER BY id")
    rows = [row for name in names for row in _reached(store, name)]
    columns = ["language", "campaign", "method", "reached", "next", "missing"]
    return pd.DataFrame(rows, columns=columns).sort_values("language", kind="stable", ignore_index=True)


@cached_by_round
def _reached(store: Store, name: str) -> list[tuple[str | None, ...]]:
    rows: list[tuple[str | None, ...]] = []
    with store.read() as db:
        campaign = load_campaign(db, name)
        ladder = campaign.protocol.settings.levels
        query = """SELECT language, any_value(models), histogram(done) FROM coverage
                   JOIN (SELECT language, count(DISTINCT model) AS models FROM item_facts
                         WHERE campaign_id = $1 AND purpose = 'test' GROUP BY ALL) USING (language)
                   WHERE campaign_id = $1 GROUP BY ALL ORDER BY 1"""
        for language, models, items_by_done in db.rows(query, campaign.id) if ladder else ():
            reached, following, missing = None, None, None
            for label, level in ladder.items():
                short = sum(max(0, level.judgments - done) * items for done, items in items_by_done.items())
                needs = [_more(short, "judgment"), _more(level.models - models, "model")]
                if any(needs):
                    following, missing = label, " and ".join(filter(None, needs))
                    break
                reached = label
            rows.append((language, name, campaign.protocol.label, reached, following, missing))
    return rows


def _more(count: int, noun: str) -> str:
    return f"{count:,} more {noun}{'s' * (count > 1)}" if count > 0 else ""
