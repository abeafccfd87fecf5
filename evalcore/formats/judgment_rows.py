"""Which rows of a plain table make up each judgment."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalcore.errors import InvalidInput, listing
from evalcore.formats import attributes, columns, limits
from evalcore.formats.bundle import Bundle, as_text
from evalcore.formats.coded import Cell, Codes, Column, Places, firsts, groups, how_many, runs
from evalcore.formats.source import Source
from evalcore.formats.table import Table
from evalcore.formats.table_writers import unguarded
from evalcore.protocols.mqm.table import CLEAN, NO_ERROR
from evalcore.protocols.tables import JudgmentTable, Row
from evalcore.text import fold

OUTPUT = ("dataset", "language", "source_language", "target_language", "segment", "model")
_IDENTITY = ("judgment", *OUTPUT, "evaluator", "purpose", "control")


@dataclass
class Screens:
    """The rows of each judgment, wherever they stand. `places` lists them, one judgment after another."""

    table: Table  # by role, or by `=name` where a role has several columns
    places: Places
    starts: Places  # in `places`
    sizes: NDArray[Any]

    def __len__(self) -> int:
        return len(self.starts)

    def __iter__(self) -> Iterator[tuple[int, list[Row]]]:
        """With the number of each one's first row."""
        rows = map(_present, self.table.take(self.places[runs(self.starts, self.sizes)]).rows())
        return (
            (n, list(islice(rows, size))) for n, size in zip(self.numbers.tolist(), self.sizes.tolist(), strict=True)
        )

    @property
    def numbers(self) -> NDArray[Any]:
        return self.table.numbers[self.places[self.starts]]

    def first(self, role: str) -> Column:
        """The cell in each one's first row."""
        column = self.table.columns.get(role)
        return Column.constant("", len(self)) if column is None else column.take(self.places[self.starts])

    def take(self, chosen: Places) -> "Screens":
        return replace(self, starts=self.starts[chosen], sizes=self.sizes[chosen])

    def only(self, roles: Iterable[str]) -> "Screens":
        return replace(self, table=self.table.only(roles))

    def alike(self) -> Codes:
        """Equal for those whose rows are all equal."""
        rows = self.table.alike()[self.places]
        found, longer, used = rows[self.starts], np.arange(len(self)), how_many(rows)
        for turn in range(1, self.sizes.max(initial=0)):
            longer = longer[self.sizes[longer] > turn]
            found[longer] = used + groups(found[longer], rows[self.starts[longer] + turn])
            used += len(longer)
        return groups(found)


def _present(row: dict[str, Cell]) -> Row:
    return {role: cell for role, cell in row.items() if cell is not None} if None in row.values() else row


def screens(bundle: Bundle, layout: JudgmentTable, roles: Mapping[str, str]) -> Screens:
    table, each = _cells(bundle, layout, roles)
    if layout.compares:
        table.columns["criterion"] = _criteria(bundle, table)
    own = table.only(layout.columns)
    kinds = own.alike()
    is_blank = np.fromiter(map(layout.is_blank, map(_present, own.take(firsts(kinds)).rows())), bool)[kinds]
    if blank := table.numbers[::each][is_blank.reshape(-1, each).all(axis=1)].tolist():
        bundle.notes.append(f"Rows left out, as they hold no answer ({len(blank):,}): {listing(blank, 5)}.")
    found = _gathered(bundle, layout, table, np.flatnonzero(~is_blank))
    if layout.row_per_error:
        bundle.notes += _unmarked(bundle.file, layout, found)
    return found


def _cells(bundle: Bundle, layout: JudgmentTable, roles: Mapping[str, str]) -> tuple[Table, int]:
    """The table as texts, and how many of its rows each of the file's has become."""
    file = bundle.file
    spread = [name for name, role in roles.items() if role == layout.spread]
    if len(spread) == 1 and (layout.row_key in roles.values() or columns.key(spread[0]) not in layout.spread_names):
        spread = []
    several = (*spread, *(name for name in roles if roles[name] in (attributes.OF_SEGMENT, attributes.OF_EVALUATOR)))
    guarded = bundle.preset is not None and file.container not in ("xlsx", "json", "parquet")
    table = file.by_role({**roles, **{name: f"={name}" for name in several}})
    for role, column in table.columns.items():
        if not all(_is_plain(cells, guarded) for cells in column.batches()):
            missing = "" if role in layout.required or role[1:] in spread else None
            texts = file.parsed(column, table.numbers, partial(_text, role, guarded, missing))
            table.columns[role] = column.replaced(chain.from_iterable(texts))
    if spread:
        answers = Column.interleaved([table.columns.pop(f"={name}") for name in spread])
        questions = Column.interleaved([Column.constant(name, len(table)) for name in spread])
        table = table.take(np.arange(len(table)).repeat(len(spread)))
        table.columns |= {str(layout.row_key): questions, str(layout.spread): answers}
    return table, len(spread) or 1


def _is_plain(cells: list[Cell], guarded: bool) -> bool:
    """Whether `_text` would leave them all as they are."""
    try:
        joined = "\0".join(("", *cells))
    except TypeError:
        return False
    return max(map(len, cells)) <= limits.TEXT and not (guarded and "\0'" in joined)


def _text(role: str, guarded: bool, missing: str | None, cell: Cell) -> str | None:
    if cell is None:
        return missing
    if role == "reference" and isinstance(cell, list):
        cell = cell[0] if cell else ""
    return unguarded(as_text(cell)) if guarded else as_text(cell)


def _stripped(cell: str | None) -> str:
    return cell.strip() if cell else ""


def _criteria(bundle: Bundle, table: Table) -> Column:
    """Empty for the main one: that with no name, or else "overall", or else the first."""
    column = table.columns.get("criterion", Column.constant("", len(table))).map(_stripped)
    main = min(column.distinct(), key=lambda name: (name != "", fold(name) != "overall"), default="")
    if main and len(column.values) > 1:
        bundle.notes.append(f"The criterion '{main}' is taken as the main question, which decides the verdict.")
    return column.map(lambda name: "" if name == main else name)


def _gathered(bundle: Bundle, layout: JudgmentTable, table: Table, places: Places) -> Screens:
    """Rows that name the same evaluator and output are one judgment, until the protocol says that another begins."""
    varying = ("model", "control") if layout.row_per_output else ()
    named = table.only(role for role in (*_IDENTITY, *["opponent"] * layout.compares) if role not in varying)
    keys = groups(*(column.map(_stripped).codes[places] for column in named.columns.values()))
    order = np.argsort(keys, kind="stable")
    places, keys = places[order], keys[order]
    begins = np.diff(keys, prepend=-1) > 0
    unsettled = np.flatnonzero(np.bincount(keys)[keys] > 1)
    candidates = table.only((*layout.columns, *varying)).take(places[unsettled])
    rows: list[Row] = []
    again = []
    for place, cells in zip(unsettled.tolist(), bundle.file.walk(candidates), strict=True):
        row = _present(cells)
        if begins[place]:
            rows = []
        elif not layout.continues(rows, row):
            begins[place], rows = True, []
            again += [bundle.file.row or 0] * (layout.row_per_output or not layout.compares)
        rows.append(row)
        limits.check(len(rows), limits.ANSWER_ROWS, "rows for one answer")
    if again:
        bundle.notes.append(
            f"Rows in which an evaluator answers again for the same output ({len(again):,}): "
            f"{listing(sorted(again), 5)}. Each answer counts."
        )
    starts = np.flatnonzero(begins)
    return Screens(table, places, starts, np.diff(starts, append=len(places))).take(np.argsort(places[starts]))


def _unmarked(file: Source, layout: JudgmentTable, found: Screens) -> list[str]:
    """An empty row is a clean output, unless the sheet has a word for those: then it may be one not yet judged."""
    marks = [found.table.columns[role].take(found.places) for role in layout.required]
    so_far = np.cumsum(np.r_[0, np.any([column.where(str.strip) for column in marks], axis=0)])
    empty = found.numbers[so_far[found.starts + found.sizes] == so_far[found.starts]].tolist()
    if empty and any(fold(mark) in CLEAN for column in marks for mark in column.distinct()):
        file.row = empty[0]
        raise InvalidInput(
            f"It names no error, but neither does it say {NO_ERROR} as other rows do. "
            f"Write {NO_ERROR}, or remove the row if the output was not judged."
        )
    return [f"Rows that name no error, and count as faultless ({len(empty):,}): {listing(empty, 5)}."] if empty else []
