"""A table of cells as they were typed, whatever kind of file held it."""

import datetime as dt
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalcore.errors import InvalidInput, listing
from evalcore.formats import columns, limits
from evalcore.formats.coded import Cell as Cell
from evalcore.formats.coded import Codes, Column, Places, groups
from evalcore.formats.grid import TOP, Grid
from evalcore.text import fold

_NAMES = ("segment", "document", "model", "evaluator", "question", "attribute", "evaluator_attribute")


@dataclass
class Table:
    columns: dict[str, Column]
    numbers: NDArray[Any]  # of each row in the file
    notes: list[str] = field(default_factory=list)

    @property
    def header(self) -> list[str]:
        return list(self.columns)

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[tuple[int, dict[str, Cell]]]:
        return zip(self.numbers.data, self.rows(), strict=True)

    def rows(self) -> Iterator[dict[str, Cell]]:
        cells = zip(*self.columns.values(), repeat(None, len(self)), strict=True)
        return map(dict, map(zip, repeat(self.header), cells))

    def take(self, rows: Places | slice) -> "Table":
        return Table({name: column.take(rows) for name, column in self.columns.items()}, self.numbers[rows])

    def only(self, names: Iterable[str]) -> "Table":
        """Those of these columns that it has."""
        return Table({name: self.columns[name] for name in names if name in self.columns}, self.numbers)

    def alike(self) -> Codes:
        """Equal for rows whose cells are all equal."""
        return groups(np.zeros(len(self), np.int8), *(column.codes for column in self.columns.values()))

    def tidy(self, roles: Mapping[str, str]) -> list[str]:
        """Mends what typing and spreadsheets do to names, never to texts. Returns notes that say so."""
        notes = []
        for name, role in roles.items():
            if role not in _NAMES:
                continue
            column = self.columns[name]
            seen = Counter({cell: times for cell, times in column.counts() if isinstance(cell, str)})
            mended = _whole_ids(seen) if role in ("segment", "evaluator") else {}
            mended = mended or ({} if role == "segment" else _commonest_spellings(seen))
            if mended:
                cells = (mended.get(cell, cell) if isinstance(cell, str) else cell for cell in column.distinct())
                self.columns[name] = column.replaced(cells)
            if visible := [f"{old!r} as {new!r}" for old, new in mended.items() if trimmed(old) != trimmed(new)]:
                notes.append(f"In the column {name}, read {listing(visible, 3)}.")
        return notes

    def left_out(self, names: Iterable[str]) -> list[str]:
        filled = [name for name in names if any(self.columns[name].distinct())]
        return [f"Columns left out: {listing(filled)}."] if filled else []


def trimmed(name: str) -> str:
    """Stray spaces, or another way of composing an accent, do not make another name."""
    return unicodedata.normalize("NFC", name.strip())


def whole(id_: str) -> str:
    """pandas writes whole numbers as 1.0, 2.0 once one was missing."""
    return id_[:-2] if id_.endswith(".0") and id_[:-2].isdecimal() else id_


def _whole_ids(seen: Counter[str]) -> dict[str, str]:
    """Among ids such as 1.1, one that ends in .0 is meant so. A keyboard may type other digits."""
    if all(whole(cell) != cell for cell in seen):
        return {cell: whole(cell) for cell in seen}
    foreign = (cell for cell in seen if cell.isdecimal() and not cell.isascii())
    return {cell: usual for cell in foreign if (usual := "".join(str(int(digit)) for digit in cell)) in seen}


def _commonest_spellings(seen: Counter[str]) -> dict[str, str]:
    usual: dict[str, str] = {}
    found = {cell: usual.setdefault(fold(unicodedata.normalize("NFKC", cell)), cell) for cell, _ in seen.most_common()}
    return {cell: kept for cell, kept in found.items() if cell != kept}


def in_words(counts: Mapping[str, int]) -> str:
    """Counts by their singular noun."""
    return ", ".join(f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items())


def as_cell(value: object) -> Cell:
    """A typed value as its spreadsheet shows it."""
    if value is None or isinstance(value, (str, list, dict)):
        return value
    if isinstance(value, float):
        return None if value != value else repr(value).removesuffix(".0")
    if isinstance(value, bytes):
        raise InvalidInput("A column holds binary data. Store it as text.")
    return value.isoformat() if isinstance(value, dt.date | dt.time) else str(value)


def from_records(records: Sequence[tuple[int, Any]]) -> Table:
    names: dict[str, object] = {}
    for number, record in records:
        if not isinstance(record, dict):
            raise InvalidInput(f'Row {number} is not an object such as {{"source": "…", "output": "…"}}.')
        names.update(record)
    check_size(len(records), len(names))
    cells = (Column.of([as_cell(record.get(name)) for _, record in records]) for name in names)
    return Table(dict(zip(header_of(names), cells, strict=True)), np.array([number for number, _ in records]))


def from_grid(grid: Grid) -> Table:
    """Finds the header under any title, and leaves out empty rows, repeated headers and remarks."""
    filled = np.flatnonzero(grid.filled)
    if not len(filled):
        raise InvalidInput("The file is empty.")
    top = grid.rows(filled[:TOP])
    names, body = top[start := header_row(top)], filled[start + 1 :]
    while len(names) > 1 and (not names[-1].strip() or names[-1].startswith("# ")):
        names.pop()
    check_size(len(filled), width := len(names))
    header, is_remark = header_of(names), _remarks(grid, body, width)
    remarks, body = body[is_remark] + grid.first, body[~is_remark]
    _check_unbroken(grid.lengths[body], body + grid.first)
    body = body[~grid.beginning_with(names, body)]
    for row in body[grid.filled_from(width)[body] > 0][:1]:
        raise InvalidInput(
            f"Row {row + grid.first} has {grid.lengths[row]} cells, but the header names {width} columns. "
            "Name every column, and put quotes around a text that holds the separator."
        )
    table = Table(dict(zip(header, grid.columns, strict=False)), np.arange(len(grid), dtype=np.int32) + grid.first)
    table = table.take(body)
    if len(remarks):
        table.notes.append(f"Rows left out as remarks, having only one cell: {listing(remarks.tolist(), 5)}.")
    return table


def _check_unbroken(lengths: NDArray[Any], numbers: NDArray[Any]) -> None:
    """A line break in a text that has no quotes around it would make two segments of one."""
    found, times = np.unique(lengths, return_counts=True)
    _, usual = max(zip(times, found, strict=True), default=(0, 0))
    for number in numbers[1:][(lengths[1:] < usual) & (lengths[:-1] + lengths[1:] - 1 == usual)][:1]:
        raise InvalidInput(
            f"Row {number} looks like the rest of the row before it. Put quotes around a text that holds a line "
            f"break, or give the row all its {usual} cells."
        )


def header_row(top: Sequence[Sequence[str]]) -> int:
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in top]
    named = (index for index, cells in enumerate(top) if columns.known(cells) >= 2)
    return next(named, next((index for index, count in enumerate(filled) if 2 * count > max(filled)), 0))


def _remarks(grid: Grid, body: Places, width: int) -> NDArray[np.bool_]:
    """Lone cells that are comments, a dash in place of units, or that stand apart under the table."""
    alone = (grid.filled[body] == 1) & (width > 1)
    found: NDArray[np.bool_] = alone & grid.starting(0, "#")[body]
    found[:1] |= alone[:1] & grid.beginning_with(["-"], body[:1])
    end = np.flatnonzero(~alone).max(initial=-1) + 1
    if 0 < end < len(body) and body[end] > body[end - 1] + 1:
        found[end:] = True
    return found


def header_of(cells: Iterable[object]) -> list[str]:
    names = [" ".join(str(cell).split()) or f"(column {place})" for place, cell in enumerate(cells, 1)]
    for name, count in Counter(names).items():
        if count > 1:
            raise InvalidInput(f"{count} columns are called '{name}'. Give each a name of its own.")
    return names


def check_size(rows: int, width: int) -> None:
    limits.check(rows, limits.ROWS, "rows")
    limits.check(width, limits.COLUMNS, "columns")
    limits.check(rows * width, limits.CELLS, "cells")
