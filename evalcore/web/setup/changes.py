"""Changes to a running campaign: its people, its texts and its state."""

import streamlit as st

from evalcore.api.project import Project
from evalcore.campaigns.changes.effects import wanting
from evalcore.errors import listing
from evalcore.formats import language_names
from evalcore.numbers import counted
from evalcore.web.oversight.times import relative
from evalcore.web.people.directory import person_buttons
from evalcore.web.setup.names import ask_evaluators
from evalcore.web.setup.previews import changes_made, offer
from evalcore.web.widgets import explained, plain

_STATES = {
    "open": "Evaluators can work.",
    "paused": "Evaluators are asked to come back later. What was already on their screens still counts.",
    "closed": "The round is over. Answers that still arrive are kept, but do not count.",
    "archived": "The round is closed, and stands at the end of every list.",
}


def change_state(project: Project, campaign: str, state: str, *, is_imported: bool) -> None:
    states = ["closed", "archived"] if is_imported else list(_STATES)
    chosen = st.segmented_control(
        "State", states, default=state, required=True, format_func=str.capitalize, key=f"state-{campaign}-{state}"
    )
    if chosen != state:
        with explained():
            project.set_state(campaign, chosen)
            st.rerun()
    st.caption("This campaign holds imported judgments, so it has no links or plan." if is_imported else _STATES[state])


def change_people(project: Project, campaign: str) -> None:
    team, spoken = project.progress(campaign, "evaluator"), project.progress(campaign)["language"]
    is_dealt = project.protocol(campaign).settings.assignment == "fixed"
    if sentence := wanting(project.shortfall(campaign)):
        st.warning(sentence, icon=":material/group_add:")
        # Every change deals its own work, so there is something to deal only if the server stopped during one.
        if is_dealt and project.preview_change(campaign, "deal_missing").handed_out:
            offer(project, campaign, "Assign them now", "The work is assigned.", "deal_missing", {})
    if is_dealt and len(idle := team.query("state == 'no_work'")["evaluator"]):
        st.info(f"No work is left for {plain(listing(idle))}. To give them some, add segments or models.")
    adding, changing = st.columns(2, gap="large")
    with adding:
        st.subheader("Add evaluators", anchor=False)
        fields, button, listed = st.container(), st.container(), st.container()
        with fields:
            names = ask_evaluators(project, "Names", key=f"newcomers-{changes_made()}", listed_in=listed)
            language = (
                st.selectbox("Their language", spoken, format_func=language_names.label) if len(spoken) > 1 else None
            )
        arguments = {"evaluators": names, "language": language} if names else None
        who = counted(names, "evaluator") if isinstance(names, int) else plain("; ".join(names[:12]))
        with button:
            outcome = f"Added {who}. Each has a link under Links."
            offer(project, campaign, "Add", outcome, "add_evaluators", arguments, lacking="Type their names first.")
    with changing:
        st.subheader("Someone left, came back or lost their link", anchor=False)
        statuses = dict(zip(team["evaluator"], team["status"], strict=True))
        linked = list(statuses).index(asked) if (asked := st.query_params.get("evaluator", "")) in statuses else None
        name = st.selectbox("Evaluator", statuses, index=linked, placeholder="Choose who", key=f"who-{changes_made()}")
        if name is None:
            return
        if statuses[name] in ("left", "turned_down"):
            st.caption("They are off this campaign. If they return, they get back what nobody has finished meanwhile.")
            label, outcome, change = "Bring them back", "is back", "return_evaluator"
        else:
            st.caption("If they have dropped out, their judgments still count, and you can bring them back.")
            label, outcome, change = "Give their remaining work to the others", "has left the campaign", "reassign"
        offer(project, campaign, label, f"{plain(name)} {outcome}.", change, {"evaluator": name})
        person_buttons(project, campaign, name)


def change_texts(project: Project, campaign: str) -> None:
    own, turn = project.campaign_datasets(campaign), f"{campaign}-{changes_made()}"
    spoken = project.datasets().set_index("dataset")["language"]
    segments, models = st.columns(2, gap="large")
    with segments:
        st.subheader("Add segments", anchor=False)
        dataset = st.selectbox(
            "From the dataset", sorted(spoken.index, key=lambda name: name not in own), index=None,
            format_func=lambda name: f"{name} ({language_names.label(spoken[name])})", key=f"dataset-{turn}",
        )  # fmt: skip
        count = st.number_input(
            "How many segments", 1, value=None, placeholder="All that are left", key=f"count-{turn}"
        )
        arguments = {"dataset": dataset, "count": count} if dataset else None
        offer(
            project,
            campaign,
            "Add segments",
            "The segments are added. You can undo this under History.",
            "add_segments",
            arguments,
        )
    with models:
        st.subheader("Add models", anchor=False)
        unjudged = project.unjudged_models(campaign)
        hint = "Choose one or more" if unjudged else "Import their outputs under Data first"
        added = st.multiselect("Models", unjudged, placeholder=hint, key=f"added-{turn}")
        offer(
            project, campaign, "Add models", "The models are added.", "add_models", {"models": added} if added else None
        )
        st.subheader("Remove models", anchor=False)
        removed = st.multiselect(
            "Models to remove", project.judged_models(campaign), key=f"removed-{turn}",
            placeholder="Any that nobody has judged yet",
        )  # fmt: skip
        offer(
            project,
            campaign,
            "Remove models",
            "The models are removed.",
            "remove_models",
            {"models": removed} if removed else None,
        )


def show_history(project: Project, campaign: str) -> None:
    made = project.changes(campaign)
    if made.empty:
        st.info("The work has not been changed since the launch. Changes will be listed here, where you can undo them.")
        return
    st.write("You can undo a change so long as nobody has judged what it added. Exclusions are under **Review**.")
    labels = {change: f"{plain(what)} · {relative(at)}" for change, what, at in made.head(50).itertuples(index=False)}
    key = f"undo-{campaign}-{changes_made()}"
    chosen = st.radio("Changes, newest first", labels, index=None, format_func=labels.__getitem__, key=key)
    offer(
        project,
        campaign,
        "Undo this change",
        "The change is undone.",
        "undo_change",
        {"change": int(chosen)} if chosen else None,
    )
