"""Shows a plan before launch, or why there is none."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from evalcore import text
from evalcore.api.project import Project
from evalcore.campaigns.design.feasibility import Unmet
from evalcore.campaigns.design.plans import Plan
from evalcore.campaigns.monitoring.effort import money
from evalcore.numbers import duration
from evalcore.protocols.base import Item, Json
from evalcore.protocols.settings import Settings
from evalcore.web.setup.design import UNSET
from evalcore.web.widgets import plain

Adopt = Callable[[Json], None]


def show_unmet(unmet: Unmet, adopt: Adopt) -> None:
    st.warning(plain(unmet), icon=":material/warning:")
    if unmet.nearest:
        offer = "; ".join(
            f"{Settings.model_fields[name].title}: {_spoken(name, value)}" for name, value in unmet.nearest.items()
        )
        st.write(f"The nearest design that fits changes this: **{plain(offer)}**.")
        st.button("Use the nearest design", on_click=adopt, args=(unmet.nearest,))


def _spoken(name: str, value: object) -> str:
    if value is None:
        return UNSET.get(name, "not set").lower()
    if isinstance(value, list):
        return ", ".join(map(str, value)) or "none"
    return ("no", "yes")[value] if isinstance(value, bool) else str(value)


def show_plan(project: Project, plan: Plan, adopt: Adopt) -> None:
    with st.container(horizontal=True, gap="medium"):
        st.metric("Segments", f"{plan.segments:,}", width="content", help="Sentences, or records of data")
        st.metric("Models", len(plan.models), width="content")
        st.metric("Evaluators", len(plan.shares), width="content")
        st.metric("Judgments", f"{plan.judgments:,}", width="content", help="One person's answer for one text")
        st.metric("Total time", duration(plan.effort.hours_left), width="content", help="Everyone's active time")
        if (cost := plan.effort.cost_left) is not None:
            st.metric("Cost", money(cost), width="content", help="At the pay rates under Team and backups → People")
    for sentence in plan.savings:
        st.success(plain(sentence), icon=":material/savings:")
    st.caption(f"{plan.effort.pace.sentence} {plan.effort.caveat}")
    # The estimate assumes that every segment is judged, and that the models differ in each.
    is_plain = plan.settings["assignment"] != "adaptive" and not (plan.settings["baseline"] and plan.saved)
    if is_plain and len(plan.models) > 1:
        power = project.detectable_difference(plan.segments, plan.settings["judgments_per_item"])
        st.caption(plain(power.iloc[0]["sentence"]))
    for blank in plan.blanks:
        st.warning(plain(blank), icon=":material/warning:")
    for reason in plan.left_out:
        st.caption(f"Left out: {plain(reason)}")
    if not plan.judgments:
        st.info("The models give the same texts throughout, so nobody has anything to judge.")
    elif plan.settings["assignment"] == "adaptive":
        st.write("The work is handed out a little at a time to suit the goal. These figures are the most it can take.")
    elif plan.settings["assignment"] == "pool":
        st.write("The work waits in a shared pool, and each person takes a little at a time.")
    elif plan.settings["qualification"]:
        st.write("These people are candidates. The work is shared among those you admit after the test.")
    else:
        labels = {"evaluator": "Evaluator", "screens": "Screens", "judgments": "Judgments that count"}
        shares = plan.shares if plan.shares["other"].any() else plan.shares.drop(columns="other")
        st.dataframe(shares, hide_index=True, column_config=labels | {"other": "Practice and checks"})
        if idle := int((plan.shares["screens"] == 0).sum()):
            st.warning(f"There is too little work to go round: {idle} of these people would get none.")
    gapped = [screen[0] for screen in plan.examples if "keys" in screen[0].setup]
    if gapped:
        _show_gaps(gapped, plan.segments)
        st.button("Draw again", icon=":material/casino:", on_click=adopt, args=({"seed": plan.settings["seed"] + 1},))


def _show_gaps(items: list[Item], segments: int) -> None:
    share = sum(len(item.setup["keys"]) for item in items) / sum(text.word_count(item.references[0]) for item in items)
    which = "these sentences" if len(items) == segments else f"these first {len(items)} sentences"
    st.write(f"**The gaps.** They take {share:.1%} of the words in {which}.")
    rows = [("_____".join(item.setup["pieces"]), ", ".join(item.setup["keys"])) for item in items]
    table = pd.DataFrame(rows, columns=["Sentence", "Missing words"])
    widths = {"Sentence": st.column_config.Column(width=600)}
    st.dataframe(table, hide_index=True, height=min(370, 37 + 66 * len(rows)), row_height=66, column_config=widths)
