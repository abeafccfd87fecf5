"""Each model's automatic scores on a dataset, and tests between models."""

from typing import Any

import pandas as pd
import streamlit as st

from evalcore.api.project import Project
from evalcore.metrics.tables import places
from evalcore.reports.result import LABELS
from evalcore.stats.sums import ALPHA
from evalcore.web import auth, charts, grid, url, widgets
from evalcore.web.automatic import controls
from evalcore.web.downloads import download_table
from evalcore.web.downloads.report import remember_scoring
from evalcore.web.printing import printed


def show(project: Project) -> None:
    datasets = project.metric_datasets()["dataset"].tolist()
    if not datasets:
        controls.nothing_to_score()
        return
    with controls.row():
        dataset = url.one("Dataset", "dataset", datasets, width=250)
        choices, where, campaign = project.metric_filters(dataset), {}, None
        if choices["document"] and (
            documents := url.several("Documents", "document", choices["document"], "All", width=250)
        ):
            where["document"] = documents
        if choices["campaign"]:
            options = ["", *choices["campaign"]]
            campaign = (
                url.one(
                    "Only the outputs of a campaign",
                    "judged_in",
                    options,
                    lambda name: name or "All outputs",
                    width=250,
                )
                or None
            )
    with controls.row():
        scoring = controls.pick_metrics(project, choices["model"])
    for name in choices["campaign"]:
        remember_scoring(name, scoring)
    scoring.update(where=where, campaign=campaign)
    with controls.or_advice(), widgets.progress_bar() as progress:
        table = _own(project.metric_scores(dataset, **scoring, progress=progress), dataset)
    controls.notes(table)
    metrics = controls.known(project)
    _charts(table, metrics, charts.Palette(choices["model"]))
    _table(table, metrics, dataset)
    if table["model"].nunique() > 1:
        _tests(table, metrics, dataset, scoring)


def _own(table: pd.DataFrame, dataset: str) -> pd.DataFrame:
    """A dataset's name may also head a family of others."""
    return table[table["dataset"] == dataset].drop(columns="dataset") if "dataset" in table else table


def _charts(table: pd.DataFrame, metrics: pd.DataFrame, palette: charts.Palette) -> None:
    columns = st.columns(min(2, max(1, table["metric"].nunique())))
    for place, (name, rows) in enumerate(table.groupby("metric", sort=False)):
        title = charts.direction(str(metrics["label"][name]), bool(metrics["higher_is_better"][name]))
        with columns[place % len(columns)]:
            charts.show(charts.intervals(rows, "model", title, palette), f"scores-{place}")
    st.caption("A line is the 95% confidence interval: where the score would likely fall on more text of this kind.")


def _table(table: pd.DataFrame, metrics: pd.DataFrame, dataset: str) -> None:
    shown = table.assign(metric=table["metric"].map(metrics["label"]))
    scores = shown.drop(columns=["signature"] if shown["note"].any() else ["signature", "note"])
    grid.show(scores, "metric_scores", labels=LABELS, decimals=places(table))
    with controls.row():
        download_table(table, f"{dataset} metrics", printed=printed(scores, LABELS, places(table)))
        controls.signatures((shown["metric"] + "|" + shown["signature"]).unique())


@st.fragment
def _tests(table: pd.DataFrame, metrics: pd.DataFrame, dataset: str, options: dict[str, Any]) -> None:
    """A fragment, so that choosing another model does not resample the scores above."""
    project = auth.require("manager", "viewer")
    st.subheader("Are the differences significant?", anchor=False)
    baseline = url.one("Baseline model", "baseline", table["model"].unique().tolist(), width=250)
    options = options | {"metrics": table.loc[table["model"] == baseline, "metric"].tolist()}
    with controls.or_advice(), widgets.progress_bar() as progress:
        tests = _own(project.metric_tests(dataset, baseline=baseline, **options, progress=progress), dataset)
    better = (tests["difference"] > 0) == tests["metric"].map(metrics["higher_is_better"])
    verdict = better.map({True: "Better", False: "Worse"}).where(tests["p_holm"] < ALPHA, "No significant difference")
    shown = tests.assign(
        metric=tests["metric"].map(metrics["label"]), other=verdict.where(tests["p"].notna(), "Not comparable")
    )
    columns = ["model", "metric", "other", "difference", "low", "high", "segments", "p", "p_holm"]
    decimals = dict.fromkeys(columns, places(table)) | {"p": 4, "p_holm": 4}
    labels = LABELS | {"other": "Verdict"}
    grid.show(shown[columns], "metric_tests", labels=labels, decimals=decimals)
    st.caption(
        "Each model is compared with the baseline on the segments that they share. The p-value is how often chance "
        "alone would give so large a difference. The verdict needs the Holm-adjusted p-value, which allows for making "
        "several comparisons, to be below 0.05."
    )
    download_table(tests, f"{dataset} metric tests", printed=printed(shown[columns], labels, decimals))
