"""How well each metric agrees with a campaign's judgments."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from evalcore.api.project import Project
from evalcore.metrics.human import BY_DATASET
from evalcore.metrics.tables import ABOUT_AGREEMENT, agreement_table
from evalcore.numbers import fixed
from evalcore.protocols.base import Measure
from evalcore.reports.query import Query
from evalcore.web import auth, charts, grid, url, widgets
from evalcore.web.automatic import controls
from evalcore.web.downloads import download_table
from evalcore.web.downloads.report import report_button

_MOST_DOTS = 3_000
_LEVELS = {
    "model": ("By model (system level)", "Does the metric put the models in the same order as people do?"),
    BY_DATASET: (
        "By model and dataset",
        "There is one point for each model on each dataset, so the correlations also reflect which datasets are "
        "hard. Pairwise accuracy compares models within a dataset. An interval needs at least ten datasets.",
    ),
    "segment": ("By output (segment level)", "Does the metric tell a good output from a bad one? This is much harder."),
}


def show(project: Project) -> None:
    campaign, measure, options = controls.pick_comparison(project)
    with controls.or_advice(), widgets.progress_bar() as progress:
        found = project.metric_correlations(campaign, measure.name, **options, progress=progress)
        points = project.metric_points(campaign, measure.name, **options, progress=progress)
    controls.notes(found)
    _figures(found, points, measure, campaign)
    report_button(project, Query.of(campaign, measure.name))


@st.fragment
def _figures(found: pd.DataFrame, points: pd.DataFrame, measure: Measure, campaign: str) -> None:
    """A fragment, so that choosing another metric to plot resamples nothing."""
    project = auth.require("manager", "viewer")
    metrics, shown = controls.known(project), controls.one_language(found)
    levels = [level for level in _LEVELS if level in set(shown["level"])]
    for level in levels:
        title, question = _LEVELS[level]
        st.subheader(title, anchor=False)
        st.caption(question)
        grid.show(agreement_table(shown[shown["level"] == level], metrics["label"]), f"agreement-{level}")
    st.caption(ABOUT_AGREEMENT)
    download_table(found, f"{campaign} correlations")

    st.subheader("Metric scores against human scores", anchor=False)
    with controls.row():
        name = url.one("Metric", "plot", shown["metric"].unique().tolist(), lambda n: metrics["label"][n], width=200)
        dots = {"output" if level == "segment" else level: level for level in levels}
        level = dots[url.one("One point for each", "dots", list(dots), width=200)]
    language = shown["language"].iloc[0]
    rows = points[(points["metric"] == name) & (points["language"] == language) & (points["level"] == level)]
    drawn = rows.sample(min(len(rows), _MOST_DOTS), random_state=1)
    figure = _scatter(drawn, charts.Palette(project.filter_choices(campaign, "model")), level)
    figure.update_xaxes(title=charts.direction(str(metrics["label"][name]), bool(metrics["higher_is_better"][name])))
    figure.update_yaxes(title=charts.direction(measure.label, measure.higher_is_better))
    charts.show(figure, "points")
    if len(drawn) < len(rows):
        st.caption(f"The chart shows a random {len(drawn):,} of the {len(rows):,} outputs. The tables use them all.")
    download_table(points, f"{campaign} metric and human scores")


def _scatter(points: pd.DataFrame, palette: charts.Palette, level: str) -> go.Figure:
    figure = go.Figure(layout={"height": 460 + 6 * points["model"].nunique()})
    for model, rows in points.groupby("model"):
        names = rows["model"] + (", " + rows["dataset"]).fillna("") + (", segment " + rows["segment"]).fillna("")
        look = {"color": palette.colour(str(model)), "symbol": palette.symbol(str(model))}
        figure.add_scatter(
            x=rows["automatic"].tolist(),
            y=rows["human"].tolist(),
            name=charts.label(model),
            mode="markers",
            marker=look | ({"size": 13} if level != "segment" else {"size": 6, "opacity": 0.6}),
            hovertext=[
                f"<b>{charts.label(name)}</b><br>Metric: {fixed(x, 2)}<br>People: {fixed(y, 2)}"
                for name, x, y in zip(names, rows["automatic"], rows["human"], strict=True)
            ],
            hoverinfo="text",
        )
    return figure
