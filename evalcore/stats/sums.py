"""What the bootstrap and the permutation test share: statistics that are functions of per-segment sums.

Sums have the shape (units, cells, k). A unit is a segment or a document, and holds zeros for a cell that lacks it.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

RESAMPLES = 10_000
SEED = 1
ALPHA = 0.05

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
    flat = np.bincount(np.ravel_multi_index(indices, shape), values, math.prod(shape))
    return flat.astype(np.float64, copy=False).reshape(shape)


def blocks(count: int, size: int) -> Iterator[slice]:
    size = max(1, size)
    return (slice(start, min(count, start + size)) for start in range(0, count, size))


def cell_blocks(sums: Floats) -> Iterator[slice]:
    return blocks(sums.shape[1], _MOST_COLUMNS // sums.shape[2])


def resample_batches(units: int) -> Iterator[int]:
    """Batch sizes that keep a matrix of weights in the processor's cache, yet are worth a matrix product."""
    return (batch.stop - batch.start for batch in blocks(RESAMPLES, max(32, 2**18 // units)))


def weighted_totals(sums: Floats, weights: Iterable[NDArray[np.int8]]) -> Floats:
    """Totals of the shape (cells, RESAMPLES, k), under batches of weights of the shape (resamples, units).

    The product is in single precision, so weights should be small and centred on zero.
    """
    units, cells, k = sums.shape
    columns = np.ascontiguousarray(sums.reshape(units, -1).T, dtype=np.float32)
    # Most denominators of a table are the same column.
    seen: dict[bytes, int] = {}
    firsts = [seen.setdefault(column.tobytes(), index) for index, column in enumerate(columns)]
    distinct, places = np.unique(firsts, return_inverse=True)
    columns = columns[distinct]
    with one_thread():
        totals = np.hstack([columns @ batch.astype(np.float32).T for batch in weights], dtype=np.float64)
    return totals[places].reshape(cells, k, RESAMPLES).transpose(0, 2, 1)
