"""Checks the statistics on simulated campaigns whose truth is known. Seeded: `python benchmarks/simulation.py`.

Each trial is a dataset of one imported campaign, so its figures come from the operations that users call. Only the
repeated looks call the stopping rule directly.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from evalcore import Project
from evalcore.formats.source import Upload
from evalcore.stats import sequential
from evalcore.stats.sums import Floats

SEGMENTS = 200
BATCH, LAST_LOOK = 10, 2000
HARSHNESS = np.array([-10, 0, 8])
Results = Iterator[tuple[str, Floats]]
# Judgments of the shape (trials, segments, models, evaluators), and their true mean.
Draw = Callable[[np.random.Generator, tuple[int, int, int, int]], tuple[Floats, float]]


def ratings(rng: np.random.Generator, shape: tuple[int, int, int, int]) -> tuple[Floats, float]:
    """A segment's ease, an output's luck, an evaluator's harshness and noise, cut off at 0 and 100."""
    centres, spread = 75 + HARSHNESS[: shape[3]], np.sqrt(3 * 12**2)
    values = centres + sum(rng.normal(0, 12, shape[:depth] + (1,) * (4 - depth)) for depth in (2, 3, 4))
    truth = np.mean([stats.norm.sf(np.arange(100) + 0.5, centre, spread).sum() for centre in centres])
    return np.clip(np.round(values), 0, 100), float(truth)


def penalties(rng: np.random.Generator, shape: tuple[int, int, int, int]) -> tuple[Floats, float]:
    """Skewed as error penalties are: mostly zero, with minor errors of 1 and major ones of 5."""
    strictness = 1 - HARSHNESS[: shape[3]] / 40
    rate = rng.gamma(2, 0.5, (*shape[:2], 1, 1)) * rng.gamma(2, 0.5, (*shape[:3], 1)) * strictness
    return np.minimum(100.0, rng.poisson(0.3 * rate) + 5 * rng.poisson(0.4 * rate)), float(2.3 * strictness.mean())


def bring(project: Project, name: str, scores: Floats, evaluators: Floats | None = None) -> None:
    trial, segment, model, evaluator = np.indices(scores.shape).reshape(4, -1)
    evaluator = evaluator if evaluators is None else evaluators.ravel().astype(int)
    table = pd.DataFrame({"dataset": trial, "segment": segment, "model": model, "evaluator": evaluator})
    file = Upload(f"{name}.csv", table.assign(score=scores.ravel()).to_csv(index=False).encode())
    project.import_judgments(file, name, language="de-en")


def equal_models(project: Project, rng: np.random.Generator, trials: int, draw: Draw, judgments: int) -> Results:
    name = f"{draw.__name__}, {judgments} a segment"
    scores, truth = draw(rng, (trials, SEGMENTS, 2, judgments))
    bring(project, name, scores)
    table = project.report(name, "dataset,model")
    yield f"Interval covers the true score: {name}", ((table["low"] <= truth) & (truth <= table["high"])).to_numpy()
    yield f"Equal models parted by one test: {name}", (table.groupby("dataset")["cluster"].max() > 1).to_numpy()

    scores = draw(rng, (trials, LAST_LOOK, 2, judgments))[0].mean(axis=3)
    first, second = np.stack([scores.T, np.ones_like(scores.T)], axis=-1)
    stopped, peeked = np.zeros((2, trials), bool)
    for seen in range(sequential.FIRST_LOOK, LAST_LOOK + 1, BATCH):
        gap = np.abs((first[:seen] - second[:seen])[..., 0].mean(axis=0))
        error = sequential.standard_error(first[:seen], second[:seen])
        stopped |= gap > sequential.radius(error, np.full(trials, seen))
        peeked |= gap > 1.96 * error
    yield f"Equal models parted by the stopping rule: {name}", stopped
    yield f"Equal models parted by a plain test at every look: {name}", peeked


def harsh_evaluator(project: Project, rng: np.random.Generator, trials: int, lead: int) -> Results:
    """Model 0 is better by `lead` points. An evaluator who is 20 points harsher gets 85% of it and 15% of model 1."""
    name, shape = f"lead of {lead}", (trials, SEGMENTS, 2, 1)
    harsh = rng.random(shape) < np.array([[0.85], [0.15]])
    scores = 60 + np.array([[lead], [0]]) + rng.normal(0, 8, (*shape[:2], 1, 1)) + rng.normal(0, 8, shape) - 20 * harsh
    bring(project, name, np.clip(np.round(scores), 0, 100), harsh)
    datasets = project.filter_choices(name, "dataset")
    for kind, adjusted in (("default", False), ("adjusted", True)):
        pairs = pd.concat(project.head_to_head(name, where={"dataset": one}, adjusted=adjusted) for one in datasets)
        if lead:
            yield f"Harsh evaluator, {name}: worse model first, {kind}", (pairs["model"] == "1").to_numpy()
        false = pairs["better"] == "1" if lead else pairs["better"].notna()
        yield f"Harsh evaluator, {name}: false winner, {kind}", false.to_numpy()
    truth = np.where(pairs["model"] == "0", lead, -lead)
    covered = (pairs["low"] <= truth) & (truth <= pairs["high"])
    yield f"Harsh evaluator, {name}: adjusted interval covers the gap", covered.to_numpy()


def campaign_of_trials(seed: int, trials: int) -> Results:
    rng = np.random.default_rng(seed)
    with tempfile.TemporaryDirectory() as folder, Project(Path(folder, "simulation.duckdb")) as project:
        for draw in (ratings, penalties):
            for judgments in (1, 3):
                yield from equal_models(project, rng, trials, draw, judgments)
        for lead in (5, 0):
            yield from harsh_evaluator(project, rng, trials, lead)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hundreds", type=int, default=10, help="of trials for each figure")
    outcomes: dict[str, list[bool]] = {}
    for seed in range(parser.parse_args().hundreds):
        for name, found in campaign_of_trials(seed, 100):
            outcomes.setdefault(name, []).extend(found)
    print("| Event | Share | Of |\n|---|---|---|")
    for name, events in sorted(outcomes.items()):
        print(f"| {name} | {np.mean(events):.1%} | {len(events):,} |")


if __name__ == "__main__":
    main()
