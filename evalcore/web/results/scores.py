"""The first tab of Results: scores by any one or two columns."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from evalcore.protocols.base import Measure
from evalcore.reports.cells import ABOUT_ROUGH, ROUGH
from evalcore.reports.scope import ERROR_KEYS
from evalcore.web import charts, grid
from evalcore.web.downloads import download_table
from evalcore.web.printing import printed
from evalcore.web.results import figures, url
from evalcore.web.results.view import View, computed, lead, nothing_yet, remark, title
from evalcore.web.widgets import plain

LABELS = {"low": "From", "high": "To", "cluster": "Group", "p": "p", "p_holm": "p, Holm"}
INTERVALS = (
    "The lines (From and To in a table) are 95% intervals for these evaluators: they allow for chance in the choice of "
    "segments (the texts judged), but not for other people judging differently."
)
_MOST_SERIES = 5
_MOST_GRID_ROWS = 20_000


def show_table(view: View, table: pd.DataFrame, name: str, measure: Measure) -> None:
    """A report's rows, each of which leads to its judgments."""
    readable = view.named(table).drop(columns=["measure"] if table["note"].any() else ["measure", "note"])
    shown = readable.head(_MOST_GRID_ROWS)
    places = dict.fromkeys(shown.columns, figures.decimals(table["score"]))
    labels = LABELS | {"score": measure.label}
    grid.show(shown, name, labels=labels, decimals=places, on_click=lambda row, _: view.open_judgments(row))
    if "cluster" in table and "wins" not in table:  # the Ranking page gives the whole rule
        st.caption("A group ends where there is a clear drop to the models below. **Ranking** has the tests.")
    if "calibration_mean" in table:
        st.caption("Calibration pairs have known scores and are shown to everyone. They never rescale a rating.")
    if (table["note"] == ROUGH).any():
        st.caption(ABOUT_ROUGH)
    if len(table) > len(shown):
        st.caption(f"These are the first {len(shown):,} rows. The download has all {len(table):,}.")
    paper = printed(readable, labels | {"low": "95% from", "high": "95% to"}, places)
    download_table(table, f"{view.campaigns[0]} {name}", key=f"download-{name}", printed=paper)


def show(view: View) -> None:
    opening = st.container()
    with st.container(horizontal=True):
        first = url.one("Break down by", "by", view.keys, title, width=200)
        rest = ["", *(key for key in view.keys if key != first)]
        second = url.one("And by", "and", rest, lambda key: title(key) or "Nothing else", width=200)
    by = [first, second] if second else [first]
    table, measure = computed(view.project.report, view.campaigns, by, **view.options), view.shown(by)
    scored = table.dropna(subset="score")
    if scored.empty:
        if {*by} & {*ERROR_KEYS} and len(view.project.report(view.campaigns, [], **view.options)):
            st.info("Nobody has marked an error here.")
        else:
            nothing_yet(view)
        return
    keys = list(table.columns[: table.columns.get_loc("measure")])  # z-scores add the language
    table = _ordered(table, keys, measure)
    with opening:
        lead(table.attrs.get("verdict") or _summary(view.named(scored), keys, measure))
        st.caption(f"**{plain(measure.label)}:** {plain(measure.explanation)}")
    remark(table)
    name = f"by {' and '.join(by)}"
    view.chart(_figure(view, view.named(table), keys, measure), f"chart {name}", table)
    longest = max(table[key].nunique() for key in keys)
    cut = " The chart has room for only the first rows; the table has them all." * (longest > figures.MOST_COLUMNS)
    st.caption(f"Click a mark or a row to read its judgments. {INTERVALS}{cut}")
    show_table(view, _with_calibration(view, table) if "evaluator" in keys else table, name, measure)


def _summary(table: pd.DataFrame, keys: Sequence[str], measure: Measure) -> str:
    def cell(row: "pd.Series[Any]") -> str:
        first, *others = (str(row[key]) for key in keys)
        rest = f" ({'; '.join(others)})" if others else ""
        return f"{row['score']:.{figures.decimals(table['score'])}f} for {first}{rest}"

    ordered = table.sort_values("score", kind="stable")
    lowest, highest = cell(ordered.iloc[0]), cell(ordered.iloc[-1])
    if len(table) == 1:
        return f"There is one result so far: {highest}."
    if {*keys} & {*ERROR_KEYS}:
        return f"The largest penalty is {highest}."
    if measure.standardised and "language" in keys:
        return "Each language is standardised on its own, so compare only within a language."
    return f"Scores run from {lowest} to {highest}."


def _ordered(table: pd.DataFrame, keys: Sequence[str], measure: Measure) -> pd.DataFrame:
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
