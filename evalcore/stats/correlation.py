"""How well two sets of scores agree: Pearson's r, Spearman's rho, Kendall's tau-b and pairwise accuracy."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalcore.stats import resampling
from evalcore.stats.bootstrap import FEWEST_UNITS
from evalcore.stats.sums import Z95, Floats, Integers, pool, ratio

STATISTICS = ("pearson", "spearman", "kendall", "pairwise_accuracy")
FEWEST_POINTS = 3  # two always lie on a line
FEWEST_MODELS_FOR_INTERVAL = 5


class Correlation(NamedTuple):
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan


def across_models(x: Floats, y: Floats, *, intervals: bool = True) -> dict[str, Correlation]:
    """From one pair of scores a model. The intervals take the models as the sample.

    Ten models or more are resampled. Fewer get Fisher's z, with Bonett and Wright's variance for rho, and Fieller,
    Hartley and Pearson's for tau and for pairwise accuracy (a percentage), which without ties is tau rescaled.
    """
    count, statistic = len(x), partial(_weighted, x, y)
    if intervals and count >= FEWEST_UNITS:
        return dict(zip(STATISTICS, map(Correlation, *resampling.from_counts(count, statistic)), strict=True))
    r, rho, tau, accuracy = statistic(np.ones((1, count)))[0].tolist()
    _, *bounds = _fisher(accuracy / 50 - 1, 0.437, count, 4)
    found = [_fisher(r, 1, count, 3), _fisher(rho, 1 + rho**2 / 2, count, 3), _fisher(tau, 0.437, count, 4)]
    return dict(zip(STATISTICS, [*found, Correlation(accuracy, *(50 + 50 * bound for bound in bounds))], strict=True))


@np.errstate(divide="ignore", invalid="ignore")
def _weighted(x: Floats, y: Floats, counts: Floats) -> Floats:
    """The four statistics, for each row of how often each point is drawn."""

    def pearson(u: Floats, v: Floats) -> Floats:
        u, v = (
            side - (counts * side).sum(axis=1, keepdims=True) / counts.sum(axis=1, keepdims=True) for side in (u, v)
        )
        return np.asarray(
            (counts * u * v).sum(axis=1) / np.sqrt((counts * u * u).sum(axis=1) * (counts * v * v).sum(axis=1))
        )

    def over_pairs(values: Floats) -> Floats:
        return np.asarray((counts @ values * counts).sum(axis=1))

    sx, sy = np.sign(x - x[:, None]), np.sign(y - y[:, None])
    net, untied_x, untied_y = over_pairs(sx * sy), over_pairs(np.abs(sx)), over_pairs(np.abs(sy))
    coefficients = np.stack([pearson(x, y), pearson(counts @ sx, counts @ sy), net / np.sqrt(untied_x * untied_y)])
    coefficients[:, (untied_x * untied_y == 0) | (len(x) < FEWEST_POINTS)] = np.nan
    return np.column_stack([*np.clip(coefficients, -1, 1), 50 + 50 * net / untied_y])


def across_segments(x: Floats, y: Floats, unit: Integers | None = None) -> dict[str, Correlation]:
    """From scores of the shape (segments, models), NaN where either is missing. The intervals resample `unit`.

    The coefficients take all outputs as one list; pairwise accuracy compares outputs of the same segment.
    """
    known = ~np.isnan(x + y)
    fits = [each(x[known], y[known]) for each in (_pearson, _spearman, _kendall) if _varies(x[known], y[known])]
    # Ranking each of 10,000 resamples anew would take minutes. To first order a coefficient moves by the mean of its
    # points' influence values (the infinitesimal jackknife).
    segment, points = np.nonzero(known)[0], known.sum(axis=1)
    sums = [np.column_stack([np.bincount(segment, influence, len(x)), points]) for _, influence in fits]
    by_segment = np.hstack([*sums, _orderings(x, y)])
    by_unit = by_segment if unit is None else pool(by_segment, unit)
    estimate = resampling.from_sums(by_unit, lambda totals: ratio(totals.reshape(len(totals), -1, 2)))
    *moves, accuracy = np.column_stack(estimate)
    found = dict.fromkeys(STATISTICS, Correlation()) | {"pairwise_accuracy": Correlation(*100 * accuracy)}
    for name, (value, _), move in zip(STATISTICS, fits, moves, strict=False):
        found[name] = _around(value, *move[1:] / max(1 - value**2, 1e-12))
    return found


def _varies(x: Floats, y: Floats) -> bool:
    return bool(len(x) >= FEWEST_POINTS and np.ptp(x) > 0 and np.ptp(y) > 0)


def _fisher(value: float, variance: float, count: int, lost: int) -> Correlation:
    if count < FEWEST_MODELS_FOR_INTERVAL:
        return Correlation(value)
    reach = Z95 * math.sqrt(variance / (count - lost))
    return _around(value, -reach, reach)


def _around(value: float, below: float, above: float) -> Correlation:
    """Bounds given on the scale of Fisher's z, so that they stay between -1 and 1."""
    if abs(value) > 1 - 1e-12:
        return Correlation(math.copysign(1, value))
    return Correlation(value, math.tanh(math.atanh(value) + below), math.tanh(math.atanh(value) + above))


def _orderings(x: Floats, y: Floats) -> Floats:
    """For each row: the pairs that x orders as y does, and the pairs that y orders. A tie in x counts half."""
    counts = np.zeros((len(x), 2))
    for step in range(1, x.shape[1]):
        dx, dy = x[:, step:] - x[:, :-step], y[:, step:] - y[:, :-step]
        ordered = ~np.isnan(dx + dy) & (dy != 0)
        counts += np.stack([np.where(ordered, (1 + np.sign(dx * dy)) / 2, 0), ordered], axis=-1).sum(axis=1)
    return counts


# Each coefficient comes with its points' influence values: its slope in the weight of each point.


def _pearson(x: Floats, y: Floats) -> tuple[float, Floats]:
    u, v = _standardised(x), _standardised(y)
    r = float(np.mean(u * v))
    return r, u * v - r * (u * u + v * v) / 2


def _spearman(x: Floats, y: Floats) -> tuple[float, Floats]:
    ranks = [_sum_below(side, np.ones(len(side))) for side in (x, y)]
    rho, influence = _pearson(*ranks)
    u, v = map(_standardised, ranks)
    # A point also raises the rank of every point above it.
    for side, slopes, rank in ((x, v - rho * u, ranks[0]), (y, u - rho * v, ranks[1])):
        influence = influence + _sum_below(-side, slopes) / rank.std()
    return rho, influence - influence.mean()


def _kendall(x: Floats, y: Floats) -> tuple[float, Floats]:
    (_, a, same_x), (_, b, same_y) = (np.unique(side, return_inverse=True, return_counts=True) for side in (x, y))
    net = _concordance(a, b) if len(same_x) < len(same_y) else _concordance(b, a)
    untied_x, untied_y = len(x) - same_x[a], len(y) - same_y[b]
    scale = math.sqrt(untied_x.mean() * untied_y.mean())
    tau = float(net.mean() / scale)
    return tau, 2 * net / scale - tau * (untied_x / untied_x.mean() + untied_y / untied_y.mean())


def _standardised(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / values.std())


def _sum_below(values: Floats, weights: Floats) -> Floats:
    """For each point, the weight of the smaller points and half that of the equal ones."""
    places = np.unique(values, return_inverse=True)[1]
    equal = np.bincount(places, weights)
    return np.asarray((np.cumsum(equal) - equal / 2)[places], dtype=np.float64)


def _concordance(a: NDArray[np.intp], b: NDArray[np.intp]) -> Floats:
    """For each point, its concordant pairs less its discordant ones, from dense ranks and without listing pairs.

    Two different ranks in `a` first differ at exactly one bit. So for each bit, the points that agree on all
    higher bits fall into a lower and an upper half, and each point counts the other half's `b` on either side.
    """
    net, span = np.zeros(len(a)), int(b.max()) + 1
    for bit in range(int(a.max()).bit_length()):
        half = a >> bit
        keys = half * span + b
        order = np.argsort(keys)
        keys, half = keys[order], half[order]
        start = (half ^ 1) * span
        twin = start + b[order]
        smaller = np.searchsorted(keys, twin) - np.searchsorted(keys, start)
        larger = np.searchsorted(keys, start + span) - np.searchsorted(keys, twin, side="right")
        net[order] += np.where(half & 1, smaller - larger, larger - smaller)
    return net
