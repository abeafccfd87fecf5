"""Changes to a running campaign: its people, its texts, its settings and its state."""

import streamlit as st

from evalcore.api.project import Project
from evalcore.campaigns.changes.settings import ADJUSTABLE
from evalcore.errors import listing
from evalcore.web.people.directory import person_buttons
from evalcore.web.scheme import scheme_editor
from evalcore.web.setup.design import design_form
from evalcore.web.setup.names import ask_evaluators
from evalcore.web.widgets import done, explained, language_label, plain

_DEALING = "Sharing out the work…"
_STATES = {
    "open": "Evaluators can work.",
    "paused": "Evaluators are asked to come back later. What was already on their screens still counts.",
    "closed": "The round is over. Answers that still arrive are kept, but do not count.",
    "archived": "Closed, and moved to the end of every list.",
}


def change_state(project: Project, campaign: str, state: str) -> None:
    chosen = st.segmented_control(
        "State", _STATES, default=state, required=True, format_func=str.capitalize, key=f"state-{campaign}-{state}"
    )
    if chosen != state:
        project.set_state(campaign, chosen)
        st.rerun()
    st.caption(_STATES[state])


def change_people(project: Project, campaign: str) -> None:
    progress = project.progress(campaign)
    is_dealt = project.protocol(campaign).settings.assignment == "fixed"
    if (waiting := progress["unassigned"].sum()) and is_dealt:
        st.warning(f"{waiting:,} judgments have no evaluator. Deal them to the present team, or add someone.")
        if st.button("Deal them now"):
            with explained(), st.spinner(_DEALING):
                project.deal_missing(campaign)
                done("Dealt, as far as the present team may take them.")
    idle = project.progress(campaign, "evaluator").query("status == 'active' and total == 0")["evaluator"]
    if len(idle) and is_dealt:
        st.info(f"No work is left for {plain(listing(idle))}. To give them some, add segments or models.")
    adding, changing = st.columns(2, gap="large")
    with adding:
        st.subheader("Add evaluators", anchor=False)
        names = ask_evaluators(project, "Names")
        spoken = progress["language"]
        language = st.selectbox("Their language", spoken, format_func=language_label) if len(spoken) > 1 else None
        if st.button("Add", disabled=not names):
            with explained(), st.spinner(_DEALING):
                project.add_evaluators(campaign, names, language)
                done("Added. Their links are under Links.")
    with changing:
        _change_one(project, campaign)


def _change_one(project: Project, campaign: str) -> None:
    st.subheader("Someone left, or lost their link", anchor=False)
    names = project.progress(campaign, "evaluator")["evaluator"]
    name = st.selectbox("Evaluator", names, index=None, placeholder="Choose who")
    if name is None:
        return
    with explained():
        if st.button("Give their remaining work to the others", help="For a drop-out. Their judgments still count."):
            with st.spinner(_DEALING):
                project.reassign(campaign, name)
            done(f"{plain(name)} has left the campaign.")
    person_buttons(project, campaign, name)


def change_texts(project: Project, campaign: str) -> None:
    datasets = project.datasets().set_index("dataset")
    segments, models = st.columns(2, gap="large")
    with segments, explained():
        st.subheader("Add segments", anchor=False)
        dataset = st.selectbox("From the dataset", datasets.index, index=None)
        count = st.number_input("How many", min_value=1, value=None, placeholder="All that are left")
        if st.button("Add segments", disabled=dataset is None) and dataset:
            with st.spinner(_DEALING):
                done(f"Added {project.add_segments(campaign, dataset, count):,} segments.")
    with models, explained():
        st.subheader("Add models", anchor=False)
        unjudged = project.unjudged_models(campaign)
        chosen = st.multiselect(
            "Models",
            unjudged,
            placeholder="Choose one or more" if unjudged else "Import their outputs under Data first",
        )
        if st.button("Add models", disabled=not chosen):
            with st.spinner(_DEALING):
                project.add_models(campaign, chosen)
            done("Added, and dealt to the evaluators.")


def change_settings(project: Project, campaign: str) -> None:
    protocol = project.protocol(campaign)
    st.caption("A change to the scoring applies to past judgments too. The answers themselves are never touched.")
    changes = scheme_editor(protocol, f"scheme-{campaign}", project.example(campaign), protocol.plan_settings)
    with st.expander("Checks, limits and statistics"):
        changes |= design_form(protocol, f"design-{campaign}", ADJUSTABLE)
    with st.container(horizontal=True):
        saving = st.button("Save changes", type="primary", disabled=not changes)
        st.download_button(
            "Download the settings", project.settings_toml(campaign), "settings.toml", on_click="ignore",
            icon=":material/download:", help="With the same data and evaluators, this file gives the same plan again",
        )  # fmt: skip
    if saving:
        with explained(), st.spinner("Saving…"):
            project.update_settings(campaign, changes)
            done("Saved.")
