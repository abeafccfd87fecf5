"""The API tokens tab of the Team and backups page."""

from typing import Any

import pandas as pd
import streamlit as st

from evalcore.api.project import Project
from evalcore.web.state import public_url
from evalcore.web.widgets import done, explained, plain

_ROLES = {"viewer": "Reads progress and results", "manager": "Does everything, including imports, exports and SQL"}
_LIFETIMES = {30: "30 days", 90: "90 days", 365: "One year", 0: "Until it is revoked"}


def show_tokens(project: Project) -> None:
    st.write(
        "With an API token, a script, a notebook or the `evalcore` command can work with this server from another "
        "computer. A token stops working when the manager who made it leaves the team, becomes a viewer or gets a "
        "new link."
    )
    for token in project.tokens().to_dict("records"):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            with st.container(gap=None):
                st.text(token["name"])
                st.caption(plain(_described(token)))
            with st.popover("Revoke", key=f"revoke-token-{token['name']}"), explained():
                st.write("Whatever uses this token will stop working at once.")
                if st.button("Revoke the token", key=f"confirm-revoke-{token['name']}", type="primary"):
                    project.revoke_token(token["name"])
                    st.session_state.pop("fresh_token", None)
                    done(f"The token {plain(token['name'])} no longer works.")
    # In the form's place, which is where the manager is looking.
    if fresh := st.session_state.get("fresh_token"):
        _show_once(*fresh)
    else:
        _make(project)


def _show_once(name: str, token: str) -> None:
    with st.container(border=True):
        st.write(f"Copy the token for **{plain(name)}** now. It will not be shown again. To try it in a terminal:")
        lines = f"export EVALCORE_SERVER={public_url()}", f"export EVALCORE_TOKEN={token}", "evalcore campaign list"
        st.code("\n".join(lines), language=None, wrap_lines=True)
        st.button("I have copied it", key="copied-token", on_click=st.session_state.pop, args=("fresh_token", None))


def _described(token: dict[Any, Any]) -> str:
    limit = "" if token["campaigns"] == "all" else f" of {token['campaigns']}"
    used = "Not used yet" if pd.isna(token["last_used"]) else f"Last used on {token['last_used']:%Y-%m-%d}"
    ends = "" if pd.isna(token["expires"]) else f" Expires on {token['expires']:%Y-%m-%d}."
    return f"{token['role'].capitalize()}{limit}. Made by {token['made_by']} on {token['made']:%Y-%m-%d}. {used}.{ends}"


def _make(project: Project) -> None:
    st.subheader("Make a token", anchor=False)
    with st.container(width=520):
        name = st.text_input("What will use it?", placeholder="Nightly training run")
        role = st.radio("Role", list(_ROLES), format_func=str.capitalize, captions=list(_ROLES.values()))
        campaigns = None
        if role == "viewer":
            names = list(project.campaigns()["campaign"])
            campaigns = st.multiselect("Campaigns", names, placeholder="All campaigns")
        days = st.selectbox("Valid for", list(_LIFETIMES), index=2, format_func=_LIFETIMES.__getitem__)
        if st.button("Make the token", type="primary"):
            with explained():
                token = project.create_token(name, role, campaigns or None, days or None)
                st.session_state["fresh_token"] = name.strip(), token
                st.rerun()
