"""The table of every dashboard. New rows arrive without disturbing the viewer's sort, filters or scroll."""

import json
import math
import re
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import streamlit as st
from st_aggrid import AgGrid, JsCode

from evalcore.numbers import p_value, rounded
from evalcore.store.precedence import give_way
from evalcore.text import as_heading

_ROW_HEIGHT, _HEADER_HEIGHT, _SCROLL_BAR = 32, 46, 14
_MOST_VISIBLE_ROWS = 16
_LONGEST_LINE = 60  # characters; a column of longer texts wraps them
P_VALUES = ("p", "p_holm")
_STYLE = {
    # When the page's theme changes, the component falls back on a white one. These variables follow the page.
    "[class*=ag-theme-params]": {
        "--ag-background-color": "var(--background-color)",
        "--ag-foreground-color": "var(--text-color)",
        "--ag-header-text-color": "var(--text-color)",
        "--ag-accent-color": "var(--primary-color)",
        "--ag-chrome-background-color": "var(--secondary-background-color)",
        "--ag-font-family": "var(--font)",
        "--ag-spacing": "4px",
        "--ag-cell-horizontal-padding": "8px",
        "scrollbar-color": "gray var(--background-color)",
    },
    ".ag-cell, .ag-header-cell": {"font": '14px "Source Sans Pro", sans-serif'},
    ".ag-cell": {"line-height": f"{_ROW_HEIGHT - 2}px !important"},
    ".ag-cell.prose": {"line-height": "20px !important", "padding-block": "5px", "word-break": "normal"},
    ".ag-header-cell-text": {"font-weight": "600", "word-break": "normal !important"},
    ".ag-cell-value": {"unicode-bidi": "plaintext"},
}
# The time makes a second click on one cell a new value.
_CLICKED = JsCode("({eventData: e}) => ({row: Number(e.node.id), column: Number(e.column.getId()), at: Date.now()})")


def show(
    table: pd.DataFrame,
    key: str,
    *,
    labels: Mapping[str, str] | None = None,
    decimals: int | Mapping[str, int] = 2,
    on_click: Callable[[dict[Any, Any], str], object] | None = None,
) -> None:
    """Draw a table. `labels` renames headers, and `on_click` gets the clicked row and the name of the column."""
    give_way()
    names = list(table.columns)
    places = places_of(table, decimals)
    headers = list(headed(table, labels or {}).columns)
    # Positions stand in for names, in which AG Grid would read dots as paths.
    data = pd.DataFrame(
        {str(index): _cells(table.iloc[:, index], places.get(name, 2)) for index, name in enumerate(names)}
    )
    options = {
        "columnDefs": [
            _column(field, header, data[field], 0 if kind.kind in "iu" else places.get(name, 2), name in P_VALUES)
            for field, header, name, kind in zip(data.columns, headers, names, table.dtypes, strict=True)
        ],
        "defaultColDef": {"flex": 1, "cellDataType": False, "wrapHeaderText": True},
        "headerHeight": _HEADER_HEIGHT,
        "rowHeight": _ROW_HEIGHT,
        "rowStyle": {"cursor": "pointer" if on_click else "auto"},
        "enableCellTextSelection": True,
        "animateRows": False,
    }
    AgGrid(
        data,
        options,
        height=_HEADER_HEIGHT + _ROW_HEIGHT * min(max(1, _lines(data)), _MOST_VISIBLE_ROWS) + _SCROLL_BAR,
        key=key,
        data_return_mode="CUSTOM",
        custom_jscode_for_grid_return=_CLICKED,
        update_on=["cellClicked"] if on_click else [],
        custom_css=_STYLE,
    )
    if on_click:
        click, seen = st.session_state.get(key), last_drawn(key, table)
        if click and click != st.session_state.get(f"{key}-handled") and click["row"] < len(seen):
            st.session_state[f"{key}-handled"] = click
            on_click(seen.iloc[[click["row"]]].to_dict("records")[0], seen.columns[click["column"]])


def _lines(data: pd.DataFrame) -> int:
    """About how many rows' height the table takes, with its long texts wrapped."""
    texts = data.head(_MOST_VISIBLE_ROWS).select_dtypes(object).to_numpy()
    further = sum(max(map(len, row), default=0) // _LONGEST_LINE for row in texts)
    return len(texts) + math.ceil(further * 2 / 3)  # a further line is lower than a row


def places_of(table: pd.DataFrame, decimals: int | Mapping[str, int]) -> Mapping[str, int]:
    """By column, where one number stands for them all."""
    return dict.fromkeys(table.columns, decimals) if isinstance(decimals, int) else decimals


def headed(table: pd.DataFrame, labels: Mapping[str, str]) -> pd.DataFrame:
    """With the headers that `show` gives it."""
    return table.rename(columns=lambda name: labels.get(name, _header(name)))


def last_drawn(key: str, table: pd.DataFrame) -> pd.DataFrame:
    """The table that a click refers to: new judgments may since have changed the order of the rows."""
    seen: pd.DataFrame = st.session_state.get(f"{key}-drawn", table)
    st.session_state[f"{key}-drawn"] = table
    return seen


def _header(name: object) -> str:
    text = str(name)
    return as_heading(text) if text.isidentifier() and text.islower() else text


def _cells(column: "pd.Series[Any]", places: int) -> "pd.Series[Any]":
    """Numbers, or else text: the component garbles lists and dates."""
    column = column.reset_index(drop=True)
    if column.dtype.kind == "f":  # rounded here, so that the browser's rule does not come into it
        return column.astype(float).map(lambda value: rounded(value, places)).astype(float)
    if column.dtype.kind in "iu":
        return column.astype(float)
    if column.dtype.kind == "M":
        column = column.dt.strftime("%Y-%m-%d %H:%M")
    elif column.dtype.kind == "b":
        column = column.map({True: "Yes", False: "No"})
    return column.astype(object).fillna("").map(str).astype(object)


def _column(field: str, header: str, cells: "pd.Series[Any]", places: int, is_p: bool) -> dict[str, Any]:
    # The component runs any option that holds its marker "::JSCODE::", so a name must not spell it.
    name = header.replace("::", ":\u2060:").replace("/", "/\u200b")
    column: dict[str, Any] = {"field": field, "headerName": name, "headerTooltip": name}
    # In characters. A header may take two lines.
    needed = min(40, max(*map(len, re.split(r"[ /]", header)), len(header) // 2 + 2, 5))
    if cells.dtype.kind != "f":
        # Rounded, so that a live update seldom changes the options and with them the viewer's column widths.
        width = min(420, 30 * ((max([needed + 3, *cells.str.len().head(500)]) * 6.5 + 50) // 30))
        if cells.str.len().max() > _LONGEST_LINE:
            column, width = column | {"wrapText": True, "autoHeight": True, "cellClass": "prose"}, 360
        return column | {"filter": "agTextColumnFilter", "tooltipField": field, "minWidth": width, "flex": width / 100}
    digits = json.dumps({"minimumFractionDigits": places, "maximumFractionDigits": places, "signDisplay": "negative"})
    tiny = f"value === 0 ? '{p_value(0, places)}' : " * is_p
    return column | {
        "type": "rightAligned",
        "minWidth": 28 + 7 * max(needed, (places + 4) * is_p),
        "valueFormatter": JsCode(f"({{value}}) => {tiny}value?.toLocaleString('en', {digits}) ?? ''"),
    }
