"""Which models the next segment should be judged for, when the goal is to find the best.

A live round and a replay both run this. The first axis of every array is the trial, of which a live round has one.
Scores are higher-is-better, of the shape (trials, segments, models), and NaN wherever nobody has paid for one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalcore.stats.sequential import boundary
from evalcore.stats.sums import Floats, Integers, one_thread

EXPLORATION = 0.01  # the chance that a model which is no contender is judged anyway
# How far the models may lie from what the metrics foretell, in standard deviations of one judgment.
_SPREADS = np.geomspace(0.05, 0.8, 5)
# A metric's noise flattens its slope over outputs, so the slope over models' means is expected to be steeper.
_STEEPER = 1.5
_SURPRISING = 2  # squared standard errors from what is foretold, beyond which a model is taken for an exception
_RIDGE = 20  # judgments, at which a metric's slope is halved
_FIRST_SHARE = 0.7  # of the models, that are contenders when the budget is untouched
_CLEAR = 2.5  # standard deviations behind the leader, from which a model is no threat to it
_FIRST_LOOK = (3, 16)  # the fewest and most segments on which every model is judged


class Belief(NamedTuple):
    """About the models' mean scores, less their average."""

    mean: Floats
    covariance: Floats
    measured: Floats  # the same without the prior: what the judgments alone show
    error: Floats  # its covariance
    judged: Floats  # segments, by model

    @property
    def pick(self) -> Integers:
        return np.asarray(self.mean.argmax(axis=1))


class Purse(NamedTuple):
    """In judgments, by trial."""

    budget: Floats
    spent: Floats
    rest: Floats  # what it would take to judge every model on all the segments that are still to come


def believe(scores: Floats, metrics: Floats, metric_means: Floats, population: int) -> Belief:
    """Fits score = segment + model + slopes x metrics, and shrinks the models towards what the metrics foretell.

    Only differences within a segment are used, so its difficulty and its evaluator's harshness cancel. `metrics` has
    a further last axis, and `metric_means` gives each model's over all of the `population` of segments.
    """
    with one_thread():
        measured, error, foretold, noise, judged = _fit(scores, metrics, metric_means)
        centring = np.eye(scores.shape[2]) - 1 / scores.shape[2]
        # Nothing is left in doubt about a model that has been judged on every segment.
        mean, covariance = _shrink(measured / noise, error - 0.999 * centring / population, foretold / noise)
    variance = noise[..., None] ** 2
    return Belief(mean * noise, covariance * variance, measured, error * variance, judged)


def _fit(scores: Floats, metrics: Floats, metric_means: Floats) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    trials, _, models = scores.shape
    paid = ~np.isnan(scores)
    held = paid.astype(np.float64)
    judged, shares = held.sum(axis=1), held / np.maximum(1, held.sum(axis=2, keepdims=True))
    values = np.concatenate([np.where(paid, scores, 0)[..., None], metrics], axis=-1)
    values -= shares[:, :, None] @ values
    values *= held[..., None]
    flat, sums = values.reshape(trials, -1, values.shape[-1]), values.sum(axis=1)
    laplacian = judged[..., None] * np.eye(models) - shares.mT @ held
    inverse = np.linalg.inv(laplacian + 1 / models + 1e-6 * np.eye(models)) - 1 / models
    effects, products = inverse @ sums, flat.mT @ flat
    within = products - sums.mT @ effects
    freedom = np.maximum(1, judged.sum(axis=1) - paid.any(axis=2).sum(axis=1) - models + 1)

    def slopes(moments: Floats) -> Floats:
        own = moments[:, 1:, 1:]
        ridge = (own * _RIDGE / freedom[:, None, None] + 1e-9) * np.eye(own.shape[-1])
        return np.asarray(np.linalg.solve(own + ridge, moments[:, 1:, :1]))

    means, slope = metric_means - metric_means.mean(axis=-2, keepdims=True), slopes(within)
    measured = effects[..., 0] - ((effects[..., 1:] - means) @ slope)[..., 0]
    left = within[:, 0, 0] - (slope[..., 0] * within[:, 1:, 0]).sum(axis=1)
    # Scores that have not varied within any segment yet say little about the noise to come.
    noise = np.sqrt(np.maximum(left / freedom, 1e-3 * products[:, 0, 0] / freedom + 1e-12))[:, None]
    return measured, inverse, (means @ slopes(products))[..., 0], noise, judged


def _shrink(measured: Floats, error: Floats, foretold: Floats) -> tuple[Floats, Floats]:
    """The posterior, averaged over the spreads by how well each explains the data. So a poor metric loses its say."""
    models = measured.shape[1]
    centring, surprise = np.eye(models) - 1 / models, measured - _STEEPER * foretold
    usual = _SPREADS[:, None, None, None] ** 2 * centring + foretold[..., None] * foretold[:, None]
    leeway = np.zeros_like(measured)
    for _ in range(2):  # a metric can be wrong about one model alone, which the second pass shrinks less
        prior = usual + centring @ (leeway[..., None] * centring)
        total = prior + error + 1 / models
        precision = np.linalg.inv(total)
        pull = (precision @ surprise[..., None])[..., 0]
        fit = -(np.linalg.slogdet(total)[1] + (pull * surprise).sum(axis=-1)) / 2
        weights = np.exp(fit - fit.max(axis=0))[..., None]
        weights /= weights.sum(axis=0)
        own = np.maximum(np.einsum("stmm->stm", precision) - 1 / models, 1e-9)
        leeway = (weights * np.maximum(0, pull**2 / own - _SURPRISING) / own).sum(axis=0)
    means = _STEEPER * foretold + (prior @ pull[..., None])[..., 0]
    mean = (weights * means).sum(axis=0)
    apart = means - mean
    covariances = prior - prior @ precision @ prior + apart[..., None] * apart[..., None, :]
    return mean, (weights[..., None] * covariances).sum(axis=0)


def _behind(mean: Floats, covariance: Floats, leader: Integers, margin: float) -> Floats:
    """How many standard deviations each model is from beating the leader by more than the margin."""
    trial = np.arange(len(mean))
    own = np.einsum("tmm->tm", covariance)
    variance = own + own[trial, leader, None] - 2 * covariance[trial, leader]
    return np.asarray((mean[trial, leader, None] - mean + margin) / np.sqrt(np.maximum(variance, 1e-30)))


def places(belief: Belief, margin: float = 0) -> Integers:
    """From 0 for the leader, then its rivals by how likely each is to be better.

    Once none is likely to be, what remains is to prove it, and those come first against whom the proof is weakest.
    """
    leader = belief.pick
    is_leader = np.arange(belief.mean.shape[1]) == leader[:, None]
    threat = np.where(is_leader, np.inf, _behind(belief.mean, belief.covariance, leader, margin))
    shown, segments = _behind(belief.measured, belief.error, leader, margin), np.maximum(1, belief.judged)
    proof = shown / np.sqrt(1 + shown**2 / segments) / boundary(segments)  # as the permutation test would see it
    order = np.where(threat.min(axis=1, keepdims=True) > _CLEAR, proof, threat)
    return np.asarray(np.where(is_leader, -np.inf, order).argsort(axis=1).argsort(axis=1))


def choose(place: Integers, judged: Floats, asked: Floats, purse: Purse, chance: Floats) -> NDArray[np.bool_]:
    """The models for one segment, given a uniform draw for each. Nothing about the segment itself has a say.

    `asked` counts the segments that were handed out for each model, `judged` those whose scores are known.
    The field narrows to two as the budget is spent, but stays wide enough to spend it before the segments run out.
    """
    models = place.shape[1]
    used = np.minimum(1, purse.spent / purse.budget)
    field = max(2, _FIRST_SHARE * models) ** (1 - used) * 2**used
    field = np.maximum(field, models * (purse.budget - purse.spent) / np.maximum(1, purse.rest))
    unknown = (asked < np.clip(purse.budget / models // 6, *_FIRST_LOOK)[:, None]) | (judged < 2)
    return np.asarray((chance < np.maximum(field[:, None] - place, EXPLORATION)) | unknown)


def chances_of_being_best(belief: Belief, draws: int = 4000) -> Floats:
    """By model, in the first trial."""
    rng, covariance = np.random.default_rng(1), belief.covariance[0]
    drawn = rng.multivariate_normal(belief.mean[0], covariance, draws, check_valid="ignore", method="eigh")
    return np.bincount(drawn.argmax(axis=1), minlength=len(covariance)) / draws
