"""How far the work has come, live."""

import streamlit as st

from evalcore.web import auth
from evalcore.web.downloads import download_table
from evalcore.web.oversight import progress
from evalcore.web.widgets import REFRESH_SECONDS, heading, open_tab, pick_campaign

project = auth.require("manager", "viewer")
heading("Progress", "How much is done, and when it should end. This page keeps itself up to date.")
campaign = pick_campaign(project)


def show_timesheet() -> None:
    st.caption(
        "For payment. It counts everything that people did, and only the time that they were active on the screen."
    )
    sheet = project.timesheet(campaign)
    labels = {name: name.replace("_", " ").capitalize() for name in sheet} | {
        "active_minutes": st.column_config.NumberColumn("Active minutes", format="%.1f"),
        "first_activity": st.column_config.DatetimeColumn("First active (UTC)", format="D MMM YYYY, HH:mm"),
        "last_activity": st.column_config.DatetimeColumn("Last active (UTC)", format="D MMM YYYY, HH:mm"),
    }
    st.dataframe(sheet, hide_index=True, column_config=labels, placeholder="", key="timesheet")
    download_table(sheet, "timesheet", key="download-timesheet")


@st.fragment(run_every=REFRESH_SECONDS)
def live() -> None:
    auth.require("manager", "viewer")
    open_tab(
        {
            "This campaign": lambda: progress.show_campaign(project, campaign),
            "All campaigns": lambda: progress.show_all(project),
            "Levels": lambda: progress.show_levels(project),
            "Time sheet": show_timesheet,
        }
    )


live()
