"""An interval that holds however often it is looked at, and what a planned size can detect.

The interval is the asymptotic confidence sequence of a normal mixture (Waudby-Smith et al. 2021).
"""

from statistics import NormalDist

import numpy as np

from evalcore.stats.sums import ALPHA, Floats, ratio

FIRST_LOOK = 30  # units; before it, the spread is too poorly known
POWER = 0.8

_MIXTURE = 25  # makes the sequence tightest at about 200 units


def standard_error(first: Floats, second: Floats) -> Floats:
    """Of each difference of ratios, from paired sums of the shape (units, pairs, 2)."""
    units = second.any(axis=2).sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        one, other = ((s[..., 0] - ratio(s.sum(axis=0)) * s[..., 1]) / s[..., 1].sum(axis=0) for s in (first, second))
        return np.asarray(np.sqrt(((one - other) ** 2).sum(axis=0) * units / (units - 1)))


def radius(error: Floats, units: Floats) -> Floats:
    """Half the sequence's width, from the standard error. NaN before the first look."""
    units = np.where(units >= FIRST_LOOK, units, np.nan)
    return np.asarray(error * np.sqrt((1 + _MIXTURE / units) * np.log((1 + units / _MIXTURE) / ALPHA**2)))


def units_needed(error: Floats, units: Floats, distance: Floats) -> Floats:
    """When the radius will have shrunk to `distance`, if the spread stays as it is. NaN for never."""
    needed = np.maximum(units, FIRST_LOOK)
    distance = np.where(distance > 1e-9, distance, np.nan)
    for _ in range(30):  # the radius falls almost as one over the root of the count, so this converges
        step = (radius(error * np.sqrt(units / needed), needed) / distance) ** 2
        needed = np.maximum(needed * step, np.maximum(units, FIRST_LOOK))
    return np.ceil(needed)


def detectable(spread: float, units: int) -> float:
    """The difference that one test at the end finds four times in five. `spread` is that of a unit's difference."""
    normal = NormalDist()
    return float((normal.inv_cdf(1 - ALPHA / 2) + normal.inv_cdf(POWER)) * spread / np.sqrt(units))
