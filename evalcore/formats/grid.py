"""The rows of a sheet or a delimited file, of any lengths, before one is taken for the header."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from evalcore.formats import limits
from evalcore.formats.coded import TEXT, Column, Growing, Places

TOP = 50  # the header is within this many rows
_EMPTY = pa.scalar("", TEXT)
_BATCH = 1024  # rows, which stay in the processor's cache while they are turned into columns


class Grid:
    """Kept by column, with empty cells beyond the end of a row. The rows are numbered from `first`."""

    def __init__(self, rows: Iterable[list[str]] = (), first: int = 1) -> None:
        growing: list[Growing] = []
        lengths, done, cells, rows = [np.zeros(0, np.int32)], 0, 0, iter(rows)
        while batch := list(islice(rows, _BATCH)):
            lengths.append(own := np.fromiter(map(len, batch), np.int32))
            if (width := max(len(growing), int(own.max()))) > limits.COLUMNS:
                # Beyond the limit, all that matters is whether there is any text.
                batch = [[*row[: limits.COLUMNS], "".join(row[limits.COLUMNS :])] for row in batch]
                width = limits.COLUMNS + 1
            cells += int(own.sum())
            limits.check((done + len(batch)) * width - cells, limits.CELLS, "cells missing from its shorter rows")
            for _ in range(len(growing), width):
                growing.append(Growing())
                if done:
                    growing[-1].add(Column.constant("", done))
            batch[0] = batch[0] + [""] * (width - len(batch[0]))
            for column, texts in zip(growing, zip_longest(*batch, fillvalue=""), strict=True):
                column.add(Column.of_texts(pa.array(texts, TEXT)))
            done += len(batch)
        self.columns = [column.whole() for column in growing]
        self.lengths = np.concatenate(lengths)
        self.first = first

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        batches = (self.rows(slice(start, start + _BATCH)) for start in range(0, len(self), _BATCH))
        return enumerate(chain.from_iterable(batches), self.first)

    def rows(self, places: Places | slice) -> list[list[str]]:
        rows = zip(self.lengths[places].tolist(), *(column.cells(places) for column in self.columns), strict=True)
        return [cells[:length] for length, *cells in rows]

    @cached_property
    def top(self) -> list[list[str]]:
        return self.rows(slice(TOP))

    @cached_property
    def filled(self) -> NDArray[np.int16]:
        return self.filled_from(0)

    def filled_from(self, place: int) -> NDArray[np.int16]:
        """For each row, how many of its cells from this one on hold more than white space."""
        found = np.zeros(len(self), np.int16)
        for column in self.columns[place:]:
            is_blank = pc.or_(pc.equal(column.values, _EMPTY), pc.utf8_is_space(column.values))
            found += ~is_blank.to_numpy(zero_copy_only=False)[column.codes]
        return found

    def starting(self, place: int, start: str) -> NDArray[np.bool_]:
        """Which rows have a cell in this place that starts so."""
        column = self.columns[place]
        found: NDArray[np.bool_] = pc.starts_with(column.values, start).to_numpy(zero_copy_only=False)[column.codes]
        return found

    def beginning_with(self, cells: list[str], rows: Places) -> NDArray[np.bool_]:
        """Which of these rows have these first cells."""
        found: NDArray[np.bool_] = self.lengths[rows] >= len(cells)
        for column, cell in zip(self.columns, cells, strict=False):
            if found.any():
                found &= column.codes[rows] == pc.index(column.values, cell).as_py()
        return found
