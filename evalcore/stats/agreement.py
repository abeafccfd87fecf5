"""Krippendorff's alpha, as a function of sums that each item adds to, so that items can be resampled."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from evalcore.stats.sums import Floats, Integers, tally

Level = Literal["interval", "ordinal", "nominal"]


class Additive(NamedTuple):
    sums: Floats  # (items, k)
    statistic: Callable[[Floats], Floats]  # from totals of the shape (rows, k) to (rows, 1)


def krippendorff_alpha(item: Integers, values: Floats, level: Level = "interval") -> Additive:
    """From one row a judgment. Items count from 0, and each has two judgments or more."""
    size = np.bincount(item)
    if level == "interval":
        # The squared differences within a set add up to 2n times its sum of squares, so no pairs need be listed.
        values = values - values.mean()
        total, squares = np.bincount(item, values), np.bincount(item, values * values)
        return Additive(np.column_stack([size, total, squares, (size * squares - total**2) / (size - 1)]), _interval)
    categories, category = np.unique(values, return_inverse=True)
    counts = tally((item, category), None, (len(size), len(categories)))
    coincidences = counts[:, :, None] * (counts[:, None, :] - np.eye(len(categories))) / (size - 1)[:, None, None]
    return Additive(coincidences.reshape(len(size), -1), partial(_categorical, ordered=level == "ordinal"))


def _interval(totals: Floats) -> Floats:
    count, total, squares, within = totals.T
    variance = (squares - total**2 / count) / (count - 1)
    return np.asarray(1 - within / count / np.where(variance > 1e-18, variance, np.nan))[:, None]


def _categorical(totals: Floats, ordered: bool) -> Floats:
    categories = round(totals.shape[1] ** 0.5)
    observed = totals.reshape(-1, categories, categories)
    margins = observed.sum(axis=2)
    ranks = np.cumsum(margins, axis=1) - margins / 2
    distances = (ranks[:, :, None] - ranks[:, None, :]) ** 2 if ordered else 1 - np.eye(categories)
    expected = (margins[:, :, None] * margins[:, None, :] * distances).sum(axis=(1, 2)) / (margins.sum(axis=1) - 1)
    return np.asarray(1 - (observed * distances).sum(axis=(1, 2)) / np.where(expected > 0, expected, np.nan))[:, None]
