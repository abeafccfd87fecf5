"""The form for a running campaign's settings. Edits that are not saved yet outlast a visit to another tab or page."""

from contextlib import suppress

import streamlit as st

from evalcore import protocols
from evalcore.api.project import Project
from evalcore.campaigns.changes.settings import ADJUSTABLE, WORKLOAD
from evalcore.errors import InvalidInput
from evalcore.protocols.base import Json
from evalcore.web.downloads import File, download_file
from evalcore.web.scheme import scheme_editor
from evalcore.web.setup.design import changed, design_form
from evalcore.web.setup.goal import goal_form
from evalcore.web.setup.previews import preview
from evalcore.web.widgets import done, explained


def is_being_edited(campaign: str) -> bool:
    """If so, the form must be drawn even behind another tab, as the click on that tab may carry the last edit."""
    return f"save-{campaign}" in st.session_state or bool(st.session_state.get(f"unsaved-{campaign}"))


def change_settings(project: Project, campaign: str) -> bool:
    """Returns whether there are edits that have not been saved."""
    state, protocol = st.session_state, project.protocol(campaign)
    saved, key = protocol.settings.model_dump(), f"{campaign}-{state.get('settings_drawn', 0)}"
    if f"save-{campaign}" not in state:  # Streamlit has forgotten the form, which starts again from the edits
        state[f"resumed-{campaign}"] = state.get(f"unsaved-{campaign}", {})
    edits: Json = dict(state.get(f"resumed-{campaign}", {}))
    with suppress(InvalidInput):
        protocol = protocols.bind(protocol.name, saved | edits)

    st.caption("A change to the scoring applies to past judgments too. The answers themselves are never touched.")
    edits |= scheme_editor(protocol, f"scheme-{key}", project.example(campaign), protocol.plan_settings)
    if protocol.settings.is_adaptive:
        st.subheader("Goal and budget", anchor=False)
        edits |= goal_form(protocol, f"goal-{key}")
    with st.expander("Checks, limits and statistics"):
        edits |= design_form(protocol, f"design-{key}", ADJUSTABLE)
    edits = changed(saved, edits)
    with suppress(InvalidInput):  # the form could not start from settings that are refused
        protocols.bind(protocol.name, saved | edits)
        state[f"unsaved-{campaign}"] = edits

    # A field sends its text when the mouse goes down on the button, which must then neither move nor be disabled.
    with st.container(horizontal=True, vertical_alignment="center"):
        saving = st.button("Save changes", type="primary", key=f"save-{campaign}")
        download_file(
            "Download the settings",
            lambda: File("settings.toml", project.settings_toml(campaign).encode()),
            help="With the same data and evaluators, this file gives the same plan again",
        )
        if edits:
            st.button("Discard changes", on_click=_start_afresh, args=(campaign,))
            st.caption("Your changes are not saved yet.")
    if saving and not edits:
        st.info("Nothing has been changed.")
    elif saving:
        with explained(), st.spinner("Saving…"):
            project.update_settings(campaign, edits)
            _start_afresh(campaign)
            done("Saved.")
    elif planned := {name: edits[name] for name in WORKLOAD if name in edits}:
        preview(project, campaign, "update_settings", {"changes": planned})
    return bool(edits)


def _start_afresh(campaign: str) -> None:
    state = st.session_state
    state[f"unsaved-{campaign}"], state[f"resumed-{campaign}"] = {}, {}
    state["settings_drawn"] = state.get("settings_drawn", 0) + 1
