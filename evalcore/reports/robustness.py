"""Does the ranking survive leaving out one evaluator or dataset, or other severity weights?"""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd

from evalcore.errors import InvalidInput, listing
from evalcore.reports.contest import Contest, contests, deciding, gather
from evalcore.reports.sample import combine, examples, load, members
from evalcore.reports.scope import Names, Where, resolve
from evalcore.stats.ranking import common_totals, ranks
from evalcore.stats.sums import Floats, tally
from evalcore.store.cache import cached
from evalcore.store.database import Store

_COLUMNS = ["change", "best", "same_best", "same_order", "largest_move", "reversals", "reversed", "unranked"]
Scenarios = Iterator[tuple[str, Floats]]


@cached
def robustness(
    store: Store, campaign: Names, measure: str | None = None, where: Where = None,
    *, discards: bool = False, weights: Mapping[str, float] | None = None,
) -> pd.DataFrame:  # fmt: skip
    """A row for each change, and what it does to the order. `weights`, by severity, adds a row of your own.

    `reversals` counts the pairs in which a model that was shown to be better now ranks lower.
    """
    scope = resolve(store, campaign, where, discards)
    chosen = deciding(scope, scope.measure(measure))
    usual = scope.protocol.weights() if chosen.has_errors else {}
    schemes = _other_weights(usual)
    if weights:
        if not usual:
            raise InvalidInput(f"The measure '{chosen.name}' has no severity weights.")
        named = {resolve(store, campaign, {"severity": name}).where["severity"][0]: w for name, w in weights.items()}
        if not all(0 <= weight < np.inf and (usual.get(name) or not weight) for name, weight in named.items()):
            raise InvalidInput("A weight cannot be negative, and a severity that weighs nothing cannot be given one.")
        schemes.insert(0, usual | named)
    sample = load(store, scope, chosen, errors=bool(schemes))
    return gather(contests(sample), partial(_outcomes, schemes=schemes), _COLUMNS)


def _other_weights(usual: Mapping[str, float]) -> list[dict[str, float]]:
    """All errors alike, the worst counting double, and the mildest not at all."""
    weighty = {name: weight for name, weight in usual.items() if weight}
    if len(weighty) < 2:
        return []
    mildest, *_, worst = sorted(weighty, key=weighty.__getitem__)
    return [dict.fromkeys(weighty, weighty[mildest]), weighty | {worst: 2 * weighty[worst]}, weighty | {mildest: 0}]


def _outcomes(contest: Contest, schemes: list[dict[str, float]]) -> pd.DataFrame:
    models, rows = np.array(contest.models), []
    scenarios = (_reweighted(contest, schemes), _without(contest, "dataset"), _without(contest, "evaluator"))
    for change, totals in (scenario for kind in scenarios for scenario in kind) if len(models) > 1 else ():
        kept = np.diagonal(totals[..., 2]) > 0.5
        before, after = ranks(-contest.ranks[kept].astype(float)), ranks(contest.merit(totals[np.ix_(kept, kept)]))
        flipped = np.argwhere(contest.wins[np.ix_(kept, kept)] & (after[:, None] > after))
        names = models[kept]
        rows.append(
            (
                change,
                listing(names[after == 1]),
                bool(((after == 1) & (contest.ranks[kept] == 1)).any()),
                bool((before == after).all()),
                int(np.abs(before - after).max()),
                len(flipped),
                listing((f"{names[b]} passes {names[a]}" for a, b in flipped), 3) if len(flipped) else "",
                listing(models[~kept]) if not kept.all() else "",
            )
        )
    return pd.DataFrame(rows, columns=_COLUMNS)


def _without(contest: Contest, key: str) -> Scenarios:
    """Only the segments that a value touches are summed again, so the cost is about that of one ranking."""
    sample = contest.sample
    codes, columns = combine(sample.codes(key)), [sample.values("numerator"), sample.values("denominator")]
    if not codes.max():
        return
    whole = np.stack([*map(contest.by_output, columns), contest.counts], axis=-1)
    groups = members(codes, codes.max() + 1)
    for name, rows in zip(sample.judgments[key].iloc[examples(codes)], groups, strict=True):
        touched, line = np.unique(contest.segment[rows], return_inverse=True)
        at, shape = (line, contest.model[rows]), (len(touched), len(contest.models))
        left = whole[touched] - np.stack(
            [tally(at, values, shape) for values in (*(c[rows] for c in columns), None)], -1
        )
        counts = left[..., 2:]
        sums = left[..., :2] * (counts > 0) / (np.maximum(counts, 1) if sample.measure.average_evaluators else 1)
        totals = contest.totals - common_totals(contest.sums[touched], contest.present[touched])
        totals += common_totals(sums, counts[..., 0] > 0)
        yield f"Without {key} {name}", totals * (totals[..., 2:] > 0.5)


def _reweighted(contest: Contest, schemes: list[dict[str, float]]) -> Scenarios:
    """An error type with a weight of its own keeps its proportion to the usual weight of its severity."""
    sample, usual = contest.sample, contest.sample.scope.protocol.weights()
    if sample.errors is None:
        return
    errors = sample.errors[sample.errors["answer_id"].isin(sample.judgments.index)]
    row, severity = sample.judgments.index.get_indexer(pd.Index(errors["answer_id"])), errors["severity"].cat
    for scheme in schemes:
        factors = np.array([scheme[name] / usual[name] if usual.get(name) else 1 for name in severity.categories])
        change = errors["numerator"].to_numpy() * (factors[severity.codes] - 1) * contest.weights[row]
        sums = contest.sums.copy()
        sums[..., 0] += tally((contest.segment[row], contest.model[row]), change, contest.counts.shape)
        named = ", ".join(f"{name} {weight:g}" for name, weight in scheme.items() if usual.get(name))
        yield f"Weights {named}", common_totals(sums, contest.present)
