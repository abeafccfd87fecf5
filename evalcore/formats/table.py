"""A table of cells as they were typed, whatever kind of file held it."""

import datetime as dt
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from evalcore.errors import InvalidInput, listing
from evalcore.formats import columns, limits
from evalcore.text import fold

# Text; None where the file has no such cell; or a list or object from JSON or Parquet.
Cell = Any
Grid = list[tuple[int, list[Cell]]]  # each row with its number in the file
TOP = 50  # the header is within this many rows
_NAMES = ("segment", "document", "model", "evaluator", "question", "attribute", "evaluator_attribute")


@dataclass
class Table:
    header: list[str]
    rows: Grid
    notes: list[str] = field(default_factory=list)

    def column(self, name: str) -> list[Cell]:
        index = self.header.index(name)
        return [cells[index] for _, cells in self.rows]

    def tidy(self, roles: Mapping[str, str]) -> list[str]:
        """Mends what typing and spreadsheets do to names, never to texts. Returns notes that say so."""
        notes = []
        for name, role in roles.items():
            if role not in _NAMES:
                continue
            seen = Counter(cell for cell in self.column(name) if isinstance(cell, str))
            mended = _whole_ids(seen) if role in ("segment", "evaluator") else {}
            mended = mended or ({} if role == "segment" else _commonest_spellings(seen))
            if mended:
                index = self.header.index(name)
                for _, cells in self.rows:
                    cells[index] = (
                        mended.get(cells[index], cells[index]) if isinstance(cells[index], str) else cells[index]
                    )
            if visible := [f"{old!r} as {new!r}" for old, new in mended.items() if trimmed(old) != trimmed(new)]:
                notes.append(f"In the column {name}, read {listing(visible, 3)}.")
        return notes

    def left_out(self, names: Iterable[str]) -> list[str]:
        filled = [name for name in names if any(self.column(name))]
        return [f"Columns left out: {listing(filled)}."] if filled else []


class Repeats:
    """Keeps one copy of each name and text, which a long table gives again in row after row."""

    def __init__(self) -> None:
        self._seen: dict[str, str] = {}

    def shared(self, cells: Iterable[Cell]) -> list[Cell]:
        first = self._first()
        return [first(cell, cell) if type(cell) is str else cell for cell in cells]

    def texts(self, cells: list[str]) -> list[Cell]:
        """The same in place, where every cell is text."""
        cells[:] = map(self._first(), cells, cells)
        return cells

    def _first(self) -> Callable[[str, str], str]:
        if len(self._seen) > 100_000:  # a larger table no longer fits the processor's cache
            self._seen.clear()
        return self._seen.setdefault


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
    if value is None or isinstance(value, str | list | dict):
        return value
    if isinstance(value, float):
        return None if value != value else repr(value).removesuffix(".0")
    if isinstance(value, bytes):
        raise InvalidInput("A column holds binary data. Store it as text.")
    return value.isoformat() if isinstance(value, dt.date | dt.time) else str(value)


def from_records(records: Sequence[tuple[int, Any]]) -> Table:
    names: dict[str, None] = {}
    for number, record in records:
        if not isinstance(record, Mapping):
            raise InvalidInput(f'Row {number} is not an object such as {{"source": "…", "output": "…"}}.')
        names.update(dict.fromkeys(record))
    _check_size(len(records), len(names))
    rows = [(number, [as_cell(record.get(name)) for name in names]) for number, record in records]
    return Table(header_of(names), rows)


def from_grid(grid: Grid) -> Table:
    """Finds the header under any title, and leaves out empty rows, repeated headers and remarks."""
    grid = [row for row in grid if any(map(str.strip, row[1]))]
    if not grid:
        raise InvalidInput("The file is empty.")
    start = header_row([cells for _, cells in grid[:TOP]])
    names = list(grid[start][1])
    while len(names) > 1 and (not names[-1].strip() or names[-1].startswith("# ")):
        names.pop()
    _check_size(len(grid), len(names))
    table = Table(header_of(names), [])
    width, remarks = len(names), _remarks(grid, start, len(names))
    _check_unbroken([row for row in grid[start + 1 :] if row[0] not in remarks])
    for row in grid[start + 1 :]:
        number, cells = row
        if number in remarks or cells[:width] == names:
            continue
        if len(cells) != width:
            if any(map(str.strip, cells[width:])):
                raise InvalidInput(
                    f"Row {number} has {len(cells)} cells, but the header names {width} columns. "
                    "Name every column, and put quotes around a text that holds the separator."
                )
            cells[width:] = [""] * (width - len(cells))
        table.rows.append(row)
    if remarks:
        table.notes.append(f"Rows left out as remarks, having only one cell: {listing(sorted(remarks), 5)}.")
    return table


def _check_unbroken(rows: Grid) -> None:
    """A line break in a text that has no quotes around it would make two segments of one."""
    lengths = Counter(len(cells) for _, cells in rows)
    usual = max(lengths, key=lambda length: (lengths[length], length), default=0)
    for (_, before), (number, cells) in pairwise(rows):
        if len(cells) < usual == len(before) + len(cells) - 1:
            raise InvalidInput(
                f"Row {number} looks like the rest of the row before it. Put quotes around a text that holds a line "
                f"break, or give the row all its {usual} cells."
            )


def header_row(top: Sequence[Sequence[str]]) -> int:
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in top]
    named = (index for index, cells in enumerate(top) if columns.known(cells) >= 2)
    return next(named, next((index for index, count in enumerate(filled) if 2 * count > max(filled)), 0))


def _remarks(grid: Grid, start: int, width: int) -> set[int]:
    """Lone cells that are comments, a dash in place of units, or that stand apart under the table."""

    def alone(cells: list[str]) -> bool:
        return width > 1 and sum(bool(cell.strip()) for cell in cells) == 1

    found = {number for number, cells in grid[start + 1 :] if cells[0].startswith("#") and alone(cells)}
    found |= {number for number, cells in grid[start + 1 : start + 2] if cells[0] == "-" and alone(cells)}
    end = len(grid)
    while end - 1 > start and alone(grid[end - 1][1]):
        end -= 1
    if start + 1 < end < len(grid) and grid[end][0] > grid[end - 1][0] + 1:
        found.update(number for number, _ in grid[end:])
    return found


def header_of(cells: Iterable[object]) -> list[str]:
    names = [" ".join(str(cell).split()) or f"(column {place})" for place, cell in enumerate(cells, 1)]
    for name, count in Counter(names).items():
        if count > 1:
            raise InvalidInput(f"{count} columns are called '{name}'. Give each a name of its own.")
    return names


def _check_size(rows: int, width: int) -> None:
    limits.check(rows, limits.ROWS, "rows")
    limits.check(width, limits.COLUMNS, "columns")
    limits.check(rows * width, limits.CELLS, "cells")
