"""Download buttons. A file is made when its button is pressed, from what the page shows at that moment."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from evalcore.formats import table_writers
from evalcore.web.downloads.offers import File, offer

_SCRIPT, _STYLE = (Path(__file__).with_suffix(suffix).read_text(encoding="utf-8") for suffix in (".js", ".css"))


def download_file(label: str, make: Callable[[], File], *, key: str | None = None, help: str = "") -> None:
    """`make` runs outside the page, so it must not call Streamlit. Its expected failures are shown by the button."""
    _buttons({label: make}, key or label, "single", help)


def download_table(
    table: pd.DataFrame | Callable[[], pd.DataFrame],
    name: str,
    *,
    key: str | None = None,
    printed: pd.DataFrame | None = None,
) -> None:
    """One "Download" control that offers a table in every format.

    `printed` is the table as people read it, for the formats that go into a paper.
    """

    def make(format: str, suffix: str) -> File:
        shown = printed if printed is not None and format in ("latex", "markdown") else table
        data = table_writers.write(shown() if callable(shown) else shown, format)
        return File(table_writers.file_name(name) + suffix, data)

    key = key or name
    makers = {label: partial(make, format, suffix) for format, (label, suffix, _) in table_writers.FORMATS.items()}
    with st.popover("Download", icon=":material/download:", key=f"{key}_menu"):
        _buttons(makers, key, "menu")


def _buttons(makers: Mapping[str, Callable[[], File]], key: str, look: str, help: str = "") -> None:
    files = [{"label": label, "address": offer(f"{key}/{label}", make)} for label, make in makers.items()]
    component = st.components.v2.component("evalcore_download", js=_SCRIPT, css=_STYLE)
    # A component's key may not hold two underscores in a row, and a user's name for a table might.
    component(data={"files": files, "look": look, "help": help}, key=f"download-{key.encode().hex()}", width="content")
