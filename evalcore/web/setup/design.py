"""The study design as a form. Every part of a preset is a setting here."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from evalcore.protocols.base import AnyProtocol, Json, Protocol
from evalcore.protocols.settings import Settings
from evalcore.web.scheme.fields import edit
from evalcore.web.scheme.schema import Field, fields_of
from evalcore.web.widgets import plain

GROUPS = {
    "Sample": ("judgments_per_item", "double_share", "min_documents", "seed", "merge_identical"),
    "Screen": ("context", "show_source", "show_reference", "text_format", "together", "can_abandon"),
    "Session": ("practice", "series", "qualification", "qualification_mark", "feedback"),
    "Consent": ("consent", "questionnaire"),
    "Checks": ("damaged_share", "repeat_share", "disagreement", "bar_translators", "standardise_controls"),
    "Sharing the work": ("assignment", "work_limit", "lease_minutes"),
    "Crowd": ("join_limit", "completion_code", "partial_code", "screen_out_code"),
    "Statistics": ("resample", "ranking_test", "control_variates", "margin", "gate_by"),
}
_SINGLY = {"together", "double_share", "damaged_share", "repeat_share"}
CROWD = (*GROUPS["Crowd"], "work_limit", "qualification", "qualification_mark", *GROUPS["Consent"])
_TIMES = {1: "once", 2: "twice"}
_USUAL_PLACES = 20
UNSET = {
    "segments": "All", "judgments_per_item": "Automatic", "disagreement": "No review", "work_limit": "No limit",
    "level": "No set level", "margin": "The measure's default", "gate_by": "As a whole",
    "qualification_mark": "You admit them by hand",
}  # fmt: skip


def size_form(protocol: AnyProtocol, key: str, available: int) -> Json:
    """The one option that nearly every manager wants."""
    meaning = "A segment is one sentence, or one record of data. If you take fewer than all, they are drawn at random."
    field = replace(fields_of(Settings)["segments"], help=meaning)
    segments = edit(field, protocol.settings.segments, f"{key}.segments", f"All ({available:,})")
    return changed(protocol.settings.model_dump(), {"segments": segments})


def crowd_form(protocol: AnyProtocol, key: str) -> Json:
    """Every setting of an open link, or none but `join_limit` if there is to be none."""
    fields, before = fields_of(Settings), protocol.settings.model_dump()
    meaning = "Anyone with the link can join, as workers from Prolific do. The work is handed out as people come."
    if not st.toggle("Recruit a crowd through an open link", before["join_limit"] > 0, f"{key}.crowd", meaning):
        return {"join_limit": 0}
    before["join_limit"] = before["join_limit"] or _USUAL_PLACES
    with st.container(border=True):
        return _options(CROWD, fields, before, f"{key}.crowd")


def design_form(
    protocol: AnyProtocol, key: str, only: Collection[str] | None = None, elsewhere: Collection[str] = ()
) -> Json:
    """The settings that the manager has changed, of `only` these if given, and without those asked `elsewhere`."""
    fields, before = fields_of(Settings), protocol.settings.model_dump()
    offered = set(fields if only is None else only) - (set() if protocol.rates_outputs_singly else _SINGLY)
    offered |= {"damaged_share"} if protocol.compares and only is None else set()
    offered -= {*elsewhere, *["merge_identical"] * protocol.once_per_segment}
    groups = {group: shown for group, names in GROUPS.items() if (shown := [n for n in names if n in offered])}
    after: Json = {}
    for tab, names in zip(st.tabs(list(groups)), groups.values(), strict=True):
        with tab:
            after |= _options(names, fields, before, key)
    return changed(before, after)


def _options(names: Iterable[str], fields: Mapping[str, Field], before: Json, key: str) -> Json:
    after = {}
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        for name in names:
            with st.container(width=2000 if name in GROUPS["Consent"] else 250):
                after[name] = _option(name, fields[name], before[name], f"{key}.{name}")
    return after


def _option(name: str, field: Field, value: Any, key: str) -> Any:
    if name == "control_variates":
        answers = {None: "Unless imported", True: "Yes", False: "No"}
        return st.selectbox(field.label, answers, [*answers].index(value), answers.__getitem__, key, field.help)
    if name.endswith("_share"):
        return st.slider(field.label, 0.0, 1.0, float(value), 0.01, "percent", key=key, help=field.help)
    return edit(field, value, key, UNSET.get(name))


def sources_form(protocol: AnyProtocol, key: str, models: list[str], campaigns: list[str]) -> Json:
    """The choices among what is already in the database: the baseline, and a campaign of suggested spans."""
    settings = protocol.settings
    with st.container(horizontal=True, gap="medium"):
        field, known = fields_of(Settings)["baseline"], settings.baseline in models
        after: Json = {}
        after["baseline"] = st.selectbox(
            field.label, models, None, key=_starting(f"{key}.baseline", settings.baseline if known else None),
            placeholder="None", width=320, help=field.help,
        )  # fmt: skip
        if campaigns and type(protocol).suggest is not Protocol.suggest:
            source = settings.suggestions_from
            after["suggestions_from"] = st.selectbox(
                "Start from the errors marked in", campaigns, campaigns.index(source) if source in campaigns else None,
                key=f"{key}.suggestions", placeholder="No campaign", width=320,
                help="Evaluators accept, change or delete them. They count only once a person submits them.",
            )  # fmt: skip
    return changed(settings.model_dump(), after)


def _starting(key: str, value: object) -> str:
    """Only a box whose default is None can be emptied again."""
    st.session_state.setdefault(key, value)
    return key


def level_form(protocol: AnyProtocol, key: str, needs: pd.DataFrame) -> Json:
    settings = protocol.settings
    captions = [
        f"{evaluators} {'people' if evaluators > 1 else 'person'}, {judgments:,} judgments"
        for _, evaluators, judgments, _ in needs.itertuples(index=False)
    ]
    options = [None, *settings.levels]
    level = st.radio(
        "Level", options, options.index(settings.level) if settings.level in options else 0, key=f"{key}.level",
        horizontal=True, format_func=lambda name: plain(name.capitalize()) if name else UNSET["level"],
        captions=["Any number of people", *captions], persist_state="page",
    )  # fmt: skip
    asks = (
        f"{name.capitalize()} has each text judged {_TIMES.get(one.judgments) or f'{one.judgments} times'}"
        + f", and compares {one.models} models or more" * (one.models > 1)
        for name, one in settings.levels.items()
    )
    otherwise = f"With no set level, the round is planned like {options[1]}, or less thoroughly if people are few."
    st.caption(plain(f"The level says how thorough the round is. {'. '.join(asks)}. {otherwise}"))
    return changed(settings.model_dump(), {"level": level})


def changed(before: Mapping[str, object], after: Mapping[str, object]) -> Json:
    return {name: value for name, value in after.items() if value != before[name]}
