"""Plays policies on a finished round, many trials at once. A policy sees a score only after paying for it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalcore.stats import contenders
from evalcore.stats.sums import Floats, Integers, blocks

Flags = NDArray[np.bool_]

_MOST_CELLS = 2_000_000  # trials times outputs, held at once
_COLD_START = 5  # judgments of each model, before Pearmut's rule begins
_LEAST_BATCH, _GROWTH = 20, 0.12  # the policy hears of new scores late, as it does while people are at work


class Round(NamedTuple):
    """Matrices by segment and model."""

    scores: Floats  # higher is better
    text: Integers  # the first model that gave the same output
    metrics: Floats  # with a further axis, for the metric
    document: Integers  # by segment


class Picks(NamedTuple):
    """By trial."""

    pick: Integers
    judged: Integers
    outputs: Integers  # by model too: how many of its outputs were scored


def arrival_order(document: Integers, rng: np.random.Generator) -> Integers:
    """Segments at random, with each document's spread evenly, so that any start of the order is a fair sample."""
    shuffled = rng.permutation(len(document))
    grouped = shuffled[np.argsort(document[shuffled], kind="stable")]
    own, sizes = document[grouped], np.bincount(document)
    within = np.arange(len(own)) - (np.cumsum(sizes) - sizes)[own]
    return np.asarray(grouped[np.argsort((within + rng.random(len(sizes))[own]) / sizes[own])])


class Market:
    """Holds the scores back. `seen` has those that were paid for, by trial, place in the trial's order and model."""

    def __init__(self, played: Round, trials: int, budget: int, rng: np.random.Generator) -> None:
        # Each segment costs a judgment or more, so no policy gets further than this.
        order = np.stack([arrival_order(played.document, rng)[: budget + 1] for _ in range(trials)])
        self.order = order
        self.budget, self.population, self.trial = budget, len(played.text), np.arange(trials)
        self.metrics, self.metric_means = played.metrics[order], played.metrics.mean(axis=0)
        self._text = text = played.text[order]
        # A shared text was judged once for each of its models. One judgment buys one of those scores, at random.
        models = text.shape[2]
        ballot, drawn = rng.integers(2**31, size=text.shape) * models + np.arange(models), np.zeros_like(text)
        at = (self.trial[:, None, None], np.arange(order.shape[1])[:, None], text)
        np.maximum.at(drawn, at, ballot)
        self._scores = np.take_along_axis(played.scores[order], drawn[at] % models, axis=2)
        is_first = played.text == np.arange(models)
        costs = is_first.sum(axis=1)[order]
        self.rest = is_first.sum() - costs.cumsum(axis=1) + costs
        self.seen: Floats = np.full(text.shape, np.nan)
        self.spent = np.zeros(trials, np.int64)
        self._paid = np.zeros(text.shape, bool)

    def buy(self, place: Integers, models: Flags, limit: float) -> Flags:
        """In each trial, these models' scores for one segment: all, or none if that would pass the limit."""
        models, place = models & (place < self.seen.shape[1])[:, None], np.minimum(place, self.seen.shape[1] - 1)
        at, texts = (self.trial, place), np.zeros_like(models)
        trial, model = np.nonzero(models)
        texts[trial, self._text[trial, place[trial], model]] = True
        cost = (texts & ~self._paid[at]).sum(axis=1)
        sold = models.any(axis=1) & (self.spent + cost <= min(limit, self.budget))
        self.spent += cost * sold
        self._paid[at] |= texts & sold[:, None]
        self.seen[at] = np.where(models & sold[:, None], self._scores[at], self.seen[at])
        return np.asarray(sold)


def _best_mean(market: Market, rng: np.random.Generator) -> Integers:
    counts = (~np.isnan(market.seen)).sum(axis=1)
    return _ranked(np.nansum(market.seen, axis=1), counts, rng)[:, 0]


def _ranked(totals: Floats, counts: Integers, rng: np.random.Generator) -> Integers:
    """The models by their plain means, best first. Chance settles ties."""
    means = np.where(counts > 0, totals / np.maximum(1, counts), -np.inf)
    return np.asarray(np.lexsort([rng.random(means.shape), -means.round(9)]))


def even(market: Market, rng: np.random.Generator) -> Integers:
    """Every model on the same segments, for as many whole segments as the budget buys."""
    trials, _, models = market.seen.shape
    place, going = np.zeros(trials, np.int64), np.ones(trials, bool)
    while going.any():
        going = market.buy(place, going[:, None].repeat(models, axis=1), np.inf)
        place += going
    return _best_mean(market, rng)


def rank(market: Market, rng: np.random.Generator) -> Integers:
    """Pearmut's rule: a model is drawn with the weight 1/rank, the first two alike, and gets its next segment."""
    trials, segments, models = market.seen.shape
    counts, totals, going = np.zeros((trials, models), np.int64), np.zeros((trials, models)), np.ones(trials, bool)
    while going.any():
        order = _ranked(np.where(counts < segments, totals, -np.inf), counts, rng)
        weights = (counts < segments) / np.maximum(2, order.argsort(axis=1) + 1)
        cold = counts < min(_COLD_START, segments)
        weights = np.where(cold.any(axis=1, keepdims=True), cold, weights)
        at = market.trial, (weights / rng.exponential(size=weights.shape)).argmax(axis=1)
        going = market.buy(counts[at], (np.arange(models) == at[1][:, None]) & going[:, None], np.inf)
        totals[at] += np.where(going, market.seen[market.trial, np.minimum(counts[at], segments - 1), at[1]], 0)
        counts[at] += going
    return _best_mean(market, rng)


def adaptive(market: Market, rng: np.random.Generator) -> Integers:
    """The policy of a live round whose goal is to find the best."""
    trials, segments, models = market.seen.shape
    place, limit, budget = np.zeros(trials, np.int64), 0.0, np.full(trials, float(market.budget))
    draws, asked = rng.random(market.seen.shape), np.zeros((trials, models))
    while True:
        met = slice(0, max(1, place.max()))
        belief = contenders.believe(market.seen[:, met], market.metrics[:, met], market.metric_means, market.population)
        if limit >= market.budget:
            # Models that nothing tells apart are picked by chance, and not by their names.
            return np.asarray(np.lexsort([rng.random((trials, models)), -belief.mean.round(12)])[:, 0])
        limit += max(_LEAST_BATCH, 2 * models, _GROWTH * limit)
        order, going = contenders.places(belief), np.ones(trials, bool)
        while going.any():
            at = market.trial, np.minimum(place, segments - 1)
            purse = contenders.Purse(budget, market.spent.astype(np.float64), market.rest[at])
            chosen = contenders.choose(order, belief.judged, asked, purse, draws[at])
            going = market.buy(place, chosen & going[:, None], limit)
            place += going
            asked += chosen & going[:, None]


POLICIES: dict[str, Callable[[Market, np.random.Generator], Integers]] = {
    "even": even, "rank": rank, "adaptive": adaptive,
}  # fmt: skip


def replay(
    played: Round, policy: str, budget: int, trials: int, seed: int = 1, done: Callable[[int], object] = int
) -> Picks:
    """With one seed, every policy meets the segments in the same orders. `done` hears how many trials are over."""
    found = []
    cells = min(len(played.text), budget + 1) * played.text.shape[1] + played.text.shape[1] ** 2 * 10
    for block in blocks(trials, _MOST_CELLS // cells):
        rng = np.random.default_rng([seed, block.start])
        market = Market(played, block.stop - block.start, budget, rng)
        found.append((POLICIES[policy](market, rng), market.spent, (~np.isnan(market.seen)).sum(axis=1)))
        done(block.stop)
    return Picks(*map(np.concatenate, zip(*found, strict=True)))


def regrets(played: Round, picks: Integers) -> Floats:
    """How much worse each pick is than the best model, over all the data."""
    means = played.scores.mean(axis=0)
    return np.asarray(means.max() - means[picks])


def even_curve(played: Round, trials: int, seed: int = 1) -> tuple[Floats, Floats]:
    """An even split's mean cost and mean regret after each number of segments."""
    segments, models = played.text.shape
    cost, regret = np.zeros(segments), np.zeros(segments)
    for block in blocks(trials, _MOST_CELLS // played.text.size):
        rng = np.random.default_rng([seed, block.start])
        market = Market(played, block.stop - block.start, played.text.size, rng)
        even(market, rng)
        totals = market.seen.cumsum(axis=1).round(9) + 1e-10 * rng.random((len(market.trial), 1, models))
        regret += regrets(played, totals.argmax(axis=2)).sum(axis=0)
        cost += (market.rest[:, :1] - np.pad(market.rest[:, 1:], ((0, 0), (0, 1)))).sum(axis=0)
    return cost / trials, regret / trials


def even_cost(curve: tuple[Floats, Floats], regret: float) -> tuple[float, bool]:
    """The budget at which an even split first reaches a mean regret, and whether it does so within the data."""
    cost, reached = curve[0], np.minimum.accumulate(curve[1])
    first = int(np.argmax(reached <= regret))
    if reached[first] > regret:
        return float(cost[-1]), False
    around = slice(max(0, first - 1), first + 1)
    return float(np.interp(-regret, -reached[around], cost[around])), True
