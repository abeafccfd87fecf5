"""Evaluators as a second sample: two-way clustering (Cameron, Gelbach and Miller 2011).

The variance is that by unit, plus that by evaluator, less that by both, which the two would otherwise count twice.
"""

from typing import NamedTuple, Self

import numpy as np

from evalcore.stats.sums import ALPHA, Z95, Floats, Integers, combine, deviate, examples, sum_by, tail

FEWEST_EVALUATORS = 10


class Spread(NamedTuple):
    """Of each estimate: the variances by evaluator and by both, and how many evaluators of equal weight it rests on."""

    by_evaluator: Floats
    by_both: Floats
    evaluators: Floats


class Variance(NamedTuple):
    by_unit: Floats
    total: Floats
    freedom: Floats  # infinite where the units alone decide

    @classmethod
    def of_units(cls, by_unit: Floats) -> Self:
        return cls(by_unit, by_unit, np.full(np.shape(by_unit), np.inf))

    def with_evaluators(self, spread: Spread, sampled: np.ndarray) -> Self:
        """Never smaller than before. Few evaluators give few degrees of freedom, by Satterthwaite's rule."""
        added = np.where(sampled, np.maximum(0, spread.by_evaluator - spread.by_both), 0)
        total = self.total + added
        with np.errstate(divide="ignore", invalid="ignore"):
            freedom = np.maximum(1, spread.evaluators - 1) * np.maximum(1, total / spread.by_evaluator) ** 2
        return self._replace(total=total, freedom=np.where(sampled & (freedom > 0), freedom, np.inf))

    def stretch(self, level: Floats | float = ALPHA) -> Floats:
        """What turns a 95% interval over units into one that allows for everything and misses with this chance."""
        critical = deviate(np.broadcast_to(level, self.total.shape))
        if np.isfinite(self.freedom).any():
            from scipy.special import stdtrit

            critical = -stdtrit(self.freedom, np.divide(level, 2))
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(np.where(self.by_unit > 0, np.sqrt(self.total / self.by_unit), 1) * critical / Z95)

    def p(self, estimate: Floats) -> Floats:
        """The two-sided t-test on the total variance, or 0 where it adds nothing to the test over units."""
        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.abs(estimate) / np.sqrt(self.total)
        p = tail(t)
        if np.isfinite(self.freedom).any():
            from scipy.special import stdtr

            p = 2 * stdtr(self.freedom, -t)
        return np.where(((self.total > self.by_unit) | np.isfinite(self.freedom)) & (self.total > 0), p, 0)


def widen(score: Floats, low: Floats, high: Floats, stretch: Floats) -> tuple[Floats, Floats]:
    """Keeps the interval's skew, and leaves one that needs no stretching exactly as it is."""
    more = np.where(np.abs(stretch - 1) > 1e-9, stretch - 1, 0)
    return low + more * (low - score), high + more * (high - score)


def residuals(numerators: Floats, denominators: Floats, cell: Integers) -> Floats:
    """Each judgment's distance from the score of its cell."""
    totals = np.bincount(cell, denominators)
    scores = np.divide(np.bincount(cell, numerators), totals, out=np.zeros(len(totals)), where=totals > 0)
    return np.asarray(numerators - scores[cell] * denominators)


def team_sizes(denominators: Floats, cell: Integers, evaluator: Integers) -> tuple[Floats, Floats]:
    """Each cell's evaluators: as counted, and as the number of equal shares that would be as concentrated."""
    member = combine(cell, evaluator)
    owner, work = cell[examples(member)], np.bincount(member, denominators)
    with np.errstate(divide="ignore", invalid="ignore"):
        effective = np.bincount(owner, work) ** 2 / np.bincount(owner, work * work)
    return np.bincount(owner).astype(np.float64), np.nan_to_num(effective, nan=1)


def small_team_factor(denominators: Floats, cell: Integers, evaluator: Integers) -> Floats:
    """For each judgment. Residuals are too small by this much, since the same evaluators set their cell's score."""
    size = np.maximum(2, team_sizes(denominators, cell, evaluator)[1])
    return np.asarray(np.sqrt(size / (size - 1))[cell])


def against_colleagues(residual: Floats, denominators: Floats, segment: Integers, evaluator: Integers) -> Floats:
    """Residuals less what other evaluators' judgments of the same segment predict, which makes them less noisy.

    The evaluator's own judgments stay out of the prediction, or part of their taste would go with it.
    """
    own, beyond_harshness = combine(segment, evaluator), residuals(residual, denominators, evaluator)
    found, weight = (sum_by(segment, x)[segment] - sum_by(own, x)[own] for x in (beyond_harshness, denominators))
    predicted = denominators * np.divide(found, weight, out=np.zeros(len(own)), where=weight > 1e-9)
    slope = np.clip((residual * predicted).sum() / max((predicted * predicted).sum(), 1e-300), 0, 1)
    return np.asarray(residual - slope * predicted)


def contrasts(products: Floats) -> Floats:
    """From the covariances of models' scores, the variance of each difference, by [model, other]."""
    own = np.diagonal(products)
    return np.asarray(np.maximum(0, own[:, None] + own - 2 * products))
