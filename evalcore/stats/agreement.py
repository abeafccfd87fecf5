"""Agreement between evaluators."""

import numpy as np
from numpy.typing import NDArray


def krippendorff_alpha(units: NDArray[np.integer], values: NDArray[np.floating]) -> float:
    """Alpha for interval data, from one (unit, value) pair per judgment. NaN without pairs or variation.

    The squared differences within a set sum to 2n times its sum of squares, so no coincidence matrix is needed.
    """
    _, unit, size = np.unique(units, return_inverse=True, return_counts=True)
    paired = size[unit] > 1
    if not paired.any() or np.ptp(values[paired]) == 0:
        return float("nan")
    deviations = values - (np.bincount(unit, values) / size)[unit]
    observed = np.mean((deviations**2 * size[unit])[paired] / (size[unit][paired] - 1))
    return float(1 - observed / values[paired].var(ddof=1))
