"""What every chart shares: the palette, literal labels, and the layout. Plotly reads tags, so pass text to `label`."""

from collections.abc import Callable, Iterable, Sequence
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
import plotly
import plotly.graph_objects as go
import streamlit as st

from evalcore.numbers import decimals, fixed
from evalcore.store.precedence import give_way

# Okabe and Ito's colours, then Paul Tol's, without those that vanish on white or on near-black.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#999933", "#aa4499", "#44aa99", "#8c8c8c")
SYMBOLS = ("circle", "diamond", "square", "triangle-up", "x")
ACCENT = "#14838a"
NEUTRAL = "#8c969b"
# See-through, so that the theme's own text colour stays readable on them in light and dark.
SEQUENTIAL = [[0, "rgba(20,131,138,0.04)"], [1, "rgba(20,131,138,0.7)"]]
DIVERGING = [[0, "rgba(213,94,0,0.6)"], [0.5, "rgba(140,150,155,0.1)"], [1, "rgba(0,114,178,0.6)"]]

_TICK_WIDTH = 24
_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


class Palette:
    """A colour and a marker for each name. Give it all of a campaign's models, so that filters change nothing."""

    def __init__(self, names: Iterable[str]) -> None:
        # A condition without a model, such as "(no hint)", takes no colour from the models.
        models = sorted({name for name in names if not name.startswith("(")})
        self._places = {name: place for place, name in enumerate(models)}

    def colour(self, name: str) -> str:
        if name in self._places:
            return COLOURS[self._places[name] % len(COLOURS)]
        return NEUTRAL if self._places else ACCENT

    def symbol(self, name: str) -> str:
        return SYMBOLS[self._places.get(name, 0) // len(COLOURS) % len(SYMBOLS)]


def label(text: object) -> str:
    """Text that Plotly shows as it is: no tags, no TeX and no template fields."""
    return escape(str(text), quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


def direction(title: str, higher_is_better: bool) -> str:
    """An axis title that says which way is better."""
    return f"{label(title)} ({'higher' if higher_is_better else 'lower'} is better)"


def named_axis(names: Sequence[object]) -> dict[str, Any]:
    """An axis on which position i is named `names[i]`. Left to itself, Plotly reads some names as numbers or dates."""
    return {
        "tickmode": "array",
        "tickvals": list(range(len(names))),
        "ticktext": [_tick(str(name)) for name in names],
        "range": [-0.5, len(names) - 0.5],
        "showgrid": False,
        "zeroline": False,
        "ticks": "",
    }


def _tick(name: str) -> str:
    """At most two lines. The end is kept, as that is where similar names differ."""
    if len(name) <= _TICK_WIDTH:
        return label(name)
    head = name[:_TICK_WIDTH]
    cut = head.rfind("/") + 1 or max(map(head.rfind, " -_.")) + 1 or _TICK_WIDTH
    rest = name[cut:] if len(name) - cut <= _TICK_WIDTH + 4 else f"{name[cut : cut + 14]}…{name[-12:]}"
    return f"{label(name[:cut])}<br>{label(rest)}"


def row_axis(names: Sequence[object]) -> dict[str, Any]:
    """A `named_axis` that reads from the top down."""
    return named_axis(names) | {"range": [len(names) - 0.5, -0.5]}


def height(rows: int) -> int:
    return max(190, 100 + 30 * rows)


def whiskers(table: pd.DataFrame) -> dict[str, Any]:
    """Error bars from the columns score, low and high."""
    above, below = table["high"] - table["score"], table["score"] - table["low"]
    return {"array": above.tolist(), "arrayminus": below.tolist(), "color": NEUTRAL, "thickness": 1.5, "width": 3}


def hover(names: Iterable[object], table: pd.DataFrame) -> list[str]:
    """Each row's name, score, interval and whichever counts it has."""
    places = decimals(table["score"]) + 1

    def lines(name: object, row: dict[Any, Any]) -> Iterable[str]:
        yield f"<b>{label(name)}</b>: {fixed(row['score'], places)}"
        if pd.notna(row["low"]):
            yield f"95% CI: {fixed(row['low'], places)} to {fixed(row['high'], places)}"
        yield from (f"{count.capitalize()}: {row[count]:,}" for count in ("segments", "judgments") if count in row)

    return ["<br>".join(lines(name, row)) for name, row in zip(names, table.to_dict("records"), strict=True)]


def intervals(table: pd.DataFrame, by: str, title: str, palette: Palette | None = None) -> go.Figure:
    """A dot and its interval for each row, from the top down. `title` comes from `direction` or `label`."""
    names, palette = table[by].tolist(), palette or Palette(())
    marker = {"size": 12, "color": list(map(palette.colour, names)), "symbol": list(map(palette.symbol, names))}
    dots = go.Scatter(
        x=table["score"].tolist(),
        y=list(range(len(table))),
        mode="markers",
        marker=marker,
        error_x=whiskers(table),
        hovertext=hover(names, table),
        hoverinfo="text",
        customdata=[[row] for row in range(len(table))],
    )
    layout = {"xaxis": {"title": title, "showgrid": True}, "yaxis": row_axis(names), "height": height(len(table))}
    figure = go.Figure(dots, layout | {"showlegend": False})
    if "judgments" in table:
        counts = row_axis([f"{count:,}" for count in table["judgments"]])
        figure.update_layout(yaxis2=counts | {"overlaying": "y", "side": "right"}).add_scatter(yaxis="y2")
        corner = {
            "xref": "paper",
            "yref": "paper",
            "x": 1,
            "y": 1,
            "xshift": 20,
            "xanchor": "right",
            "yanchor": "bottom",
        }
        figure.add_annotation(corner, text="Judgments", showarrow=False, opacity=0.7)
    return figure


def show(figure: go.Figure, key: str, on_click: Callable[[int], object] | None = None) -> None:
    """Draw a figure. `on_click` gets the first `customdata` value of the point that was clicked.

    With `meta={"least_width": pixels}` in its layout, it scrolls sideways on a narrower screen.
    """
    give_way()
    # st.plotly_chart becomes a new widget whenever its figure changes, so a live one would lose most clicks.
    component = st.components.v2.component("evalcore_chart", js=_SCRIPT, isolate_styles=False)
    figure.update_layout(template={"layout": {"colorway": COLOURS}}, overwrite=True)
    data = {"figure": figure.to_json(), "library": f"plotly.js?{plotly.__version__}"}
    clicked = component(data=data, key=key, on_clicked_change=lambda: None).clicked
    if on_click and clicked is not None:
        on_click(clicked)
