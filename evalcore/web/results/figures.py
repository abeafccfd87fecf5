"""The figures of the Results page. A point's `customdata` is its row in the table."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from evalcore.numbers import decimals, fixed
from evalcore.protocols.base import Measure
from evalcore.reports.tables.scores import ADJUSTED
from evalcore.web import charts
from evalcore.web.charts import Palette, label

MOST_ROWS = 60
MOST_COLUMNS = 40
_MOST_LEGIBLE = 18  # columns that have room for numbers


def axis_title(measure: Measure) -> str:
    return charts.direction(measure.label, measure.higher_is_better)


def as_ranked(table: pd.DataFrame, measure: Measure) -> tuple[pd.DataFrame, Measure]:
    """The scores that the order follows: the adjusted ones, where the table has them."""
    if "raw_score" not in table and ("adjusted" not in table or table["adjusted"].isna().all()):
        return table, measure
    if "adjusted" in table:
        fair = table["adjusted"].notna()
        names = zip(("score", "low", "high"), ADJUSTED, strict=True)
        table = table.assign(**{raw: table[adjusted].where(fair, table[raw]) for raw, adjusted in names})
    return table, replace(measure, label=f"{measure.label}, adjusted")


def single(table: pd.DataFrame, key: str, measure: Measure, palette: Palette | None) -> go.Figure:
    """Dots with intervals. A cost, whose zero means something, also gets a bar."""
    figure = charts.intervals(table, key, axis_title(measure), palette)
    if not measure.higher_is_better:
        dots = figure.data[0]
        shared = {name: dots[name] for name in ("x", "y", "hovertext", "hoverinfo", "customdata")}
        figure.add_bar(orientation="h", width=0.62, marker={"color": dots.marker.color, "opacity": 0.3}, **shared)
    return figure


def clustered(table: pd.DataFrame, measure: Measure, palette: Palette) -> go.Figure:
    """A ranking, with a line wherever a cluster ends."""
    figure = charts.intervals(table, "model", axis_title(measure), palette)
    ends = np.flatnonzero(np.diff(table["cluster"].to_numpy(float, na_value=0))) + 0.5
    line = {"color": charts.NEUTRAL, "dash": "dash", "width": 1}
    return figure.update_layout(shapes=[_across(end, end, type="line", line=line) for end in ends])


def compact(figure: go.Figure) -> go.Figure:
    """With closer rows, for a panel of the overview."""
    rows = len(figure.layout.yaxis.tickvals)
    spare = figure.layout.height - charts.height(rows)  # for slanted labels
    return figure.update_layout(height=spare + 84 + (30 if rows < 8 else 24) * max(3, rows))


def _across(top: float, bottom: float, **style: object) -> dict[str, object]:
    """A shape as wide as the chart. Plotly's `add_hline` and `add_hrect` check every earlier shape again."""
    return {"xref": "x domain", "x0": 0, "x1": 1, "yref": "y", "y0": top, "y1": bottom} | style


def grouped(table: pd.DataFrame, key: str, series: str, measure: Measure, palette: Palette) -> go.Figure:
    """For each value of `key`, a dot and interval for each of a few series."""
    rows, names = pd.Index(table[key].unique()), table[series].unique()
    figure = go.Figure()
    for index, name in enumerate(names):
        own = table[table[series] == name]
        figure.add_scatter(
            name=label(name),
            x=own["score"].tolist(),
            y=(rows.get_indexer(pd.Index(own[key])) + 0.7 * (index + 0.5) / len(names) - 0.35).tolist(),
            mode="markers",
            marker={"size": 11, "color": palette.colour(name), "symbol": charts.SYMBOLS[index % len(charts.SYMBOLS)]},
            error_x=charts.whiskers(own),
            hovertext=charts.hover(own[key] + " · " + name, own),
            hoverinfo="text",
            customdata=[[row] for row in own.index],
        )
    band = {"type": "rect", "fillcolor": charts.NEUTRAL, "opacity": 0.08, "line_width": 0, "layer": "below"}
    figure.update_layout(shapes=[_across(row - 0.5, row + 0.5, **band) for row in range(1, len(rows), 2)])
    height = 40 + charts.height(round(len(rows) * max(1, 0.3 + 0.55 * len(names))))
    xaxis = {"title": axis_title(measure), "showgrid": True}
    return figure.update_layout(xaxis=xaxis, yaxis=charts.row_axis(rows.tolist()), height=height, showlegend=True)


def _grid(
    rows: Sequence[str], columns: Sequence[str], cells: pd.DataFrame, colours: dict[str, Any], titles: tuple[str, str]
) -> go.Figure:
    """`cells` has row, column, shade, text and hover."""
    y, x = pd.Index(rows).get_indexer(pd.Index(cells["row"])), pd.Index(columns).get_indexer(pd.Index(cells["column"]))
    shade = np.full((len(rows), len(columns)), np.nan)
    shade[y, x] = cells["shade"]
    heat = go.Heatmap(z=shade, xgap=2, ygap=2, showscale=False, hoverinfo="skip")
    # Streamlit reports no click on a heat map, so unseen markers take them. Their text follows the theme.
    targets = go.Scatter(
        x=x.tolist(),
        y=y.tolist(),
        mode="markers+text",
        text=cells["text"].tolist(),
        textfont={"size": 11},
        marker={"size": 30, "symbol": "square", "color": "rgba(0,0,0,0)"},
        hovertext=cells["hover"].tolist(),
        hoverinfo="text",
        customdata=[[row] for row in cells.index],
    )
    lines = [name.partition(" → ") for name in columns]  # a language pair takes two lines
    slanted = len(columns) * max(len(part) for parts in lines for part in parts) > 50
    xaxis: dict[str, Any] = charts.named_axis(columns)
    xaxis |= {"side": "top", "title": titles[0], "tickangle": -60 if slanted else None}
    xaxis["ticklabeloverflow"] = "allow"  # or a narrow screen drops the last column's name
    if not slanted:
        xaxis["ticktext"] = [text.replace(" → ", " →<br>") for text in xaxis["ticktext"]]
    layout: dict[str, Any] = {
        "xaxis": xaxis,
        "yaxis": charts.row_axis(rows) | {"title": titles[1]},
        "showlegend": False,
    }
    height = charts.height(len(rows)) + 5 * min(32, max(map(len, columns))) * slanted
    widest = cells["text"].str.replace("</?b>", "", regex=True).str.len().max()
    if slanted:
        layout["margin"] = {"r": 30}
    layout["meta"] = {"least_width": 180 + len(columns) * (14 + 5 * max(1, int(widest)))}
    return go.Figure([heat.update(colours), targets], layout | {"height": height, "hoverdistance": 40})


def heat_map(table: pd.DataFrame, key: str, across: str, measure: Measure) -> go.Figure:
    rows, columns = table[key].unique()[:MOST_ROWS].tolist(), table[across].unique()[:MOST_COLUMNS].tolist()
    table = table[table[key].isin(rows) & table[across].isin(columns)].dropna(subset="score")
    places = decimals(table["score"])
    cells = pd.DataFrame({"row": table[key], "column": table[across], "shade": table["score"]}).assign(
        text=table["score"].map(lambda score: fixed(score, places) if score else "0"),
        hover=charts.hover(table[key] + " · " + table[across], table),
    )
    return _grid(rows, columns, cells, {"colorscale": charts.SEQUENTIAL}, (axis_title(measure), ""))


def matrix(pairs: pd.DataFrame, models: list[str]) -> go.Figure:
    """Each model against each other. `pairs` is indexed from 0, and each gives two cells."""
    pairs = pairs[pairs["model"].isin(models) & pairs["other"].isin(models)].dropna(subset="difference")
    places = decimals(pairs["difference"])

    def side(row: str, column: str, sign: int) -> pd.DataFrame:
        shade = (pairs["better"] == pairs[row]).astype(int) - (pairs["better"] == pairs[column]).astype(int)
        figures = pairs.assign(score=pairs["difference"])
        if sign < 0:
            figures = pairs.assign(score=0 - pairs["difference"], low=-pairs["high"], high=-pairs["low"])
        text = figures["score"].map(lambda gap: fixed(gap, places, "+")).astype(str)
        text = text.where(shade == 0, "<b>" + text + "</b>")
        return pd.DataFrame({"row": pairs[row], "column": pairs[column], "shade": shade}).assign(
            text=text if len(models) <= _MOST_LEGIBLE else shade.map({1: "✓", 0: "", -1: "✗"}),
            hover=charts.hover(pairs[row] + " minus " + pairs[column], figures),
        )

    cells = pd.concat([side("model", "other", 1), side("other", "model", -1)])
    return _grid(models, models, cells, {"colorscale": charts.DIVERGING, "zmin": -1.3, "zmax": 1.3}, ("", ""))


def boxes(table: pd.DataFrame, measure: Measure, palette: Palette) -> go.Figure:
    """For each model, a box of its evaluators' scores, and each evaluator as a dot."""
    medians = table.groupby("model")["score"].median().sort_values(ascending=not measure.higher_is_better)
    models, figure = medians.index[:MOST_ROWS].tolist(), go.Figure()
    for row, model in enumerate(models):
        own = table[table["model"] == model]
        shared = {"x": own["score"].tolist(), "marker": {"color": palette.colour(model), "size": 7}}
        figure.add_box(y=[row] * len(own), orientation="h", boxpoints=False, hoverinfo="skip", width=0.6, **shared)
        figure.add_scatter(
            y=(row + np.linspace(-0.2, 0.2, len(own) + 2)[1:-1]).tolist(),
            mode="markers",
            hovertext=charts.hover(own["evaluator"], own),
            hoverinfo="text",
            customdata=[[index] for index in own.index],
            **shared,
        )
    xaxis, height = {"title": axis_title(measure), "showgrid": True}, charts.height(round(1.5 * len(models)))
    return figure.update_layout(xaxis=xaxis, yaxis=charts.row_axis(models), height=height, showlegend=False)


def against(table: pd.DataFrame, attribute: str, measure: Measure, palette: Palette) -> go.Figure:
    """Score by a model attribute, on a logarithmic axis if its values span a wide range."""
    models, values = table["model"].tolist(), table["value"]
    dots = go.Scatter(
        x=values.tolist(),
        y=table["score"].tolist(),
        mode="markers+text",
        text=list(map(label, models)),
        textposition="middle right",
        cliponaxis=False,
        marker={"size": 12, "color": list(map(palette.colour, models)), "symbol": list(map(palette.symbol, models))},
        error_y=charts.whiskers(table),
        hovertext=charts.hover(models, table),
        hoverinfo="text",
        customdata=[[row] for row in table.index],
    )
    wide = 0 < 20 * values.min() < values.max()
    low, high = (np.log10(values) if wide else values).agg(["min", "max"])
    room = (high - low) or 1
    xaxis = {
        "title": label(attribute),
        "type": "log" if wide else "linear",
        "range": [low - room / 20, high + room / 5],
    }
    return go.Figure(
        dots, {"xaxis": xaxis | {"minorloglabels": "complete"}, "yaxis": {"title": axis_title(measure)}, "height": 440}
    )
