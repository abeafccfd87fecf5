"""What the bootstrap and the permutation test share: statistics that are functions of per-unit sums.

Sums have the shape (units, cells, k). A unit is a segment or a document, and holds zeros for a cell that lacks it.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from statistics import NormalDist
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

RESAMPLES = 10_000
SEED = 1
ALPHA = 0.05
Z95 = NormalDist().inv_cdf(1 - ALPHA / 2)

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]
# From totals of the shape (..., k) to values of the shape (...). NaN where there is none.
Statistic = Callable[[Floats], Floats]

_MOST_COLUMNS = 256  # resampled at once: 20 MB of totals
_LIBRARIES = ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """For matrix work. BLAS's threads wait for each other by spinning, which is ruinous on a busy machine."""
    return cast(AbstractContextManager[object], _LIBRARIES.limit(limits=1, user_api="blas"))


def ratio(totals: Floats) -> Floats:
    """The statistic of (numerator, denominator): a mean or a rate."""
    with np.errstate(divide="ignore", invalid="ignore"):
        values = np.asarray(totals[..., 0] / totals[..., 1])
    values[totals[..., 1] <= 0] = np.nan
    return values


def difference(statistic: Statistic) -> Statistic:
    """The statistic of two models' sums joined along the last axis: the first's value minus the second's."""

    def between(totals: Floats) -> Floats:
        half = totals.shape[-1] // 2
        return statistic(totals[..., :half]) - statistic(totals[..., half:])

    return between


def tally(indices: tuple[Integers, ...], values: Floats | None, shape: tuple[int, ...]) -> Floats:
    """An array that holds the sum of the values at each index; without values, their count."""
    place = np.asarray(indices[0], np.int64)
    for index, size in zip(indices[1:], shape[1:], strict=True):
        place = place * size
        place += index
    flat = np.bincount(place, values, math.prod(shape))
    return flat.astype(np.float64, copy=False).reshape(shape)


def sum_by(codes: Integers, values: Floats, count: int = 0) -> Floats:
    return np.asarray(np.bincount(codes, values, count), dtype=np.float64)


def combine(first: Integers, *others: Integers | int) -> Integers:
    """One code from 0 for each combination of codes that occurs, in their sorted order. It may be `first` itself."""
    for other in others:
        if highest := np.max(other, initial=0):
            first = first * np.int64(highest + 1)
            first += other
    span = int(first.max(initial=0)) + 1
    if span > 20 * len(first) + 1024:
        return np.unique(first, return_inverse=True)[1]
    occurs = np.zeros(span, bool)
    occurs[first] = True
    found = np.flatnonzero(occurs)
    if len(found) == span:
        return first.astype(np.int64, copy=False)
    codes = np.empty(span, np.int64)
    codes[found] = np.arange(len(found))
    return np.asarray(codes.take(first))


def examples(codes: Integers) -> Integers:
    """A row for each code."""
    rows = np.empty(codes.max(initial=-1) + 1, np.int64)
    rows[codes] = np.arange(len(codes))
    return rows


def members(codes: Integers, count: int) -> list[Integers]:
    """The rows of each code from 0 to `count` - 1."""
    order = np.argsort(codes, kind="stable")
    return list(np.split(order, np.searchsorted(codes[order], np.arange(count + 1)))[1:-1])


def distinct(group: Integers, values: Integers, groups: int) -> Integers:
    """How many different values each group has."""
    width = int(values.max(initial=0)) + 1
    if groups * width > 20 * len(group):
        return np.bincount(group[examples(combine(group, values))], minlength=groups)
    occurs = np.zeros(groups * width, bool)
    occurs[group * np.int64(width) + values] = True
    return np.asarray(occurs.reshape(groups, width).sum(axis=1))


def pool(sums: Floats, unit: Integers) -> Floats:
    """Rows added up by their unit, which counts from 0 with none unused."""
    order = np.argsort(unit, kind="stable")
    return np.add.reduceat(sums[order], np.searchsorted(unit[order], np.arange(unit.max() + 1)))


def tail(z: Floats) -> Floats:
    """The normal curve's two-sided p-value. SciPy has it too, but takes a command longer to load than to run."""
    return np.asarray(np.vectorize(math.erfc, otypes=[np.float64])(z / math.sqrt(2)))


def deviate(p: Floats) -> Floats:
    """The inverse of `tail`."""
    half = np.clip(np.nan_to_num(p, nan=1), 1e-300, 1) / 2
    return np.where(np.isnan(p), np.nan, -np.vectorize(NormalDist().inv_cdf, otypes=[np.float64])(half))


def blocks(count: int, size: int) -> Iterator[slice]:
    size = max(1, size)
    return (slice(start, min(count, start + size)) for start in range(0, count, size))


def cell_blocks(sums: Floats) -> Iterator[slice]:
    return blocks(sums.shape[1], _MOST_COLUMNS // sums.shape[2])


def resample_batches(units: int, resamples: int = RESAMPLES) -> Iterator[int]:
    """Batch sizes that keep a matrix of weights in the processor's cache, yet are worth a matrix product."""
    return (batch.stop - batch.start for batch in blocks(resamples, max(32, 2**18 // units)))


def weighted_totals(sums: Floats, weights: Iterable[NDArray[np.int8]], orders: Integers) -> Floats:
    """Totals of the shape (cells, RESAMPLES, k), under batches of weights of the shape (resamples, units).

    Each row of weights is used once for each of the `orders` of the units.
    The product is in single precision, so weights should be small and centred on zero.
    """
    units, cells, k = sums.shape
    columns = np.ascontiguousarray(sums.reshape(units, -1).T, dtype=np.float32)
    # Most denominators of a table are the same column.
    seen: dict[bytes, int] = {}
    firsts = [seen.setdefault(column.tobytes(), index) for index, column in enumerate(columns)]
    distinct, places = np.unique(firsts, return_inverse=True)
    columns = columns[distinct].take(orders, axis=1).reshape(-1, units)
    with one_thread():
        totals = np.hstack([columns @ batch.astype(np.float32).T for batch in weights], dtype=np.float64)
    return totals.reshape(len(distinct), -1)[places].reshape(cells, k, RESAMPLES).transpose(0, 2, 1)
