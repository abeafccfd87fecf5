"""The views that are no SQL. Each calls the function behind a page's table, so that the two cannot disagree."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from evalcore.campaigns.review.quality.agreement import agreement
from evalcore.campaigns.review.quality.evaluators import evaluator_quality
from evalcore.campaigns.roster.timesheet import timesheet
from evalcore.metrics import everything
from evalcore.reports.query import Query
from evalcore.reports.scope import resolve
from evalcore.reports.tables import Table, result
from evalcore.store.cache import cached_by_round
from evalcore.store.database import Store
from evalcore.store.operation import Progress

_Rows = Callable[[Store, Progress], Iterator[pd.DataFrame]]
_ARROW = {"VARCHAR": pa.string(), "DOUBLE": pa.float64(), "BIGINT": pa.int64(), "BOOLEAN": pa.bool_()}


class Computed(NamedTuple):
    purpose: str
    columns: dict[str, str]  # DuckDB's type, by name
    rows: _Rows

    def write(self, store: Store, file: Path, progress: Progress) -> None:
        from pyarrow.parquet import ParquetWriter

        schema = pa.schema({name: _ARROW[kind] for name, kind in self.columns.items()})
        with ParquetWriter(file, schema) as writer:
            for part in self.rows(store, progress):
                cells = [
                    pa.array(part[name], from_pandas=True) if name in part else pa.nulls(len(part))
                    for name in self.columns
                ]
                writer.write_table(pa.table(cells, list(self.columns)).cast(schema))


def _columns(texts: str, figures: str, counts: str, flags: str = "", remarks: str = "") -> dict[str, str]:
    groups = zip((texts, figures, counts, flags, remarks), (*_ARROW, "VARCHAR"), strict=True)
    return {name: kind for names, kind in groups for name in names.split()}


def _of_campaigns(rows: Callable[[Store, str], Iterable[pd.DataFrame]], *, is_small: bool = True) -> _Rows:
    """Small tables are kept, so that a pinned query works out again only the round that is being judged."""
    kept = cached_by_round(lambda store, name: list(rows(store, name))) if is_small else rows

    def every(store: Store, progress: Progress) -> Iterator[pd.DataFrame]:
        with store.read() as db:
            names = db.column("SELECT name FROM campaigns ORDER BY id")
        for done, name in enumerate(names):
            progress(done / len(names), f"Scoring {name}")
            yield from (table.assign(campaign=name) for table in kept(store, name) if len(table))

    return every


def _by_measure(table: Table, by: tuple[str, ...] = ()) -> _Rows:
    def rows(store: Store, campaign: str) -> Iterator[pd.DataFrame]:
        for place, measure in enumerate(resolve(store, Query.of(campaign)).protocol.measures()):
            found = result(store, table, Query.of(campaign, measure.name, by=by))
            yield found.table.assign(measure=measure.name, main=not place, higher_is_better=measure.higher_is_better)

    return _of_campaigns(rows, is_small=table != "segment_scores")


def _head_to_head(store: Store, campaign: str) -> Iterator[pd.DataFrame]:
    found = result(store, "head_to_head", Query.of(campaign))
    yield found.table.assign(measure=found.measure.name)


def _evaluators(store: Store, campaign: str) -> Iterator[pd.DataFrame]:
    sheet = timesheet(store, campaign)[["evaluator", "outcome", "screens", "items", "active_minutes", "excluded"]]
    yield sheet.merge(evaluator_quality(store, campaign), how="left", on="evaluator")


COMPUTED = {
    "output_scores": Computed(
        "Each output's human score, one row for each measure. A model's is sum(numerator) / sum(denominator).",
        _columns(
            "campaign dataset language document segment model measure", "score numerator denominator", "judgments",
            "main higher_is_better",
        ),
        _by_measure("segment_scores"),
    ),
    "model_scores": Computed(
        "Each model's human score with its 95% confidence interval and rank, one row for each measure.",
        _columns(
            "campaign language model measure", "score low high adjusted", "rank cluster segments judgments",
            "main higher_is_better", "note",
        ),
        _by_measure("report", ("model",)),
    ),
    "head_to_head": Computed(
        "Every two models of a campaign on their common segments: the difference, its interval and the test.",
        _columns(
            "campaign language model other measure", "difference low high p p_holm", "segments", remarks="better note"
        ),
        _of_campaigns(_head_to_head),
    ),
    "output_metrics": Computed(
        "Each output's BLEU, chrF and imported metrics. The first query on a dataset waits while they are computed.",
        _columns("dataset language document segment model metric", "score", "", "higher_is_better"),
        everything.by_output,
    ),
    "model_metrics": Computed(
        "Each model's BLEU, chrF and imported metrics on each dataset, with the interval and the signature.",
        _columns("dataset language model metric", "score low high", "segments", "higher_is_better", "signature note"),
        everything.by_model,
    ),
    "evaluators": Computed(
        "Each evaluator of each campaign, with their active time, harshness, checks and flags.",
        _columns(
            "campaign evaluator outcome", "active_minutes mean harshness correlation", "screens items judgments",
            "excluded", "damage_test flags",
        ),
        _of_campaigns(_evaluators),
    ),
    "agreement": Computed(
        "How far each campaign's evaluators agree: Krippendorff's alpha, and the overlap of marked spans.",
        _columns("campaign measure statistic", "value low high", "items"),
        _of_campaigns(lambda store, campaign: [agreement(store, campaign)]),
    ),
}  # fmt: skip
