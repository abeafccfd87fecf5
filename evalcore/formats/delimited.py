"""CSV and TSV. A file that is standard CSV is read as such, and only one that is not has its quotes taken as text.

Half of the TSV files in the field quote their cells and half do not, so there a quote needs evidence.
"""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count, islice
from operator import itemgetter

import numpy as np

from evalcore.errors import InvalidInput
from evalcore.formats import columns, limits
from evalcore.formats.grid import TOP, Grid
from evalcore.formats.lines import Lines
from evalcore.formats.table import header_row

csv.field_size_limit(limits.BYTES)


def read(lines: Lines, separator: str | None = None, quoted: bool | None = None) -> Grid:
    separator = separator or _separator(list(islice(lines, TOP)))
    if quoted is False or not (lines.has_quotes or _is_spaced(lines, separator)):
        return _literal(lines, separator)
    try:
        grid = _quoted(lines, separator)
    except InvalidInput:
        if quoted or not _is_regular(lines, separator):
            raise
        return _literal(lines, separator)
    if quoted or _means_its_quotes(lines, grid, separator):
        return grid
    return _literal(lines, separator)


def _separator(top: list[str]) -> str:
    def fit(separator: str) -> tuple[bool, int, int, int]:
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows += csv.reader((line[:10_000] for line in top), delimiter=separator)
        width, times = next(iter(Counter(len(row) for row in rows if len(row) > 1).most_common()), (0, 0))
        # What another separator finds inside a cell of many lines, such as a Markdown table, is only text.
        holds_lines = 0 < len(rows) < len(top) and len(rows[0]) > 1
        return holds_lines, max((columns.known(row) for row in rows if len(row) > 1), default=0), times, width

    return max("\t,;|", key=fit)


def _literal(lines: Iterable[str], separator: str) -> Grid:
    return Grid(line.rstrip("\r").split(separator) for line in lines)


def _quoted(lines: Lines, separator: str) -> Grid:
    spaced, numbers = _is_spaced(lines, separator), count(1)
    reader = csv.reader(lines.with_ends(), delimiter=separator, strict=True, skipinitialspace=spaced)
    try:
        return Grid(map(itemgetter(0), zip(reader, numbers, strict=False)))
    except csv.Error:
        raise InvalidInput(
            f"Row {next(numbers)} has a quote that is not closed where its cell ends, or a stray line break. "
            'Put quotes around the whole cell, and double those inside it ("").'
        ) from None


def _is_spaced(lines: Lines, separator: str) -> bool:
    """Someone who types a space after each comma does so in the header too."""
    header = next(_from_header(lines, separator), "")
    return header.count(separator) == header.count(separator + " ") > 0


def _from_header(lines: Lines, separator: str) -> Iterator[str]:
    return islice(lines, header_row([line.split(separator) for line in islice(lines, TOP)]), None)


def _is_regular(lines: Lines, separator: str) -> bool:
    """Whether every line is a whole row when quotes are taken as text."""
    body = _from_header(lines, separator)
    header = next(body)
    widths = {line.count(separator) for line in body if line.strip()}
    return not header.startswith('"') and len(widths) == 1 and 0 < widths.pop() <= header.count(separator)


def _means_its_quotes(lines: Lines, grid: Grid, separator: str) -> bool:
    if len(grid) < len(lines):
        # A line break inside quotes, unless two stray quotes have swallowed the whole rows between them.
        if not _is_regular(lines, separator):
            return True
        filled = np.flatnonzero(grid.filled)
        top = grid.rows(filled[:TOP]) or [[]]
        start = header_row(top)
        width = sum(not name.startswith("# ") for name in top[start])
        if (grid.lengths[filled[start + 1 :]] != width).any():
            return False
        body_lines = islice(_from_header(lines, separator), 1, None)
        return separator != "\t" or any(line.count("\t") + 1 != width for line in body_lines if line.strip())
    if separator != "\t" or not _is_regular(lines, separator):
        return True
    plain = _literal(_from_header(lines, separator), separator)
    rows = np.flatnonzero(plain.lengths > 1)
    cells = [cell for column in plain.columns for cell in column.take(rows).distinct()]
    wrapped = [cell[1:-1] for cell in cells if cell.startswith('"')]
    bare = [cell for cell in cells if not cell.startswith('"')]
    if not wrapped:
        return True
    if any('"' in cell for cell in bare):
        return False
    whole_column = len(rows) > 2 and any(plain.starting(n, '"')[rows[1:]].all() for n in range(len(plain.columns)))
    # Excel also quotes every cell that has a comma.
    like_excel = all("," in cell for cell in wrapped) and not any("," in cell for cell in bare)
    return whole_column or like_excel or any('""' in cell for cell in wrapped)
