"""The managers and viewers."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from evalcore.api.project import Project
from evalcore.errors import listing
from evalcore.web import auth
from evalcore.web.entrance import oidc
from evalcore.web.widgets import done, explained, plain

_ROLES = {"viewer": "Reads progress and results", "manager": "Does everything, and can invite others"}


def _unsent() -> dict[str, str]:
    """The new links that the manager has not yet said they have copied, by name."""
    links: dict[str, str] = st.session_state.setdefault("unsent_links", {})
    return links


def show_team(project: Project) -> None:
    for name, link in _unsent().items():
        with st.container(border=True):
            st.write(f"Send this link to **{plain(name)}**. It will not be shown again.")
            st.code(link, language=None, wrap_lines=True)
            if st.button("I have copied it", key=f"copied-{name}"):
                del _unsent()[name]
                st.rerun()
    me, campaigns = auth.staff(), list(project.campaigns()["campaign"])
    for name, role, signed_in, limit in project.team().itertuples(index=False):
        own = me is not None and name == me.name
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.text(f"{name} (you)" if own else name, width="stretch")
            seen = "has not signed in yet" if pd.isna(signed_in) else f"last signed in {signed_in:%Y-%m-%d %H:%M} UTC"
            scope = "" if limit is None else f" of {plain(listing(limit, 3))}" if len(limit) else " of no campaign"
            st.caption(f"{role.capitalize()}{scope}, {seen}", width="content")
            if not own:  # nobody locks themselves out by a slip
                with st.popover("Change", key=f"change-{name}"), explained():
                    _change_member(project, name, role)
                    if role == "viewer" and campaigns:
                        _change_limit(project, name, limit, campaigns)
    _invite(project, campaigns)


def _change_member(project: Project, name: str, role: str) -> None:
    other = "viewer" if role == "manager" else "manager"
    if st.button(f"Make them a {other}", key=f"role-{name}", type="tertiary"):
        project.set_role(name, other)
        done(f"{plain(name)} is now a {other}.")
    if st.button("Replace their link", key=f"reissue-{name}", type="tertiary"):
        _unsent()[name] = project.reissue_member_link(name)
        done("The old link no longer works.")
    if st.button("Remove from the team", key=f"remove-{name}", type="tertiary"):
        project.remove_member(name)
        _unsent().pop(name, None)
        done(f"{plain(name)} has been signed out and removed.")


def _change_limit(project: Project, name: str, limit: Sequence[str] | None, campaigns: list[str]) -> None:
    with st.form(f"limit-{name}", border=False, width=320):
        chosen = st.multiselect("Campaigns that they may see", campaigns, limit, placeholder="All, now and later")
        if st.form_submit_button("Save"):
            project.limit_viewer(name, chosen or None)
            done(f"{plain(name)} now sees {plain(listing(chosen)) if chosen else 'every campaign'}.")


def _invite(project: Project, campaigns: list[str]) -> None:
    st.subheader("Invite someone", anchor=False)
    st.caption("Evaluators need no invitation. Their links are under **Links and settings**.")
    # A new key empties the form after an invitation, and leaves it filled in after a mistake.
    with st.form(f"invite-{st.session_state.get('invited', 0)}", border=False, width=520):
        name = st.text_input("Work email address" if oidc.provider() else "Name or email address")
        role = st.radio("Role", list(_ROLES), format_func=str.capitalize, captions=list(_ROLES.values()))
        limit = campaigns and st.multiselect("Limit a viewer to", campaigns, placeholder="All campaigns, now and later")
        if st.form_submit_button("Make their link", type="primary"):
            with explained():
                _unsent()[name.strip()] = project.invite(name, role, limit or None)
                st.session_state["invited"] = st.session_state.get("invited", 0) + 1
                done("Invited.")
