"""The other tabs of Results: the tables and figures that papers print."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from evalcore.numbers import decimals
from evalcore.reports.keys import ERROR_KEYS
from evalcore.reports.result import LABELS
from evalcore.web import auth, grid, url
from evalcore.web.downloads import download_table
from evalcore.web.printing import printed
from evalcore.web.results import figures
from evalcore.web.results.scores import show_table
from evalcore.web.results.view import View, computed, nothing_yet, remark
from evalcore.web.widgets import explained, plain

# Rows, and what goes across.
_TABLES = {
    "Model by dataset": (["model"], "dataset"),
    "Model by dataset by error type": (["model", "dataset"], "error_type"),
    "Error type by model": (["error_type"], "model"),
    "Model by severity": (["model"], "severity"),
    "Every measure, by model and dataset": (["model", "dataset"], "measure"),
    "Every measure, by language and evaluator": (["language", "evaluator"], "measure"),
    "Language by model": (["language"], "model"),
    "Evaluator by model": (["evaluator"], "model"),
}


def show_tables(view: View) -> None:
    offered = [name for name, (rows, across) in _TABLES.items() if {*rows, across} <= {*view.keys, "measure"}]
    name = url.one("Table", "table", offered, width=420)
    rows, across = _TABLES[name]
    every = across == "measure" and not view.where.keys() & ERROR_KEYS
    result = view.result("crosstab", by=tuple(rows), across=across, measures=() if every else view.query.measures)
    table, measure = result.table, result.measure
    if table.empty:
        nothing_yet(view)
        return
    remark(result, after=view.ranking)
    if "Average" in table and table.select_dtypes("number").shape[1] == 2:  # it would repeat the only column
        table = table.drop(columns="Average")
    numbers = table.select_dtypes("number")
    labels = {str(column): str(column) for column in numbers}
    if across == "measure":
        labels |= {each.name: each.label for each in view.protocol.measures()}
    else:
        better = "Higher" if measure.higher_is_better else "Lower"
        average = " Average gives every column the same weight, however many segments it has." * ("Average" in table)
        st.caption(f"**{plain(measure.label)}:** {plain(measure.explanation)} {better} is better.{average}")

    def drill(row: Mapping[Any, Any], column: str) -> None:
        cell = {key: value for key, value in row.items() if key not in numbers}
        known = across != "measure" and column in view.project.filter_choices(view.campaigns, across)
        view.open_judgments(cell | ({across: column} if known else {}))

    own_scales = {str(column): decimals(numbers[column]) for column in numbers}
    shown, places = view.named(table), own_scales if across == "measure" else result.places
    grid.show(shown, name, labels=labels, decimals=places, on_click=drill)
    download_table(table, f"{view.campaigns[0]} {name}", key="download-paper", printed=printed(shown, labels, places))


def show_spread(view: View) -> None:
    result = view.result("report", by=("model", "evaluator"))
    table = result.table.dropna(subset="score")
    if table.empty:
        nothing_yet(view)
        return
    remark(result, after=view.ranking)
    st.caption(
        "Each dot is one evaluator's score for one model. A box holds the middle half of them, and its line is the "
        "median. Click a dot to read its judgments."
    )
    figure = figures.boxes(table, result.measure, view.palette())
    view.chart(figure, "spread", table)
    show_table(view, replace(result, table=table), "evaluators by model")


def show_findings(view: View) -> None:
    found = computed(view.project.findings, view.campaigns, view.where, discards=view.query.discards)
    if not found:
        nothing_yet(view)
    for finding in found:
        st.subheader(plain(finding.title), anchor=False)
        st.caption(plain(finding.explanation))
        shown, places = view.named(finding.table), dict.fromkeys(finding.table.columns, 2) | {"p": 4, "p_holm": 4}
        grid.show(shown, f"finding-{finding.name}", labels=LABELS, decimals=places)
        name = f"{view.campaigns[0]} {finding.name}"
        download_table(finding.table, name, key=f"download-{finding.name}", printed=printed(shown, LABELS, places))


def show_attributes(view: View) -> None:
    models = [name for name in view.project.filter_choices(view.campaigns, "model") if name != view.protocol.baseline]
    known = view.project.model_attributes()
    known = known[known["model"].isin(models)]
    attribute = "Parameters"
    if known.empty:
        st.info(
            "Does size pay? Once a manager gives each model a number, such as its parameters, a chart appears here."
        )
    else:
        attribute = url.one("Score against", "attribute", known["attribute"].unique().tolist(), width=280)
        result = view.result("report", by=("model",))
        table = known[known["attribute"] == attribute].merge(result.table, on="model")
        if table.empty:
            nothing_yet(view)
        else:
            figure = figures.against(table, attribute, result.measure, view.palette())
            view.chart(figure, "against", table)
            st.caption(result.method)
            download_table(table, f"{view.campaigns[0]} {attribute}", key="download-against")
    if (identity := auth.staff()) and identity.role == "manager":
        _edit(view, attribute, models, known)


def _edit(view: View, attribute: str, models: list[str], known: pd.DataFrame) -> None:
    with st.expander("Enter the numbers", expanded=known.empty):
        attribute = st.text_input("What they measure", attribute, width=280)
        own = known[known["attribute"] == attribute]
        values = dict(zip(own["model"], own["value"].map("{:,.15g}".format), strict=True))
        with st.form("attribute", border=False, width=420):
            typed = {
                model: st.text_input(plain(model), values.get(model, ""), placeholder="Such as 220M or 7B")
                for model in models
            }
            if st.form_submit_button("Save", type="primary"):
                with explained(lasting=True):
                    view.project.set_model_attribute(attribute, typed)
                    url.put("attribute", [attribute.strip()])
                    st.rerun()
