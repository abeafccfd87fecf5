"""Models' scores with each evaluator's harshness taken out: score = model + segment + evaluator, by least squares."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalcore.stats.sums import Floats, Integers, one_thread

MOST_EVALUATORS = 4000  # the fit holds a matrix of evaluators by evaluators

_RIDGE = 1e-6
_MOST_VARIANCE = 20  # of a difference, in judgments' variances; one that the data cannot give has hundreds


class Adjusted(NamedTuple):
    # [segment, model]. Their means are the scores, and their spread includes the doubt about each harshness.
    pseudovalues: Floats
    # [model, other]: whether shared segments and evaluators link the two.
    separable: NDArray[np.bool_]


def lopsided(counts: Floats) -> NDArray[np.bool_]:
    """From judgments by [group, evaluator]: which groups' evaluators differ by more than dealing at random gives."""
    sizes = counts.sum(axis=1)
    shares = counts / sizes[:, None]
    with one_thread():
        products = shares @ shares.T
    distance = np.diagonal(products)[:, None] + np.diagonal(products) - 2 * products
    # At random, the distance is expected to stay under 1/n + 1/m.
    return np.asarray(distance > 3 * (1 / sizes[:, None] + 1 / sizes))


def adjust(
    numerators: Floats, denominators: Floats, segment: Integers, model: Integers, evaluator: Integers
) -> Adjusted:
    """From one row a judgment, weighted by its denominator. Codes count from 0, with none unused."""
    from scipy import sparse

    def indicators(codes: Integers) -> sparse.csr_array:
        return sparse.csr_array((np.ones(len(codes)), codes, np.arange(len(codes) + 1)))

    design, segments = sparse.hstack([indicators(model), indicators(evaluator)], format="csr"), indicators(segment).T
    models, effects, count = model.max() + 1, design.shape[1], segments.shape[0]
    weight = segments @ denominators
    inverse_weight = np.divide(1, weight, out=np.zeros(count), where=weight > 0)
    typical = denominators.mean() or 1

    # Segments' effects are absorbed, which leaves one equation for each model and each evaluator.
    weighted = design * denominators[:, None]
    by_segment = segments @ weighted
    normal = (design.T @ weighted - by_segment.T @ (by_segment * inverse_weight[:, None])).toarray()
    normal[np.diag_indices(effects)] += _RIDGE * typical
    centred = numerators - denominators * (segments @ numerators * inverse_weight)[segment]
    with one_thread():
        solved = np.linalg.solve(normal, np.column_stack([np.eye(effects, models), design.T @ centred]))
    inverse, fitted = solved[:, :-1], solved[:, -1]
    residuals = centred - denominators * (design @ fitted - (by_segment @ fitted * inverse_weight)[segment])

    total = typical * len(model)
    shares, mean = np.bincount(model, denominators) / total, numerators.sum() / total
    freedom = len(model) - count - effects + 2
    influence = (segments @ (design * residuals[:, None])) @ (inverse - (inverse @ shares)[:, None])
    influence *= np.sqrt(max(1, (len(model) - count) / max(1, freedom)))
    influence += ((segments @ numerators - mean * weight) / total)[:, None]
    scores = mean + fitted[:models] - fitted[:models] @ shares

    own = np.diagonal(inverse)
    separable = (own[:, None] + own - 2 * inverse[:models]) * typical < _MOST_VARIANCE
    return Adjusted(scores + count * (influence - influence.mean(axis=0)), separable & (freedom > 0))
