"""The last step of setting a campaign up: its name, and the button that launches it."""

from collections.abc import Callable

import streamlit as st

from evalcore.api.project import Project
from evalcore.web.setup import drafts
from evalcore.web.upload_parts import unused


def launch_form(project: Project, usual_name: str, create: Callable[[str], object], key: str = "name-new") -> None:
    """The name follows the choices above it until the manager has typed their own."""
    state, offered = st.session_state, unused(usual_name, list(project.campaigns()["campaign"]))
    if state.get(key, "") in ("", state.get(f"{key}-offered")):
        state[key] = offered
    state[f"{key}-offered"] = offered
    name = st.text_input("Campaign name", key=key, width=420, persist_state="session")
    drafts.keep()
    if st.button("Launch and get the links", type="primary", key="launch"):
        with st.spinner("Sharing out the work…"):
            create(name)
        drafts.forget()
        st.switch_page("pages/manage.py", query_params={"campaign": name.strip()})
