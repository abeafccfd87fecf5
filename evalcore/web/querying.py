"""The parts of the SQL page."""

from typing import Any

import pandas as pd
import streamlit as st

from evalcore.api.project import Project
from evalcore.errors import EvalcoreError
from evalcore.formats.table_writers import exact, plain
from evalcore.sql.queries import LIMITS
from evalcore.sql.saved import NAME_LENGTH, examples
from evalcore.sql.views import VIEWS
from evalcore.web import widgets
from evalcore.web.downloads import File, download_file, download_table
from evalcore.web.query_chart import chart_of, is_scale

_SHOWN_ROWS = 5_000
_SHOWN_CHARACTERS = 2_000
_SAVED = "Saved: "
_MONOSPACE = "<style>.st-key-query textarea { font-family: 'Source Code Pro', monospace; font-size: 0.9rem }</style>"


def schema_browser(project: Project) -> None:
    schema = project.sql_schema()
    with st.expander("What you can query", icon=":material/table:"):
        for tab, (view, purpose) in zip(st.tabs(list(VIEWS)), VIEWS.items(), strict=True):
            columns = schema[schema["view"] == view].to_numpy()
            tab.caption(purpose)
            tab.markdown(
                " &ensp;".join(
                    f"`{name}`&nbsp;:small[:gray[{widgets.plain(kind.lower())}]]" for _, name, kind in columns
                )
            )


def snapshot_button(project: Project) -> None:
    st.divider()
    with st.container(horizontal=True, vertical_alignment="center"):
        download_file("Download a snapshot", lambda: File("evalcore-snapshot.duckdb", project.snapshot_bytes()))
        st.caption("Everything that you can query, as one DuckDB file for a notebook. It holds no sign-in links.")


def editor(project: Project) -> None:
    _starting_points(project)
    with st.form("editor", border=False):
        st.html(_MONOSPACE)
        st.session_state.setdefault("query", next(iter(examples().values())))
        query = st.text_area("Query", key="query", height=180, help=LIMITS, persist_state="session")
        with st.container(horizontal=True):
            run = st.form_submit_button("Run", type="primary", icon=":material/play_arrow:")
            with st.popover("Save", icon=":material/bookmark:"):
                name = st.text_input("Name", max_chars=NAME_LENGTH)
                overwrite = st.checkbox("Replace a saved query of this name")
                save = st.form_submit_button("Save query")
    if save:
        with widgets.explained():
            project.save_query(name, query, overwrite=overwrite)
            st.session_state["query_saved"] = True
            st.rerun()
    if st.session_state.pop("query_saved", False):
        st.toast("Saved. Every manager finds it under **Start from**.")
    if st.session_state.pop("run_query", False) or run:
        _run(project, query)


def _starting_points(project: Project) -> None:
    starts = {_SAVED + name: query for name, query in project.saved_queries().items()}
    starts |= {f"Example: {name}": query for name, query in examples().items()}

    def start() -> None:
        if query := starts.get(st.session_state["start"]):
            st.session_state.update(query=query, run_query=True)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = "An example or a saved query"
        chosen = st.selectbox("Start from", starts, None, key="start", placeholder=hint, on_change=start, width=460)
        if chosen and chosen.startswith(_SAVED) and st.button("Delete it", icon=":material/delete:"):
            with widgets.explained():
                project.delete_query(chosen.removeprefix(_SAVED))
                st.rerun()


def _run(project: Project, query: str) -> None:
    st.session_state.pop("query_result", None)
    try:
        with st.spinner("Running the query", show_time=True):
            st.session_state["query_result"] = project.sql(query)
    except EvalcoreError as error:
        # DuckDB points at the mistake on a further line, which only lines up in a fixed-width font.
        message, _, detail = str(error).partition("\n")
        st.error(widgets.plain(message), icon=":material/error:")
        if detail:
            st.code(detail.strip("\n"), language=None)


def result() -> None:
    table: pd.DataFrame | None = st.session_state.get("query_result")
    if table is None:
        return
    shown = table.head(_SHOWN_ROWS).apply(_readable) if len(table) else table
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(f"{len(table):,} {'row' if len(table) == 1 else 'rows'}", anchor=False)
        download_table(table, "query")
    if len(shown) < len(table):
        st.caption(f"The table and chart show the first {len(shown):,}. The download holds them all.")
    rows, chart = st.tabs(["Table", "Chart"], key="result_tab", on_change="rerun")
    if chart.open:
        with chart:
            chart_of(shown)
    else:
        # Unlike the dashboards' grid, this one shows a number with all the digits that the query gave it.
        digits = {
            name: st.column_config.NumberColumn(format="plain")
            for name in shown.columns
            if shown[name].dtype.kind == "f"
        }
        rows.dataframe(shown, hide_index=True, column_config=digits)


def _readable(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """As text whatever a browser would round or garble."""
    huge = column.dtype.kind in "iu" and not column.dropna().between(-(2**53), 2**53).all()
    if is_scale(column) and not huge:
        return column
    texts = [None if cell is None else exact(cell) for cell in map(plain, column)]
    cut = [f"{text[:_SHOWN_CHARACTERS]}…" if text and len(text) > _SHOWN_CHARACTERS else text for text in texts]
    return pd.Series(cut, dtype="str")
