"""The Trend tab: the chosen campaign among the rounds that are scored like it, on the same datasets."""

import pandas as pd
import streamlit as st

from evalcore.numbers import decimals
from evalcore.reports.keys import ERROR_KEYS
from evalcore.reports.result import LABELS
from evalcore.text import as_heading
from evalcore.web import charts, grid, url
from evalcore.web.downloads import download_table
from evalcore.web.release import figures
from evalcore.web.release.controls import Release
from evalcore.web.results.view import computed
from evalcore.web.widgets import plain

_MOST_LINES = 10
_LABELS = LABELS | {"change_low": "Change, CI low", "change_high": "Change, CI high", "total": "Total change"}
_SHOWN = [
    "campaign",
    "model",
    "score",
    "low",
    "high",
    "baseline",
    "change",
    "change_low",
    "change_high",
    "total",
    "note",
]


def show(release: Release) -> None:
    view, (campaign,) = release.view, release.view.campaigns
    keys = ["", *(key for key in release.keys if key not in ERROR_KEYS)]
    with st.container(horizontal=True):
        by = url.one("Break down by", "trend_by", keys, lambda key: as_heading(key) or "Nothing", width=260)
        datasets = ["", *view.project.filter_choices(campaign, "dataset")]
        dataset = url.one(
            "Follow", "trend_on", datasets, lambda name: name or "All of this round's datasets", width=320
        )
    found = computed(view.project.trend, dataset or None, by, view.measure.name, like=campaign)
    if found.empty:
        st.info("This round has no score yet. Its trend appears here once it has.")
        return
    table = view.named(found)
    cuts = list(table.columns[1 : table.columns.get_loc("campaign")])
    table["trend line"] = [" · ".join(map(str, row[1:])) or "As a whole" for row in table[["series", *cuts]].to_numpy()]
    if (steps := table.dropna(subset="total")).size:
        st.markdown(f"**{plain(view.measure.label)}: the change since the first model version**")
        lines = steps["trend line"].unique()
        charts.show(
            figures.versions(steps[steps["trend line"].isin(lines[:_MOST_LINES])], view.measure), "release-versions"
        )
        st.caption(
            "Each step is measured within one round, against that round's baseline, so a harsher team does not move "
            "it. The steps are added up, so the 95% confidence interval widens with each."
            + f" These are the first {_MOST_LINES} of {len(lines):,} lines."
            * (len(lines) > _MOST_LINES)
        )
    elif table["campaign"].nunique() == 1:
        st.info("No other round has these datasets and this scheme. Make the next one like this to start a trend.")
    if not cuts:
        st.markdown("**Scores as each round gave them**")
        charts.show(figures.rounds(table, view.measure), "release-rounds")
    if breaks := _breaks(table):
        st.caption(f":material/info: Not every round's scores can be set against the last round's. {plain(breaks)}")
    shown = table[[*cuts, *_SHOWN]].dropna(axis=1, how="all")
    places = decimals(table["score"])
    grid.show(shown, f"release-trend-{'-'.join(shown.columns)}", labels=_LABELS, decimals=places)
    download_table(found, f"{campaign} trend", key="download-trend")


def _breaks(table: pd.DataFrame) -> str:
    apart = table[~table["comparable"].fillna(True).astype(bool)].drop_duplicates(["campaign", "note"])
    return " ".join(f"{row['campaign']}: {row['note']}." for row in apart.to_dict("records"))
