"""A chart of any query's result."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from evalcore.formats.table_writers import plain
from evalcore.web import charts

_MOST_BARS = 200
_MOST_COLOURS = 30


def chart_of(table: pd.DataFrame) -> None:
    numbers = [name for name in table.columns if table[name].dtype.kind in "iuf"]
    if table.empty or not numbers:
        st.info("A chart needs at least one row, and a column of numbers.")
        return
    # The column that tells the rows apart best is the likeliest axis.
    columns = sorted(table.columns, key=lambda name: (name in numbers, -table[name].nunique()))
    with st.container(horizontal=True):
        kind = st.selectbox("Kind", ["Bars", "Lines", "Points"], width=140)
        x = st.selectbox("For each", columns, width=200)
        y = st.selectbox("Show", numbers, len(numbers) - 1, width=200)
        others = [name for name in columns if name not in (x, y)]
        first = int(bool(others) and bool(table[x].duplicated().any()))
        split = st.selectbox("Colour by", [None, *others], first, lambda name: name or "(nothing)", width=200)
    points = pd.DataFrame({"x": table[x], "y": table[y], "name": _names(table, x), "colour": _names(table, split)})
    if points["colour"].nunique() > _MOST_COLOURS or (kind == "Bars" and len(points) > _MOST_BARS):
        st.info(f"A chart holds {_MOST_COLOURS} colours and {_MOST_BARS} bars. Group or limit the rows in the query.")
    elif kind != "Points" and points.duplicated(["name", "colour"]).any():
        st.info("Several rows would fall in the same place. Choose a column to colour by, or group them in the query.")
    else:
        figure = _figure(points, kind, charts.label(x), charts.label(y))
        charts.show(figure.update_layout(showlegend=bool(split)), "query_chart")


def is_scale(column: "pd.Series[Any]") -> bool:
    """Numbers, times or dates."""
    return column.dtype.kind in "iufM" or pd.api.types.infer_dtype(column) == "date"


def _names(table: pd.DataFrame, column: str | None) -> "pd.Series[str] | str":
    return table[column].astype("str").fillna("(empty)") if column else ""


def _figure(points: pd.DataFrame, kind: str, x_title: str, y_title: str) -> go.Figure:
    figure, palette = go.Figure(), charts.Palette(points["colour"])
    names = list(points["name"].unique())
    named = kind == "Bars" or not is_scale(points["x"])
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
        if kind == "Bars":
            figure.add_bar(x=y, y=x, orientation="h", **style)
        else:
            figure.add_scatter(x=x, y=y, mode="markers" if kind == "Points" else "lines+markers", **style)
    if kind == "Bars":
        # With one bar a row, "overlay" keeps each at full height instead of leaving room for the other colours.
        mode = "overlay" if len(names) == len(points) else "group"
        layout = {"yaxis": charts.row_axis(names), "height": charts.height(len(points)), "barmode": mode}
        return figure.update_layout(xaxis_title=y_title, **layout)
    return figure.update_layout(
        xaxis={"title": x_title} | (charts.named_axis(names) if named else {}), yaxis_title=y_title
    )
