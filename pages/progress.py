"""The first page: where every open round stands, or one campaign in detail. It is live."""

import streamlit as st

from evalcore.web import auth, url
from evalcore.web.live import live
from evalcore.web.oversight import organisations, progress
from evalcore.web.oversight.rounds import show_round
from evalcore.web.widgets import heading, pick_campaign

project = auth.require("manager", "viewer")
heading("Progress", "Where each round stands, and what needs attention. This page keeps itself up to date.")


def show_every_round() -> None:
    tabs = {"Open rounds": progress.show_open, "All campaigns": progress.show_all, "Levels": progress.show_levels}
    url.tabs(tabs, auth.require("manager", "viewer"))


def show_one(campaign: str) -> None:
    project = auth.require("manager", "viewer")
    show_round(project, project.overview(campaign)[0], with_link=False)
    tabs = {
        "Evaluators": progress.show_evaluators,
        "Time sheet": progress.show_timesheet,
        "Organisations": organisations.show,
    }
    url.tabs(tabs, project, campaign)


if "campaign" in st.query_params or project.campaigns().empty:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width=420):
            chosen = pick_campaign(project)
        st.page_link("pages/progress.py", label="All open rounds", icon=":material/arrow_back:")
    live(lambda: show_one(chosen))
else:
    live(show_every_round)
