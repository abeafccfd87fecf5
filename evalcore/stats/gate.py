"""The release gate's rule: a test of non-inferiority, for the whole and for each slice that must pass.

A gain is the candidate's lead over the baseline, so a negative one is worse whichever way the measure runs.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evalcore.stats.bootstrap import APPROXIMATE_BELOW
from evalcore.stats.permutation import holm
from evalcore.stats.sums import ALPHA, Z95, Floats

Outcome = Literal["pass", "fail", "undecided"]

# What has not been seen in n draws may still happen 3 times in n, at 95% confidence (the rule of three).
UNSEEN_FAULTS = 3


class Evidence(NamedTuple):
    """For each slice: the gain, its 95% interval, and the two-sided p-value of no difference. NaN where unknown."""

    gain: Floats
    low: Floats
    high: Floats
    p: Floats


def cautious(evidence: Evidence, fault: ArrayLike, units: ArrayLike = np.inf) -> Evidence:
    """With intervals that a few lucky judgments cannot narrow, and that leave out zero only where the test does.

    `fault` is what one serious fault in a changed text would take off the gain: 0 if no text changed, and NaN where
    there is too little to go on. Resampling knows only the differences that were seen, so five ties would otherwise
    prove two models equal. `units` counts those in which a text changed, since the others say nothing of the spread.
    """
    gain, low, high, p = evidence
    reach, shown = UNSEEN_FAULTS * np.asarray(fault, dtype=np.float64), p < ALPHA
    if np.any(few := np.less(units, APPROXIMATE_BELOW)):
        from scipy.special import stdtrit

        # A small sample that happens to miss some serious faults looks both better and steadier than it is.
        student = stdtrit(np.maximum(1, np.subtract(units, 1.0)), 1 - ALPHA / 2) / Z95
        low = np.where(few, gain - np.hypot((gain - low) * student, reach), low)
    low = np.minimum(np.fmin(low, gain), gain - reach)
    # The better side decides nothing, so it is widened only where nothing varied, or to agree with the test.
    unvaried = np.where(shown & (gain < 0), np.minimum(gain + reach, 0), gain + reach)
    high = np.where(np.isnan(high + reach), unvaried, high)
    high = np.where(shown, high, np.maximum(high, np.maximum(gain + reach, 0)))
    return Evidence(gain, np.where(shown, low, np.minimum(low, 0)), high, p)


def outcomes(evidence: Evidence, margin: float) -> list[Outcome]:
    """Each slice's. It passes if it is shown to be no more than `margin` worse, and else fails if shown to be worse.

    All must pass for the gate to, so a pass needs no adjustment. Any one can fail it, so a failure takes Holm's.
    """
    gain, low, high, p = evidence
    passed = (low > -margin) | ((low == 0) & (high == 0))
    worse = (gain < 0) & (holm(p) < ALPHA)
    return ["pass" if good else "fail" if bad else "undecided" for good, bad in zip(passed, worse, strict=True)]


def overall(slices: list[Outcome]) -> Outcome:
    return "fail" if "fail" in slices else "pass" if {*slices} == {"pass"} else "undecided"
