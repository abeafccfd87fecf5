"""Each model's automatic scores on a dataset, and tests between models."""

from typing import Any

import pandas as pd
import streamlit as st

from evalcore.api.project import Project
from evalcore.stats.bootstrap import FEWEST_UNITS, ROUGH_BELOW
from evalcore.stats.sums import ALPHA
from evalcore.web import auth, charts, grid, widgets
from evalcore.web.automatic import controls
from evalcore.web.downloads import download_table
from evalcore.web.printing import printed

_LABELS = {"low": "95% from", "high": "95% to", "p_holm": "p, adjusted"}


def show(project: Project) -> None:
    datasets = project.datasets()["dataset"].tolist()
    if not datasets:
        st.info("There are no outputs to score yet. A manager imports them, with their references, under **Data**.")
        return
    with controls.row():
        dataset = st.selectbox("Dataset", datasets, width=250)
        choices = project.metric_filters(dataset)
        where = {}
        if documents := choices["document"] and st.multiselect(
            "Documents", choices["document"], placeholder="All", width=250
        ):
            where["document"] = documents
        campaign = None
        if choices["campaign"]:
            campaign = st.selectbox(
                "Only what is judged in", choices["campaign"], None, placeholder="Everything", width=250
            )
    with controls.row():
        options = controls.pick_metrics(project, choices["model"], dataset)
    options.update(where=where, campaign=campaign)
    with controls.or_advice(), widgets.progress_bar() as progress:
        table = _own(project.metric_scores(dataset, **options, progress=progress), dataset)
    controls.notes(table)
    metrics = controls.known(project)
    _charts(table, metrics, charts.Palette(choices["model"]))
    _table(table, metrics, dataset)
    if table["model"].nunique() > 1:
        _tests(table, metrics, dataset, options)


def _own(table: pd.DataFrame, dataset: str) -> pd.DataFrame:
    """A dataset's name may also head a family of others."""
    return table[table["dataset"] == dataset].drop(columns="dataset") if "dataset" in table else table


def _places(table: pd.DataFrame) -> int:
    """An imported metric often runs from 0 to 1."""
    return 4 if (table["signature"] == "imported").any() else 2


def _charts(table: pd.DataFrame, metrics: pd.DataFrame, palette: charts.Palette) -> None:
    columns = st.columns(min(2, max(1, table["metric"].nunique())))
    for place, (name, rows) in enumerate(table.groupby("metric", sort=False)):
        title = charts.direction(str(metrics["label"][name]), bool(metrics["higher_is_better"][name]))
        with columns[place % len(columns)]:
            charts.show(charts.intervals(rows, "model", title, palette), f"scores-{place}")
    fewest = table["segments"].min()
    caveat = f" Under {ROUGH_BELOW} segments it is rough, and under {FEWEST_UNITS} there is none." * bool(
        fewest < ROUGH_BELOW
    )
    st.caption(f"A line is the 95% interval: where the score would likely fall on more text of this kind.{caveat}")


def _table(table: pd.DataFrame, metrics: pd.DataFrame, dataset: str) -> None:
    shown = table.assign(metric=table["metric"].map(metrics["label"]))
    scores = shown.drop(columns="signature")
    grid.show(scores, "metric_scores", labels=_LABELS, decimals=_places(table))
    with controls.row():
        download_table(table, f"{dataset} metrics", printed=printed(scores, _LABELS, _places(table)))
        with st.popover("Signatures", icon=":material/format_quote:"):
            st.caption("Quote these with the scores. They let others get the same figures from sacreBLEU.")
            st.code("\n".join((shown["metric"] + "|" + shown["signature"]).unique()), language=None, wrap_lines=True)


@st.fragment
def _tests(table: pd.DataFrame, metrics: pd.DataFrame, dataset: str, options: dict[str, Any]) -> None:
    """A fragment, so that choosing another model does not resample the scores above."""
    project = auth.require("manager", "viewer")
    st.subheader("Is a difference more than chance?", anchor=False)
    baseline = st.selectbox("Compare every model with", table["model"].unique(), width=250)
    options = options | {"metrics": table.loc[table["model"] == baseline, "metric"].tolist()}
    with controls.or_advice(), widgets.progress_bar() as progress:
        tests = _own(project.metric_tests(dataset, baseline=baseline, **options, progress=progress), dataset)
    better = (tests["difference"] > 0) == tests["metric"].map(metrics["higher_is_better"])
    verdict = better.map({True: "Better", False: "Worse"}).where(tests["p"] < ALPHA, "Too close to call")
    shown = tests.assign(
        metric=tests["metric"].map(metrics["label"]), other=verdict.where(tests["p"].notna(), "Not comparable")
    )
    columns = ["model", "metric", "other", "difference", "low", "high", "segments", "p", "p_holm"]
    places = dict.fromkeys(columns, _places(table)) | {"p": 4, "p_holm": 4}
    labels = _LABELS | {"other": "Verdict", "p": "p"}
    grid.show(shown[columns], "metric_tests", labels=labels, decimals=places)
    st.caption(
        "Two models are compared on the segments that they share. p is how often chance alone would give so large a "
        "difference; the verdict needs it below 0.05. The adjusted p allows for making several comparisons."
    )
    download_table(tests, f"{dataset} metric tests", printed=printed(shown[columns], labels, places))
