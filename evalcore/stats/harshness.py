"""Models' scores with each evaluator's harshness taken out: score = model + segment + evaluator, by least squares."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from evalcore.stats.sums import Floats, Integers, blocks, examples, one_thread
from evalcore.stats.two_way import against_colleagues, contrasts

if TYPE_CHECKING:
    from scipy import sparse

MOST_EVALUATORS = 4000  # the fit holds a matrix of evaluators by evaluators

_RIDGE = 1e-6
_MOST_VARIANCE = 20  # of a difference, in judgments' variances; one that the data cannot give has hundreds
_MOST_CELLS = 4_000_000


def mixes_differ(counts: Floats, shared: Floats | float = 0) -> NDArray[np.bool_]:
    """From judgments by [group, evaluator]: which groups' evaluators differ by more than dealing at random gives.

    `shared` counts, by [group, other], the judgments that stand in both, and so were not dealt twice.
    """
    sizes = counts.sum(axis=1)
    shares = counts / sizes[:, None]
    with one_thread():
        distance = contrasts(shares @ shares.T)
    # At random, the distance is expected to stay under 1/n + 1/m.
    expected = (sizes[:, None] - shared) / sizes[:, None] ** 2
    return np.asarray(distance > 3 * (expected + expected.T) + 1e-12)


def _indicators(codes: Integers) -> "sparse.csr_array":
    from scipy import sparse

    return sparse.csr_array((np.ones(len(codes)), codes, np.arange(len(codes) + 1)))


class _Regression:
    """The normal equations with the segments' effects absorbed, which leaves one for each model and each evaluator."""

    def __init__(self, design: "sparse.csr_array", numerators: Floats, denominators: Floats, segment: Integers) -> None:
        self._design, self._denominators, self._segment = design, denominators, segment
        self._segments, weight = _indicators(segment), np.bincount(segment, denominators)
        inverse_weight = np.divide(1, weight, out=np.zeros(len(weight)), where=weight > 0)
        weighted = design * denominators[:, None]
        by_segment = self._segments.T @ weighted
        self._means = by_segment * inverse_weight[:, None]
        self.normal: Floats = (design.T @ weighted - by_segment.T @ self._means).toarray()
        self._centred = numerators - denominators * (np.bincount(segment, numerators) * inverse_weight)[segment]
        self.sums: Floats = design.T @ self._centred

    def residuals(self, effects: Floats) -> Floats:
        predicted = self._design @ effects - (self._means @ effects)[self._segment]
        return np.asarray(self._centred - self._denominators * predicted)

    def moved(self, residuals: "sparse.csr_array", slopes: Floats) -> Floats:
        """How far each row's residuals, by [cluster, judgment], move estimates that have these slopes."""
        return np.asarray((residuals @ self._design) @ slopes - (residuals @ self._segments) @ (self._means @ slopes))


class Fit:
    """From one row a judgment, weighted by its denominator. Codes count from 0, with none unused.

    Rows with one `answer` are one judgment of a text that several models gave. It counts for each of their scores, and
    once towards harshness. Otherwise it would show the models to be equal, and any gap elsewhere to be the evaluators'.
    """

    def __init__(
        self, numerators: Floats, denominators: Floats, segment: Integers, model: Integers, evaluator: Integers,
        answer: Integers | None = None,
    ) -> None:  # fmt: skip
        from scipy import sparse

        design = sparse.hstack([_indicators(model), _indicators(evaluator)], format="csr")
        models, effects, segments = model.max() + 1, design.shape[1], segment.max() + 1
        typical = denominators.mean() or 1
        self._every = self._once = every = _Regression(design, numerators, denominators, segment)
        self._merged = None
        if answer is not None:  # one row of each answer takes the mean of its rows, and the others are emptied
            places = (examples(answer)[answer], np.arange(len(answer)))
            self._merged = merged = sparse.csr_array((1 / np.bincount(answer)[answer], places), (len(answer),) * 2)
            self._once = _Regression(merged @ design, self._merge(numerators), self._merge(denominators), segment)

        # The evaluators' effects come from `once`, and the models' then from every row. With nothing shared, these
        # two steps are the one least-squares fit.
        ridge, normal = _RIDGE * typical, self._once.normal.copy()
        normal[np.diag_indices(effects)] += ridge
        with one_thread():
            inverse = np.linalg.inv(every.normal[:models, :models] + ridge * np.eye(models))
            exposure = inverse @ every.normal[:models, models:]  # of each model's score to each evaluator's effect
            padded = np.pad(exposure.T, ((models, 0), (0, 0)))
            solved = np.linalg.solve(normal, np.column_stack([padded, self._once.sums]))
        through_evaluators, first_step = solved[:, :-1], solved[:, -1]
        fitted = np.r_[inverse @ every.sums[:models] - exposure @ first_step[models:], first_step[models:]]
        residuals = every.residuals(fitted)

        self._total = typical * len(model)
        shares, mean = np.bincount(model, denominators) / self._total, numerators.sum() / self._total
        slopes = (np.pad(inverse, ((0, effects - models), (0, 0))), -through_evaluators)
        self._slopes = [one - (one @ shares)[:, None] for one in slopes]
        freedom = len(model) - segments - effects + 2
        stretch = np.sqrt(max(1, (len(model) - segments) / max(1, freedom)))
        self._residuals = stretch * residuals, stretch * self._once.residuals(first_step)
        # The segments' effects absorb part of each evaluator's taste, so these residuals start from before that.
        left = numerators - denominators * (design @ fitted)
        left -= denominators * left.sum() / self._total
        own = against_colleagues(left, denominators, segment, evaluator)
        self._own_residuals = own, self._merge(own)
        self._from_mean = numerators - mean * denominators

        self.scores: Floats = mean + fitted[:models] - fitted[:models] @ shares
        # Each judgment's part of its evaluator's leniency, where the average judgment has none.
        leniency = fitted[models:][evaluator]
        self.leniency: Floats = denominators * (leniency - leniency @ denominators / self._total)
        doubt = contrasts(inverse + exposure @ through_evaluators[models:])
        # [model, other]: whether shared segments and evaluators link the two.
        self.separable: NDArray[np.bool_] = (doubt * typical < _MOST_VARIANCE) & (freedom > 0)
        # [model, other]. A fit passes through the few judgments that link two teams, so residuals miss their noise.
        self.least_variance: Floats = doubt * (residuals @ residuals) / typical / max(1, freedom)

    def _merge(self, values: Floats) -> Floats:
        return values if self._merged is None else np.asarray(self._merged @ values)

    def influence(self, cluster: Integers) -> Floats:
        """What each cluster of whole segments adds to each model's score, by [cluster, model]."""
        return self._influence(self._residuals, cluster, slice(0, cluster.max() + 1))

    def products(self, cluster: Integers, factor: Floats | float = 1) -> Floats:
        """The covariances of the scores over clusters that each hold one evaluator's judgments."""
        products = np.zeros((len(self.scores),) * 2)
        for block in blocks(cluster.max() + 1, _MOST_CELLS // len(self.scores)):
            influence = self._influence(self._own_residuals, cluster, block, factor)
            with one_thread():
                products += influence.T @ influence
        return products

    def _influence(
        self, residuals: tuple[Floats, Floats], cluster: Integers, block: slice, factor: Floats | float = 1
    ) -> Floats:
        from scipy import sparse

        def by_cluster(values: Floats) -> sparse.csr_array:
            return sparse.csc_array((values * factor, cluster, np.arange(len(cluster) + 1))).tocsr()[block]

        direct, indirect = self._slopes
        if self._merged is None:
            between = self._every.moved(by_cluster(residuals[0]), direct + indirect)
        else:
            between = self._every.moved(by_cluster(residuals[0]), direct)
            between += self._once.moved(by_cluster(residuals[1]), indirect)
        return np.asarray(between + np.bincount(cluster, self._from_mean * factor)[block, None] / self._total)
