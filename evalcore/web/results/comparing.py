"""The tabs of the Ranking page."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from evalcore.errors import InvalidInput
from evalcore.protocols.base import Measure
from evalcore.web import charts, grid
from evalcore.web.downloads import download_table
from evalcore.web.printing import printed
from evalcore.web.results import figures, url
from evalcore.web.results.scores import INTERVALS, LABELS, show_table
from evalcore.web.results.view import View, computed, lead
from evalcore.web.widgets import plain


def options(view: View) -> dict[str, Any]:
    return view.options | {"adjusted": "adjusted" in st.query_params}


def _measure(view: View, ranking: pd.DataFrame) -> Measure:
    return view.shown(measure=ranking["measure"].iloc[0])


def show_order(view: View, ranking: pd.DataFrame) -> None:
    measure = _measure(view, ranking)
    st.caption(f"**{plain(measure.label)}:** {plain(measure.explanation)}")
    figure = figures.clustered(ranking.head(figures.MOST_ROWS), measure, view.palette())
    view.chart(figure, "order", ranking)
    rule = (
        "by WMT's rule: after a model that beats as many others as there are below it"
        if view.protocol.settings.ranking_test == "wmt" and not options(view)["adjusted"]
        else "where every model above beats every model below by more than chance would explain"
    )
    st.caption(f"A dashed line ends a group, {rule}. Wins counts the models that each one beats. {INTERVALS}")
    show_table(view, ranking, "ranking", measure)


def show_pairs(view: View, ranking: pd.DataFrame) -> None:
    pairs = computed(view.project.head_to_head, view.campaigns, **options(view))
    models, seen = ranking["model"].tolist(), grid.last_drawn("matrix", pairs)

    def pick(row: int) -> None:
        url.put("first", [seen["model"].iloc[row]])
        url.put("second", [seen["other"].iloc[row]])

    if len(models) > 2 and pairs["difference"].notna().any():
        st.caption(
            "Each cell is the row's score minus the column's, on the segments that both have. Blue: the row is "
            "better. Orange: it is worse. Grey: the gap could be chance, or the evaluators' harshness. Click a cell to "
            "see that pair below."
        )
        charts.show(figures.matrix(pairs, models[: figures.MOST_COLUMNS]), "matrix", pick)
    with st.container(horizontal=True):
        first = url.one("Compare", "first", models, width=280)
        second = url.one("With", "second", [model for model in models if model != first], width=280)
    pair = pairs[pairs["model"].isin([first, second]) & pairs["other"].isin([first, second])].to_dict("records")[0]
    _show_pair(view, pair, _measure(view, ranking))
    every = st.expander("Every pair, with p-values", key="every-pair", on_change="rerun")
    if every.open:
        with every:
            st.caption(
                "p is the chance of so large a gap between equal models. Holm's version allows for testing all these "
                "pairs at once: quote it when you pick a pair after seeing the results."
            )
            places = dict.fromkeys(pairs.columns, figures.decimals(pairs["difference"])) | {"p": 4, "p_holm": 4}
            shown = view.named(pairs)
            grid.show(shown, "pairs", labels=LABELS, decimals=places)
            name = f"{view.campaigns[0]} head to head"
            download_table(pairs, name, key="download-pairs", printed=printed(shown, LABELS, places))


def _show_pair(view: View, pair: dict[Any, Any], measure: Measure) -> None:
    model, other = pair["model"], pair["other"]
    if pd.isna(pair["difference"]):
        st.info("These two have no segment in common, so they cannot be compared yet.")
        return
    if pd.isna(pair["better"]):
        lead(f"Neither {model} nor {other} has been shown to be better.")
    else:
        lead(f"{pair['better']} is better than {other if pair['better'] == model else model}.")
    signed = f"+.{figures.decimals(pd.Series([pair['difference'], pair['low'], pair['high']]))}f"
    interval = f" (95% interval {pair['low']:{signed}} to {pair['high']:{signed}})" if pd.notna(pair["low"]) else ""
    test = f" p = {pair['p']:.2g}, or {pair['p_holm']:.2g} allowing for all pairs." if pd.notna(pair["p"]) else ""
    st.markdown(
        plain(
            f"{measure.label} of {model} minus that of {other}: {pair['difference']:{signed}}{interval}; "
            f"{'higher' if measure.higher_is_better else 'lower'} is better. "
            f"Shared segments: {pair['segments']:,}.{test}" + (f" Note: {pair['note']}." if pair["note"] else "")
        )
    )
    drivers = computed(view.project.drivers, view.campaigns, model, other, **view.options)
    if drivers.empty:
        return
    st.caption("The segments that speak most for each of them. Click one to read what the evaluators said.")
    narrowed = replace(view, where=view.where | {"model": [model, other]})
    labels = {"score": model, "other_score": other, "output": f"Text of {model}", "other_output": f"Text of {other}"}
    shown = drivers.drop(columns="source").dropna(axis=1, how="all")
    grid.show(
        shown,
        "drivers",
        labels=labels,
        decimals={"contribution": 3},
        on_click=lambda row, _: narrowed.open_judgments(row),
    )
    download_table(drivers, f"{view.campaigns[0]} {model} and {other}", key="download-drivers")


def _number(typed: str, what: str) -> float:
    try:
        return float(typed)
    except ValueError:
        raise InvalidInput(f"{what} is a number with a decimal point, such as 0.5.") from None


def show_stopping(view: View, ranking: pd.DataFrame) -> None:
    opening = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        margin = url.text("The largest gap that does not matter", "margin", placeholder="0", width=280)
        everything = url.switch("Show every pair", "all_pairs", "Otherwise, only models that are next to each other.")
    pairs = computed(view.project.stopping, view.campaigns, margin=_number(margin or "0", "The gap"), **options(view))
    close = pairs[pairs["neighbours"]]
    with opening:
        lead(_advice(close))
        st.caption(
            "Looking again and again, and stopping when a result looks good, produces false winners. This rule is "
            "stricter than the ranking's, so that you may look as often as you like. The extra work supposes that the "
            "present gap holds, and is a rough guide."
        )
    work = ["more_judgments", "more_hours", "more_segments"]
    shown = (pairs if everything else close)[
        ["model", "other", "status", *work, "difference", "low", "high", "segments"]
    ]
    shown = shown.drop(columns="more_hours") if shown["more_hours"].isna().all() else shown
    places = dict.fromkeys(shown.columns, figures.decimals(pairs["difference"])) | {"more_hours": 1}
    grid.show(shown, "stopping", labels=LABELS, decimals=places)
    download_table(pairs, f"{view.campaigns[0]} stopping", key="download-stopping")


def _advice(close: pd.DataFrame) -> str:
    if close["settled"].all():
        return "Yes: every model is settled against the next one."
    top = close.to_dict("records")[0]
    advice = f"Not yet. Neighbouring pairs that are settled: {close['settled'].sum()} of {len(close)}." * (
        len(close) > 1
    )
    if top["settled"]:
        return f"{advice} The top pair, {top['model']} and {top['other']}, is one of them."
    needs = "are not settled"
    if pd.notna(top["more_judgments"]):
        hours = f", or {top['more_hours']:,.1f} hours" if pd.notna(top["more_hours"]) else ""
        about = float(format(top["more_judgments"], ".2g"))
        needs = f"need about {about:,.0f} more judgments{hours}"
    return f"{advice or 'Not yet.'} {top['model']} and {top['other']} {needs}."


def show_robustness(view: View, ranking: pd.DataFrame) -> None:
    opening, weights = st.container(), {}
    usual = {name: weight for name, weight in view.protocol.weights().items() if weight and view.measure.has_errors}
    with st.container(horizontal=True):
        for name, weight in usual.items():
            if typed := url.text(
                f"Try a weight for {plain(name)}", f"weight_{name}", placeholder=f"{weight:g}", width=180
            ):
                weights[name] = _number(typed, "A weight")
    table = computed(view.project.robustness, view.campaigns, weights=weights, **view.options)
    if table.empty:
        st.info("With one evaluator and one dataset, there is nothing to leave out.")
        return
    upsets, moves = int((table["reversals"] > 0).sum()), int((~table["same_best"]).sum())
    with opening:
        first = f"First place changes under {moves}" if moves else "First place holds under all"
        lead(f"{first} of these {len(table)} changes, and {upsets or 'none'} of them would overturn a clear win.")
        st.caption("Each row ranks the models again with one thing changed, and without adjusting for harshness.")
    shown = table.drop(columns=["same_best", "reversals", *(c for c in ("reversed", "unranked") if not table[c].any())])
    labels = {
        "best": "First",
        "largest_move": "Most places moved",
        "reversed": "Wins overturned",
        "unranked": "Left unjudged",
    }
    grid.show(shown, "robustness", labels=labels)
    download_table(table, f"{view.campaigns[0]} robustness", key="download-robustness")
