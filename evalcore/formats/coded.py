"""Columns that hold each different cell once, so that work on a long table is done once for each value."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from evalcore.store.bulk import release_memory

# Text; None where the file has no such cell; or a list or object from JSON or Parquet.
Cell = Any
# A number for each row, equal where the rows are alike. They count from 0 in the order in which they first come.
Codes = NDArray[np.signedinteger[Any]]
Places = NDArray[Any]  # of some rows, by index or as a mask
TEXT = pa.large_string()
_BATCH = 10_000
_MOST_WAITING = 48_000_000  # bytes


def groups(first: NDArray[Any], *others: NDArray[Any]) -> Codes:
    """Rows are alike if they agree in each of these. The `others` are whole numbers from 0."""
    codes = pd.factorize(first)[0]
    for other in others:
        if (size := int(other.max(initial=0))) and codes[-1] + 1 < len(codes):
            codes = pd.factorize(codes * (size + 1) + other)[0]
    return codes


def how_many(codes: Codes) -> int:
    return int(codes.max(initial=-1)) + 1


def firsts(codes: Codes) -> Places:
    """The row in which each code first comes."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))


def turns(codes: NDArray[Any]) -> NDArray[np.int64]:
    """For each row, how many earlier ones have its code."""
    order = np.argsort(codes, kind="stable")
    sizes = np.bincount(codes)
    found = np.empty(len(codes), np.int64)
    found[order] = runs(np.zeros_like(sizes), sizes)
    return found


def runs(starts: NDArray[Any], sizes: NDArray[Any]) -> NDArray[np.int64]:
    """The ranges of these starts and sizes, one after another."""
    return np.asarray(np.arange(sizes.sum()) + np.repeat(starts - starts_of(sizes), sizes))


def starts_of(sizes: NDArray[Any]) -> NDArray[np.int64]:
    return np.asarray(np.cumsum(sizes, dtype=np.int64) - sizes)


def is_determined(values: NDArray[Any], keys: NDArray[Any]) -> bool:
    """Whether rows with the same key always have the same value."""
    codes = groups(keys)
    return bool(np.array_equal(values[firsts(codes)][codes], values))


class Column:
    """`values` has each cell once, in the order of the rows. Texts in bulk are Arrow's, at a third of Python's size."""

    def __init__(self, codes: NDArray[Any], values: "pa.Array | NDArray[np.object_]") -> None:
        self.codes: Codes = codes.astype(np.min_scalar_type(-len(values) - 1), copy=False)
        self.values = values

    @classmethod
    def of(cls, cells: Iterable[Cell]) -> "Column":
        """No two lists or objects count as the same."""
        own, known = np.fromiter(cells, object), defaultdict[object, int](count().__next__)
        codes = np.array([known[id(cell) if isinstance(cell, (list, dict)) else cell] for cell in own], np.int32)
        return cls(codes, own[firsts(codes)])

    @classmethod
    def of_texts(cls, texts: pa.Array) -> "Column":
        found = texts.dictionary_encode(null_encoding="encode")
        return cls(found.indices.to_numpy(), found.dictionary)

    @classmethod
    def constant(cls, text: str, rows: int) -> "Column":
        return cls(np.zeros(rows, np.int8), pa.array([text][:rows], TEXT))

    @classmethod
    def joined(cls, parts: Sequence["Column"]) -> "Column":
        """One under another."""
        if len(parts) == 1:
            return parts[0]
        if all(isinstance(part.values, pa.Array) for part in parts):
            merged = cls.of_texts(pa.concat_arrays([pa.array([], TEXT), *(part.values for part in parts)]))
        else:
            merged = cls.of(chain.from_iterable(part.distinct() for part in parts))
        own = np.split(merged.codes, np.cumsum([len(part.values) for part in parts], dtype=np.int64))
        codes = [places[part.codes] for places, part in zip(own, parts, strict=False)]
        return cls(np.concatenate([merged.codes[:0], *codes]), merged.values)

    @classmethod
    def interleaved(cls, parts: Sequence["Column"]) -> "Column":
        """The first cell of each, then the second of each, and so on."""
        whole = cls.joined(parts)
        return whole.take(np.arange(len(whole)).reshape(len(parts), -1).T.ravel()) if parts else whole

    def __len__(self) -> int:
        return len(self.codes)

    def __iter__(self) -> Iterator[Cell]:
        starts = range(0, len(self), _BATCH)
        parts = [self] if len(starts) == 1 else (self.take(slice(start, start + _BATCH)) for start in starts)
        return chain.from_iterable(map(part.values.tolist().__getitem__, part.codes.tolist()) for part in parts)

    def take(self, rows: Places | slice) -> "Column":
        codes, kept = pd.factorize(self.codes[rows])
        is_most = 2 * len(kept) > len(self.values) and (np.diff(kept) == 1).all()  # as under a header: no copy
        return Column(codes, self.values[int(kept[0]) : int(kept[-1]) + 1] if is_most else self.values.take(kept))

    def cells(self, rows: Places | slice) -> list[Cell]:
        found: list[Cell] = self.values.take(self.codes[rows]).tolist()
        return found

    def batches(self) -> Iterator[list[Cell]]:
        """The different cells, some at a time."""
        return (self.values[start : start + _BATCH].tolist() for start in range(0, len(self.values), _BATCH))

    def distinct(self) -> Iterator[Cell]:
        return chain.from_iterable(self.batches())

    def counts(self) -> Iterator[tuple[Cell, int]]:
        return zip(self.distinct(), np.bincount(self.codes).tolist(), strict=True)

    def where(self, test: Callable[[Cell], object]) -> NDArray[np.bool_]:
        """For each row, whether its cell passes."""
        return np.fromiter(map(bool, map(test, self.distinct())), bool, len(self.values))[self.codes]

    def map(self, change: Callable[[Cell], Cell]) -> "Column":
        if all(list(map(change, cells)) == cells for cells in self.batches()):
            return self
        return self.replaced(map(change, self.distinct()))

    def replaced(self, values: Iterable[Cell]) -> "Column":
        """With another cell for each of the different ones."""
        new = Column.of(values)
        return Column(new.codes[self.codes], new.values)


class Growing:
    """A column that arrives in parts. They are merged now and then, as each may hold the same texts again."""

    def __init__(self) -> None:
        self._parts: list[Column] = []
        self._room = _MOST_WAITING

    def add(self, part: Column) -> None:
        self._parts.append(part)
        self._room -= part.values.nbytes
        if self._room < 0:
            self._room = max(_MOST_WAITING, self.whole().values.nbytes)

    def whole(self) -> Column:
        if len(self._parts) != 1:
            self._parts = [Column.joined(self._parts)]
            release_memory()
        return self._parts[0]
