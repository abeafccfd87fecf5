"""Download buttons."""

import re
from functools import partial

import pandas as pd
import streamlit as st

from evalcore.formats import table_writers


def file_name(name: str) -> str:
    """A user's name for something, as any system can save it."""
    return re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*]+', "-", name).strip(". ")[:120] or "table"


def download_table(table: pd.DataFrame, name: str, *, key: str | None = None) -> None:
    """One "Download" control that offers a table in every format. A file is only made when it is asked for."""
    with st.popover("Download", icon=":material/download:", key=key and f"{key}_menu"):
        for format, (label, suffix, _) in table_writers.FORMATS.items():
            st.download_button(
                label,
                partial(table_writers.write, table, format),
                file_name(name) + suffix,
                key=f"{key or name}_{format}",
                on_click="ignore",
                type="tertiary",
                disabled=format == "xlsx" and len(table) > table_writers.SHEET_ROWS,
            )
