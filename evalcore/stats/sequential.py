"""Tests that hold however often a growing round is looked at, and what a planned size can detect.

They use the boundary of a normal mixture (Robbins 1970; Waudby-Smith et al. 2021), with segments as the clock.
"""

from collections.abc import Callable
from statistics import NormalDist

import numpy as np

from evalcore.stats.sums import ALPHA, Z95, Floats, deviate, ratio

POWER = 0.8

_MIXTURE = 25  # makes the boundary tightest at about 200 segments


def standard_error(first: Floats, second: Floats) -> Floats:
    """Of each difference of ratios, from paired sums of the shape (units, pairs, 2)."""
    units = second.any(axis=2).sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        one, other = ((s[..., 0] - ratio(s.sum(axis=0)) * s[..., 1]) / s[..., 1].sum(axis=0) for s in (first, second))
        return np.asarray(np.sqrt(((one - other) ** 2).sum(axis=0) * units / (units - 1)))


def boundary(segments: Floats) -> Floats:
    """The standard errors that a difference must exceed. A single look needs 1.96."""
    segments = np.maximum(segments, 1)
    return np.asarray(np.sqrt((1 + _MIXTURE / segments) * np.log((1 + segments / _MIXTURE) / ALPHA**2)))


def at_any_look(p: Floats, segments: Floats) -> Floats:
    """From a single look's two-sided p-value, one that is below 0.05 exactly where the boundary is crossed."""
    evidence = deviate(p) ** 2 / 2 * segments / (segments + _MIXTURE)
    return np.asarray(np.minimum(1, np.sqrt(1 + segments / _MIXTURE) * np.exp(-evidence)))


def segments_needed(
    shrinking: Floats, lasting: Floats, segments: Floats, distance: Floats, critical: Callable[[Floats], Floats]
) -> Floats:
    """When `critical` standard errors will have shrunk to `distance`. NaN for never.

    The variance has a part that shrinks as segments are added, and a lasting part that only more evaluators reduce.
    """
    needed = segments
    for _ in range(30):  # the critical value changes so slowly with the count that this converges
        room = (distance / critical(needed)) ** 2 - lasting
        needed = np.maximum(segments, segments * shrinking / np.where(room > 1e-18, room, np.nan))
    return np.asarray(np.ceil(needed))


def detectable(spread: float, units: int) -> float:
    """The difference that one test at the end finds four times in five. `spread` is that of a unit's difference."""
    return float((Z95 + NormalDist().inv_cdf(POWER)) * spread / np.sqrt(units))
