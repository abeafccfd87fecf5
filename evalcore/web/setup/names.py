"""The box in which a manager names evaluators, and picks people from earlier campaigns."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import streamlit as st

from evalcore.api.project import Project
from evalcore.campaigns.people import MOST_EVALUATORS
from evalcore.formats import language_names
from evalcore.people.names import may_be_one_name, split_names
from evalcore.protocols.base import Json
from evalcore.web.widgets import plain

_LISTED = 30
_SCRIPT = Path(__file__).with_name("names.js").read_text(encoding="utf-8")


def ask_evaluators(
    project: Project, label: str, width: int = 420, key: str | None = None, listed_in: Any = None
) -> int | list[str]:
    """Names or just how many, shown back as they were understood: below the box, unless `listed_in` says where."""
    key = key or label
    with st.container(width=width, key=f"names-{key}"):
        hint = "One name on each line, or just a number of people"
        typed = st.text_area(label, key=key, placeholder=hint, persist_state="session").strip()
        picked = _pick_known(project, key)
        with listed_in or st.container():
            if typed.isdecimal() and not picked:
                names: int | list[str] = int(typed[:9])
            else:
                own = (
                    _numbered("evaluator-", int(typed[:9])) if typed.isdecimal() else _typed_names(project, typed, key)
                )
                if names := picked + [name for name in own if name not in picked]:
                    _show_names(project, names)
        st.html(f"<script>{_SCRIPT}</script>", unsafe_allow_javascript=True)
    return names


def _pick_known(project: Project, key: str) -> list[str]:
    people = project.people().query("status == 'active' and origin == 'named'")
    if people.empty:
        return []
    latest = people.set_index("person")["latest_campaign"].dropna()
    chosen: list[str] = st.multiselect(
        "People from earlier campaigns", people["person"], key=f"known-{key}", persist_state="session",
        format_func=lambda person: f"{person} ({latest[person]})" if person in latest else person,
        placeholder="Choose any", help="They keep the link that they have, and it opens this work too.",
    )  # fmt: skip
    return chosen


def _typed_names(project: Project, typed: str, key: str) -> list[str]:
    names = split_names(typed)
    is_doubtful = may_be_one_name(typed) and not project.who_are(names)["known"].all()
    if is_doubtful and not st.checkbox("These are two people", key=f"two-{key}", persist_state="session"):
        return [typed]
    return names


def _numbered(prefix: str, count: int) -> list[str]:
    """One past the limit is enough for the plan to refuse them."""
    return [f"{prefix}{number + 1}" for number in range(min(count, MOST_EVALUATORS + 1))]


def _show_names(project: Project, names: list[str]) -> None:
    found = project.who_are(names[:_LISTED])
    lines = [
        plain(name) + (f", known from {plain(campaign)}" if isinstance(campaign, str) else ", known" if known else "")
        for name, known, campaign in found.itertuples(index=False)
    ]
    st.caption(
        ("**One person:**" if len(names) == 1 else f"**{len(names):,} people:**")
        + "".join(f"\n- {line}" for line in lines)
        + ("\n- and others" if len(names) > _LISTED else "")
    )
    if found["known"].any():
        st.caption("Known people keep their link. For somebody else of the same name, add an initial or a surname.")


def choose_evaluators(project: Project, spoken: list[str], label: str = "Evaluators") -> tuple[int | list[str], Json]:
    """The people of a new campaign, and the setting that keeps each to their languages."""
    if len(spoken) <= 1:
        return ask_evaluators(project, label), {}
    own: dict[str, list[str]] = defaultdict(list)
    with st.container(horizontal=True):
        for language in spoken:
            typed = ask_evaluators(project, f"{label} for {language_names.label(language)}", 280)
            if isinstance(typed, int):
                typed = _numbered(f"evaluator-{language}-", typed)
            for name in typed:
                own[name].append(language)
    return list(own), {"evaluator_languages": dict(own)}
