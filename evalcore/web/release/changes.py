"""The verdict on a release, and the tabs that say where and how the candidate differs."""

from dataclasses import replace
from math import ceil
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from evalcore.errors import listing
from evalcore.formats import language_names
from evalcore.numbers import decimals
from evalcore.reports.release.gate import WHOLE
from evalcore.reports.result import LABELS
from evalcore.text import as_heading
from evalcore.web import charts, grid, url
from evalcore.web.downloads import download_table
from evalcore.web.printing import printed
from evalcore.web.release import diffs, figures
from evalcore.web.release.controls import Release
from evalcore.web.results.figures import MOST_ROWS
from evalcore.web.results.overview import warn_of_flags
from evalcore.web.results.view import computed, remark
from evalcore.web.widgets import plain

_PAGE_SIZE = 10
_LOOKS = {"pass": (st.success, "check_circle"), "fail": (st.error, "cancel"), "undecided": (st.warning, "help")}
_LABELS = LABELS | {
    "outcome": "Gate", "shown": "Shown to be", "changed": "Changed texts", "judged": "Of those, judged",
    "new": "New", "fixed": "Fixed", "in_both": "In both",
}  # fmt: skip
_STYLES = [Path(__file__).parents[1] / "results/cards.css", Path(__file__).with_name("diffs.css")]


def show_verdict(release: Release) -> None:
    gate = release.gate
    box, icon = _LOOKS[gate.outcome]
    with st.container(gap="xsmall"):
        box(f"**{plain(gate.verdict)}**\n\n{plain(gate.summary)}", icon=f":material/{icon}:")
        warn_of_flags(release.view)
        with st.container():
            for loss in gate.hidden_losses:
                st.warning(plain(loss), icon=":material/warning:")
        remark(gate, replace(gate, notes=gate.hidden_losses))
        _show_filters(release)


def _show_filters(release: Release) -> None:
    where = release.view.where
    with st.container(horizontal=True, vertical_alignment="center"):
        if where:
            named = {
                key: map(language_names.label if key == "language" else str, values) for key, values in where.items()
            }
            active = "; ".join(f"{as_heading(key).lower()}: {listing(values, 4)}" for key, values in named.items())
            st.caption(
                f":material/filter_list: All tabs but the trend are narrowed to {plain(active)}.", width="content"
            )
            if st.button("Remove the filters", type="tertiary", icon=":material/close:"):
                for key in where:
                    url.put(key, [])
                st.rerun()


def show_slices(release: Release) -> None:
    view, rule = release.view, release.gate.keys
    keys = list(dict.fromkeys([*[",".join(rule)] * bool(rule), *release.keys]))
    by = tuple(
        url.one("Break down by", "slice", keys, lambda key: as_heading(key.replace(",", " and ")), width=260).split(",")
    )
    found = release.sliced(by)
    # Only the rule above gives a verdict. Other slices show where the change lies.
    table = found.table if found is release.gate else found.table.drop(columns="outcome")
    if table.empty:
        st.info("There is nothing to break down yet.")
        return
    if "error_type" in by:
        loss = table["change"] * (1 if found.measure.higher_is_better else -1)
        table = table.loc[loss.mask(table["error_type"] == WHOLE, -float("inf")).sort_values(kind="stable").index]
    table = table.reset_index(drop=True)
    shown, seen = view.named(table), grid.last_drawn("release-slices", table)

    def read(row: int) -> None:
        for key in found.keys:
            if (value := seen[key].iloc[row]) != WHOLE:
                url.put(key, [value])
        url.put("tab", ["Segments"])
        st.rerun()

    charts.show(figures.changes(shown.head(MOST_ROWS), found), "release-slices", read)
    st.caption(
        f"The shaded side is worse by more than the margin of {found.margin:g}. A pass needs the whole interval clear "
        f"of it. “Better” and “worse” allow for all the rows having been tested. {found.method} Click a mark to read "
        "its segments."
    )
    idle = [name for name in ("shown", "note") if not shown[name].any()]
    shown = shown.drop(columns=["p", "p_holm", *idle, *["judged"] * shown["judged"].equals(shown["changed"])])
    places = dict.fromkeys(["change", "low", "high"], decimals(shown[["change", "low", "high"]].to_numpy(float).flat))
    grid.show(shown, f"release-{'-'.join(shown.columns)}", labels=_LABELS, decimals=found.decimals | places)
    paper = printed(shown, _LABELS, found.decimals | places)
    download_table(table, release.name, key="download-slices", printed=paper)


def _arguments(release: Release) -> tuple[tuple[str, ...], dict[str, Any]]:
    view = release.view
    return (view.campaigns[0], *view.query.pair), {"measure": view.measure.name, "where": view.where}


def show_errors(release: Release) -> None:
    names, options = _arguments(release)
    table = computed(release.view.project.changed_errors, *names, **options)
    if table.empty:
        st.info("No error has been marked in a text that changed.")
        return
    seen = grid.last_drawn("release-errors", table)

    def read(row: int) -> None:
        url.put("with_error", [seen["error_type"].iloc[row]])
        url.put("became", ["any"])
        url.put("tab", ["Segments"])
        st.rerun()

    st.markdown(f"**Errors in the changed texts: {table['new'].sum():,} new and {table['fixed'].sum():,} fixed.**")
    charts.show(figures.errors(table[table["new"] + table["fixed"] > 0].head(MOST_ROWS)), "release-errors", read)
    st.caption(
        "An error is new where its type was marked in the candidate's text and not in the baseline's, and fixed where "
        "it is the other way round. A type counts once in a segment. Evaluators miss errors, so some come and go by "
        "chance: break the change down by error type to see which differences are real. Click a bar to read its "
        "segments."
    )
    grid.show(table, "release-error-counts", labels=_LABELS)
    download_table(table, f"{release.name} errors", key="download-errors")


def show_segments(release: Release) -> None:
    view, (names, options) = release.view, _arguments(release)
    table = computed(view.project.changed_segments, *names, **options)
    if table.empty:
        st.info("No changed text has been judged for both models here.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        table = _chosen(table)
        download_table(table, f"{release.name} segments", key="download-segments")
    pages = ceil(len(table) / _PAGE_SIZE)
    start = (min(url.page_number(), max(1, pages)) - 1) * _PAGE_SIZE
    if (rows := table.iloc[start : start + _PAGE_SIZE]).empty:
        st.info("There is no such segment.")
        return
    where = {key: rows[key].unique().tolist() for key in ("dataset", "segment")} | {"model": list(view.query.pair)}
    judgments = view.project.judgments(view.campaigns, where, page_size=2 * _PAGE_SIZE**2)
    for style in _STYLES:
        st.html(style)
    legend = "<del>Removed</del> and <ins>added</ins> words are shaded."
    legend += " Evaluators' marks are <mark>underlined</mark>." * view.measure.has_errors
    st.html(f'<p class="judged changed legend">{legend}</p>')
    for row in rows.to_dict("records"):
        own = judgments[(judgments["dataset"] == row["dataset"]) & (judgments["segment"] == row["segment"])]
        st.html(diffs.card(row, own[own["counted"]].to_dict("records"), view))
    if pages > 1:
        url.pages(pages)


def _chosen(table: pd.DataFrame) -> pd.DataFrame:
    counts = table["became"].value_counts().to_dict() | {"any": len(table)}
    names = {"worse": "Got worse", "better": "Got better", "no different": "Scored the same", "any": "All that changed"}
    became = url.one("Show", "became", list(names), lambda name: f"{names[name]} ({counts.get(name, 0):,})", width=240)
    if "new_errors" in table:
        moved = table["new_errors"].map(list) + table["fixed_errors"].map(list)
        kinds = ["", *sorted({kind for kinds in moved for kind in kinds})]
        if kind := url.one(
            "With a new or fixed error of the type", "with_error", kinds, lambda k: k or "Any", width=320
        ):
            table = table[moved.map(lambda kinds: kind in kinds)]
    table = table if became == "any" else table[table["became"] == became]
    return table[::-1] if became == "better" else table
