"""The tabs of Results on spending less: where an adaptive round's work went, and replays of a finished one."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from evalcore.numbers import fixed
from evalcore.reports.replay import POLICIES
from evalcore.web import charts, grid
from evalcore.web.downloads import download_table
from evalcore.web.results import figures
from evalcore.web.results.view import View, computed
from evalcore.web.widgets import explained, plain, progress_bar

_USUAL_JUDGMENTS = 40  # a model


def show(view: View) -> None:
    campaign = view.campaigns[0]
    table = computed(view.project.spending, campaign)
    st.markdown(f"**{plain(table.attrs['verdict'])}**")
    st.write(plain(" ".join(table.attrs["notes"])))
    top = table.head(figures.MOST_ROWS)
    colours = list(map(view.palette().colour, top["model"]))
    charts.show(_bars(top["model"].tolist(), top["segments"].tolist(), "Segments judged", colours), "spending")
    explanation = "This is the whole round in its first measure, whatever the filters."
    if "chance_best" in table:
        explanation += " The chance of being best is the estimate that steers the work. It is not a test."
    st.caption(f"{explanation} Where models share a text, its one judgment is split between them.")
    shown = table.assign(**{name: 100 * table[name] for name in ("share", "chance_best") if name in table})
    labels = {"share": "Share of the work (%)", "chance_best": "Chance of being best (%)"}
    grid.show(shown, "spending table", labels=labels, decimals=0)
    download_table(table, f"{campaign} effort", key="download-spending")


def show_replay(view: View) -> None:
    st.write(
        "What would a smaller budget have bought? Each policy plays this round again, many times over. It sees a "
        "score only after paying one judgment for it, and ends by picking the best model."
    )
    campaign, models = view.campaigns[0], view.ranking.table
    usual = max(len(models), min(_USUAL_JUDGMENTS * len(models), int(models["judgments"].sum()) // 4))
    with st.form("replay", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        budget = st.number_input("Budget in judgments, over all models", 2, None, usual, 10, width=280)
        trials = st.number_input("Trials", 10, 2000, 200, 100, width=160)
        metrics = st.toggle("Use stored metrics", True)
        if st.form_submit_button("Replay", type="primary"):
            with explained(lasting=True), progress_bar() as progress:
                asked = (campaign, budget, trials, view.measure.name, view.ranked.where)
                found = view.project.replay_summary(*asked, use_metrics=metrics, progress=progress)
                st.session_state["replayed"] = view.query, found
    query, table = st.session_state.get("replayed", (None, None))
    if query == view.query:
        _show_replayed(campaign, table)


def _show_replayed(campaign: str, table: pd.DataFrame) -> None:
    st.write(plain(table.attrs["verdict"]))
    names = table["policy"].map(POLICIES)
    figure = _bars(names.tolist(), (100 * table["found_best"]).tolist(), "Trials that pick the best model (%)")
    charts.show(figure.update_xaxes(range=[0, 100]), "replayed")
    st.caption(
        "Regret is how much worse the pick is than the best model, over all the data. The saving is the budget that "
        "an even split needs for the same mean regret, over the judgments spent. "
        + plain(" ".join(table.attrs["notes"]))
    )
    savings = [f"{'over ' * more}{fixed(saving, 1)}x" for saving, more in table[["saving", "at_least"]].to_numpy()]
    shown = table.drop(columns="at_least").assign(policy=names, found_best=100 * table["found_best"], saving=savings)
    labels = {
        "judged": "Judgments",
        "found_best": "Picks the best (%)",
        "regret": "Mean regret",
        "even_budget": "An even split needs",
    }
    grid.show(shown, "replay table", labels=labels, decimals=dict.fromkeys(labels, 0) | {"regret": 3})
    download_table(table, f"{campaign} replay", key="download-replay")


def _bars(names: list[str], values: list[float], title: str, colours: list[str] | None = None) -> go.Figure:
    bars = go.Bar(
        x=values, y=list(range(len(names))), orientation="h", marker={"color": colours or charts.ACCENT},
        text=[fixed(value, 0, ",") for value in values], hoverinfo="skip",
    )  # fmt: skip
    axes = {"xaxis": {"title": title, "showgrid": True}, "yaxis": charts.row_axis(names)}
    return go.Figure(bars, axes | {"height": charts.height(len(names))})
