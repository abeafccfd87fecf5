"""Where a round stands towards its goal. Settled means what the ranking or the gate itself says."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from evalcore.reports import covariates
from evalcore.reports.estimators import Estimator, compare
from evalcore.reports.estimators.base import Flags
from evalcore.reports.estimators.outputs import Outputs
from evalcore.reports.loading import load
from evalcore.reports.query import Query
from evalcore.reports.release.gate import release, standing_keys
from evalcore.reports.release.rounds import contenders as parts_in_release
from evalcore.reports.sample import Sample
from evalcore.reports.scope import Scope, choices, pooled
from evalcore.reports.verdict import either
from evalcore.stats import contenders
from evalcore.stats.sums import examples, ratio
from evalcore.store.cache import cached
from evalcore.store.database import Store

_LEAST_PACE = 0.5  # of its share in the plan, that each language must have had before a round is settled


class Standing(NamedTuple):
    settled: bool
    sentence: str
    finished_with: frozenset[str] = frozenset()  # the models that the gate needs no more of


class Outlook(NamedTuple):
    models: list[str]
    belief: contenders.Belief


@cached
def outlook(store: Store, campaign: str) -> Outlook | None:
    """What the policy believes, from the scores that were paid for. None before there are any."""
    scope = pooled(store, (campaign,))
    sample = load(store, scope, scope.measure(None))
    if sample.judgments.empty:
        return None
    outputs = Outputs(sample)
    # A ratio such as errors per word becomes a mean of what each output adds to it.
    sums, sign = outputs.sums, 1 if sample.measure.higher_is_better else -1
    level, size = np.nan_to_num(ratio(sums.sum(axis=(0, 1))[None])), sums[outputs.present, 1].mean() or 1
    scores = np.where(outputs.present, sign * (sums[..., 0] - level * sums[..., 1]) / size, np.nan)
    metrics, means = np.zeros((*scores.shape, 0)), np.zeros((len(outputs.models), 0))
    known = covariates.usable(store, scope.campaigns[0])
    if known := known.of_models(outputs.models) if known else None:
        row = known.segments.get_indexer(pd.Index(sample.judgments["segment_id"].iloc[examples(outputs.segment)]))
        values, present = known.filled(), known.present[..., None]
        means = (values * present).sum(axis=0) / present.sum(axis=0)
        metrics = np.where(row[:, None, None] >= 0, values[row], means)
    population = max(len(scores), sum(_planned(store, scope).values()))
    return Outlook(outputs.models, contenders.believe(scores[None], metrics[None], means, population))


def _planned(store: Store, scope: Scope) -> dict[str, int]:
    """Segments, by language."""
    with store.read() as db:
        query = f"SELECT language, count(DISTINCT segment_id) FROM item_facts WHERE {scope.within} AND purpose = 'test'"
        return dict(db.rows(query + " GROUP BY ALL"))


def is_complete(store: Store, campaign: str) -> bool:
    scope = pooled(store, (campaign,))
    return load(store, scope, scope.measure(None)).complete


@cached
def standing(store: Store, campaign: str) -> Standing:
    scope = pooled(store, (campaign,))
    settings, sample = scope.protocol.settings, load(store, scope, scope.measure(None))
    if settings.goal == "gate":
        return _gate(store, scope)
    models = choices(store, campaign, "model")
    if waiting := sorted({*models} - {*sample.judgments["model"].unique()}):
        return Standing(False, f"Not settled: nothing has been judged yet for {either(waiting)}.")
    if behind := _languages_behind(sample, _planned(store, scope)):
        return Standing(False, f"Not settled: the work in {either(behind, 'and')} is far behind the rest.")
    parts, judge = compare(store, scope, sample.measure, [], False).parts, _best if settings.goal == "best" else _order
    return min((judge(part, settings.margin or 0) for part in parts), key=lambda one: one.settled)


def _languages_behind(sample: Sample, planned: dict[str, int]) -> list[str]:
    judged = sample.judgments.groupby("language", observed=True)["place"].nunique()
    pace = judged.sum() / sum(planned.values())
    return sorted(name for name, count in planned.items() if judged.get(name, 0) < int(_LEAST_PACE * pace * count))


def _within_margin(estimator: Estimator, margin: float) -> Flags:
    """[model, other]: whether the model is shown to be no more than the margin worse."""
    near = np.zeros_like(estimator.wins)
    if margin:
        low, high = (estimator.sign * bound for bound in estimator.bounds[:: estimator.sign])
        near[estimator.first, estimator.second], near[estimator.second, estimator.first] = low > -margin, high < margin
    return near


def _best(estimator: Estimator, margin: float) -> Standing:
    (leader, *rest), models = estimator.order, estimator.models
    if estimator.claims[leader, rest].all():
        return Standing(True, f"Settled: {models[leader]} is the best.")
    near = estimator.wins[leader] | _within_margin(estimator, margin)[leader] if margin else estimator.claims[leader]
    if rivals := [models[index] for index in rest if not near[index]]:
        within = f", or no more than {margin:g} worse," * bool(margin)
        leads = f"Not settled: {models[leader]} leads, but has not been shown to be better{within}"
        return Standing(False, f"{leads} than {either(rivals)}.")
    return Standing(True, f"Settled: no model is better than {models[leader]} by more than the margin of {margin:g}.")


def _order(estimator: Estimator, margin: float) -> Standing:
    above, below, near = estimator.order[:-1], estimator.order[1:], _within_margin(estimator, margin)
    settled = estimator.wins[above, below] | (near & near.T)[above, below]
    if settled.all():
        return Standing(True, f"Settled: every model beats the next{', or is within the margin' * bool(margin)}.")
    return Standing(False, f"Not settled: {(~settled).sum()} of {len(settled)} neighbouring pairs are still open.")


def _gate(store: Store, scope: Scope) -> Standing:
    models, baseline, candidates = parts_in_release(store, scope.names[0])
    if not baseline or not candidates:
        return Standing(False, "Not settled: the gate needs a baseline and a candidate, and one has been removed.")
    by = standing_keys(scope)
    outcomes = {name: release(store, Query(scope.names, by=by, pair=(name, baseline))).outcome for name in candidates}
    undecided = [name for name, outcome in outcomes.items() if outcome == "undecided"]
    words = {"pass": "passes", "fail": "fails", "undecided": "is undecided"}
    said = "; ".join(f"{name} {words[outcome]}" for name, outcome in outcomes.items())
    opening = "Not settled" if undecided else "Settled"
    return Standing(
        not undecided, f"{opening}: against {baseline}, {said}.", frozenset(models) - {baseline, *undecided}
    )
