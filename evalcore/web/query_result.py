"""Any query's result, as a table or a chart."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from evalcore.formats.table_writers import exact, plain
from evalcore.sql.pins import Kind, Look
from evalcore.web import charts, widgets

_MOST_BARS = 200
_MOST_COLOURS = 30
_SHOWN_CHARACTERS = 2_000
_KINDS: dict[Kind, str] = {"bars": "Bar chart", "lines": "Line chart", "points": "Scatter plot"}


def show_error(error: str) -> None:
    # DuckDB points at the mistake on a further line, which only lines up in a fixed-width font.
    message, _, detail = error.partition("\n")
    st.error(widgets.plain(message), icon=":material/error:")
    if detail:
        st.code(detail.strip("\n"), language=None)


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """With text for whatever a browser would round or garble."""
    return table.apply(_readable) if len(table) else table


def _readable(column: "pd.Series[Any]") -> "pd.Series[Any]":
    huge = column.dtype.kind in "iu" and not column.dropna().between(-(2**53), 2**53).all()
    if _is_scale(column) and not huge:
        return column
    texts = [None if cell is None else exact(cell) for cell in map(plain, column)]
    cut = [f"{text[:_SHOWN_CHARACTERS]}…" if text and len(text) > _SHOWN_CHARACTERS else text for text in texts]
    return pd.Series(cut, dtype="str")


def show_table(table: pd.DataFrame, key: str) -> None:
    """Unlike the dashboards' grid, this shows a number with all the digits that the query gave it."""
    digits = dict.fromkeys(table.select_dtypes(float).columns, st.column_config.NumberColumn(format="plain"))
    st.dataframe(table, hide_index=True, column_config=digits, key=key)


def _numbers(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if table[name].dtype.kind in "iuf"]


def choose_chart(table: pd.DataFrame) -> Look | None:
    if table.empty or not (numbers := _numbers(table)):
        st.info("A chart needs at least one row, and a column of numbers.")
        return None
    # The column that tells the rows apart best is the likeliest axis.
    columns = sorted(table.columns, key=lambda name: (name in numbers, -table[name].nunique()))
    with st.container(horizontal=True):
        kind = st.selectbox("Chart type", list(_KINDS), format_func=_KINDS.__getitem__, width=160)
        x = st.selectbox("Categories" if kind == "bars" else "Horizontal axis", columns, width=200)
        y = st.selectbox("Values" if kind == "bars" else "Vertical axis", numbers, len(numbers) - 1, width=200)
        others = [name for name in columns if name not in (x, y)]
        first = int(bool(others) and bool(table[x].duplicated().any()))
        colour = st.selectbox("Colour by", [None, *others], first, lambda name: name or "(nothing)", width=200)
    return Look(kind, x, y, colour)


def show_chart(table: pd.DataFrame, look: Look, key: str) -> bool:
    """Draw the chart or, returning False, say why it cannot be drawn."""
    x, y, split = look.x or "", look.y or "", look.colour
    if table.empty or y not in _numbers(table) or not {x, split or x} <= {*table.columns}:
        st.info("The result has no rows to draw, or no longer has the chart's columns.")
        return False
    points = pd.DataFrame({"x": table[x], "y": table[y], "name": _names(table, x), "colour": _names(table, split)})
    if points["colour"].nunique() > _MOST_COLOURS or (look.kind == "bars" and len(points) > _MOST_BARS):
        st.info(f"A chart holds {_MOST_COLOURS} colours and {_MOST_BARS} bars. Group or limit the rows in the query.")
        return False
    if look.kind != "points" and points.duplicated(["name", "colour"]).any():
        st.info("Several rows would fall in the same place. Choose a column to colour by, or group them in the query.")
        return False
    figure = _figure(points, look.kind, charts.label(x), charts.label(y))
    charts.show(figure.update_layout(showlegend=bool(split)), key)
    return True


def _is_scale(column: "pd.Series[Any]") -> bool:
    """Numbers, times or dates."""
    return column.dtype.kind in "iufM" or pd.api.types.infer_dtype(column) == "date"


def _names(table: pd.DataFrame, column: str | None) -> "pd.Series[str] | str":
    return table[column].astype("str").fillna("(empty)") if column else ""


def _figure(points: pd.DataFrame, kind: str, x_title: str, y_title: str) -> go.Figure:
    figure, palette = go.Figure(), charts.Palette(points["colour"])
    names = list(points["name"].unique())
    named = kind == "bars" or not _is_scale(points["x"])
    if named:
        points = points.assign(x=pd.factorize(points["name"])[0])
    for colour, rows in points.sort_values("x", kind="stable").groupby("colour"):
        x, y = list(map(plain, rows["x"])), list(map(plain, rows["y"]))
        style = {
            "name": charts.label(colour),
            "marker_color": palette.colour(str(colour)),
            "hovertext": [f"{charts.label(name)}: {value}" for name, value in zip(rows["name"], y, strict=True)],
            "hoverinfo": "text+name",
        }
        if kind == "bars":
            figure.add_bar(x=y, y=x, orientation="h", **style)
        else:
            figure.add_scatter(x=x, y=y, mode="markers" if kind == "points" else "lines+markers", **style)
    if kind == "bars":
        # With one bar a row, "overlay" keeps each at full height instead of leaving room for the other colours.
        mode = "overlay" if len(names) == len(points) else "group"
        layout = {"yaxis": charts.row_axis(names), "height": charts.height(len(points)), "barmode": mode}
        return figure.update_layout(xaxis_title=y_title, **layout)
    return figure.update_layout(
        xaxis={"title": x_title} | (charts.named_axis(names) if named else {}), yaxis_title=y_title
    )
