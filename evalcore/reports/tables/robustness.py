"""Does the ranking survive leaving out one evaluator or dataset, or other severity weights?"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from evalcore.errors import InvalidInput, listing
from evalcore.reports.estimators import Estimator
from evalcore.reports.estimators.outputs import Outputs
from evalcore.reports.loading import load
from evalcore.reports.query import Query
from evalcore.reports.result import Result
from evalcore.reports.scope import resolve
from evalcore.reports.tables.pairs import compared
from evalcore.stats.ranking import common_totals, ranks
from evalcore.stats.sums import Floats, combine, examples, members, tally
from evalcore.store.database import Store

_COLUMNS = ["change", "best", "same_best", "same_order", "largest_move", "reversals", "reversed", "unranked"]
Scenarios = Iterator[tuple[str, Floats]]


def robustness(store: Store, query: Query) -> Result:
    comparison = compared(store, query)
    scope, measure = comparison.sample.scope, comparison.sample.measure
    usual = scope.protocol.weights() if measure.has_errors else {}
    schemes = _other_weights(usual)
    if query.weights:
        if not usual:
            raise InvalidInput(f"The measure '{measure.name}' has no severity weights.")
        spelt = (resolve(store, query.narrowed({"severity": name})).where["severity"][0] for name, _ in query.weights)
        named = dict(zip(spelt, dict(query.weights).values(), strict=True))
        if not all(0 <= weight < np.inf and (usual.get(name) or not weight) for name, weight in named.items()):
            raise InvalidInput("A weight cannot be negative, and a severity that weighs nothing cannot be given one.")
        schemes.insert(0, usual | named)
    errors = load(store, scope, measure, errors=True).errors if schemes else None
    table = comparison.gather(partial(_outcomes, errors=errors, schemes=schemes), _COLUMNS)
    return Result(table, measure, keys=(*comparison.keys, "change"))


def _other_weights(usual: Mapping[str, float]) -> list[dict[str, float]]:
    """All errors alike, the worst counting double, and the mildest not at all."""
    weighty = {name: weight for name, weight in usual.items() if weight}
    if len(weighty) < 2:
        return []
    mildest, *_, worst = sorted(weighty, key=weighty.__getitem__)
    return [dict.fromkeys(weighty, weighty[mildest]), weighty | {worst: 2 * weighty[worst]}, weighty | {mildest: 0}]


def _outcomes(estimator: Estimator, errors: pd.DataFrame | None, schemes: list[dict[str, float]]) -> pd.DataFrame:
    models, rows = np.array(estimator.models), []
    outputs = Outputs(replace(estimator.compared_sample, errors=errors))
    scenarios = (_reweighted(outputs, schemes), _without(outputs, "dataset"), _without(outputs, "evaluator"))
    for change, totals in (scenario for kind in scenarios for scenario in kind) if estimator.ranked.sum() > 1 else ():
        judged = np.diagonal(totals[..., 2]) > 0.5
        kept = judged & estimator.ranked
        if not kept.any():
            continue
        before, after = (ranks(estimator.merit_of(one[np.ix_(kept, kept)])) for one in (outputs.totals, totals))
        flipped = np.argwhere(estimator.wins[np.ix_(kept, kept)] & (after[:, None] > after))
        names = models[kept]
        rows.append(
            (
                change,
                listing(names[after == 1]),
                bool(((after == 1) & (estimator.ranks[kept] == 1)).any()),
                bool((before == after).all()),
                int(np.abs(before - after).max()),
                len(flipped),
                listing((f"{names[b]} passes {names[a]}" for a, b in flipped), 3) if len(flipped) else "",
                listing(models[~judged]) if not judged.all() else "",
            )
        )
    return pd.DataFrame(rows, columns=_COLUMNS)


def _without(outputs: Outputs, key: str) -> Scenarios:
    """Only the segments that a value touches are summed again, so the cost is about that of one ranking."""
    sample = outputs.sample
    codes, columns = combine(sample.codes(key)), [sample.values("numerator"), sample.values("denominator")]
    if not codes.max():
        return
    whole = np.stack([*map(outputs.by_output, columns), outputs.counts], axis=-1)
    groups = members(codes, codes.max() + 1)
    for name, rows in zip(sample.judgments[key].iloc[examples(codes)], groups, strict=True):
        touched, line = np.unique(outputs.segment[rows], return_inverse=True)
        at, shape = (line, outputs.model[rows]), (len(touched), len(outputs.models))
        left = whole[touched] - np.stack(
            [tally(at, values, shape) for values in (*(c[rows] for c in columns), None)], -1
        )
        counts = left[..., 2:]
        sums = left[..., :2] * (counts > 0) / (np.maximum(counts, 1) if sample.measure.average_evaluators else 1)
        totals = outputs.totals - common_totals(outputs.sums[touched], outputs.present[touched])
        totals += common_totals(sums, counts[..., 0] > 0)
        yield f"Without {key} {name}", totals * (totals[..., 2:] > 0.5)


def _reweighted(outputs: Outputs, schemes: list[dict[str, float]]) -> Scenarios:
    """An error type with a weight of its own keeps its proportion to the usual weight of its severity."""
    sample, usual = outputs.sample, outputs.sample.scope.protocol.weights()
    if sample.errors is None:
        return
    errors = sample.errors[sample.errors["answer_id"].isin(sample.judgments.index)]
    row, severity = sample.judgments.index.get_indexer(pd.Index(errors["answer_id"])), errors["severity"].cat
    for scheme in schemes:
        factors = np.array([scheme[name] / usual[name] if usual.get(name) else 1 for name in severity.categories])
        change = errors["numerator"].to_numpy() * (factors[severity.codes] - 1) * outputs.weights[row]
        sums = outputs.sums.copy()
        sums[..., 0] += tally((outputs.segment[row], outputs.model[row]), change, outputs.counts.shape)
        named = ", ".join(f"{name} {weight:g}" for name, weight in scheme.items() if usual.get(name))
        yield f"Weights {named}", common_totals(sums, outputs.present)
