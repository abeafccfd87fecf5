"""Can we stop? The ranking's own verdict on each pair, and about how much more work an open one needs."""

from functools import partial

import numpy as np
import pandas as pd

from evalcore.errors import InvalidInput
from evalcore.numbers import counted, fixed
from evalcore.reports.estimators import Estimator
from evalcore.reports.notes import NOT_COMPARABLE
from evalcore.reports.query import Query
from evalcore.reports.result import Result
from evalcore.reports.tables.pairs import compared, pair_result, pair_table
from evalcore.reports.verdict import opening
from evalcore.stats import sequential
from evalcore.stats.bootstrap import FEWEST_UNITS
from evalcore.stats.sums import deviate
from evalcore.store.database import Store

_MOST_STRICTER = 4  # near p = 1 the ratio is mostly noise
_COLUMNS = [
    "model", "other", "neighbours", "difference", "low", "high", "segments", "settled", "better", "status",
    "more_segments", "more_judgments", "more_hours",
]  # fmt: skip


def stopping(store: Store, query: Query) -> Result:
    if not 0 <= query.margin < np.inf:
        raise InvalidInput("The margin is a difference in score, and cannot be negative.")
    comparison = compared(store, query)
    table = comparison.gather(partial(_pairs, margin=query.margin), _COLUMNS)
    advice = (opening(part) + _advice(part, _pairs(part, query.margin)) for part in comparison.parts)
    return pair_result(comparison, table, " ".join(advice))


def _pairs(estimator: Estimator, margin: float) -> pd.DataFrame:
    first, second, segments, variance = estimator.first, estimator.second, estimator.segments, estimator.variance
    (low, high), gap = estimator.bounds, np.abs(estimator.differences)
    won, alike = (estimator.wins | estimator.wins.T)[first, second], (-margin < low) & (high < margin)
    early = estimator.units < FEWEST_UNITS
    status = np.select(
        [won, alike, ~estimator.comparable, early],
        ["one is better", "too close to matter", NOT_COMPARABLE, "too early to tell"],
        "not told apart" if estimator.sample.complete else "still open",
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        lasting, distance = variance.total - variance.by_unit, np.maximum(gap, margin - gap)
        # With few documents the test is stricter than the standard error says, and the forecast must start from it.
        stricter = gap**2 / variance.total / deviate(estimator.single_look()[0]) ** 2
        by_unit = variance.by_unit * np.clip(np.nan_to_num(stricter, nan=1), 1, _MOST_STRICTER)
        needed = sequential.segments_needed(by_unit, lasting, segments, distance, estimator.critical)
        growth = np.select([won | alike, early | (needed <= segments)], [0, np.nan], needed / segments - 1)
    growth[~np.isfinite(growth) | (growth > 1e6)] = np.nan
    # Judgments of either model on the segments that both have.
    shared = estimator.outputs.counts.T @ estimator.outputs.present
    judgments = np.ceil(growth * (shared + shared.T)[first, second])
    figures: dict[str, object] = {
        "settled": won | alike,
        "status": status,
        "more_segments": pd.array(np.round(growth * segments), dtype="Int64"),
        "more_judgments": pd.array(judgments, dtype="Int64"),
        "more_hours": judgments * estimator.sample.judgments["seconds"].mean() / 3600,
    }
    return pair_table(estimator, figures)


def _advice(estimator: Estimator, pairs: pd.DataFrame) -> str:
    close, complete = pairs[pairs["neighbours"]], estimator.sample.complete
    if close.empty:
        return "There are no two models to tell apart."
    if close["settled"].all():
        return "Yes: every model is settled against the next one."
    top, count = close.to_dict("records")[0], f"{close['settled'].sum()} of the {len(close)} neighbouring pairs"
    names = f"{top['model']} and {top['other']}"
    if top["settled"]:
        rest = "The planned work settled" if complete else "For the whole order, carry on: the work so far has settled"
        return f"The top two, {names}, are settled. {rest} {count}."
    advice = (
        f"The planned work is done, and did not tell {names} apart."
        if complete
        else f"Not yet: {names} are not settled."
    )
    if pd.isna(top["more_judgments"]):
        return advice
    about = counted(round(float(format(top["more_judgments"], ".2g"))), "more judgment")
    hours = f", or {fixed(top['more_hours'], 1, ',')} hours" if top["more_hours"] >= 0.05 else ""
    return f"{advice} If the present gap holds, that would take about {about}{hours}."
