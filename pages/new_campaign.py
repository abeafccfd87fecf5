"""From a file to evaluators' links."""

from contextlib import suppress

import streamlit as st

from evalcore import protocols
from evalcore.campaigns.design import settings_file
from evalcore.campaigns.design.feasibility import Unmet
from evalcore.errors import InvalidInput
from evalcore.protocols.base import AnyProtocol, Json
from evalcore.web import auth
from evalcore.web.internals import end_page
from evalcore.web.scheme import scheme_editor
from evalcore.web.setup import choices, design, drafts, next_round
from evalcore.web.setup.calibration import calibration_form
from evalcore.web.setup.function_words import function_words_form
from evalcore.web.setup.goal import goal_form
from evalcore.web.setup.launching import launch_form
from evalcore.web.setup.names import choose_evaluators
from evalcore.web.setup.plan import show_plan, show_unmet
from evalcore.web.widgets import explained, heading

project = auth.require("manager")
heading(
    "New campaign",
    "A campaign is one round of evaluation. Choose the data, a method and the evaluators, who each get a link.",
)
drafts.restore()
state = st.session_state
by_preset: dict[str, Json] = state["drafts"]


def start_from(preset: str, settings: Json) -> None:
    """Redraw the forms with these settings in place of the preset's."""
    if "models" in settings:
        state["wanted_models"] = settings["models"] or []
    by_preset[preset] = {name: value for name, value in settings.items() if name != "models"}
    state["redrawn"] = state.get("redrawn", 0) + 1


def usable(preset: str, settings: Json) -> AnyProtocol | None:
    with suppress(InvalidInput):
        return protocols.from_preset(preset, settings)
    return None


def load_settings() -> None:
    with explained():
        if upload := state["settings_file"]:
            named, settings = settings_file.read(upload.getvalue())
            protocols.from_preset(named or state["preset"], settings)
            state["wanted_preset"] = named
            start_from(named or state["preset"], settings)


if like := next_round.choose_earlier(project):
    next_round.next_round_form(project, like)
    end_page()

st.header("1. Data", anchor=False)
datasets = choices.choose_datasets(project)
if not datasets:
    end_page()
chosen = project.datasets().set_index("dataset").loc[datasets]
spoken = list(chosen["language"].unique())
models = sorted({model for names in chosen["models"] for model in names})
judged = choices.choose_models(models)

st.header("2. Method", anchor=False)
drafted = by_preset.get(state.get("preset", ""), {})
crowd = {name: value for name, value in drafted.items() if name in design.CROWD and value}
preset = state["preset"] = choices.choose_preset(spoken)
key = f"{preset}-{state.get('redrawn', 0)}"
if f"{key}.segments" not in state:  # Streamlit forgot the forms on a visit to another page or method
    state["adopted"] = by_preset.get(preset, crowd)
protocol = protocols.from_preset(preset, state["adopted"])
under_method = st.container()  # filled once the other settings are known

st.header("3. Evaluators", anchor=False)
evaluators, of_datasets = choose_evaluators(project, spoken)
crowd = design.crowd_form(protocol, key)

st.header("4. Plan", anchor=False)
settings = state["adopted"] | crowd | design.size_form(protocol, key, chosen["segments"].max())
settings |= goal_form(protocol, key)
with st.expander("Checks and other options"):
    settings |= design.design_form(protocol, key, elsewhere={*crowd, *design.GROUPS["Crowd"]})
    settings |= design.sources_form(protocol, key, judged or models, list(project.campaigns()["campaign"]))
    st.file_uploader("Or load a settings file", "toml", key="settings_file", on_change=load_settings)
# What can end the page is filled in last, because Streamlit forgets what was typed into a form that it does not draw.
calibration = st.expander("Calibration pairs (optional)") if protocol.rates_outputs_singly else None
with st.expander("Instructions, questions and translation"):
    designed = usable(preset, settings) or protocol
    settings |= scheme_editor(designed, key, project.dataset_example(datasets[0], preset))
if calibration:
    with calibration, explained(stop=True):
        settings |= calibration_form(protocol, key)

# What depends on the datasets stays out of the drafts, which outlast a change of dataset.
of_datasets["models"] = judged
if crowd["join_limit"] and settings.get("assignment", protocol.settings.assignment) == "fixed":
    of_datasets["assignment"] = "pool"
with under_method, explained(stop=True):
    if (protocol.settings.model_dump() | settings).get("stop_words", ()) is None:
        of_datasets |= function_words_form(project, dict(zip(datasets, chosen["language"], strict=True)))
    if protocol.settings.levels:
        with st.spinner("Working out the levels…"):
            needs = project.level_needs(datasets, preset, settings | of_datasets)
        settings |= design.level_form(protocol, key, needs)

if usable(preset, settings):
    by_preset[preset] = settings
drafts.keep()

if not evaluators and not settings.get("join_limit"):
    st.info("Name the evaluators, or say how many there are, to see the plan.")
    end_page()

with explained():
    try:
        with st.spinner("Making the plan…"):
            plan = project.plan_campaign(datasets, preset, evaluators, settings | of_datasets)
    except Unmet as unmet:
        show_unmet(unmet, lambda changes: start_from(preset, settings | changes))
        end_page()
    show_plan(project, plan, lambda changes: start_from(preset, settings | changes))
    launch_form(
        project,
        f"{datasets[0].partition('/')[0]}: {protocol.label}",
        lambda name: project.create_campaign(name, datasets, preset, evaluators, settings | of_datasets),
    )
