"""Whether a judge can be trusted on a campaign."""

import pandas as pd
import streamlit as st

from evalcore.api.project import Project
from evalcore.errors import InvalidInput, NotAllowed
from evalcore.judges.audit import tables
from evalcore.judges.audit.auditing import Audit
from evalcore.web import charts, grid, url
from evalcore.web.automatic.controls import one_language, row
from evalcore.web.downloads import download_table
from evalcore.web.widgets import plain

_BOXES = {"no": st.error, "unknown": st.info, "as_an_aid": st.warning, "as_an_evaluator": st.success}


def show(project: Project, campaign: str) -> None:
    try:
        audit = _chosen(project, campaign)
    except (InvalidInput, NotAllowed) as reason:
        st.info(plain(reason))
        return
    _BOXES[audit.trust](plain(audit.verdict))
    for note in audit.notes:
        st.caption(plain(note))
    _heading("Agreement with people", "The correlation of scores for the same outputs, with its 95% interval.")
    grid.show(tables.agreement(audit.table, by_type=False), "audit-agreement")
    table = one_language(audit.table)
    if len(audit.reasons) > 1:
        st.caption(plain(audit.reasons[table["language"].iloc[0]]))
    _heading("What it is worth", "A control variate narrows the intervals of human scores, and never replaces them.")
    _grid(tables.listed(table, "worth"), "audit-worth")
    _bias(table, audit)
    if len(by_type := tables.agreement(table, by_type=True)):
        whose = "the judge's penalty for it" if "Judge's penalty" in by_type else "the judge's overall score"
        _heading("Agreement by error type", f"People's penalty for each type of error, against {whose}.")
        _grid(by_type, "audit-types")
    download_table(audit.table, f"{campaign} audit")


def _chosen(project: Project, campaign: str) -> Audit:
    judges = project.judges(campaign)["judge"].tolist()
    if not judges:
        return project.audit_judge(campaign)  # which says what is missing
    measures = {measure.name: measure.label for measure in project.protocol(campaign).measures()}
    with row():
        judge = url.one("Judge", "judge", judges, width=420)
        measure = url.one("Human measure", "measure", list(measures), lambda name: measures[name], width=280)
    return project.audit_judge(campaign, judge, measure)


def _bias(table: pd.DataFrame, audit: Audit) -> None:
    _heading("Bias", "Where the judge leans one way more than people do. An interval that includes 0 shows no bias.")
    is_model = table["figure"] == "model"
    if is_model.any():
        models = table[is_model].rename(columns={"subject": "model", "value": "score"})
        scale = "points" if audit.same_scale else "the judge's own points"
        figure = charts.intervals(models, "model", f"Overrated next to the average model, in {scale}")
        figure.add_vline(0, line_color=charts.NEUTRAL, line_width=1)
        charts.show(figure, "audit-models")
    _grid(tables.listed(table[~is_model], "bias"), "audit-bias")
    if not table["figure"].eq("first_judge").any():
        st.caption("Bias by position is measured only where a judge has compared pairs.")


def _heading(title: str, about: str) -> None:
    st.subheader(title, anchor=False)
    st.caption(about)


def _grid(table: pd.DataFrame, key: str) -> None:
    if len(table):
        grid.show(table.drop(columns="Language"), key)
