"""The Breakdown tab of Results: scores by any one or two columns."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from evalcore.numbers import fixed
from evalcore.protocols.base import Measure
from evalcore.reports.keys import ERROR_KEYS
from evalcore.reports.result import LABELS, Result
from evalcore.text import as_heading
from evalcore.web import charts, grid, url
from evalcore.web.downloads import download_table
from evalcore.web.printing import printed
from evalcore.web.results import figures
from evalcore.web.results.view import View, nothing_yet, remark
from evalcore.web.widgets import plain

_MOST_SERIES = 5
_MOST_GRID_ROWS = 20_000


def show_table(view: View, result: Result, name: str) -> None:
    """A report's rows, each of which leads to its judgments."""
    table = result.table
    readable = view.named(table).drop(columns=["measure"] if table["note"].any() else ["measure", "note"])
    shown, labels = readable.head(_MOST_GRID_ROWS), LABELS | {"score": result.measure.label}
    grid.show(shown, name, labels=labels, decimals=result.decimals, on_click=lambda row, _: view.open_judgments(row))
    if "cluster" in table and "wins" not in table:  # the overview gives the whole rule
        st.caption("A significance cluster ends where there is a clear drop to the models below.")
    if "calibration_mean" in table:
        st.caption("Calibration pairs have known scores and are shown to everyone. They never rescale a rating.")
    if len(table) > len(shown):
        st.caption(f"These are the first {len(shown):,} rows. The download has all {len(table):,}.")
    paper = printed(readable, labels, result.decimals)
    download_table(table, f"{view.campaigns[0]} {name}", key=f"download-{name}", printed=paper)


def show(view: View) -> None:
    with st.container(horizontal=True):
        first = url.one("Break down by", "by", view.keys, as_heading, width=200)
        rest = ["", *(key for key in view.keys if key != first)]
        second = url.one("And by", "and", rest, lambda key: as_heading(key) or "Nothing else", width=200)
    by = (first, second) if second else (first,)
    result = view.result("report", by=by)
    if result.table["score"].isna().all():
        if {*by} & {*ERROR_KEYS} and len(view.result("report").table):
            st.info("Nobody has marked an error here.")
        else:
            nothing_yet(view)
        return
    keys, measure = list(result.keys), result.measure
    table = ordered(result.table, keys, measure)
    with st.container(gap="xsmall"):
        st.markdown(plain(_summary(replace(result, table=view.named(table)))))
        st.caption(f"**{plain(measure.label)}:** {plain(measure.explanation)}")
    remark(result, after=view.ranking)
    name, (drawn, scale) = f"by {' and '.join(by)}", figures.as_ranked(view.named(table), measure)
    view.chart(_figure(view, drawn, keys, scale), f"chart {name}", table)
    longest = max(table[key].nunique() for key in keys)
    cut = " The chart has room for only the first rows; the table has them all." * (longest > figures.MOST_COLUMNS)
    st.caption(f"Click a mark or a row to read its judgments. {result.method}{cut}")
    show_table(view, replace(result, table=_with_calibration(view, table) if "evaluator" in keys else table), name)


def _summary(result: Result) -> str:
    def cell(row: "pd.Series[Any]") -> str:
        first, *others = (str(row[key]) for key in result.keys)
        rest = f" ({'; '.join(others)})" if others else ""
        return f"{fixed(row['score'], result.places)} for {first}{rest}"

    rising = result.table.dropna(subset="score").sort_values("score", kind="stable")
    lowest, highest = cell(rising.iloc[0]), cell(rising.iloc[-1])
    if len(rising) == 1:
        return f"There is one result so far: {highest}."
    if {*result.keys} & {*ERROR_KEYS}:
        return f"The largest penalty is {highest}."
    if result.measure.standardised and "language" in result.keys:
        return "Each language is standardised on its own, so compare only within a language."
    return f"Scores run from {lowest} to {highest}."


def ordered(table: pd.DataFrame, keys: Sequence[str], measure: Measure) -> pd.DataFrame:
    """The best first, but the costliest error first. A ranking is in order already."""
    if "rank" in table:
        return table

    def merit(column: "pd.Series[str]") -> "pd.Series[float]":
        falling = measure.higher_is_better or column.name in ERROR_KEYS
        means = table["score"].groupby(column).mean()
        return column.map(means.rank(method="first", ascending=not falling))

    return table.sort_values(list(keys), key=merit, ignore_index=True)


def _figure(view: View, table: pd.DataFrame, keys: list[str], measure: Measure) -> go.Figure:
    if len(keys) == 1:
        return figures.single(
            table.head(figures.MOST_ROWS), keys[0], measure, view.palette() if keys == ["model"] else None
        )
    if len(keys) > 2:
        table, keys = table.assign(**{keys[0]: table[keys[2]] + " · " + table[keys[0]]}), keys[:2]
    sizes = {key: table[key].nunique() for key in keys}
    # Models take the colours where they are few enough, so that a colour means the same on every page.
    series = min(keys, key=lambda key: (key != "model" or sizes[key] > _MOST_SERIES, sizes[key]))
    (rows,) = (key for key in keys if key != series)
    if sizes[series] <= _MOST_SERIES and len(table) <= figures.MOST_ROWS and sizes[rows] <= figures.MOST_COLUMNS:
        palette = view.palette() if series == "model" else charts.Palette(table[series])
        return figures.grouped(table, rows, series, measure, palette)
    across = min(keys, key=lambda key: (key == "error_type", sizes[key]))  # error types have the longest names
    return figures.heat_map(table, next(key for key in keys if key != across), across, measure)


def _with_calibration(view: View, table: pd.DataFrame) -> pd.DataFrame:
    found = pd.concat([view.project.calibration(name).assign(campaign=name) for name in view.campaigns])
    keys = [key for key in ("campaign", "evaluator", "measure") if key in table]
    found = found[found["measure"] == view.measure.name].drop_duplicates(keys, keep=False)
    names = {"mean": "calibration_mean", "distance": "distance_from_expected", "drift": "drift_between_showings"}
    if found.empty:
        return table
    return table.merge(found[[*keys, *names]].rename(columns=names), how="left", on=keys)
