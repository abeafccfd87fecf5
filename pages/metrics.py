import streamlit as st

from evalcore.web import auth, widgets
from evalcore.web.automatic import agreement, beside, scores

project = auth.require("manager", "viewer")
widgets.heading(
    "Automatic metrics", "Quick scores from comparing each output with a human reference, and how far to trust them."
)

VIEWS = {"Scores": scores.show, "Agreement with people": agreement.show, "Side by side": beside.show}
for tab, show in zip(
    st.tabs(list(VIEWS), key="tab", on_change="rerun", bind="query-params"), VIEWS.values(), strict=True
):
    if tab.open:
        with tab, widgets.explained():
            show(project)
