"""From comparisons of pairs to an order and its clusters. Matrices are indexed [model, other model]."""

import math

import numpy as np
from numpy.typing import NDArray

from evalcore.stats.sums import Floats, Integers, one_thread, ratio


def common_totals(sums: Floats, present: NDArray[np.bool_]) -> Floats:
    """Each model's numerator, denominator and segments, over the segments that the other model has too."""
    held = present.astype(np.float64)
    with one_thread():
        return np.stack([sums[..., 0].T @ held, sums[..., 1].T @ held, held.T @ held], axis=-1)


def common_scores(totals: Floats) -> Floats:
    """The scores that best fit, by least squares, every pair's difference on its common segments.

    They are the plain scores where all models have the same segments. NaN for a model without a score.
    """
    scores = ratio(totals)
    own, differences = np.diagonal(scores), scores - scores.T
    weights = np.where(np.isnan(differences), 0, totals[..., 2])
    # Only what the plain scores leave unexplained is fitted, so models that share nothing keep theirs.
    unexplained = np.nan_to_num(differences - (own[:, None] - own))
    laplacian = np.diag(weights.sum(axis=1)) - weights
    return np.asarray(own + np.linalg.lstsq(laplacian, (weights * unexplained).sum(axis=1), rcond=1e-10)[0])


def merits(totals: Floats, sign: int) -> Floats:
    """`common_scores`, the higher the better. A model stays below any that has all its segments and leads on them.

    Gaps are wider in some languages than in others, which alone could lift a model above one that plainly beats it.
    """
    merit, scores, shared = sign * common_scores(totals), sign * ratio(totals), totals[..., 2]
    ahead = (shared == np.diagonal(shared)) & (scores > scores.T + 1e-9)
    if not (ahead & (merit[:, None] <= merit)).any():
        return merit
    above = reach(ahead)
    ceiling = np.where(above, merit[:, None], np.inf).min(axis=0)
    return np.asarray(np.where(ceiling < merit, ceiling - 1e-8 * above.sum(axis=0), merit))


def linked_groups(edges: NDArray[np.bool_]) -> Integers:
    """A label from 0 for each model. Models with different labels are linked by no chain of edges."""
    return np.unique(reach(edges | edges.T).argmax(axis=1), return_inverse=True)[1]


def reach(edges: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Whether a chain of edges leads from one model to another. The last two axes are those of the models."""
    models = edges.shape[-1]
    reached = (edges | np.eye(models, dtype=bool)).astype(np.float32)
    with one_thread():
        for _ in range(models.bit_length()):
            reached = np.minimum(reached @ reached, 1)
    return reached > 0


def ranks(merit: Floats) -> Integers:
    """From 1 for the highest. Equal values share a rank, and NaN comes last."""
    merit = np.nan_to_num(merit, nan=-1e300)
    return np.asarray(1 + (merit > merit[:, None] + 1e-9).sum(axis=1))


def clusters(wins: NDArray[np.bool_]) -> Integers:
    """For models in order of rank: a cluster ends where every model above beats every model below."""
    return np.cumsum([wins[:start, start:].all() for start in range(len(wins))], dtype=np.int64)


def wmt_clusters(wins: NDArray[np.bool_]) -> Integers:
    """WMT21's rule: a cluster ends after a model that has as many wins as there are models below it."""
    count = len(wins)
    return np.cumsum([not start or wins[start - 1].sum() == count - start for start in range(count)], dtype=np.int64)


def rank_sum_z(first: Floats, second: Floats) -> float:
    """Mann and Whitney's statistic with the tie and continuity corrections; positive if `first` tends to be higher."""
    _, inverse, ties = np.unique(np.concatenate([first, second]), return_inverse=True, return_counts=True)
    n, m = len(first), len(second)
    excess = (np.cumsum(ties) - (ties - 1) / 2)[inverse[:n]].sum() - n * (n + m + 1) / 2
    variance = n * m / 12 * (n + m + 1 - (ties**3.0 - ties).sum() / ((n + m) * (n + m - 1)))
    return float((excess - np.sign(excess) / 2) / math.sqrt(variance)) if excess else 0.0
