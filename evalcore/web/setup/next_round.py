"""The form for a round like an earlier one. With the new model's outputs uploaded, everything else has an answer."""

import streamlit as st

from evalcore.api.project import Project
from evalcore.campaigns.design.feasibility import Unmet
from evalcore.campaigns.design.next_round import NextRound
from evalcore.errors import listing
from evalcore.protocols.base import Json
from evalcore.protocols.settings import CODES
from evalcore.web import url
from evalcore.web.setup.goal import goal_form
from evalcore.web.setup.launching import launch_form
from evalcore.web.setup.names import choose_evaluators
from evalcore.web.setup.plan import show_plan, show_unmet
from evalcore.web.upload import dataset_upload
from evalcore.web.widgets import explained, plain


def choose_earlier(project: Project) -> str | None:
    """The campaign that the URL names as `like`. There is nothing to choose before the first one."""
    names = list(project.campaigns()["campaign"])
    if not names:
        return None
    state, asked = st.session_state, st.query_params.get("like")
    state["like"] = asked if asked in names else None
    return st.selectbox(
        "Repeat an earlier campaign with a new model", names, None, key="like", width=420,
        placeholder="No, set up a new one", on_change=lambda: url.put("like", [*filter(None, [state["like"]])]),
        help="The next round takes its segments, settings and people. Only the outputs that changed are judged.",
    )  # fmt: skip


def link_to_next_round(campaign: str) -> None:
    st.page_link(
        "pages/new_campaign.py", label="Next round like this", icon=":material/replay:",
        query_params={"like": campaign},
        help="Compare a new model with the present one. Only the outputs that changed are judged.",
    )  # fmt: skip


def next_round_form(project: Project, like: str) -> None:
    with explained(stop=True):
        usual = project.next_round_choices(like)
    st.header("1. New model", anchor=False)
    models, baseline = _choose_models(project, like, usual)
    if not models:
        return
    st.header("2. Evaluators", anchor=False)
    evaluators, settings = _choose_team(project, like, usual)
    st.header("3. Plan", anchor=False)
    settings |= goal_form(project.protocol(like), f"goal-after-{like}")
    mends: Json = st.session_state.setdefault(f"mends-{like}-{models}-{evaluators}", {})
    design = (like, models, baseline, evaluators, settings | mends)
    with explained():
        try:
            with st.spinner("Making the plan…"):
                plan = project.plan_next_round(*design)
        except Unmet as unmet:
            show_unmet(unmet, mends.update)
            return
        st.write(f"The method, instructions and checks are those of **{plain(like)}**.")
        show_plan(project, plan, mends.update)
        name = f"{listing([model for model in models if model != baseline], 3)} against {baseline}"
        launch_form(project, name, lambda name: project.create_next_round(name, *design), f"name-after-{like}")


def _choose_models(project: Project, like: str, usual: NextRound) -> tuple[list[str], str | None]:
    row = st.container(horizontal=True, gap="medium")
    with st.expander("Upload a new model's outputs", expanded=True):
        if dataset_upload(project, f"next-{like}", into=usual.datasets):
            st.rerun()
    with row:
        # An import changes the key, so that its model is chosen.
        models = st.multiselect(
            "Models to evaluate", usual.models, usual.new_models, key=f"candidates-{like}-{usual.new_models}",
            placeholder="Upload its outputs below" if not usual.new_models else "Choose one or more", width=420,
        )  # fmt: skip
        if not models:
            return [], None
        offered = project.next_round_choices(like, models).baseline
        baseline = st.selectbox(
            "Baseline", usual.models, usual.models.index(offered) if offered else None, width=320,
            key=f"baseline-{like}-{offered}", help="The model in use now, with which the new one is compared.",
        )  # fmt: skip
    return models, baseline


def _choose_team(project: Project, like: str, usual: NextRound) -> tuple[int | list[str], Json]:
    staying: list[str] = []
    if usual.evaluators:
        staying = st.multiselect("The same people as before", usual.evaluators, usual.evaluators, key=f"staying-{like}")
        st.caption("They find the new work under the link that they already have.")
    earlier = project.protocol(like).settings
    if places := earlier.join_limit:
        st.write(f"The round gets an open link of its own, with {places:,} places.")
    if any(getattr(earlier, name) for name in CODES):
        st.write("It gets new completion codes, which you see after the launch. Enter them on your crowd platform.")
    spoken = list(project.datasets().set_index("dataset").loc[usual.datasets, "language"].unique())
    with st.expander("Bring in other people", expanded=not usual.evaluators and not places):
        added, settings = choose_evaluators(project, spoken, "New evaluators")
    if isinstance(added, int):
        return (added if not staying else staying + [f"newcomer-{number + 1}" for number in range(added)]), settings
    return list(dict.fromkeys([*staying, *added])), settings
