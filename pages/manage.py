"""A campaign's links, and every change that can be made to it while it runs."""

import streamlit as st

from evalcore import protocols
from evalcore.web import auth, url
from evalcore.web.internals import end_page
from evalcore.web.setup import changes, settings
from evalcore.web.setup.links import show_links
from evalcore.web.setup.next_round import link_to_next_round
from evalcore.web.widgets import heading, pick_campaign

project = auth.require("manager")
heading("Links and settings", "Send out the links, and change a campaign while it runs.")
with st.container(horizontal=True, vertical_alignment="bottom"):
    with st.container(width=420):
        campaign = pick_campaign(project)
    about = project.campaigns().set_index("campaign").loc[campaign]
    if about["preset"] in protocols.preset_names():
        link_to_next_round(campaign)

changes.change_state(project, campaign, str(about["state"]), is_imported=bool(about["imported"]))
if about["imported"]:
    settings.change_settings(project, campaign)
    end_page()

sections = {
    "Links": show_links,
    "People": changes.change_people,
    "Segments and models": changes.change_texts,
    "Settings": None,
    "History": changes.show_history,
}
opened, tabs = url.linked_tabs(list(sections))
has_edits = False
if opened == "Settings" or settings.is_being_edited(campaign):
    with tabs["Settings"]:
        has_edits = settings.change_settings(project, campaign)
if show := sections[opened]:
    with tabs[opened]:
        if has_edits:
            st.warning("Your changes under **Settings** are not saved yet.", icon=":material/edit:")
        show(project, campaign)
