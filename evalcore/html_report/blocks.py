"""What a report is made of. These hold plain text and numbers, which only the template turns into markup."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import pandas as pd

from evalcore.numbers import fixed


class Cell(NamedTuple):
    text: str
    number: bool = False
    shade: float = 0  # from 0 to 1
    strong: bool = False


@dataclass(frozen=True)
class Text:
    text: str
    style: str = "body"  # body, lead, note, small or heading


@dataclass(frozen=True)
class Table:
    header: list[Cell]
    rows: list[list[Cell]]


class Axis(NamedTuple):
    title: str
    start: float
    end: float
    ticks: list[float]

    def at(self, value: float) -> float:
        """As a percentage of the way along."""
        return round(100 * (value - self.start) / (self.end - self.start), 2)


@dataclass(frozen=True)
class Forest:
    """A table with each row's score and interval drawn beside it."""

    table: Table
    axis: Axis
    marks: list[tuple[float, float, float]]  # score, low, high


@dataclass(frozen=True)
class Scatter:
    x: Axis
    y: Axis
    points: list[tuple[str, float, float]]


Block = Text | Table | Forest | Scatter


def cell(value: Any, places: int = 2) -> Cell:
    if isinstance(value, Cell):
        return value
    if pd.isna(value):
        return Cell("")
    if pd.api.types.is_bool(value):
        return Cell("Yes" if value else "No")
    if pd.api.types.is_number(value):
        return Cell(fixed(cast(float, value), 0 if pd.api.types.is_integer(value) else places, ","), number=True)
    return Cell(str(value))


def table(frame: pd.DataFrame, titles: Mapping[str, str] | None = None, places: int = 2) -> Table:
    """The columns in `titles`, or else all under their own names."""
    shown = frame[list(titles)] if titles else frame
    rows = [[cell(value, places) for value in row] for row in shown.astype(object).itertuples(index=False, name=None)]
    names = titles.values() if titles else map(str, frame.columns)
    return Table([Cell(name, any(row[n].number for row in rows)) for n, name in enumerate(names)], rows)


def in_parts(whole: Table, labels: int = 1, most: int = 9) -> list[Table]:
    """Narrow enough for paper, with `most` columns of figures. Each part repeats the labels of its filled rows."""
    parts = math.ceil((len(whole.header) - labels) / most)
    size = math.ceil((len(whole.header) - labels) / parts) if parts else 1
    cut = [
        [row[:labels] + row[start : start + size] for row in (whole.header, *whole.rows)]
        for start in range(labels, len(whole.header), size)
    ]
    return [Table(header, [row for row in rows if any(c.text for c in row[labels:])]) for header, *rows in cut]


def axis(title: str, higher_is_better: bool, values: Sequence[float]) -> Axis:
    """With room around the values, and ticks at round numbers."""
    known = [value for value in values if math.isfinite(value)] or [0]
    room = (max(known) - min(known)) / 12 or max(abs(known[0]) / 10, 0.5)
    start, end = min(known) - room, max(known) + room
    power = 10 ** math.floor(math.log10((end - start) / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if (end - start) / (power * factor) <= 5.001)
    ticks = [step * n for n in range(math.ceil(start / step), math.floor(end / step) + 1)]
    return Axis(f"{title} ({'higher' if higher_is_better else 'lower'} is better)", start, end, ticks)


def forest(
    frame: pd.DataFrame, titles: Mapping[str, str], title: str, higher_is_better: bool, places: int = 2
) -> Forest:
    """From the columns score, low and high. `titles` may name a column `interval`, which is made here."""
    marks = list(frame[["score", "low", "high"]].itertuples(index=False, name=None))
    intervals = [
        Cell("none" if math.isnan(low) else f"{fixed(low, places)} to {fixed(high, places)}", number=True)
        for _, low, high in marks
    ]
    shown = frame.assign(interval=pd.Series(intervals, frame.index, dtype=object))
    return Forest(
        table(shown, titles, places), axis(title, higher_is_better, [v for mark in marks for v in mark]), marks
    )
