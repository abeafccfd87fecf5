"""The parts of the SQL page."""

from typing import NamedTuple

import pandas as pd
import streamlit as st

from evalcore.api.project import Project
from evalcore.errors import EvalcoreError
from evalcore.numbers import counted
from evalcore.sql.pins import Look
from evalcore.sql.queries import LIMITS
from evalcore.sql.saved import NAME_LENGTH, examples
from evalcore.sql.views import VIEWS
from evalcore.web import auth, query_result, widgets
from evalcore.web.downloads import File, download_file, download_table

_SHOWN_ROWS = 5_000
_SAVED = "Saved: "
_MONOSPACE = "<style>.st-key-query textarea { font-family: 'Source Code Pro', monospace; font-size: 0.9rem }</style>"


class _Ran(NamedTuple):
    query: str
    table: pd.DataFrame


def schema_browser(project: Project) -> None:
    with st.expander("The views and columns that you can query", icon=":material/table:"):
        view = st.pills("View", sorted(VIEWS), default="judgments", required=True, label_visibility="collapsed")
        st.caption(widgets.plain(VIEWS[view]))
        columns = project.sql_schema().query("view == @view").to_numpy()
        st.markdown(
            " &ensp;".join(f"`{name}`&nbsp;:small[:gray[{widgets.plain(kind.lower())}]]" for _, name, kind in columns)
        )


def snapshot_button(project: Project) -> None:
    st.divider()
    with st.container(horizontal=True, vertical_alignment="center"):
        download_file("Download a snapshot", lambda: File("evalcore-snapshot.duckdb", project.snapshot_bytes()))
        st.caption("A snapshot holds all these views in one DuckDB file, for a notebook. It has no sign-in links.")


def editor(project: Project) -> None:
    _starting_points(project)
    with st.form("editor", border=False):
        st.html(_MONOSPACE)
        st.session_state.setdefault("query", next(iter(examples().values())))
        query = st.text_area("Query", key="query", height=180, help=LIMITS, persist_state="session")
        with st.container(horizontal=True):
            run = st.form_submit_button("Run", type="primary", icon=":material/play_arrow:")
            save = st.form_submit_button("Save", icon=":material/bookmark:")
    if save:
        st.dialog("Save the query")(_save)(query, None)
    if st.session_state.pop("run_query", False) or run:
        _run(project, query)


def _save(query: str, look: Look | None) -> None:
    """With a look, pin it too. The form is its own, so that Enter saves."""
    project = auth.require("manager")
    saved = project.saved_queries()
    with st.form("saving", border=False):
        known = next((name for name, text in saved.items() if text == query), "")
        name = st.text_input("Name", known, max_chars=NAME_LENGTH).strip()
        overwrite = bool(saved) and st.checkbox("Replace a saved query that has this name")
        if look:
            st.caption("Its result will be shown to managers, and to the viewers who can see every campaign.")
        if st.form_submit_button("Save and pin" if look else "Save query", type="primary"):
            with widgets.explained():
                project.save_query(name, query, overwrite=overwrite)
                if not look:
                    widgets.done("Saved. Every manager finds it under **Start from**.")
                project.pin_query(name, look.kind, look.x, look.y, look.colour)
                widgets.done("Pinned. It is on the **Results** page, under **Pinned**.")


def _starting_points(project: Project) -> None:
    starts = {_SAVED + name: query for name, query in project.saved_queries().items()}
    starts |= {f"Example: {name}": query for name, query in examples().items()}

    def start() -> None:
        if query := starts.get(st.session_state["start"]):
            st.session_state.update(query=query, run_query=True)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = "An example or a saved query"
        chosen = st.selectbox("Start from", starts, None, key="start", placeholder=hint, on_change=start, width=460)
        if not chosen or not chosen.startswith(_SAVED):
            return
        name = chosen.removeprefix(_SAVED)
        is_pinned = name in project.pinned_names()
        if is_pinned and st.button("Unpin", icon=":material/keep_off:"):
            project.unpin_query(name)
            widgets.done("Unpinned. The query is still saved.")
        if st.button("Delete", icon=":material/delete:"):
            _confirm_deletion(name, is_pinned)


@st.dialog("Delete this query?")
def _confirm_deletion(name: str, is_pinned: bool) -> None:
    unpinned = ", and taken off the dashboard" * is_pinned
    st.write(f"**{widgets.plain(name)}** will be deleted for every manager{unpinned}. This cannot be undone.")
    with st.container(horizontal=True), widgets.explained():
        if st.button("Delete it", type="primary"):
            auth.require("manager").delete_query(name)
            widgets.done("Deleted.")
        if st.button("Keep it"):
            st.rerun()


def _run(project: Project, query: str) -> None:
    st.session_state.pop("query_result", None)
    try:
        with st.spinner("Running the query…", show_time=True):
            st.session_state["query_result"] = _Ran(query, project.sql(query))
    except EvalcoreError as error:
        query_result.show_error(str(error))


def result() -> None:
    if "query_result" not in st.session_state:
        return
    query, table = st.session_state["query_result"]
    shown = query_result.readable(table.head(_SHOWN_ROWS))
    actions = st.container(horizontal=True, vertical_alignment="center")
    with actions:
        st.subheader(counted(len(table), "row"), anchor=False)
        download_table(table, "query")
    if len(shown) < len(table):
        st.caption(f"The table and chart show the first {len(shown):,} rows. The download holds them all.")
    rows, chart = st.tabs(["Table", "Chart"], key="result_tab", on_change="rerun")
    look: Look | None = Look()
    if chart.open:
        with chart:
            look = query_result.choose_chart(shown)
            look = look if look and query_result.show_chart(shown, look, "query_chart") else None
    else:
        with rows:
            query_result.show_table(shown, "query_table")
    label = f"Pin this {'chart' if chart.open else 'table'} to the dashboard"
    if actions.button(label, icon=":material/keep:", disabled=not look):
        st.dialog("Pin to the dashboard")(_save)(query, look)
