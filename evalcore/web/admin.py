"""The tabs of the Team and backups page."""

from datetime import datetime
from pathlib import Path

import pandas as pd
import streamlit as st

from evalcore.api.project import Project
from evalcore.store.backups import EVERY, KEPT_DAYS, KEPT_LATEST
from evalcore.store.failures import command
from evalcore.store.session import from_json
from evalcore.web import auth, grid
from evalcore.web.downloads import download_table
from evalcore.web.entrance import oidc
from evalcore.web.widgets import done, explained, plain

_ROLES = {"viewer": "Reads progress and results", "manager": "Does everything, and can invite others"}
_KINDS = {
    "automatic": "Automatic",
    "manual": "On request",
    "before-upgrade": "Before an upgrade",
    "before-restore": "Replaced by a restore",
    "earlier-database": "Last backup of an earlier database",
}


def _when(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M}"


def _in_words(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{name}: {_in_words(inner)}" for name, inner in value.items())
    return ", ".join(map(_in_words, value)) if isinstance(value, list) else str(value)


def show_team(project: Project) -> None:
    if fresh := st.session_state.get("team_link"):
        with st.container(border=True):
            st.write(f"Send this link to **{plain(fresh[0])}**. It will not be shown again.")
            st.code(fresh[1], language=None, wrap_lines=True)
            st.button("I have copied it", on_click=st.session_state.pop, args=("team_link", None))
    me = auth.staff()
    for name, role, signed_in in project.team().itertuples(index=False):
        own = me is not None and name == me.name
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.text(f"{name} (you)" if own else name, width="stretch")
            seen = "has not signed in yet" if pd.isna(signed_in) else f"last signed in {_when(signed_in)} UTC"
            st.caption(f"{role.capitalize()}, {seen}", width="content")
            if not own:  # nobody locks themselves out by a slip
                _change_member(project, name, role)
    _invite(project)


def _change_member(project: Project, name: str, role: str) -> None:
    other = "viewer" if role == "manager" else "manager"
    with st.popover("Change", key=f"change-{name}"), explained():
        if st.button(f"Make a {other}", key=f"role-{name}", type="tertiary"):
            project.set_role(name, other)
            done(f"{plain(name)} is now a {other}.")
        if st.button("Replace their link", key=f"reissue-{name}", type="tertiary"):
            st.session_state["team_link"] = name, project.reissue_member_link(name)
            done("The old link no longer works.")
        if st.button("Remove from the team", key=f"remove-{name}", type="tertiary"):
            project.remove_member(name)
            st.session_state.pop("team_link", None)
            done(f"{plain(name)} has been signed out and removed.")


def _invite(project: Project) -> None:
    st.subheader("Invite someone", anchor=False)
    st.caption("Evaluators need no invitation. Their links are under **Links and settings**.")
    with st.form("invite", border=False, clear_on_submit=True, width=520):
        name = st.text_input("Work email address" if oidc.provider() else "Name or email address")
        role = st.radio("Role", list(_ROLES), format_func=str.capitalize, captions=list(_ROLES.values()))
        if st.form_submit_button("Make their link", type="primary"):
            with explained():
                st.session_state["team_link"] = name.strip(), project.invite(name, role)
                done("Invited.")


def show_backups(project: Project) -> None:
    st.write(
        f"The server makes a backup every hour in which something changed. It keeps the last {KEPT_LATEST}, "
        f"and one a day for {KEPT_DAYS} days."
    )
    found = project.backups()
    if (found["kind"] == "automatic").any() and project.backup_is_due(2 * EVERY):
        st.warning("The automatic backup is overdue. If this stays, look at the server's disk space and log.")
    if st.button("Back up now", icon=":material/backup:", type="primary"):
        with explained(), st.spinner("Copying…"):
            project.backup()
            done("The backup is saved.")
    if found.empty:
        st.info("There is no backup yet.")
        return
    files = [Path(file) for file in found["file"]]
    kinds = [_KINDS.get(kind, kind) for kind in found["kind"]]
    shown = found.assign(time=found["time"].map(_when), kind=kinds, file=[file.name for file in files])
    grid.show(shown, "backups", labels={"time": "Time (UTC)", "megabytes": "Size (MB)"}, decimals=1)
    st.write("Backups hold everyone's links, so they cannot be downloaded here. Copy this folder to another machine:")
    st.code(files[0].parent, language=None, wrap_lines=True)
    st.subheader("Go back to a backup", anchor=False)
    labels = {file: f"{time} UTC, {kind.lower()}" for file, time, kind in zip(files, shown["time"], kinds, strict=True)}
    chosen = st.selectbox("Backup", files, format_func=labels.__getitem__, width=420)
    st.write(
        "Stop the server, run this command on its machine, and start it again. The present database is kept among the "
        "backups. Links that were revoked since the backup stay revoked, and names that were erased stay erased."
    )
    st.code(command(project.path, "restore", chosen, "--force"), language=None, wrap_lines=True)


def show_activity(project: Project) -> None:
    log = project.audit_log()
    st.write("Every change that a manager made, in the browser or on the server.")
    shown = log.assign(
        time=log["time"].map(_when),
        action=[action.replace("_", " ").capitalize() for action in log["action"]],
        details=[_in_words(from_json(text)) for text in log["details"]],
    )
    grid.show(shown, "activity", labels={"time": "Time (UTC)"})
    download_table(log, "activity", key="activity-download")
