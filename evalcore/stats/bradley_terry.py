"""Bradley-Terry strengths: model i beats model j with probability 1 / (1 + exp(strength j - strength i))."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evalcore.stats.bootstrap import Estimate, bca_joint
from evalcore.stats.ranking import reach
from evalcore.stats.sums import Floats, Integers, blocks

MOST_MODELS_WITH_INTERVALS = 30  # each of 10,000 refits takes time that is cubic in the models

_CELLS_AT_ONCE = 2**18


def has_maximum(wins: Floats) -> NDArray[np.bool_]:
    """False where some models never lost to the others: the likelihood then grows without end (Ford 1957)."""
    return np.asarray(reach(wins > 0).all(axis=(-2, -1)))


def fit(wins: Floats, compared: NDArray[np.bool_]) -> Floats:
    """Maximum-likelihood strengths with mean 0, for tables of wins of the shape (tables, winner, loser).

    `compared` is symmetric and must link all the models. A table with no maximum gets imagined ties between
    compared models, at most one tie in all for each model, which keeps its strengths finite.
    """
    models = len(compared)
    wins = wins + ~has_maximum(wins)[:, None, None] * compared * 0.5 / (models - 1)
    games, won = wins + wins.transpose(0, 2, 1), wins.sum(axis=2)
    strengths = np.zeros(won.shape)
    for _ in range(200):  # Newton's method, which usually takes under ten steps
        chance = 1 / (1 + np.exp(strengths[:, None, :] - strengths[:, :, None]))
        expected = games * chance
        weights = expected * (1 - chance)
        # Only differences are identified, and adding a constant to the Hessian holds the mean at 0.
        hessian = np.eye(models) * weights.sum(axis=2, keepdims=True) - weights + 1
        step = np.linalg.solve(hessian, (won - expected.sum(axis=2))[..., None])[..., 0]
        size = np.abs(step).max(axis=1, keepdims=True)
        strengths += step / np.maximum(1, size)
        if size.max() < 1e-7:
            break
    return strengths


def estimate(
    unit: Integers, first: Integers, second: Integers, points: Floats, strata: ArrayLike, weights: Floats | float = 1
) -> Estimate:
    """Strengths with BCa intervals, from comparisons in which `first` took `points` (1, 0.5 or 0) from `second`.

    Models and units are numbered from 0, and the comparisons link all the models. `strata` is by unit.
    """
    models = int(max(first.max(), second.max())) + 1
    cells, column = np.unique(np.r_[first * models + second, second * models + first], return_inverse=True)
    taken = np.r_[weights * points, weights * (1 - points)]
    compared = np.isin(np.arange(models * models), cells).reshape(models, models)

    def statistic(totals: Floats) -> Floats:
        fitted = []
        for block in blocks(len(totals), _CELLS_AT_ONCE // compared.size):
            wins = np.zeros((len(totals[block]), compared.size))
            wins[:, cells] = totals[block]
            fitted.append(fit(wins.reshape(-1, models, models), compared))
        return np.concatenate(fitted)

    if models > MOST_MODELS_WITH_INTERVALS:
        return Estimate(statistic(np.bincount(column, taken)[None].astype(float))[0], *np.full((2, models), np.nan))
    sums = np.zeros((int(unit.max()) + 1, len(cells)))
    np.add.at(sums, (np.r_[unit, unit], column), taken)
    return bca_joint(sums, statistic, strata)
