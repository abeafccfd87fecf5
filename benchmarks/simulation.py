"""Checks the statistics on rounds whose truth is known. Seeded: `python -m benchmarks.simulation`.

Each trial is a sample in memory, given to the same functions that compute the pages' tables and headline.
With `--wmt23 FOLDER`, an mt-metrics-eval test set, it also makes that set's real models equal and counts false wins.
"""

import argparse
import tempfile
from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from evalcore import Project, protocols
from evalcore.reports.cells import breakdown
from evalcore.reports.estimators.default import default_estimator
from evalcore.reports.estimators.outputs import Outputs
from evalcore.reports.loading import load
from evalcore.reports.query import Query
from evalcore.reports.sample import Sample
from evalcore.reports.scope import Scope, resolve
from evalcore.store.records import Campaign

SCOPE = Scope((Campaign(1, "simulated", "da", "open", protocols.from_preset("da"), datetime.min),), ())
MEASURE = replace(SCOPE.measure(None), bounds=None)
MEAN = {"ratings": 60, "penalties": 2.3}


class Design(NamedTuple):
    """Every output is judged once. A team of under ten is the same in every trial; a larger one is hired afresh."""

    scale: str = "ratings"
    evaluators: int = 3
    models: int = 2
    together: bool = False  # one person judges all outputs of a segment
    documents: int = 100
    length: int = 4  # segments in a document

    def __str__(self):
        dealt = "by segment" if self.together else "by output"
        return f"{self.scale}, {self.models} models, {self.evaluators} evaluators, dealt {dealt}"


def sample_of(scores, evaluator, complete=True):
    """From arrays by document, segment and model."""
    document, segment, model = np.indices(scores.shape).reshape(3, -1)
    keys = {"model": model, "evaluator": evaluator.ravel(), "dataset": 0 * model, "language": 0 * model}
    columns = {key: pd.Categorical.from_codes(c, list(map(str, range(c.max() + 1)))) for key, c in keys.items()}
    places = {"place": document * scores.shape[1] + segment, "document_place": document * scores.shape[1]}
    figures = {"planned_documents": len(scores), "numerator": scores.ravel(), "denominator": 1.0}
    return Sample(SCOPE, MEASURE, pd.DataFrame(columns | places | figures | {"origin": "simulated"}), complete)


def equal_models(rng, design):
    """Documents are hard or easy, for all models and for each. Evaluators are harsh or lenient, and have tastes."""
    documents, _, models = shape = design.documents, design.length, design.models
    evaluator = np.broadcast_to(
        rng.integers(design.evaluators, size=(*shape[:2], 1 if design.together else models)), shape
    )
    if design.evaluators < 10:
        people = np.linspace(-1, 1, design.evaluators)[:, None] * np.ones(models)
    else:
        people = rng.normal(0, 1, (design.evaluators, 1)) + rng.normal(0, 0.3, (design.evaluators, models))
    people = people[evaluator, np.arange(models)]
    texts = rng.normal(0, 0.6, (documents, 1, 1)) + rng.normal(0, 0.5, (documents, 1, models))
    texts = texts + rng.normal(0, 0.6, (*shape[:2], 1))
    if design.scale == "ratings":
        return sample_of(60 + 10 * (texts + people + rng.normal(0, 1.2, shape)), evaluator)
    # Skewed as error penalties are: mostly zero, with minor errors of 1 and major ones of 5.
    rate = np.exp(0.6 * texts - 0.36 * 0.97 / 2) * np.maximum(0, 1 + 0.25 * people)
    return sample_of(rng.poisson(0.3 * rate) + 5.0 * rng.poisson(0.4 * rate), evaluator)


def claims_anything(estimator):
    return bool(estimator.claims.any())


def one_look(rng, design):
    sample = equal_models(rng, design)
    table, estimator = breakdown(sample, ["model"]).table, default_estimator(Outputs(sample))
    truth = MEAN[design.scale]
    yield "score covered", ((table["low"] <= truth) & (truth <= table["high"])).mean()
    if design.models < 10:
        yield "difference covered", np.mean((estimator.bounds[0] <= 0) & (estimator.bounds[1] >= 0))
    yield "false `better`", estimator.wins.sum() / len(estimator.first)
    yield "false headline", claims_anything(estimator)


def every_look(rng, sample, looks, whole_documents=False):
    """Whether the headline is ever false, as segments or documents arrive at random and the last look ends the plan."""
    key = sample.codes("document_place" if whole_documents else "place")
    arrival = rng.random(key.max() + 1)[key]
    for look in range(1, looks + 1):
        seen = replace(sample, judgments=sample.judgments[arrival <= look / looks], complete=look == looks)
        if len(seen.judgments) and claims_anything(default_estimator(Outputs(seen))):
            return True
    return False


def harsh_evaluator(rng, lead):
    """Model 0 is better by `lead`. An evaluator who is 20 points harsher gets 85% of it and 15% of model 1."""
    shape = (100, 2, 2)
    harsh = rng.random(shape) < np.array([0.85, 0.15])
    texts = rng.normal(0, 5, (100, 1, 1)) + rng.normal(0, 3, (100, 1, 2)) + rng.normal(0, 6, (100, 2, 1))
    scores = 60 + np.array([lead, 0]) + texts + rng.normal(0, 8, shape) - 20 * harsh
    estimator = default_estimator(Outputs(sample_of(scores, harsh.astype(int))))
    if lead:
        yield "better model first", estimator.order[0] == 0
    yield "false `better`", estimator.wins[1, 0] or (not lead and estimator.wins[0, 1])
    yield "difference covered", estimator.bounds[0][0] <= lead <= estimator.bounds[1][0]


def shuffled(rng, sample):
    """Real scores with the models' labels shuffled within each document, which makes the models equal."""
    judgments, model, document = sample.judgments, sample.codes("model"), sample.codes("document_place")
    names = np.unique(model)
    labels = rng.permuted(np.tile(names, (document.max() + 1, 1)), axis=1)[document, np.searchsorted(names, model)]
    relabelled = pd.Categorical.from_codes(labels, judgments["model"].cat.categories)
    return replace(sample, judgments=judgments.assign(model=relabelled))


def real_samples(folder):
    with tempfile.TemporaryDirectory() as scratch, Project(Path(scratch, "real.duckdb")) as project:
        project.import_dataset(folder, "real")
        scope = resolve(project.store, Query.of("real"))
        return list(load(project.store, scope, scope.measure(None)).split(["language"]))


def real_models(rng, real):
    sample = shuffled(rng, real)
    estimator = default_estimator(Outputs(sample))
    yield "false `better`", estimator.wins.sum() / len(estimator.first)
    yield "false headline", claims_anything(estimator)


def cases(options):
    """Each case's name, its share of the trials, and one trial."""
    designs = [Design(scale) for scale in MEAN]
    designs += [Design("ratings", size, together=together) for size in (10, 30, 100) for together in (False, True)]
    designs += [Design("penalties", 30), Design(models=50), Design(evaluators=30, models=50)]
    for design in designs:
        yield str(design), 0.4 if design.models > 10 else 1, lambda rng, design=design: one_look(rng, design)
    for design in (Design(), Design("penalties"), Design(evaluators=30), Design(models=15)):
        trial = lambda rng, design=design: [("false headline", every_look(rng, equal_models(rng, design), 20))]  # noqa: E731
        yield f"{design}, 20 looks", 0.5, trial
    for lead in (5, 0):
        yield f"harsh evaluator, lead of {lead}", 1, lambda rng, lead=lead: harsh_evaluator(rng, lead)
    for real in real_samples(options.wmt23) if options.wmt23 else ():
        name, whole = f"WMT23 {real.group['language']}", default_estimator(Outputs(real))
        print(f"{name}, unaltered: `better` is set in {whole.wins.sum()} of {len(whole.first)} pairs.")
        yield f"{name}, made equal", 1, lambda rng, real=real: real_models(rng, real)
        for by_document, order in ((False, "segments"), (True, "documents")):
            trial = lambda rng, real=real, whole=by_document: [  # noqa: E731
                ("false headline", every_look(rng, shuffled(rng, real), 10, whole))
            ]
            yield f"{name}, made equal, 10 looks as {order} arrive", 0.4, trial


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--only", default="", help="the cases whose names hold this text")
    parser.add_argument("--wmt23", type=Path)
    options = parser.parse_args()
    for number, (name, share, trial) in enumerate(cases(options)):
        if options.only in name:
            rng, found, trials = np.random.default_rng(number), defaultdict(list), round(options.trials * share)
            for _ in range(trials):
                for event, happened in trial(rng):
                    found[event].append(happened)
            shares = "; ".join(f"{event} {np.mean(values):.1%}" for event, values in found.items())
            print(f"{name} ({trials:,} trials): {shares}", flush=True)


if __name__ == "__main__":
    main()
