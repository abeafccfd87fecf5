"""Models' scores with each evaluator's harshness taken out: score = model + segment + evaluator, by least squares."""

import numpy as np
from numpy.typing import NDArray

from evalcore.stats.sums import Floats, Integers, blocks, one_thread
from evalcore.stats.two_way import against_colleagues, contrasts

MOST_EVALUATORS = 4000  # the fit holds a matrix of evaluators by evaluators

_RIDGE = 1e-6
_MOST_VARIANCE = 20  # of a difference, in judgments' variances; one that the data cannot give has hundreds
_MOST_CELLS = 4_000_000


def mixes_differ(counts: Floats) -> NDArray[np.bool_]:
    """From judgments by [group, evaluator]: which groups' evaluators differ by more than dealing at random gives."""
    sizes = counts.sum(axis=1)
    shares = counts / sizes[:, None]
    with one_thread():
        distance = contrasts(shares @ shares.T)
    # At random, the distance is expected to stay under 1/n + 1/m.
    return np.asarray(distance > 3 * (1 / sizes[:, None] + 1 / sizes))


class Fit:
    """From one row a judgment, weighted by its denominator. Codes count from 0, with none unused."""

    def __init__(
        self, numerators: Floats, denominators: Floats, segment: Integers, model: Integers, evaluator: Integers
    ) -> None:
        from scipy import sparse

        def indicators(codes: Integers) -> sparse.csr_array:
            return sparse.csr_array((np.ones(len(codes)), codes, np.arange(len(codes) + 1)))

        self._design = design = sparse.hstack([indicators(model), indicators(evaluator)], format="csr")
        self._segments = indicators(segment)
        models, effects, weight = model.max() + 1, design.shape[1], np.bincount(segment, denominators)
        inverse_weight = np.divide(1, weight, out=np.zeros(len(weight)), where=weight > 0)
        typical = denominators.mean() or 1

        # Segments' effects are absorbed, which leaves one equation for each model and each evaluator.
        weighted = design * denominators[:, None]
        by_segment = self._segments.T @ weighted
        means = by_segment * inverse_weight[:, None]
        normal = (design.T @ weighted - by_segment.T @ means).toarray()
        normal[np.diag_indices(effects)] += _RIDGE * typical
        centred = numerators - denominators * (np.bincount(segment, numerators) * inverse_weight)[segment]
        with one_thread():
            solved = np.linalg.solve(normal, np.column_stack([np.eye(effects, models), design.T @ centred]))
        inverse, fitted = solved[:, :-1], solved[:, -1]
        residuals = centred - denominators * (design @ fitted - (means @ fitted)[segment])

        self._total = typical * len(model)
        shares, mean = np.bincount(model, denominators) / self._total, numerators.sum() / self._total
        self._slopes = inverse - (inverse @ shares)[:, None]
        self._segment_slopes = means @ self._slopes
        freedom = len(model) - len(weight) - effects + 2
        self._residuals = residuals * np.sqrt(max(1, (len(model) - len(weight)) / max(1, freedom)))
        # The segments' effects absorb part of each evaluator's taste, so these residuals start from before that.
        left = numerators - denominators * (design @ fitted)
        left -= denominators * left.sum() / self._total
        self._own_residuals = against_colleagues(left, denominators, segment, evaluator)
        self._from_mean = numerators - mean * denominators

        self.scores: Floats = mean + fitted[:models] - fitted[:models] @ shares
        # Each judgment's part of its evaluator's leniency, where the average judgment has none.
        leniency = fitted[models:][evaluator]
        self.leniency: Floats = denominators * (leniency - leniency @ denominators / self._total)
        doubt = contrasts(inverse[:models])
        # [model, other]: whether shared segments and evaluators link the two.
        self.separable: NDArray[np.bool_] = (doubt * typical < _MOST_VARIANCE) & (freedom > 0)
        # [model, other]. A fit passes through the few judgments that link two teams, so residuals miss their noise.
        self.least_variance: Floats = doubt * (residuals @ residuals) / typical / max(1, freedom)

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

    def _influence(self, residuals: Floats, cluster: Integers, block: slice, factor: Floats | float = 1) -> Floats:
        from scipy import sparse

        columns = np.arange(len(cluster) + 1)
        sums = sparse.csc_array((residuals * factor, cluster, columns)).tocsr()[block]
        between = (sums @ self._design) @ self._slopes - (sums @ self._segments) @ self._segment_slopes
        return np.asarray(between + np.bincount(cluster, self._from_mean * factor)[block, None] / self._total)
