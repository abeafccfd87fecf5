"""sacreBLEU's formulas on arrays of its counts, of the shape (..., k), for scoring thousands of resamples at once."""

import numpy as np

from evalcore.stats.sums import Floats, ratio

_ORDERS = 4
_BETA = 2


@np.errstate(divide="ignore", invalid="ignore")
def bleu(counts: Floats, *, effective_order: bool = False) -> Floats:
    """From the output's length, the reference's, four orders' matches and their totals; exponential smoothing.

    `effective_order` leaves out the orders that a short sentence lacks, as sentence BLEU does.
    """
    length, wanted = counts[..., 0], counts[..., 1]
    product, smoothing, orders = np.ones_like(length), np.ones_like(length), np.zeros_like(length)
    for order in range(_ORDERS):
        matches, total = counts[..., 2 + order], counts[..., 2 + _ORDERS + order]
        smoothing /= np.where(matches > 0, 1, 2)
        product *= np.where(total > 0, np.where(matches > 0, matches, smoothing) / total, effective_order)
        orders += total > 0
    score = 100 * np.exp(np.minimum(0, 1 - wanted / length)) * product ** (1 / orders)
    return np.where(counts[..., 2] > 0, score, np.where(length + wanted > 0, 0, np.nan))


@np.errstate(divide="ignore", invalid="ignore")
def chrf(counts: Floats) -> Floats:
    """From each order's n-grams in the output, in the reference and in both."""
    given, wanted, matches = counts[..., 0::3], counts[..., 1::3], counts[..., 2::3]
    orders = np.count_nonzero(given, axis=-1)  # sacreBLEU counts none in an order that the reference lacks
    precision, recall = ((matches / np.maximum(total, 0.5)).sum(axis=-1) / orders for total in (given, wanted))
    score = 100 * (1 + _BETA**2) * precision * recall / (_BETA**2 * precision + recall)
    return np.where(matches[..., 0] > 0, score, np.where(wanted[..., 0] > 0, 0, np.nan))


def ter(counts: Floats) -> Floats:
    """From the edits and the references' mean length."""
    return 100 * ratio(counts)
