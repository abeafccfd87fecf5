"""Which model of a round is the baseline, and which are candidates."""

from typing import NamedTuple

from evalcore.errors import InvalidInput, listing
from evalcore.reports.query import Query
from evalcore.reports.scope import choices, pooled, resolve
from evalcore.store.database import Store


class Contenders(NamedTuple):
    models: list[str]
    baseline: str | None  # if the round names one
    candidates: list[str]  # the other models then, less those that the earlier round had, unless it had them all


def contenders(store: Store, campaign: str) -> Contenders:
    """A round's models, and their parts in a release."""
    (found,) = pooled(store, (campaign,)).campaigns
    models = [model for model in choices(store, campaign, "model") if model != found.protocol.baseline]
    if (baseline := found.protocol.settings.baseline) not in models:
        return Contenders(models, None, [])
    with store.read() as db:
        earlier = db.column("SELECT DISTINCT model FROM items WHERE campaign_id = ?", found.follows)
    others = [model for model in models if model != baseline]
    return Contenders(models, baseline, [model for model in others if model not in earlier] or others)


def pair_of(store: Store, query: Query) -> tuple[str, str]:
    """The candidate and the baseline as the data spells them. The round's own stand in for any that is left out."""
    candidate, baseline = (
        resolve(store, Query.of(query.campaigns, where={"model": name})).where["model"][0] if name else None
        for name in (*query.pair, "", "")[:2]
    )
    named = contenders(store, query.campaigns[0])
    baseline = baseline or named.baseline
    others = [model for model in named.candidates or named.models if model != baseline]
    candidate = candidate or (others[0] if baseline and len(others) == 1 else None)
    if not (candidate and baseline):
        raise InvalidInput(f"Name the {'candidate' if baseline else 'baseline'}. Models: {listing(others)}.")
    if candidate == baseline:
        raise InvalidInput(f"{candidate} cannot be both the candidate and the baseline. Choose two different models.")
    return candidate, baseline
