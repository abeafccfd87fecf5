"""Download buttons."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from evalcore.formats import table_writers


def download_table(table: pd.DataFrame | Callable[[], pd.DataFrame], name: str, *, key: str | None = None) -> None:
    """One "Download" control that offers a table in every format. A file is only made when it is asked for."""

    def made(format: str) -> bytes:
        return table_writers.write(table() if callable(table) else table, format)

    with st.popover("Download", icon=":material/download:", key=key and f"{key}_menu"):
        for format, (label, suffix, _) in table_writers.FORMATS.items():
            st.download_button(
                label,
                partial(made, format),
                table_writers.file_name(name) + suffix,
                key=f"{key or name}_{format}",
                on_click="ignore",
                type="tertiary",
                disabled=format == "xlsx" and not callable(table) and len(table) > table_writers.SHEET_ROWS,
            )
