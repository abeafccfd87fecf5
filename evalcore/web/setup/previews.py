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
    project: Project, campaign: str, label: str, afterwards: str, change: str, arguments: dict[str, Any] | None
) -> None:
    """A change's preview, and the button that makes it. `arguments` is None until the manager has chosen them."""
    effect = None if arguments is None else preview(project, campaign, change, arguments)
    if st.button(label, key=f"make-{change}", type="primary" if effect else "secondary", disabled=not effect):
        with explained(), st.spinner("Sharing out the work…"):
            getattr(project, change)(campaign, **(arguments or {}))
            made(afterwards)


def made(message: str) -> NoReturn:
    st.session_state["changes_made"] = changes_made() + 1
    done(message)


def changes_made() -> int:
    """Part of a field's key, so that the field is empty again after a change, and cannot make it twice."""
    return int(st.session_state.get("changes_made", 0))
