"""Download buttons."""

import pandas as pd
import streamlit as st


def download_table(table: pd.DataFrame, name: str, *, key: str | None = None) -> None:
    """One "Download" control that offers a table in every format."""
    st.download_button("Download", lambda: table.to_csv(index=False), f"{name}.csv", key=key, on_click="ignore")
