"""BCa intervals from scikits.bootstrap, for statistics that are no ratio of sums: agreement and correlations."""

import warnings
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalcore.stats.bootstrap import FEWEST_UNITS, Estimate
from evalcore.stats.sums import ALPHA, RESAMPLES, SEED, Floats, Integers, blocks, one_thread, pool

# The library's jackknife takes time that is quadratic in the units, so more are dealt at random into this many.
MOST_UNITS = 500


@cache
def _library() -> Any:
    import scikits.bootstrap

    # It warns of resamples that do not vary, which get no interval here. Loading it turns those warnings on.
    warnings.filterwarnings("ignore", category=UserWarning, module=f"{__name__}|scikits.bootstrap")
    return scikits.bootstrap


def from_sums(sums: Floats, statistic: Callable[[Floats], Floats]) -> Estimate:
    """`sums` has a row a unit, and `statistic` maps totals of the shape (rows, k) to (rows, values)."""
    if len(sums) > MOST_UNITS:
        sums = pool(sums, np.random.default_rng(SEED).permutation(len(sums)) % MOST_UNITS)
    return from_counts(len(sums), lambda counts: statistic(counts @ sums))


@np.errstate(divide="ignore", invalid="ignore")
def from_counts(units: int, statistic: Callable[[Floats], Floats]) -> Estimate:
    """`statistic` maps how often each unit is drawn, of the shape (rows, units), to (rows, values).

    Under ten units, or without variation, a value has NaN bounds.
    """
    score = statistic(np.ones((1, units)))[0]
    if units < FEWEST_UNITS or np.isnan(score).all():
        return Estimate(score, *np.full((2, len(score)), np.nan))
    # The library asks for one resample at a time. Working out all its draws at once beforehand is many times quicker.
    rows, counts = _draws(units)

    def value(drawn: Integers) -> Floats:
        """Squeezed, since the library gives a one-element array's bounds twice."""
        if (row := rows.get(hash(drawn.tobytes()))) is not None:
            return np.asarray(known[row].squeeze())
        found = statistic(np.bincount(drawn, minlength=units)[None].astype(np.float64))[0]
        return np.asarray(np.where(np.isnan(found), score, found).squeeze())

    with one_thread():
        known = np.vstack([statistic(counts[block].astype(np.float64)) for block in blocks(RESAMPLES, 1000)])
        known = np.where(np.isnan(known), score, known)  # a resample may happen to have no variation
        low, high = _library().ci(np.arange(units), value, ALPHA, RESAMPLES, seed=SEED).reshape(2, -1)
    sound = (low <= score) & (score <= high) & (high - low > 1e-9)
    return Estimate(score, np.where(sound, low, np.nan), np.where(sound, high, np.nan))


@lru_cache(maxsize=2)
def _draws(units: int) -> tuple[dict[int, int], NDArray[np.int8]]:
    rows, counts = {}, np.empty((RESAMPLES, units), np.int8)
    for row, drawn in enumerate(_library().bootstrap_indices(np.arange(units), RESAMPLES, seed=SEED)):
        rows[hash(drawn.tobytes())], counts[row] = row, np.bincount(drawn, minlength=units)
    return rows, counts
