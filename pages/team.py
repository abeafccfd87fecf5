"""The people who run campaigns and evaluate, what has been changed, and the backups."""

import streamlit as st

from evalcore.web import admin, auth, tokens, url
from evalcore.web.people.directory import show_people
from evalcore.web.people.members import show_team
from evalcore.web.widgets import heading

project = auth.require("manager")
heading(
    "Team and backups",
    "Choose who manages campaigns, reads results and evaluates, and check that the work is backed up.",
)
tabs = {
    "Team": show_team,
    "People": show_people,
    "API tokens": tokens.show_tokens,
    "Backups": admin.show_backups,
    "Activity": admin.show_activity,
}
if "turn_to_person" in st.session_state:  # they have come from a campaign's page
    st.query_params["tab"] = "People"
url.tabs(tabs, project)
