"""The count of a campaign's evaluators by organisation, and the form that records it."""

import re

import pandas as pd
import streamlit as st

from evalcore.api.project import Project
from evalcore.campaigns.monitoring.headcount import ALL_LANGUAGES, ORGANISATION
from evalcore.formats import language_names
from evalcore.text import as_heading
from evalcore.web import auth, grid, url
from evalcore.web.downloads import download_table
from evalcore.web.printing import printed
from evalcore.web.widgets import done, explained, plain

# As in GoURMET's BBC_Swahili_01.
_NAMED_AFTER_ORGANISATION = re.compile(r"([^\W_]+)_[^\W\d_]+_\d+")


def show(project: Project, campaign: str) -> None:
    known = project.evaluator_attributes(campaign)
    attributes = list(dict.fromkeys([*sorted(known["attribute"]), ORGANISATION]))
    attributes.sort(key=lambda name: name != ORGANISATION or name not in set(known["attribute"]))
    others = [name for name in project.campaigns()["campaign"] if name != campaign]
    with st.container(horizontal=True):
        by = url.one("Count by", "by", attributes, width=250) if len(attributes) > 1 else ORGANISATION
        added = url.several("Campaigns to add", "with", others, "None", width=420) if others else []
    table = project.headcount([campaign, *added], by)
    if table.empty:
        st.info("Evaluators are counted here once they have sent a judgment that counts.")
    else:
        st.caption(f"The number of evaluators whose judgments count, by language and {plain(by)}.")
        shown = table.assign(language=[n if n == ALL_LANGUAGES else language_names.label(n) for n in table["language"]])
        labels = {str(name): str(name) for name in table.columns[1:]}
        grid.show(shown, "headcount", labels=labels)
        download_table(table, f"{campaign} evaluators", key="headcount", printed=printed(shown, labels, 0))
    if (identity := auth.staff()) and identity.role == "manager" and st.button(f"Enter each evaluator's {plain(by)}"):
        stored = known[known["attribute"] == by]
        _edit(campaign, by, dict(zip(stored["evaluator"], stored["value"], strict=True)))


@st.dialog("Evaluators", width="medium")
def _edit(campaign: str, attribute: str, stored: dict[str, str]) -> None:
    project = auth.require("manager")
    names = list(project.progress(campaign, "evaluator")["evaluator"])
    values = [stored.get(name, "") if stored or attribute != ORGANISATION else _suggested(name) for name in names]
    with st.form("attribute", border=False):
        st.caption("Type the values, or paste a column from a spreadsheet. Viewers can see them.")
        typed = st.data_editor(
            pd.DataFrame({"name": names, "value": values}, dtype=str), hide_index=True, disabled=["name"],
            column_config={"name": "Evaluator", "value": as_heading(attribute)}, placeholder="",
        )  # fmt: skip
        if st.form_submit_button("Save", type="primary"):
            with explained(lasting=True):
                given = dict(zip(names, typed["value"].fillna(""), strict=True))
                project.set_evaluator_attribute(campaign, attribute, given)
                done("Saved.")


def _suggested(name: str) -> str:
    return found[1] if (found := _NAMED_AFTER_ORGANISATION.fullmatch(name)) else ""
