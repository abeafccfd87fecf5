"""The paired permutation test, for many pairs at once, and Holm's adjustment."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from evalcore.stats.sums import (
    RESAMPLES,
    SEED,
    Floats,
    Statistic,
    cell_blocks,
    ratio,
    resample_batches,
    weighted_totals,
)


def paired_test(first: Floats, second: Floats, statistic: Statistic = ratio) -> Floats:
    """Each pair's two-sided p-value, from two models' sums of the shape (units, pairs, k).

    A unit that only one model of a pair has must hold zeros for both. With no common unit the p-value is NaN.
    """
    first, second = np.asarray(first, dtype=np.float64), np.asarray(second, dtype=np.float64)
    p = np.full(first.shape[1], np.nan)
    for block in cell_blocks(first) if len(first) else ():
        one, other = first[:, block].sum(axis=0), second[:, block].sum(axis=0)
        observed = np.abs(statistic(one) - statistic(other))
        # Swapping a unit turns the sign of its distance from the middle of the two.
        shifts = weighted_totals((first[:, block] - second[:, block]) / 2, _signs(len(first)))
        for index, (middle, shift) in enumerate(zip((one + other) / 2, shifts, strict=True)):
            swapped = np.abs(statistic(middle + shift) - statistic(middle - shift))
            smaller = np.count_nonzero(swapped < observed[index] - 1e-5 * np.fmax.reduce(swapped))
            p[block.start + index] = 1 - smaller / (RESAMPLES + 1) if np.isfinite(observed[index]) else np.nan
    return p


def _signs(units: int) -> Iterator[NDArray[np.int8]]:
    rng = np.random.default_rng(SEED)
    for batch in resample_batches(units):
        bits = np.unpackbits(np.frombuffer(rng.bytes(batch * units // 8 + 1), np.uint8), count=batch * units)
        yield (bits.view(np.int8) * np.int8(2) - np.int8(1)).reshape(batch, units)


def holm(p: Floats) -> Floats:
    """Adjusted for the number of tests made. NaN is no test."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)))
    return adjusted
