"""The paired permutation test, for many pairs at once, and Holm's adjustment."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from evalcore.stats.sums import RESAMPLES, SEED, Floats, Statistic, blocks, one_thread, ratio, resample_batches, tail

_SMALLEST_COUNTED = 0.002  # below it, too few of the random swaps are as extreme to be counted well
_BELL_SHAPED = 50  # units of equal influence, from which the normal curve is closer than the count
_BELL_SHAPED_FAR_OUT = 500
_PAIRS_AT_ONCE = 512


def paired_test(first: Floats, second: Floats, statistic: Statistic = ratio) -> Floats:
    """Each pair's two-sided p-value, from two models' sums of the shape (units, pairs, k).

    A unit that only one model of a pair has must hold zeros for both. With no common unit the p-value is NaN.
    """
    first, second = np.asarray(first, dtype=np.float64), np.asarray(second, dtype=np.float64)
    middle, half = (first.sum(axis=0) + second.sum(axis=0)) / 2, (first - second) / 2
    # Each unit's share of the difference. Swapping the two models in a unit changes its sign and nothing else.
    shares, score = np.nan_to_num(statistic(middle + half) - statistic(middle - half)), statistic(middle)
    shares[np.abs(shares) < 1e-13 * np.abs(score)] = 0
    return np.where(np.isfinite(score), sign_flip_test(shares), np.nan)


def sign_flip_test(shares: Floats) -> Floats:
    """The chance that random signs give a column of the shape (units, pairs) a sum at least as far from zero."""
    p, varied = np.ones(shares.shape[1]), np.flatnonzero(shares.any(axis=0))
    if not len(varied):
        return p
    shares = shares[:, varied] / np.sqrt((shares[:, varied] ** 2).sum(axis=0))
    sizes, total = np.abs(shares), np.abs(shares.sum(axis=0))
    # Wins and losses move the sum in steps, so half a step is taken off (the continuity correction).
    corrected = np.maximum(0, total - np.where(sizes > 0, sizes, np.inf).min(axis=0))
    found, units = tail(corrected), 1 / ((shares * shares) ** 2).sum(axis=0)
    counted = (found >= _SMALLEST_COUNTED) & (units < _BELL_SHAPED)
    found[counted] = _count(shares[:, counted], total[counted])
    far = (found < _SMALLEST_COUNTED) & (units < _BELL_SHAPED_FAR_OUT) & (found > 1e-15)
    found[far] = _saddlepoint(sizes[:, far], corrected[far])
    # No value is smaller than that of every unit going the same way, which is known exactly.
    least = 0.5 ** np.minimum(1000, np.count_nonzero(sizes, axis=0) - 1)
    p[varied] = np.where(np.isclose(total, sizes.sum(axis=0), 1e-12, 0), least, np.maximum(found, least))
    return p


def _count(shares: Floats, total: Floats) -> Floats:
    extreme = np.zeros(len(total))
    for block in blocks(len(total), _PAIRS_AT_ONCE):
        columns = shares[:, block].astype(np.float32)
        with one_thread():
            for signs in _signs(len(shares)):
                extreme[block] += np.count_nonzero(np.abs(signs @ columns) >= total[block] - 1e-5, axis=0)
    return (extreme + 1) / (RESAMPLES + 1)


def _signs(units: int) -> Iterator[NDArray[np.float32]]:
    rng = np.random.default_rng(SEED)
    for batch in resample_batches(units):
        bits = np.unpackbits(np.frombuffer(rng.bytes(batch * units // 8 + 1), np.uint8), count=batch * units)
        yield (bits.view(np.int8) * np.int8(2) - np.int8(1)).reshape(batch, units).astype(np.float32)


def _saddlepoint(sizes: Floats, total: Floats) -> Floats:
    """The tail of the same distribution (Robinson 1982), which stays accurate far below one in 10,000."""
    tilt, moving = total.copy(), np.arange(len(total))
    for _ in range(60):  # Newton's method, which approaches from below
        own = sizes[:, moving]
        means = np.tanh(tilt[moving] * own)
        step = (total[moving] - (own * means).sum(axis=0)) / (own * own * (1 - means * means)).sum(axis=0)
        tilt[moving] += step
        moving = moving[step > 1e-4 * tilt[moving]]
        if not len(moving):
            break
    tilted = tilt * sizes
    root = np.sqrt(2 * (tilt * total - (tilted + np.log1p(np.exp(-2 * tilted)) - np.log(2)).sum(axis=0)))
    spread = np.sqrt((tilted * tilted * (1 - np.tanh(tilted) ** 2)).sum(axis=0))
    return tail(root + np.log(spread / root) / root)


def holm(p: Floats) -> Floats:
    """Adjusted for the number of tests made. NaN is no test."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)))
    return adjusted
