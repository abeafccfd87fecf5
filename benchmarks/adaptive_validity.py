"""Checks the results of adaptive rounds whose truth is known. Seeded: `python -m benchmarks.adaptive_validity`.

The policy's own code spends the budget, and the functions behind the pages are given what it has bought at four looks.
Documents are hard or easy, for all models and for each, and evaluators differ in harshness and work in shifts.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.simulation import MEASURE, SCOPE
from evalcore import protocols
from evalcore.reports.cells import breakdown
from evalcore.reports.covariates import Covariates
from evalcore.reports.estimators.control_variates import with_metrics
from evalcore.reports.estimators.default import default_estimator
from evalcore.reports.estimators.outputs import Outputs
from evalcore.reports.sample import Sample
from evalcore.stats import replay as play

ADAPTIVE = replace(
    SCOPE, campaigns=(replace(SCOPE.campaigns[0], protocol=protocols.from_preset("da", {"goal": "best"})),)
)
DOCUMENTS, LENGTH, BUDGET, LOOKS = 100, 4, 600, 4
HARSHNESS = np.linspace(-1, 1, 4)
SHIFT = 3  # segments that one person takes at a time
QUALITIES = {"equal": np.zeros(6), "two best": np.array([0, 0, -0.2, -0.4, -0.8, -1.2])}


class Case(NamedTuple):
    models: str
    metric: str  # none, good, noise, or biased: a good one that adds a standard deviation to the second model
    scale: str = "ratings"
    policy: str = "adaptive"


def world(rng, case):
    """The round without its evaluators' harshness, and each model's true mean."""
    quality = QUALITIES[case.models]
    shape = (DOCUMENTS, LENGTH, len(quality))
    texts = rng.normal(0, 0.6, (DOCUMENTS, 1, 1)) + rng.normal(0, 0.5, (DOCUMENTS, 1, shape[2]))
    texts = quality + texts + rng.normal(0, 0.6, (*shape[:2], 1)) + rng.normal(0, 0.8, shape)
    if case.scale == "ratings":
        scores, truth = 60 + 10 * (texts + rng.normal(0, 0.8, shape)), 60 + 10 * quality
    else:  # mostly zero, with minor errors of 1 and major ones of 5
        rate = np.exp(-0.6 * texts - 0.36 * 1.61 / 2)
        scores, truth = -(rng.poisson(0.3 * rate) + 5.0 * rng.poisson(0.4 * rate)), -2.3 * np.exp(-0.6 * quality)
    metric = texts * (case.metric != "noise") + rng.normal(0, 0.7, shape)
    metric[..., 1] += 1.5 * (case.metric == "biased")
    flat = (DOCUMENTS * LENGTH, shape[2])
    metrics = metric.reshape(*flat, 1)[..., : int(case.metric != "none")]
    return play.Round(scores.reshape(flat), np.indices(flat)[1], metrics, np.arange(flat[0]) // LENGTH), truth


def sample_of(played, segment, model, scores, evaluator):
    keys = {"model": model, "evaluator": evaluator, "dataset": 0 * model, "language": 0 * model}
    columns = {key: pd.Categorical.from_codes(c, list(map(str, range(c.max() + 1)))) for key, c in keys.items()}
    places = {"segment_id": segment, "place": segment, "document_place": played.document[segment] * LENGTH}
    figures = {"planned_documents": DOCUMENTS, "numerator": scores, "denominator": 1.0, "origin": "simulated"}
    return Sample(ADAPTIVE, MEASURE, pd.DataFrame(columns | places | figures), complete=False)


def trial(rng, case):
    played, truth = world(rng, case)
    market = play.Market(played, 1, BUDGET, rng)
    order, segments = market.order[0], len(played.text)
    evaluator = rng.integers(len(HARSHNESS), size=segments)[np.arange(len(order)) // SHIFT]
    # The policy uses only differences within a segment, which one person's harshness leaves as they are.
    play.POLICIES[case.policy](market, rng)
    place, model = np.nonzero(~np.isnan(market.seen[0]))
    scores = market.seen[0, place, model] + HARSHNESS[evaluator[place]] * (10 if case.scale == "ratings" else 1)
    names, present = pd.Index(list(map(str, range(len(truth))))), np.ones(played.text.shape, bool)
    metrics = Covariates(
        ("metric",), pd.RangeIndex(segments), np.zeros(segments, int), played.document, names, present, played.metrics
    )
    wrong, ever_claimed, ever_won = truth[:, None] <= truth, False, False
    for look in range(1, LOOKS + 1):
        seen = place <= place[len(place) * look // LOOKS - 1]
        sample = sample_of(played, order[place[seen]], model[seen], scores[seen], evaluator[place[seen]])
        estimator = with_metrics(default_estimator(Outputs(sample)), metrics if played.metrics.size else None)
        ever_claimed |= (estimator.claims & wrong).any()
        ever_won |= estimator.wins & wrong
    equal = np.triu(truth[:, None] == truth, 1)
    yield "false headline", [ever_claimed]
    yield "false `better`", (ever_won | ever_won.T)[equal]
    yield "difference covered", covers(*estimator.bounds, truth[estimator.first] - truth[estimator.second])
    plain = breakdown(sample, ["model"]).table
    yield "plain score covered", covers(plain["low"], plain["high"], truth)
    if estimator.adjusted:
        yield "adjusted score covered", covers(*estimator.adjusted[1:], truth)
    if played.metrics.size:
        widths = (np.subtract(*one.bounds) for one in (estimator, default_estimator(Outputs(sample))))
        yield "width with the metric", [np.nanmean(np.divide(*widths))]


def covers(low, high, truth):
    return np.asarray((low <= truth) & (truth <= high))[~np.isnan(np.asarray(low))]


CASES = [
    Case("equal", "none"), Case("equal", "biased"), Case("two best", "none"), Case("two best", "good"),
    Case("two best", "noise"), Case("two best", "biased"), Case("two best", "none", "penalties"),
    Case("two best", "biased", "penalties"), Case("equal", "biased", policy="even"),
]  # fmt: skip


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=400)
    options, rows = parser.parse_args(), []
    for number, case in enumerate(CASES):
        rng, found = np.random.default_rng(number), defaultdict(list)
        for _ in range(options.trials):
            for event, happened in trial(rng, case):
                found[event].extend(happened)
        rows.append(case._asdict() | {event: 100 * np.mean(values) for event, values in found.items()})
    print(pd.DataFrame(rows).to_markdown(index=False, floatfmt=".1f"))


if __name__ == "__main__":
    main()
