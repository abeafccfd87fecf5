"""The tabs of the Team and backups page."""

from datetime import datetime
from pathlib import Path

import streamlit as st

from evalcore.api.project import Project
from evalcore.store.backups import EVERY, KEPT_DAYS, KEPT_LATEST
from evalcore.store.failures import command
from evalcore.store.session import from_json
from evalcore.text import as_heading
from evalcore.web import grid
from evalcore.web.downloads import download_table
from evalcore.web.widgets import done, explained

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


def show_backups(project: Project) -> None:
    st.write(
        f"The server makes a backup every hour in which something changed. It keeps the last {KEPT_LATEST}, "
        f"and one a day for {KEPT_DAYS} days."
    )
    found = project.backups()
    if (found["kind"] == "automatic").any() and project.backup_is_due(2 * EVERY):
        st.warning("The automatic backup is overdue. If this message stays, check the server's disk space and log.")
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
    st.subheader("Restore a backup", anchor=False)
    labels = {file: f"{time} UTC, {kind.lower()}" for file, time, kind in zip(files, shown["time"], kinds, strict=True)}
    chosen = st.selectbox("Backup", files, format_func=labels.__getitem__, width=420)
    st.write(
        "Stop the server, run this command on its machine, and start it again. The present database is kept among the "
        "backups. Links that were revoked since the backup stay revoked, and names that were erased stay erased."
    )
    st.code(command(project.path, "restore", chosen, "--force"), language=None, wrap_lines=True)


def show_activity(project: Project) -> None:
    log = project.audit_log()
    st.write("This lists every change that a manager made, in the browser or on the server.")
    if log.empty:
        st.info("Nothing has been changed yet.")
        return
    shown = log.assign(
        time=log["time"].map(_when),
        action=[as_heading(action) for action in log["action"]],
        details=[
            _in_words({name: value for name, value in from_json(text).items() if value not in ([], {})})
            for text in log["details"]
        ],
    )
    grid.show(shown, "activity", labels={"time": "Time (UTC)"})
    download_table(log, "activity", key="activity-download")
