"""The data and the method of a new campaign."""

from collections import defaultdict
from functools import cache

import streamlit as st

from evalcore import languages, protocols
from evalcore.api.project import Project
from evalcore.errors import listing
from evalcore.protocols.base import AnyProtocol
from evalcore.web.upload import dataset_upload
from evalcore.web.widgets import plain

# The most used first; any other protocol follows.
_ORDER = ("da", "gf", "mqm")
_SPECIALISED = "mqm-core"  # offered, but never chosen in advance


def choose_datasets(project: Project) -> list[str]:
    known = list(project.datasets()["dataset"])
    if imported := st.session_state.pop("just_imported", None):
        st.session_state["datasets"] = [name for name in known if imported in (name, name.partition("/")[0])]
    chosen: list[str] = []
    if known:
        st.session_state.setdefault("datasets", known if len(known) == 1 else [])
        chosen = st.multiselect(
            "Datasets", known, key="datasets", placeholder="Choose one or more", persist_state="session"
        )
    # It stays open just after an import, whose result is shown inside.
    with st.expander("Or upload a new file", expanded=bool(imported)) if known else st.container():
        if name := dataset_upload(project, "upload"):
            st.session_state["just_imported"] = name
            st.rerun()
    return chosen


def choose_models(models: list[str]) -> list[str] | None:
    """None stands for all of them."""
    if len(models) < 2:
        return None
    if (wanted := st.session_state.pop("wanted_models", None)) is not None:
        st.session_state["models"] = [model for model in wanted if model in models]
    hint = f"All {len(models)}: {listing(models, 6)}"
    return st.multiselect("Models", models, key="models", placeholder=hint, persist_state="session") or None


@cache
def _presets() -> dict[str, dict[str, AnyProtocol]]:
    by_protocol: dict[str, dict[str, AnyProtocol]] = defaultdict(dict, {name: {} for name in _ORDER})
    for preset in sorted(protocols.preset_names(), key=_SPECIALISED.__eq__):
        protocol = protocols.from_preset(preset)
        by_protocol[protocol.name][preset] = protocol
    return by_protocol


def choose_preset(spoken: list[str]) -> str:
    """`spoken` holds the datasets' languages, which say whether the texts are translations."""
    by_protocol = _presets()
    translations = all(map(languages.is_pair, spoken))
    usual = {
        name: next((preset for preset in presets if ("data-to-text" in preset) != translations), next(iter(presets)))
        for name, presets in by_protocol.items()
    }
    if wanted := st.session_state.pop("wanted_preset", None):
        st.session_state["method"] = protocols.from_preset(wanted).name
        st.session_state[f"preset-{st.session_state['method']}-{translations}"] = wanted
    method = st.radio(
        "Method", list(by_protocol), key="method", label_visibility="collapsed", persist_state="session",
        format_func=lambda name: by_protocol[name][usual[name]].label,
        captions=[plain(by_protocol[name][usual[name]].settings.summary) for name in by_protocol],
    )  # fmt: skip
    presets = by_protocol[method]
    key = f"preset-{method}-{translations}"
    st.session_state.setdefault(key, usual[method])
    if len(presets) == 1:
        return usual[method]
    preset: str = st.selectbox(
        "Design", presets, key=key, format_func=lambda name: presets[name].settings.label, width=420,
        persist_state="session", help="A ready set of questions, sizes and checks. You can change any of them below.",
    )  # fmt: skip
    if preset != usual[method]:
        st.caption(plain(presets[preset].settings.summary))
    return preset
