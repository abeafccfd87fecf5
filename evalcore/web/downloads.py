"""Download buttons."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from evalcore.formats import table_writers

_MOST_CELLS_MADE_AHEAD = 50_000


def download_table(
    table: pd.DataFrame | Callable[[], pd.DataFrame],
    name: str,
    *,
    key: str | None = None,
    printed: pd.DataFrame | None = None,
) -> None:
    """One "Download" control that offers a table in every format. No file is made until it is opened.

    `printed` is the table as people read it, for the formats that go into a paper.
    """

    def made(format: str) -> bytes:
        if printed is not None and format in ("latex", "markdown"):
            return table_writers.write(printed, format)
        return table_writers.write(table() if callable(table) else table, format)

    key = key or name
    menu = st.popover("Download", icon=":material/download:", key=f"{key}_menu", on_change="rerun")
    if not menu.open:
        st.session_state.pop(f"{key}_files", None)
        return
    # A file made on the click gets a new address at each redraw, so on a live page the click can miss it.
    if f"{key}_files" not in st.session_state and not callable(table) and table.size <= _MOST_CELLS_MADE_AHEAD:
        st.session_state[f"{key}_files"] = {format: made(format) for format in table_writers.FORMATS}
    files = st.session_state.get(f"{key}_files", {})
    for format, (label, suffix, _) in table_writers.FORMATS.items():
        menu.download_button(
            label,
            files.get(format, partial(made, format)),
            table_writers.file_name(name) + suffix,
            key=f"{key}_{format}",
            on_click="ignore",
            type="tertiary",
            disabled=format == "xlsx" and not callable(table) and len(table) > table_writers.SHEET_ROWS,
        )
