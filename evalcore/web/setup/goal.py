"""What a round is for, and how much may be spent on it."""

import streamlit as st

from evalcore.protocols.base import AnyProtocol, Json
from evalcore.protocols.settings import Settings
from evalcore.web.scheme.fields import edit
from evalcore.web.scheme.schema import fields_of

_GOALS = {"rank": "Rank all models", "best": "Find the best", "gate": "Decide the gate"}
_MEANINGS = {
    "rank": "Every model is judged on the same segments.",
    "best": "Most of the work goes to the models that could be the best, so the others get only rough scores.",
    "gate": "Only texts that differ from the baseline's are judged, until each candidate passes or fails.",
}


def goal_form(protocol: AnyProtocol, key: str) -> Json:
    if protocol.once_per_segment:
        return {}
    fields, settings = fields_of(Settings), protocol.settings
    goals = [goal for goal in _GOALS if goal != "best" or protocol.rates_outputs_singly]
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        start = goals.index(settings.goal) if settings.goal in goals else 0
        goal = st.selectbox("Goal", goals, start, _GOALS.__getitem__, key=f"{key}.goal", width=220)
        chosen: Json = {"goal": goal}
        for name in ("budget", "budget_hours"):
            with st.container(width=220):
                chosen[name] = edit(fields[name], getattr(settings, name), f"{key}.{name}", "No limit")
        is_adaptive = goal != "rank" or chosen["budget"] or chosen["budget_hours"] or settings.is_adaptive
        if is_adaptive:
            name = "stop_when_settled"
            chosen[name] = edit(fields[name], settings.stop_when_settled, f"{key}.{name}")
    if is_adaptive:
        st.caption(_MEANINGS[goal])
    return chosen
