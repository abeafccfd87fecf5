"""Checks the release gate on rounds whose truth is known. Seeded: `python -m benchmarks.gate`.

In each trial a first team has judged the baseline. The candidate changes some texts, and a harsher second team judges
those beside the baseline's. The round is a sample in memory, given to the functions that `evalcore gate` uses.
"""

import argparse
from collections import Counter
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import ttest_1samp

from evalcore import protocols
from evalcore.reports.release.change import change
from evalcore.reports.release.margins import default_margin, serious_fault
from evalcore.reports.sample import Sample
from evalcore.reports.scope import Scope
from evalcore.stats.gate import Evidence, outcomes, overall
from evalcore.store.records import Campaign

PAIR = ("new", "old")
SCOPES = {
    scale: Scope((Campaign(1, "simulated", preset, "open", protocols.from_preset(preset), datetime.min),), ())
    for scale, preset in (("ratings", "da"), ("penalties", "mqm-wmt21"))
}
LENGTH = 5  # segments in a document


class Design(NamedTuple):
    scale: str
    segments: int = 1000  # in each language
    changed: float = 0.15
    languages: int = 1
    evaluators: int = 4  # in each team. Ten or more are hired afresh in every trial, and have tastes
    looks: int = 1

    def __str__(self):
        parts = [self.scale, f"{self.segments:,} segments", f"{self.changed:.0%} changed"]
        parts += [f"by {self.languages} languages"] * (self.languages > 1)
        parts += [f"{self.evaluators} evaluators"] * (self.evaluators >= 10) + [f"{self.looks} looks"] * (
            self.looks > 1
        )
        return ", ".join(parts)


class Round(NamedTuple):
    sample: Sample
    plan: pd.DataFrame
    reused: np.ndarray  # by segment: the gain if the candidate's new texts were set against the first team's scores
    again: np.ndarray  # the gain if the second team judged both models' every output, with no text shared


def scores(rng, scale, quality, harshness, loss):
    """One judgment of each text. `loss` is what it is worse by, on average, in the measure's own units."""
    if scale == "ratings":
        return 70 + 10 * (quality - harshness + rng.normal(0, 1.2, quality.shape)) - loss
    # Skewed as MQM's are: mostly zero, with minor errors of 1 and major ones of 5. A loss is more major errors.
    rate = np.exp(-0.6 * quality - 0.36 * 0.97 / 2) * np.maximum(0, 1 + 0.25 * harshness)
    return rng.poisson(0.3 * rate) + 5.0 * rng.poisson(0.3 * rate + loss / 5)


def simulated(rng, design, margins):
    """The candidate is worse by so many margins in the first language, and equal in the others."""
    scope, count = SCOPES[design.scale], design.segments * design.languages
    measure, place = scope.measure(None), np.arange(count)
    language, document = place // design.segments, place // LENGTH
    differs = np.concatenate([rng.permutation(design.segments) for _ in range(design.languages)])
    differs = differs < round(design.segments * design.changed)
    margin = default_margin(Sample(scope, measure, pd.DataFrame(), True))
    loss = np.outer(differs * (language == 0) * margins * margin / design.changed, [1, 0])

    ease = rng.normal(0, 0.6, count // LENGTH)[document] + rng.normal(0, 0.6, count)
    quality = ease[:, None] + rng.normal(0, 0.5, (count // LENGTH, 2))[document]
    quality[~differs, 0] = quality[~differs, 1]
    size = design.evaluators
    people = np.tile(np.linspace(-0.7, 0.7, size), 2)[:, None] * np.ones(2)
    if size >= 10:
        people = rng.normal(0, 0.5, (2 * size, 1)) + rng.normal(0, 0.3, (2 * size, 2))
    people[size:] += 1.5  # the second team rates 15 points lower, or marks 37% more errors
    first, second = rng.integers(size, size=count), size + rng.integers(size, size=count)
    before = scores(rng, design.scale, quality[:, 1], people[first, 1], 0)
    now = scores(rng, design.scale, quality, np.where(differs[:, None], people[second], people[second, 1:]), loss)

    def coded(codes, names=None):
        return pd.Categorical.from_codes(codes, names or list(map(str, range(codes.max() + 1))))

    judgments = pd.DataFrame(
        {
            "model": coded(np.tile([0, 1], count), PAIR),
            "evaluator": coded(np.where(differs, second, first).repeat(2)),
            "dataset": coded(language.repeat(2)),
            "language": coded(language.repeat(2)),
            "segment_id": place.repeat(2),
            "place": place.repeat(2),
            "document_place": (document * LENGTH).repeat(2),
            "planned_documents": design.segments // LENGTH,
            "numerator": np.where(differs[:, None], now, before[:, None]).ravel(),
            "denominator": 1.0,
            "origin": coded(np.zeros(2 * count, int), ["simulated"]),
            "carried": ~differs.repeat(2),
            "answer": np.where(differs.repeat(2), np.arange(2 * count), 2 * place.repeat(2)),
        }
    )
    plan = pd.DataFrame(
        {"segment_id": place, "dataset": language, "paired": True, "same": ~differs, "discarded": False}
    )
    sign = 1 if measure.higher_is_better else -1
    gains = sign * differs * (now[:, 0] - before), sign * (now[:, 0] - now[:, 1])
    return Round(Sample(scope, measure, judgments, True), plan, *gains)


def gate(sample, plan):
    parts = [(sample, plan)]
    if plan["dataset"].nunique() > 1:
        parts += [(part, plan[plan["dataset"] == int(part.group["language"])]) for part in sample.split(["language"])]
    found = pd.DataFrame([change(part, own, PAIR, serious_fault(sample)) for part, own in parts])
    evidence = Evidence(*(found[name].to_numpy(float) for name in Evidence._fields))
    return overall(outcomes(evidence, default_margin(sample)))


def first_decision(rng, found, looks):
    """A CI job asks as the work comes in, and acts on the first pass or fail."""
    sample = found.sample
    arrival = np.where(sample.carried, 0, rng.random(len(found.plan))[sample.codes("place")])
    for look in range(1, looks + 1):
        seen = replace(sample, judgments=sample.judgments[arrival <= look / looks], complete=look == looks)
        if (outcome := gate(seen, found.plan)) != "undecided":
            break
    return outcome


def plain_test(gains, languages):
    """A paired t-test on segments, in each language. It knows no margin, so only a win is a pass."""
    tests = ttest_1samp(gains.reshape(languages, -1), 0, axis=1)
    shown = np.where(tests.pvalue < 0.05, np.sign(tests.statistic), 0)
    return "fail" if (shown < 0).any() else "pass" if (shown > 0).all() else "undecided"


def designs():
    """Each with its share of the trials."""
    for scale in SCOPES:
        yield Design(scale), 1
        yield Design(scale, 200), 1
        yield Design(scale, 100, 0.05), 1
        yield Design(scale, 400, evaluators=12), 0.5
        yield Design(scale, 400, looks=10), 0.4
        yield Design(scale, 400, languages=10), 0.4
    yield Design("penalties", 120), 1  # about where a pass by luck is likeliest


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--only", default="", help="the designs whose names hold this text")
    parser.add_argument("--margins", type=float, nargs="+", default=[0, 1], help="how much worse the candidate is")
    options = parser.parse_args()
    for number, (design, share) in enumerate(designs()):
        for margins in options.margins if options.only in str(design) else ():
            rng, trials, seen = (
                np.random.default_rng([number, round(10 * margins)]),
                round(options.trials * share),
                Counter(),
            )
            for _ in range(trials):
                found = simulated(rng, design, margins)
                seen["gate", first_decision(rng, found, design.looks)] += 1
                seen["all judged again", plain_test(found.again, design.languages)] += 1
                seen["old scores reused", plain_test(found.reused, design.languages)] += 1
            figures = (
                f"{rule}: pass {seen[rule, 'pass'] / trials:.1%}, fail {seen[rule, 'fail'] / trials:.1%}"
                for rule in ("gate", "all judged again", "old scores reused")
            )
            print(f"{design}; {margins:g} margins worse ({trials:,} trials) | {' | '.join(figures)}", flush=True)


if __name__ == "__main__":
    main()
