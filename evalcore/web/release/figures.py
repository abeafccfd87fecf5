"""The figures of the Releases page. A point's `customdata` is its row in the table."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from evalcore.protocols.base import Measure
from evalcore.reports.release.gate import WHOLE, Gate
from evalcore.web import charts
from evalcore.web.charts import Palette, label

_WORSE, _BETTER = "#d55e00", "#0072b2"
_MARKS = {"worse": (_WORSE, "x"), "better": (_BETTER, "diamond"), "": (charts.NEUTRAL, "circle")}
_RULE = {"color": charts.NEUTRAL, "width": 1}
_MOST_LEVEL = 8  # names that usually fit side by side under a chart


def changes(table: pd.DataFrame, gate: Gate) -> go.Figure:
    """Each slice's change and interval, against zero and the margin."""
    names = [" · ".join(values) for values in table[list(gate.keys)].itertuples(index=False)]
    drawn = table.assign(
        name=["As a whole" if name.startswith(WHOLE) else name for name in names], score=table["change"]
    )
    measure = gate.measure
    figure = charts.intervals(
        drawn, "name", charts.direction(f"Change in {measure.label.lower()}", measure.higher_is_better)
    )
    colours, symbols = zip(*(_MARKS[shown] for shown in table["shown"]), strict=True)
    figure.data[0].marker.update(color=colours, symbol=symbols)
    limit = -gate.margin if measure.higher_is_better else gate.margin
    figures = np.array([0, limit, *table[["change", "low", "high"]].to_numpy(float).flat])
    room = (np.nanmax(figures) - np.nanmin(figures) or 1) / 8
    low, high = np.nanmin(figures) - room, np.nanmax(figures) + room
    tall = {"yref": "y domain", "y0": 0, "y1": 1, "layer": "below"}
    beyond = {"x0": limit, "x1": low if measure.higher_is_better else high, "fillcolor": _WORSE, "opacity": 0.1}
    shapes = [
        tall | beyond | {"type": "rect", "line_width": 0},
        tall | {"type": "line", "x0": 0, "x1": 0, "line": _RULE | {"width": 2}},
    ]
    return figure.update_layout(shapes=shapes, xaxis_range=[low, high])


def errors(table: pd.DataFrame) -> go.Figure:
    """Fixed errors to the left and new ones to the right."""
    figure = go.Figure()
    for name, sign, colour in (("fixed", -1, _BETTER), ("new", 1, _WORSE)):
        figure.add_bar(
            name=name.capitalize(),
            x=(sign * table[name]).tolist(),
            y=list(range(len(table))),
            orientation="h",
            marker={"color": colour, "opacity": 0.75},
            text=[f"{count:,}" if count else "" for count in table[name]],
            textposition="outside",
            cliponaxis=False,
            hovertext=[
                f"{label(kind)}: {n:,} {name}" for kind, n in zip(table["error_type"], table[name], strict=True)
            ],
            hoverinfo="text",
            customdata=[[row] for row in table.index],
        )
    xaxis = {"title": "Segments", "showticklabels": False, "showgrid": False}
    layout = {"xaxis": xaxis, "yaxis": charts.row_axis(table["error_type"].tolist()), "barmode": "overlay"}
    return figure.update_layout(layout, height=charts.height(len(table)), showlegend=True)


def _points(table: pd.DataFrame, x: list[float], name: str, palette: Palette, mode: str) -> go.Scatter:
    colour = palette.colour(name)
    return go.Scatter(
        name=label(name),
        x=x,
        y=table["score"].tolist(),
        mode=mode,
        marker={"size": 10, "color": colour, "symbol": palette.symbol(name)},
        line={"color": colour},
        error_y=charts.whiskers(table) | {"color": colour},
        hovertext=charts.hover(table["model"], table),
        hoverinfo="text",
    )


def _nudge(index: int, count: int, width: float) -> float:
    return width * ((index + 0.5) / count - 0.5)


def _across(names: list[str]) -> dict[str, Any]:
    """The layout for a column of each name. Many names stand upright, and scroll where they would overlap."""
    axis = charts.named_axis(names)
    column = 34 if any("<br>" in tick for tick in axis["ticktext"]) else 20
    height = 460 if len(names) > _MOST_LEVEL else 340
    return {"xaxis": axis, "height": height, "meta": {"least_width": 80 + column * len(names)}}


def versions(table: pd.DataFrame, measure: Measure) -> go.Figure:
    """The summed change since each line's first model. `table` holds the trend's steps, and a `trend line` for each."""
    models = pd.Index(dict.fromkeys([*table["since"], *table["baseline"], *table["model"]]))
    lines, figure = table["trend line"].unique(), go.Figure()
    for index, name in enumerate(lines):
        own, nudge = table[table["trend line"] == name], _nudge(index, len(lines), 0.15)
        first = pd.DataFrame({"model": own["since"].unique(), "score": 0.0, "low": np.nan, "high": np.nan})
        steps = own[["model", "total", "total_low", "total_high"]].set_axis(first.columns, axis=1)
        points = pd.concat([first, steps], ignore_index=True)
        figure.add_trace(
            _points(points, [models.get_loc(m) + nudge for m in points["model"]], name, Palette(lines), "markers")
        )
        # A line runs from each model's own baseline, which need not be the version before it.
        ends = np.array([[row["baseline"], row["model"]] for row in own.to_dict("records")])
        x = [place for pair in ends for place in (*(models.get_indexer(pair) + nudge), None)]
        y = [at for row in own.to_dict("records") for at in (row["total"] - row["change"], row["total"], None)]
        colour = Palette(lines).colour(name)
        figure.add_scatter(x=x, y=y, mode="lines", line={"color": colour}, showlegend=False, hoverinfo="skip")
    yaxis = {"title": f"Change ({'higher' if measure.higher_is_better else 'lower'} is better)", "showgrid": True}
    return figure.update_layout(_across(models.tolist()), yaxis=yaxis, showlegend=len(lines) > 1)


def rounds(table: pd.DataFrame, measure: Measure) -> go.Figure:
    """Each round's scores, with a dashed line before one that cannot be set against the last."""
    campaigns, names, figure = pd.Index(table["campaign"].unique()), table["model"], go.Figure()
    if is_crowded := names.nunique() > len(charts.COLOURS):  # a legend of them all would leave no room for the chart
        names = names.duplicated().map({False: "A new model", True: "A model from an earlier round"})
    groups = table.groupby("campaign")["model"]
    x = campaigns.get_indexer(pd.Index(table["campaign"])) + 0.5 * (
        (groups.cumcount() + 0.5) / groups.transform("size") - 0.5
    )
    for name in names.unique():
        own = names == name
        figure.add_trace(_points(table[own], x[own].tolist(), name, Palette(names), "markers"))
    if is_crowded:
        figure.update_traces(marker_size=7)
    apart = table[~table["comparable"].fillna(True).astype(bool)].drop_duplicates("campaign")
    shapes: list[dict[str, Any]] = [
        {
            "type": "line",
            "x0": at - 0.5,
            "x1": at - 0.5,
            "yref": "y domain",
            "y0": 0,
            "y1": 1,
            "line": _RULE | {"dash": "dash"},
        }
        for at in campaigns.get_indexer(pd.Index(apart["campaign"]))
    ]
    yaxis = {"title": charts.direction(measure.label, measure.higher_is_better), "showgrid": True}
    return figure.update_layout(_across(campaigns.tolist()), yaxis=yaxis, shapes=shapes, showlegend=True)
