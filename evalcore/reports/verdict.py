"""What a ranking supports, in plain words. The chance that anything claimed here is false is at most 5%."""

from collections.abc import Sequence

import numpy as np

from evalcore.numbers import counted
from evalcore.reports.estimators import Comparison, Estimator
from evalcore.stats.units import FEWEST_DOCUMENTS

_MOST_NAMED = 4


def verdict(comparison: Comparison) -> str:
    sentences = (opening(part) + " ".join(filter(None, [_claim(part), _unranked(part)])) for part in comparison.parts)
    return " ".join(sentences) or "Nothing has been scored yet, so there is no ranking."


def opening(estimator: Estimator) -> str:
    return "".join(f"In {value}: " for value in estimator.sample.group.values())


def _claim(estimator: Estimator) -> str:
    models, claims = estimator.models, estimator.claims
    if len(models) == 1:
        return f"Only {models[0]} has been scored, so there is nothing to compare it with."
    if not estimator.ranked.any():
        return ""
    leader, *rest = estimator.order[: estimator.ranked.sum()]
    beaten, rivals = ([models[index] for index in rest if claims[leader, index] == won] for won in (True, False))
    if not rivals:
        among = "" if estimator.ranked.all() else " of those that can be ranked"
        others = beaten[0] if len(beaten) == 1 else f"each of the other {len(beaten)}"
        claim = f"{models[leader]} is the best{among}: it beats {others} by more than chance would explain."
        return claim + _limits(estimator)
    together = f" once all {counted(int(np.isfinite(estimator.p_holm).sum()), 'comparison')} are allowed for"
    if not claims.any():
        if estimator.wins.any() and len(rest) > 1:
            return f"No model has been shown to be better than another{together}."
        return "No model has been shown to be better than another: the differences so far could be chance."
    # A win that is shown pair by pair may not survive the adjustment, and the sentence must not seem to deny it.
    weakened = together * bool((estimator.wins[leader] & ~claims[leader]).any())
    claim = f"{models[leader]} comes first, but has not been shown to be better than {either(rivals)}{weakened}."
    if not beaten:
        return claim
    return f"{claim} It does beat {beaten[0] if len(beaten) == 1 else f'the other {len(beaten)}'}.{_limits(estimator)}"


def _limits(estimator: Estimator) -> str:
    """What the claim cannot be carried beyond."""
    outputs = estimator.outputs
    limits = ["for these evaluators"] * (not estimator.sampled.all())
    if not outputs.by_document and 2 <= outputs.documents < FEWEST_DOCUMENTS:
        limits.append(f"on these {outputs.documents} documents")
    return f" This holds {' and '.join(limits)}." if limits else ""


def _unranked(estimator: Estimator) -> str:
    apart = [estimator.models[index] for index in estimator.order if not estimator.ranked[index]]
    if not apart:
        return ""
    reason = "different people judged {}, and nothing shows how their harshness compares."
    if not estimator.ranked.any():
        return "The models cannot be ranked: " + reason.format("them")
    verb, them = ("is", "it") if len(apart) == 1 else ("are", "them")
    return f"{either(apart, 'and')} {verb} not ranked against the others: " + reason.format(them)


def either(names: Sequence[str], joint: str = "or") -> str:
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} others"]
    return f" {joint} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
