"""The report's section on automatic metrics."""

from collections.abc import Iterator

import pandas as pd

from evalcore.dossier import blocks
from evalcore.dossier.blocks import Block, Scatter, Text
from evalcore.errors import InvalidInput
from evalcore.metrics import counts, human, tables
from evalcore.metrics.counts import Counts
from evalcore.metrics.imported import metric_list
from evalcore.metrics.scorers import Metric
from evalcore.metrics.scores import score_rows
from evalcore.protocols.base import Measure
from evalcore.reports.scope import Scope, resolve
from evalcore.stats.bootstrap import ROUGH_BELOW
from evalcore.stats.correlation import FEWEST_MODELS_FOR_INTERVAL
from evalcore.store.database import Store
from evalcore.store.operation import quietly

_LEVELS = {"model": "on the order of the models", "segment": "on single outputs"}


def section(store: Store, scope: Scope, measure: Measure) -> Iterator[Block]:
    """Without TER, which could keep the reader waiting for minutes."""
    labels = metric_list(store).set_index("metric")["label"].drop(index="ter")
    names, explanation = list(labels.index), iter([Text(tables.ABOUT_AGREEMENT, "small")])
    for campaign in scope.names:
        try:
            found = human.metric_correlations(store, campaign, measure.name, names)
        except InvalidInput:  # there are no references, or no judgments
            continue
        points = human.metric_points(store, campaign, measure.name, names).query("level == 'model'")
        for part in human.slices(store, resolve(store, campaign), False, ()):
            rows = found[found["language"] == part.language]
            if rows.empty:
                continue
            if len(scope.names) > 1 or len(rows) < len(found):
                yield Text(f"{campaign}, {part.language}", "heading")
            loaded, notes = counts.load(store, part, rows["metric"].tolist(), quietly)
            yield from (Text(note, "note") for note in notes)
            yield from (block for counted in loaded for block in _scores(counted))
            for level, about in _LEVELS.items():
                yield Text(f"Agreement with the evaluators {about}", "heading")
                yield blocks.table(tables.agreement_table(rows[rows["level"] == level], labels))
            yield from explanation  # which the first use empties
            yield from _scatter(points[points["language"] == part.language], loaded[0].metric, measure)


def _scores(counted: Counts) -> Iterator[Block]:
    metric, scores = counted.metric, score_rows(counted)
    titles = {"model": "Model", "score": metric.label, "interval": "95% interval", "segments": "Segments"}
    yield blocks.forest(
        scores, titles, metric.label, metric.higher_is_better, 2 if scores["score"].abs().max() > 2 else 3
    )
    rough = f" An interval from under {ROUGH_BELOW} segments is rough." * bool(scores["segments"].min() < ROUGH_BELOW)
    signatures = "; ".join(scores["signature"].unique())
    yield Text(f"On all outputs given out, whether judged or not.{rough} Signature: {signatures}", "small")


def _scatter(points: pd.DataFrame, metric: Metric, measure: Measure) -> Iterator[Block]:
    dots = points[points["metric"] == metric.name].dropna(subset="human")
    dots = dots.sort_values("human", ascending=not measure.higher_is_better)[["model", "automatic", "human"]]
    if len(dots) >= FEWEST_MODELS_FOR_INTERVAL:
        x = blocks.axis(metric.label, metric.higher_is_better, dots["automatic"].tolist())
        y = blocks.axis(measure.label, measure.higher_is_better, dots["human"].tolist())
        yield Scatter(x, y, list(dots.itertuples(index=False, name=None)))
