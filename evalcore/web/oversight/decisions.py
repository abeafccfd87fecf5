"""The form in which a lead decides each error and score of one output."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from evalcore.campaigns.review.adjudication.cases import Case
from evalcore.errors import listing
from evalcore.protocols.base import AnyProtocol, Json, Measure
from evalcore.web.widgets import plain

_ACTIONS = ("accept", "reject", "change")


def ask_decisions(case: Case, protocol: AnyProtocol, key: str) -> list[Json]:
    """As `adjudicate` takes them. Where the evaluators disagree, nothing is chosen in advance."""
    earlier = {decision.get("number"): decision for decision in case.decisions}
    points = case.points.astype(object).where(case.points.notna(), None).to_dict("records")
    decisions = []
    for point in points:
        with st.container(border=True):
            decisions += _decide(point, earlier.get(point["number"], {}), protocol, f"{key}-{point['number']}")
    if any(point["contested"] and point["question"] for point in points):
        st.caption(
            "The scores that you accept or change are averaged. To set your own, change one and reject the rest."
        )
    if "errors" in protocol.answer_type.model_fields:
        decisions += _additions([one for one in case.decisions if one["action"] == "add"], protocol, f"{key}-added")
    return decisions


def _decide(point: Mapping[Any, Any], earlier: Json, protocol: AnyProtocol, key: str) -> list[Json]:
    number = point["number"]
    scale = next((one for one in protocol.measures() if one.bounds and one.parts == point["question"]), None)
    usual = earlier.get("action") or (None if point["contested"] else "accept")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(_describe(point, scale), width="stretch")
        action = st.radio(
            f"Decision on number {number}", _ACTIONS, _ACTIONS.index(usual) if usual else None, str.capitalize, key=key,
            horizontal=True, label_visibility="collapsed",
        )  # fmt: skip
    if action is None:
        return []
    decision: Json = {"number": number, "action": action}
    if action == "accept":
        return [decision | {"reason": earlier.get("reason", "") if earlier.get("action") == action else ""}]
    shown = {**point, **earlier}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if action == "change" and scale and scale.bounds:
            low, high = scale.bounds
            limits = float(low), float(high), float(shown["score"]), 1.0
            decision["score"] = st.number_input("Score", *limits, format="%g", key=f"{key}-score", width=160)
        elif action == "change":
            fields = _error_fields(shown, protocol, key)
            decision |= {name: value for name, value in fields.items() if value != (point[name] or "")}
            if "text" in decision and decision["text"] == earlier.get("text"):
                decision["start"] = earlier["start"]
        decision["reason"] = _reason(earlier, key)
    return [decision]


def _describe(point: Mapping[Any, Any], scale: Measure | None) -> str:
    if scale:
        what = f"**{plain(scale.label)}: {point['score']:g}**"
    else:
        what = f"**{plain(', '.join(filter(None, [point['type'], point['severity']])))}**"
        what += f": “\u2068{plain(point['text'])}\u2069”" if point["text"] else ": something is missing"
        what += " in the source" * (bool(point["text"]) and point["side"] == "source")
    details = [f"From {listing(point['evaluators'])}."]
    details += [
        f"{name}: “\u2068{point[name.lower()]}\u2069”" for name in ("Correction", "Comment") if point[name.lower()]
    ]
    differ = " :orange-badge[The evaluators differ]" * point["contested"]
    return f"{point['number']}\\. {what}{differ}  \n{plain(' '.join(details))}"


def _error_fields(shown: Mapping[Any, Any], protocol: AnyProtocol, key: str) -> Json:
    form = protocol.form()
    fields: Json = {}
    for name, label, offered, width in (
        ("type", "Error type", "error_types", 320),
        ("severity", "Severity", "severities", 150),
    ):
        if offered in form:
            options = list(dict.fromkeys([*(one["name"] for one in form[offered]), *filter(None, [shown.get(name)])]))
            index = options.index(shown[name]) if shown.get(name) else None
            fields[name] = st.selectbox(label, options, index, key=f"{key}-{name}", width=width)
    words = "Quote them exactly. Leave this empty where something is missing"
    fields["text"] = st.text_input(
        "Words with the error", shown.get("text") or "", key=f"{key}-text", help=words, width=240
    )
    if form["corrections"] or shown.get("correction"):
        fields["correction"] = st.text_input(
            "Correction", shown.get("correction") or "", key=f"{key}-correction", width=240
        )
    return {name: value for name, value in fields.items() if value is not None}


def _reason(earlier: Json, key: str) -> str:
    meaning = "The evaluator can read it. The names of models and colleagues are hidden from them"
    return st.text_input("Reason", earlier.get("reason", ""), key=f"{key}-reason", help=meaning, width=500)


def _additions(earlier: list[Json], protocol: AnyProtocol, key: str) -> list[Json]:
    if f"{key}-more" not in st.session_state:  # Streamlit has forgotten the widgets, so the list starts afresh too
        st.session_state[key] = list(earlier)
    # Each keeps its place, so that removing one leaves the others' widgets alone.
    added: list[Json | None] = st.session_state[key]
    decisions = []
    for place, error in enumerate(added):
        if error is not None:
            with st.container(border=True, horizontal=True, vertical_alignment="bottom"):
                fields = _error_fields(error, protocol, f"{key}-{place}")
                fields |= {"start": error["start"]} if error and fields["text"] == error.get("text") else {}
                decisions.append(fields | {"action": "add", "reason": _reason(error, f"{key}-{place}")})
                st.button("Remove", key=f"{key}-{place}-remove", on_click=added.__setitem__, args=(place, None))
    st.button(
        "Add an error that nobody marked",
        key=f"{key}-more",
        icon=":material/add:",
        type="tertiary",
        on_click=added.append,
        args=({},),
    )
    return decisions
