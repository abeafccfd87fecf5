"""Shows what a change would do before it is made."""

from typing import Any, NoReturn

import streamlit as st

from evalcore.api.project import Project
from evalcore.campaigns.changes.effects import Effect
from evalcore.errors import EvalcoreError
from evalcore.web.widgets import done, explained, plain


def preview(project: Project, campaign: str, change: str, arguments: dict[str, Any]) -> Effect | None:
    """Say what would happen, or why the change cannot be made and return None."""
    try:
        with st.spinner("Working out what this would do…"):
            effect = project.preview_change(campaign, change, arguments)
    except EvalcoreError as refusal:
        st.error(plain(refusal), icon=":material/block:")
        return None
    (st.warning if effect.unassigned else st.info)(plain(effect.summary), icon=":material/preview:")
    return effect


def offer(
    project: Project, campaign: str, label: str, afterwards: str, change: str, arguments: dict[str, Any] | None,
    *, lacking: str | None = None,
) -> None:  # fmt: skip
    """The button that makes a change, and below it the change's preview. `arguments` is None until they are chosen.

    A field sends its text when the mouse goes down on the button, which must then neither move nor be disabled. So
    where the arguments are typed, `lacking` says what a click without them lacks.
    """
    is_idle = arguments is None and not lacking
    if not st.button(label, key=f"make-{change}", type="secondary" if is_idle else "primary", disabled=is_idle):
        if arguments is not None:
            preview(project, campaign, change, arguments)
    elif arguments is None:
        st.info(lacking)
    else:
        with explained(), st.spinner("Sharing out the work…"):
            getattr(project, change)(campaign, **arguments)
            made(afterwards)


def made(message: str) -> NoReturn:
    st.session_state["changes_made"] = changes_made() + 1
    done(message)


def changes_made() -> int:
    """Part of a field's key, so that the field is empty again after a change, and cannot make it twice."""
    return int(st.session_state.get("changes_made", 0))
