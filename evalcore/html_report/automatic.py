"""The report's section on automatic metrics."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from evalcore.errors import InvalidInput
from evalcore.html_report import blocks
from evalcore.html_report.blocks import Block, Scatter, Text
from evalcore.html_report.subject import Subject
from evalcore.metrics import counts, human, tables
from evalcore.metrics.counts import Counts
from evalcore.metrics.imported import metric_list
from evalcore.metrics.scorers import Metric
from evalcore.metrics.scores import score_rows
from evalcore.protocols.base import Measure
from evalcore.reports.query import Query
from evalcore.reports.scope import Scope, choices, resolve
from evalcore.stats.correlation import FEWEST_MODELS_FOR_INTERVAL
from evalcore.store.database import Store
from evalcore.store.operation import quietly

_LEVELS = {
    "model": "on the order of the models",
    human.BY_DATASET: "by model and dataset",
    "segment": "on single outputs",
}
_UNFILTERED = "The metrics' scores are narrowed only by model and language. Their agreement follows every filter."
_AS_THEY_COUNT = "Agreement is with the judgments as they count: without excluded ones, and with any adjudications."


def section(subject: Subject) -> Iterator[Block]:
    """Without TER, which could keep the reader waiting for minutes."""
    store, scope, measure = subject.store, subject.scope, subject.measure
    scoring: dict[str, Any] = {"lowercase": subject.lowercase, "reference_models": subject.reference_models}
    labels = metric_list(store).set_index("metric")["label"].drop(index="ter")
    names, explanation = list(labels.index), iter([Text(tables.ABOUT_AGREEMENT, "small")])
    for campaign in scope.names:
        own = resolve(store, Query.of(campaign))
        where = {key: _present(store, own, key, kept) for key, kept in scope.filters}
        if not all(where.values()):
            continue
        try:
            found = human.metric_correlations(store, campaign, measure.name, names, where=where, **scoring)
        except InvalidInput:  # there are no references, or no judgments
            continue
        points = human.metric_points(store, campaign, measure.name, names, where=where, **scoring)
        points = points[points["level"] == "model"]
        for part in human.slices(store, own, **scoring):
            rows = found[found["language"] == part.language]
            if rows.empty:
                continue
            if len(scope.names) > 1 or len(rows) < len(found):
                yield Text(f"{campaign}, {part.language}", "heading")
            models = {"model": where["model"]} if "model" in where else {}
            loaded, notes = counts.load(store, replace(part, where=models), rows["metric"].tolist(), quietly)
            notes += [_UNFILTERED] * bool(where.keys() - {"model", "language", "campaign"})
            notes += [_AS_THEY_COUNT] * (scope.discards or subject.query.originals)
            yield from (Text(note, "note") for note in notes)
            yield from (block for counted in loaded for block in _scores(counted))
            for level, figures in rows.groupby("level", sort=False):
                yield Text(f"Agreement with the evaluators {_LEVELS[str(level)]}", "heading")
                yield blocks.table(tables.agreement_table(figures, labels))
            yield from explanation  # which the first use empties
            yield from _scatter(points[points["language"] == part.language], loaded[0].metric, measure)


def _present(store: Store, campaign: Scope, key: str, values: Sequence[str]) -> list[str]:
    """Of pooled campaigns, each has only some of the values that a filter names."""
    return [one for one in choices(store, campaign.names, key) if one in values] if key in campaign.keys else []


def _scores(counted: Counts) -> Iterator[Block]:
    metric, scores = counted.metric, score_rows(counted)
    titles = {"model": "Model", "score": metric.label, "interval": "95% CI", "segments": "Segments"}
    titles |= {"note": "Note"} if scores["note"].any() else {}
    yield blocks.forest(scores, titles, metric.label, metric.higher_is_better, tables.places(scores))
    signatures = "; ".join(scores["signature"].unique())
    yield Text(f"On all outputs given out, whether judged or not. Signature: {signatures}", "small")


def _scatter(points: pd.DataFrame, metric: Metric, measure: Measure) -> Iterator[Block]:
    dots = points[points["metric"] == metric.name].dropna(subset="human")
    dots = dots.sort_values("human", ascending=not measure.higher_is_better)[["model", "automatic", "human"]]
    if len(dots) >= FEWEST_MODELS_FOR_INTERVAL:
        x = blocks.axis(metric.label, metric.higher_is_better, dots["automatic"].tolist())
        y = blocks.axis(measure.label, measure.higher_is_better, dots["human"].tolist())
        yield Scatter(x, y, list(dots.itertuples(index=False, name=None)))
