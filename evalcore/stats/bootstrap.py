"""95% BCa intervals (Efron 1987) for every cell of a table, from one set of stratified resamples."""

from collections.abc import Iterator
from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evalcore.stats.sums import (
    ALPHA,
    RESAMPLES,
    SEED,
    Floats,
    Integers,
    Statistic,
    blocks,
    cell_blocks,
    ratio,
    resample_batches,
    weighted_totals,
)

FEWEST_UNITS = 10  # for an interval at all
APPROXIMATE_BELOW = 30

_MOST_KEPT_UNITS = 2000  # whose resamples are kept between calls: 20 MB
_ORDERS = 8  # of more units than that. Drawing is then the greater part of the work, so each draw serves them all
_DRAWN_AT_ONCE = 2**15  # stays in the processor's cache
_NORMAL = NormalDist()


class Estimate(NamedTuple):
    score: Floats
    low: Floats
    high: Floats


def bca(sums: Floats, statistic: Statistic = ratio, strata: ArrayLike | None = None) -> Estimate:
    """Each cell's score and interval, from sums of the shape (units, cells, k).

    Units are resampled within their `strata`. A cell with under ten units, or no variation, gets NaN bounds.
    """
    sums = np.asarray(sums, dtype=np.float64)
    score = np.asarray(statistic(sums.sum(axis=0)), dtype=np.float64)
    bounds = np.full((2, sums.shape[1]), np.nan)
    cells = np.flatnonzero((sums.any(axis=2).sum(axis=0) >= FEWEST_UNITS) & np.isfinite(score))
    order, sizes = _stratify(np.zeros(len(sums)) if strata is None else strata)
    sums = sums[np.ix_(order, cells)]
    # A resample of n units varies too little by (n - 1) / n, which adds up over many small strata (Rao and Wu 1988).
    counts = np.repeat(sizes, sizes)
    scale = np.sqrt(counts / np.maximum(1, counts - 1) * (len(counts) - 1) / max(1, len(counts)))[:, None, None]
    for block in cell_blocks(sums):
        totals, resampled = sums[:, block].sum(axis=0), _resampled(sums[:, block] * scale, sizes)
        resampled += totals[:, None]
        jackknife = statistic(totals - sums[:, block])
        bounds[:, cells[block]] = _bounds(score[cells[block]], jackknife, statistic(resampled), sizes)
    return Estimate(score, *bounds)


def bca_joint(sums: Floats, statistic: Statistic, strata: ArrayLike) -> Estimate:
    """As `bca`, for values fitted together: sums are (units, k), and `statistic` maps (rows, k) to (rows, values)."""
    totals = sums.sum(axis=0)
    score = statistic(totals[None])[0]
    if len(sums) < FEWEST_UNITS:
        return Estimate(score, *np.full((2, len(score)), np.nan))
    order, sizes = _stratify(strata)
    resampled = statistic(totals + _resampled(sums[order, None], sizes)[0]).T
    return Estimate(score, *_bounds(score, statistic(totals - sums[order]), resampled, sizes))


def _stratify(strata: ArrayLike) -> tuple[Integers, tuple[int, ...]]:
    """The order that puts each stratum's units together, and the strata's sizes."""
    _, stratum, sizes = np.unique(strata, return_inverse=True, return_counts=True)
    # A unit that is alone would be in every resample, as if it were certain. Such units are drawn together.
    alone = sizes == 1
    stratum[alone[stratum]] = np.where(alone, np.inf, sizes).argmin() if alone.sum() == 1 else -1
    return np.argsort(stratum, kind="stable"), tuple(np.unique(stratum, return_counts=True)[1].tolist())


def _bounds(score: Floats, jackknife: Floats, resampled: Floats, sizes: tuple[int, ...]) -> Floats:
    cells = zip(np.sort(resampled, axis=1), score, _acceleration(jackknife, score, sizes), strict=True)
    return np.array([_percentiles(*cell) for cell in cells]).T


def _acceleration(jackknife: Floats, score: Floats, sizes: tuple[int, ...]) -> Floats:
    """From the values without each unit in turn. NaN where they do not vary."""
    counts = np.array(sizes)[:, None]
    change = np.nan_to_num(jackknife - score)
    means = np.add.reduceat(change, np.cumsum(sizes) - sizes) / counts
    influence = (np.repeat(means, sizes, axis=0) - change) * np.repeat(1 - 1 / counts, sizes, axis=0)
    squares = influence * influence
    spread = np.sqrt(squares.sum(axis=0))
    spread[spread <= 1e-12 * np.maximum(np.abs(score), 1e-3)] = np.nan
    return np.asarray((squares * influence).sum(axis=0) / (6 * spread**3))


def _percentiles(ordered: Floats, score: float, acceleration: float) -> tuple[float, float]:
    ordered = ordered[: np.searchsorted(ordered, np.nan)]  # a resample may miss a small cell altogether
    if np.isnan(acceleration):
        return np.nan, np.nan
    # Rounding must not decide whether a resample that ties with the score is below it.
    below = int(np.searchsorted(ordered, score - 1e-6 * (ordered[-1] - ordered[0])))
    bias = _NORMAL.inv_cdf(min(max(below, 0.5), len(ordered) - 0.5) / len(ordered))

    def bound(level: float) -> float:
        z = bias + _NORMAL.inv_cdf(level)
        return float(ordered[round((len(ordered) - 1) * _NORMAL.cdf(bias + z / (1 - acceleration * z)))])

    return bound(ALPHA / 2), bound(1 - ALPHA / 2)


def _resampled(sums: Floats, sizes: tuple[int, ...]) -> Floats:
    """How far each resample's totals are from the data's, of the shape (cells, RESAMPLES, k).

    A draw is as likely in one order of a stratum's units as in any other, so shuffling them gives another resample.
    """
    if len(sums) <= _MOST_KEPT_UNITS:
        return weighted_totals(sums, _kept(sizes), np.arange(len(sums))[None])
    keys = np.random.default_rng(SEED + 1).random((_ORDERS, len(sums))) / 2 + np.repeat(np.arange(len(sizes)), sizes)
    return weighted_totals(sums, _draw(sizes, RESAMPLES // _ORDERS), np.argsort(keys))


@lru_cache(maxsize=3)
def _kept(sizes: tuple[int, ...]) -> list[NDArray[np.int8]]:
    return list(_draw(sizes, RESAMPLES))


def _draw(sizes: tuple[int, ...], resamples: int) -> Iterator[NDArray[np.int8]]:
    """How often each resample holds each unit, less one."""
    units, bits = sum(sizes), np.random.PCG64(SEED)
    height = max(1, _DRAWN_AT_ONCE // units)
    offsets = np.repeat(np.cumsum(sizes) - sizes, sizes) + units * np.arange(height)[:, None]
    # Broadcasting the sizes, or allocating for each block, would each slow the loop.
    size, scratch = np.tile(np.repeat(sizes, sizes), (height, 1)), np.empty_like(offsets)
    for batch in resample_batches(units, resamples):
        surplus = np.full((batch, units), -1, np.int8)
        for rows in blocks(batch, height):
            part = surplus[rows]
            # Scaling 32 random bits draws from every stratum at once, and is uniform to one part in 2^32 / size.
            raw = bits.random_raw((part.size + 1) // 2).view(np.uint32)
            draws = scratch[: len(part)]
            draws[:] = raw[: part.size].reshape(part.shape)
            draws *= size[: len(part)]
            draws >>= 32
            draws += offsets[: len(part)]
            np.add.at(part.ravel(), draws.ravel(), np.int8(1))
        yield surplus
