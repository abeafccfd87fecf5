"""Checks the intervals and verdicts of ranking rounds whose truth is known. Seeded: `python -m benchmarks.rankings`."""

import argparse
import json
from collections import defaultdict
from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.simulation import claims_anything, sample_of
from evalcore import protocols
from evalcore.protocols.pairwise.findings import implied_pairs, strengths
from evalcore.reports.cells import breakdown
from evalcore.reports.estimators.default import default_estimator
from evalcore.reports.estimators.outputs import Outputs
from evalcore.stats import bradley_terry

SEGMENTS, EVALUATORS = 100, 3
SETTINGS = protocols.from_preset("ranking").settings


class Design(NamedTuple):
    models: int
    best_and_worst: bool = False

    def __str__(self):
        return f"{self.models} models, {'best and worst' if self.best_and_worst else 'ordered with ties'}"


def ranked(rng, design, qualities, segments=SEGMENTS):
    """Each output's screen and win rate, by segment and model, and its points against each rival on that screen."""
    screens = ceil(design.models / SETTINGS.outputs_per_screen)
    screen = rng.permuted(np.tile(np.arange(design.models) % screens, (segments, 1)), axis=1)
    met = (screen[:, :, None] == screen[:, None, :]) & ~np.eye(design.models, dtype=bool)
    seen = qualities + rng.normal(size=screen.shape)
    if design.best_and_worst:
        above = seen[:, :, None] > seen[:, None, :]
        seen = 1 * (above | ~met).all(axis=2) - (~above | ~met).all(axis=2)
    else:
        seen = np.round(2 * seen)
    points = met * (1 + np.sign(seen[:, :, None] - seen[:, None, :])) / 2
    return screen + screens * np.arange(segments)[:, None], points.sum(axis=2) / met.sum(axis=2), points, met


def as_sample(rng, screen, rates):
    return sample_of(rates[:, None, :], rng.integers(EVALUATORS, size=screen.max() + 1)[screen])


def as_parts(screen, rates):
    segment, model = np.indices(rates.shape).reshape(2, -1)
    details = [json.dumps({"among": int(size)}) for size in np.bincount(screen.ravel())]
    return pd.DataFrame(
        {"assignment_id": screen.ravel(), "task_id": screen.ravel(), "dataset_id": 0, "document": None}
        | {"segment_id": segment, "evaluator": "", "model": model, "numerator": rates.ravel()}
        | {"detail": np.array(details)[screen.ravel()]}
    )


def trials(design, count):
    rng, found = np.random.default_rng(design.models), defaultdict(list)
    qualities = np.linspace(0, 0.8, design.models)
    _, rates, points, met = ranked(rng, design, qualities, 200_000)
    true_rates = rates.mean(axis=0)
    wins = (points / met.sum(axis=2, keepdims=True)).sum(axis=0)
    true_strengths = bradley_terry.fit(wins[None], met.any(axis=0))[0]

    def covered(table, truth):
        own = truth[table["model"].astype(int)]
        return ((table["low"] <= own) & (own <= table["high"])).mean()

    for trial in range(count):
        screen, rates, points, met = ranked(rng, design, qualities)
        found["Win rate covered"].append(covered(breakdown(as_sample(rng, screen, rates), ["model"]).table, true_rates))
        pairs = np.ma.masked_array(points, ~met).transpose(1, 0, 2).reshape(design.models, -1)
        reach = 1.96 * pairs.std(axis=1) / np.sqrt(pairs.count(axis=1))
        found["Were pairs the unit"].append(np.mean(abs(pairs.mean(axis=1) - true_rates) <= reach))
        if trial < count / 3:  # each takes 10,000 fits
            table = strengths(implied_pairs(as_parts(screen, rates)), SETTINGS).table
            found["Strength covered"].append(covered(table, true_strengths))
        screen, rates, *_ = ranked(rng, design, 0 * qualities)
        found["False headline"].append(claims_anything(default_estimator(Outputs(as_sample(rng, screen, rates)))))
    return {"Design": str(design)} | {name: 100 * np.mean(values) for name, values in found.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=450)
    count = parser.parse_args().trials
    rows = [trials(design, count) for design in (Design(3), Design(5, best_and_worst=True), Design(7))]
    print(pd.DataFrame(rows).to_markdown(index=False, floatfmt=".1f"))
