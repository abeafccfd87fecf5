"""The tabs of Results that compare the models."""

from typing import Any

import pandas as pd
import streamlit as st

from evalcore.errors import InvalidInput
from evalcore.numbers import counted, fixed
from evalcore.reports.result import LABELS, Result
from evalcore.web import charts, grid, url
from evalcore.web.downloads import download_table
from evalcore.web.printing import printed
from evalcore.web.results import figures
from evalcore.web.results.view import View
from evalcore.web.widgets import plain


def _conclude(sentence: str) -> None:
    st.markdown(f"**{plain(sentence)}**")


def show_pairs(view: View) -> None:
    view, models = view.ranked, view.ranking.table["model"].tolist()
    if len(models) < 2:
        st.info("Only one model has been scored so far, so there is no pair to compare.")
        return
    result = view.result("head_to_head")
    pairs = result.table
    seen = grid.last_drawn("matrix", pairs)

    def pick(row: int) -> None:
        url.put("first", [seen["model"].iloc[row]])
        url.put("second", [seen["other"].iloc[row]])

    if len(models) > 2 and pairs["difference"].notna().any():
        st.caption(
            "Each cell is the row's score minus the column's, on the segments that both have. Blue: the row is "
            "better. Orange: it is worse. Grey: the gap could be chance. Click a cell to see that pair below."
        )
        charts.show(figures.matrix(pairs, models[: figures.MOST_COLUMNS]), "matrix", pick)
    with st.container(horizontal=True):
        first = url.one("Compare", "first", models, width=280)
        second = url.one("With", "second", [model for model in models if model != first], width=280)
    pair = pairs[pairs["model"].isin([first, second]) & pairs["other"].isin([first, second])].to_dict("records")[0]
    _show_pair(view, pair, result)
    every = st.expander("Every pair, with p-values", key="every-pair", on_change="rerun")
    if every.open:
        with every:
            st.caption(
                "The p-value is the chance of so large a gap between equal models. Holm's adjustment allows for "
                "testing all these pairs at once: quote it when you pick a pair after seeing the results. "
                + result.method
            )
            shown = view.named(pairs)
            grid.show(shown, "pairs", labels=LABELS, decimals=result.decimals)
            name = f"{view.campaigns[0]} head to head"
            download_table(pairs, name, key="download-pairs", printed=printed(shown, LABELS, result.decimals))


def _show_pair(view: View, pair: dict[Any, Any], result: Result) -> None:
    model, other, measure = pair["model"], pair["other"], result.measure
    if pd.isna(pair["difference"]):
        st.info("These two cannot be compared yet. That takes segments and evaluators that they have in common.")
        return
    if pd.isna(pair["better"]):
        _conclude(f"Neither {model} nor {other} has been shown to be better.")
    else:
        alone = ", if this pair is tested alone" * bool(pair["p_holm"] >= 0.05)
        _conclude(f"{pair['better']} is better than {other if pair['better'] == model else model}{alone}.")
    gap, low, high = (fixed(pair[name], result.places, "+") for name in ("difference", "low", "high"))
    interval = f" (95% CI {low} to {high})" if pd.notna(pair["low"]) else ""
    test = f" p = {pair['p']:.2g}, or {pair['p_holm']:.2g} allowing for all pairs." if pd.notna(pair["p"]) else ""
    st.markdown(
        plain(
            f"{measure.label} of {model} minus that of {other}: {gap}{interval}, on "
            f"{counted(pair['segments'], 'shared segment')}; "
            f"{'higher' if measure.higher_is_better else 'lower'} is better.{test}"
            + (f" ({pair['note'].capitalize()}.)" if pair["note"] else "")
        )
    )
    drivers = view.result("drivers", pair=(model, other))
    if drivers.table.empty:
        return
    st.caption("The segments that speak most for each of them. Click one to read what the evaluators said.")
    narrowed = view.narrowed({"model": [model, other]})
    labels = {"score": model, "other_score": other, "output": f"Text of {model}", "other_output": f"Text of {other}"}
    first = ["score", "output", "other_score", "other_output"]  # so that both texts are in sight
    shown = drivers.table[[*first, *drivers.table.columns.drop([*first, "source"])]].dropna(axis=1, how="all")
    grid.show(
        shown, "drivers", labels=labels, decimals=drivers.decimals, on_click=lambda row, _: narrowed.open_judgments(row)
    )
    download_table(drivers.table, f"{view.campaigns[0]} {model} and {other}", key="download-drivers")


def _number(typed: str, what: str) -> float:
    try:
        return float(typed)
    except ValueError:
        raise InvalidInput(f"{what} is a number with a decimal point, such as 0.5.") from None


def show_stopping(view: View) -> None:
    opening = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        margin = url.text("Margin: the largest gap that does not matter", "margin", placeholder="0", width=320)
        everything = url.switch("Show every pair", "all_pairs", "Otherwise, only models that are next to each other.")
    result = view.ranked.result("stopping", margin=_number(margin or "0", "The gap"))
    with opening:
        _conclude(result.verdict)
        st.caption(
            "These are the ranking's own tests, which hold however often you look while work is under way. The extra "
            "work supposes that the present gap holds, so take it as an estimate."
        )
    pairs, work = result.table, ["more_judgments", "more_hours", "more_segments"]
    shown = pairs if everything else pairs[pairs["neighbours"]]
    shown = shown[["model", "other", "status", *work, "difference", "low", "high", "segments"]]
    shown = shown if (shown["more_hours"] >= 0.05).any() else shown.drop(columns="more_hours")
    grid.show(shown, "stopping", labels=LABELS, decimals=result.decimals)
    download_table(pairs, f"{view.campaigns[0]} stopping", key="download-stopping")


def show_robustness(view: View) -> None:
    opening, weights = st.container(), {}
    usual = {name: weight for name, weight in view.protocol.weights().items() if weight and view.measure.has_errors}
    with st.container(horizontal=True):
        for name, weight in usual.items():
            if typed := url.text(
                f"Try a weight for {plain(name)}", f"weight_{name}", placeholder=f"{weight:g}", width=180
            ):
                weights[name] = _number(typed, "A weight")
    table = view.ranked.result("robustness", weights=tuple(weights.items())).table
    if table.empty:
        st.info("With one evaluator and one dataset, there is nothing to leave out.")
        return
    upsets, moves = int((table["reversals"] > 0).sum()), int((~table["same_best"]).sum())
    with opening:
        first = f"First place changes under {moves}" if moves else "First place holds under all"
        _conclude(f"{first} of these {len(table)} changes, and {upsets or 'none'} of them would overturn a clear win.")
        st.caption("Each row ranks the models again with one thing changed.")
    shown = table.drop(columns=["same_best", "reversals", *(c for c in ("reversed", "unranked") if not table[c].any())])
    labels = {
        "best": "First",
        "largest_move": "Most places moved",
        "reversed": "Wins overturned",
        "unranked": "Left unjudged",
    }
    grid.show(shown, "robustness", labels=labels)
    download_table(table, f"{view.campaigns[0]} robustness", key="download-robustness")
