"""Whether a new model may replace the old one, what changed, and the trend over releases; live."""

from dataclasses import replace

import streamlit as st

from evalcore.web import auth, url
from evalcore.web.live import live
from evalcore.web.release import changes, trend
from evalcore.web.release.controls import choose
from evalcore.web.setup.next_round import link_to_next_round
from evalcore.web.widgets import explained, heading

project = auth.require("manager", "viewer")
heading("Releases", "Is a new model safe to ship? The candidate is compared with the baseline that it would replace.")
chosen = choose(project)
if (identity := auth.staff()) and identity.role == "manager":
    link_to_next_round(chosen.view.campaigns[0])


def show() -> None:
    release = replace(chosen, view=replace(chosen.view, project=auth.require("manager", "viewer")))
    with explained():
        sections = {}
        if release.view.query.pair:
            changes.show_verdict(release)
            sections["Where it changed"] = changes.show_slices
            if release.view.measure.has_errors:
                sections["New and fixed errors"] = changes.show_errors
            sections["Segments"] = changes.show_segments
        else:
            st.info("This campaign has one model, so there is nothing to compare it with.")
        url.tabs(sections | {"Trend": trend.show}, release)


live(show)
