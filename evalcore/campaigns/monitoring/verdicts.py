"""The one answer that a round was run for: the gate's, the scorecard's, or else the ranking's."""

from typing import Literal, NamedTuple

from evalcore.errors import InvalidInput, NotFound
from evalcore.reports.query import Query
from evalcore.reports.release.gate import Gate, release, standing_keys
from evalcore.reports.release.rounds import contenders
from evalcore.reports.scope import pooled
from evalcore.reports.scorecard.figures import leads_with_scorecard, scorecard
from evalcore.reports.tables import result
from evalcore.store.database import Store

MOST_CANDIDATES = 4


class Verdict(NamedTuple):
    text: str = ""
    source: Literal["ranking", "gate", "scorecard"] = "ranking"
    outcome: str | None = None  # pass, fail or undecided; None for a ranking, or for candidates that fare differently


def gates(store: Store, campaign: str) -> list[Gate]:
    """Each candidate under the round's own rule, if the round is a release of few enough to list."""
    _, baseline, candidates = contenders(store, campaign)
    if baseline is None or len(candidates) > MOST_CANDIDATES:
        return []
    by = standing_keys(pooled(store, (campaign,)))
    return [release(store, Query.of(campaign, pair=(candidate, baseline), by=by)) for candidate in candidates]


def verdict(store: Store, campaign: str) -> Verdict:
    try:
        return _verdict(store, campaign)
    except (InvalidInput, NotFound) as error:  # one round's settings must not hide all the others
        return Verdict(f"There is no verdict. {error}")


def _verdict(store: Store, campaign: str) -> Verdict:
    if found := gates(store, campaign):
        outcomes = {gate.outcome for gate in found}
        text = " ".join(sentence for gate in found for sentence in (gate.verdict, *gate.hidden_losses))
        return Verdict(text, "gate", outcomes.pop() if len(outcomes) == 1 else None)
    if leads_with_scorecard(pooled(store, (campaign,)).protocol) and (card := scorecard(store, campaign)).verdict:
        return Verdict(card.verdict, "scorecard", card.outcome)
    return Verdict(result(store, "ranking", Query.of(campaign)).verdict)
