"""The dashboard's pinned queries."""

import streamlit as st

from evalcore.numbers import counted
from evalcore.sql.pins import Pinned
from evalcore.web import auth, query_result
from evalcore.web.downloads import download_table
from evalcore.web.oversight.times import relative
from evalcore.web.results.view import View, computed
from evalcore.web.widgets import done, explained, plain


def show(view: View) -> None:
    st.caption("A manager pinned these from the SQL page. The campaign and the filters above do not apply to them.")
    is_manager = bool((identity := auth.staff()) and identity.role == "manager")
    for pin in computed(view.project.pinned_queries):
        key = f"pin-{pin.name.encode().hex()}"
        with st.container(border=True, key=key):
            st.subheader(plain(pin.name), anchor=False)
            _show_result(pin, key)
            with st.container(horizontal=True, vertical_alignment="center"):
                if not pin.error:
                    download_table(pin.table, pin.name, key=key)
                if is_manager and st.button("Unpin", icon=":material/keep_off:", key=f"un{key}"):
                    with explained(lasting=True):
                        view.project.unpin_query(pin.name)
                        done("Unpinned. The query is still saved.")
                cut = f"These are the first {len(pin.table):,} of {counted(pin.rows, 'row')}. "
                st.caption(f"{cut * (len(pin.table) < pin.rows)}The query ran {relative(pin.as_of)}.")


def _show_result(pin: Pinned, key: str) -> None:
    if pin.error:
        query_result.show_error(pin.error)
        return
    shown = query_result.readable(pin.table)
    if pin.look.kind == "table" or not query_result.show_chart(shown, pin.look, f"{key}-chart"):
        query_result.show_table(shown, f"{key}-table")
