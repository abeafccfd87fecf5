"""Slopes of human scores on metrics, for control variates (prediction-powered inference, Angelopoulos et al. 2023)."""

import numpy as np

from evalcore.stats.sums import Floats, Integers, one_thread, pool

_RIDGE = 20  # judgments, at which a slope is halved


def centred(values: Floats, group: Integers) -> Floats:
    """Rows less the mean of their group, which counts from 0 with none unused."""
    return np.asarray(values - (pool(values, group) / np.bincount(group)[:, None])[group])


def slopes(metrics: Floats, scores: Floats, unit: Integers) -> tuple[Floats, Floats]:
    """From centred rows: the slopes from all of them, and for each row those from the other units alone.

    A unit has no say in its own slopes, so a metric that fits by chance cannot make the scores look less noisy.
    """
    squares, products = pool(metrics[:, :, None] * metrics[:, None], unit), pool(metrics * scores[:, None], unit)

    def solve(square: Floats, product: Floats) -> Floats:
        ridge = (np.abs(square) * _RIDGE / len(scores) + 1e-9) * np.eye(metrics.shape[1])
        with one_thread():
            return np.asarray(np.linalg.solve(square + ridge, product[..., None])[..., 0])

    square, product = squares.sum(axis=0), products.sum(axis=0)
    return solve(square, product), solve(square - squares, product - products)[unit]
