"""The study design as a form. Every part of a preset is a setting here."""

from collections.abc import Collection, Mapping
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
    "Size": ("judgments_per_item", "double_share", "min_documents", "seed"),
    "Screen": ("context", "show_source", "show_reference", "text_format", "together", "can_abandon"),
    "Session": ("practice", "series", "qualification", "feedback"),
    "Checks": ("damaged_share", "repeat_share", "disagreement", "bar_translators", "standardise_controls"),
    "Pool and crowd": ("assignment", "join_limit", "work_limit", "lease_minutes", "completion_code", "partial_code"),
    "Statistics": ("resample", "ranking_test", "margin", "gate_by"),
}
_SINGLY = {"together", "double_share", "damaged_share", "repeat_share"}
_TIMES = {1: "once", 2: "twice"}
UNSET = {
    "segments": "All", "judgments_per_item": "Automatic", "disagreement": "No review", "work_limit": "No limit",
    "level": "Any", "margin": "The measure's default", "gate_by": "As a whole",
}  # fmt: skip


def size_form(protocol: AnyProtocol, key: str, available: int) -> Json:
    """The one option that nearly every manager wants."""
    meaning = "A segment is one sentence, or one record of data. Fewer than all are drawn at random."
    field = replace(fields_of(Settings)["segments"], help=meaning)
    segments = edit(field, protocol.settings.segments, f"{key}.segments", f"All ({available:,})")
    return changed(protocol.settings.model_dump(), {"segments": segments})


def design_form(protocol: AnyProtocol, key: str, only: Collection[str] | None = None) -> Json:
    """The settings that the manager has changed, of `only` these if given."""
    fields, before = fields_of(Settings), protocol.settings.model_dump()
    offered = set(fields if only is None else only) - (set() if protocol.rates_outputs_singly else _SINGLY)
    offered |= {"damaged_share"} if protocol.compares and only is None else set()
    groups = {group: shown for group, names in GROUPS.items() if (shown := [n for n in names if n in offered])}
    after: Json = {}
    for tab, names in zip(st.tabs(list(groups)), groups.values(), strict=True):
        with tab.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
            for name in names:
                with st.container(width=250):
                    after[name] = _option(name, fields[name], before[name], f"{key}.{name}")
    return changed(before, after)


def _option(name: str, field: Field, value: Any, key: str) -> Any:
    if name.endswith("_share"):
        return st.slider(field.label, 0.0, 1.0, float(value), 0.01, "percent", key=key, help=field.help)
    return edit(field, value, key, UNSET.get(name))


def sources_form(protocol: AnyProtocol, key: str, models: list[str], campaigns: list[str]) -> Json:
    """The choices among what is already in the database: models, and a campaign of suggested spans."""
    settings = protocol.settings
    with st.container(horizontal=True, gap="medium"):
        chosen = st.multiselect(
            "Models", models, [model for model in settings.models or () if model in models],
            key=f"{key}.models", placeholder="All models", width=420,
        )  # fmt: skip
        after: Json = {"models": chosen or None}
        if campaigns and type(protocol).suggest is not Protocol.suggest:
            source = settings.suggestions_from
            after["suggestions_from"] = st.selectbox(
                "Start from the errors marked in", campaigns, campaigns.index(source) if source in campaigns else None,
                key=f"{key}.suggestions", placeholder="Nothing: start clean", width=320,
                help="Evaluators accept, change or delete them. They count only once a person submits them.",
            )  # fmt: skip
    return changed(settings.model_dump(), after)


def level_form(protocol: AnyProtocol, key: str, needs: pd.DataFrame) -> Json:
    settings = protocol.settings
    captions = [
        f"{evaluators} {'people' if evaluators > 1 else 'person'}, {judgments:,} judgments"
        for _, evaluators, judgments, _ in needs.itertuples(index=False)
    ]
    options = [None, *settings.levels]
    level = st.radio(
        "Level", options, options.index(settings.level) if settings.level in options else 0, key=f"{key}.level",
        horizontal=True, format_func=lambda name: plain((name or "any").capitalize()),
        captions=[plain(f"As {options[1]}, or less with too few people"), *captions],
    )  # fmt: skip
    asks = (
        f"{name.capitalize()} has each text judged {_TIMES.get(one.judgments) or f'{one.judgments} times'}"
        + f", and compares {one.models} models or more" * (one.models > 1)
        for name, one in settings.levels.items()
    )
    st.caption(plain(f"The level says how thorough the round is. {'. '.join(asks)}."))
    return changed(settings.model_dump(), {"level": level})


def changed(before: Mapping[str, object], after: Mapping[str, object]) -> Json:
    return {name: value for name, value in after.items() if value != before[name]}
