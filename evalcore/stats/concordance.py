"""How far a judge's scores follow people's. Every figure is a function of sums, so whole units are resampled."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from evalcore.stats.bootstrap import FEWEST_UNITS, Estimate, bca_joint
from evalcore.stats.permutation import holm
from evalcore.stats.sums import ALPHA, Z95, Floats, Integers, combine, pool, sum_by, tail, tally

_MOST_RELIABLE = 0.99  # above it, the number of people that a judge is worth runs off to infinity
LARGEST_PANEL = 20  # beyond it, the number is all noise


class Ratings(NamedTuple):
    """People's scores, summed up for each output."""

    mean: Floats
    square: Floats  # the mean square
    cross: Floats  # the mean product of two different people's scores; NaN where there is one person

    @classmethod
    def of(cls, output: Integers, scores: Floats) -> "Ratings":
        count, total, squares = np.bincount(output), sum_by(output, scores), sum_by(output, scores**2)
        pairs = np.where(count > 1, count * (count - 1), np.nan)
        return cls(total / count, squares / count, (total**2 - squares) / pairs)


def moments(x: Floats, y: Floats) -> Floats:
    """What each row adds to the sums from which `pearson` works."""
    return np.column_stack([np.ones(len(x)), x, y, x * x, y * y, x * y])


def pearson(totals: Floats) -> Floats:
    _, x, y, xx, yy, xy = (totals / totals[:, :1]).T
    spreads = [
        np.where(square - mean**2 > 1e-9 * square, square - mean**2, np.nan) for mean, square in ((x, xx), (y, yy))
    ]
    return np.asarray(np.clip((xy - x * y) / np.sqrt(spreads[0] * spreads[1]), -1, 1))


def centred(values: Floats, *groups: Integers) -> Floats:
    """Less the mean of each group, one grouping after another."""
    for group in map(combine, groups):
        values = values - (sum_by(group, values) / np.bincount(group))[group]
    return np.where(np.abs(values) < 1e-10, 0, values)


@np.errstate(divide="ignore", invalid="ignore")
def correlations(
    unit: Integers, rows: Mapping[str, Floats], **derived: Callable[[Mapping[str, Floats]], Floats]
) -> dict[str, tuple[float, float, float]]:
    """The correlation of each set of `moments`, and values that are `derived` from those, each with its interval."""

    def statistic(totals: Floats) -> Floats:
        found = {name: pearson(totals[:, 6 * at : 6 * at + 6]) for at, name in enumerate(rows)}
        return np.column_stack([*found.values(), *(derive(found) for derive in derived.values())])

    sums = pool(np.hstack(list(rows.values())), combine(unit))
    values = np.column_stack(bca_joint(sums, statistic, np.zeros(len(sums))))
    # A figure that rests on a part of the outputs may have too few units, although the whole has enough.
    few = (sums[:, ::6] > 0).sum(axis=0) < FEWEST_UNITS
    values[: len(rows)][few, 1:] = np.nan
    values[len(rows) :, 1:] = np.where(few.any(), np.nan, values[len(rows) :, 1:])
    return {
        name: (value, low, high) for name, (value, low, high) in zip([*rows, *derived], values.tolist(), strict=True)
    }


def agreement(unit: Integers, judge: Floats, people: Ratings) -> dict[str, tuple[float, float, float]]:
    """`judge` is its correlation with one person, and `people` that of two people. An average of several people would
    flatter the judge. `difference` and `panel` compare the two on the outputs that have both.
    """
    twice, ones, x = ~np.isnan(people.cross), np.ones(len(judge)), judge - judge.mean()
    alone = np.column_stack([ones, x, people.mean, x * x, people.square, x * people.mean])
    together = np.column_stack([ones, people.mean, people.mean, people.square, people.square, people.cross])
    rows = {"judge": alone, "same": alone * twice[:, None], "people": np.where(twice[:, None], together, 0)}
    return correlations(
        unit, rows, difference=lambda r: r["same"] - r["people"], panel=lambda r: panel(r["same"], r["people"])
    )


def panel(judge: Floats, people: Floats) -> Floats:
    """How many people's average would follow the average of very many as closely as the judge does (Spearman-Brown)."""
    people = np.where(people > 0, np.minimum(people, _MOST_RELIABLE), np.nan)
    reliability = np.minimum(np.maximum(judge, 0) ** 2 / people, _MOST_RELIABLE)
    return np.asarray(np.minimum(reliability / (1 - reliability) * (1 - people) / people, LARGEST_PANEL))


def efficiency(correlation: float) -> float:
    """What a control variate multiplies the number of judgments by."""
    return float(1 / (1 - np.clip(correlation, 0, _MOST_RELIABLE**0.5) ** 2))


def by_model(unit: Integers, model: Integers, judge: Floats, people: Floats) -> Floats:
    """Counts, the judge's sums and people's sums, of the shape (units, 3, models)."""
    at = combine(unit), model
    return np.stack([tally(at, values, (at[0].max() + 1, model.max() + 1)) for values in (None, judge, people)], 1)


@np.errstate(divide="ignore", invalid="ignore")
def model_bias(sums: Floats, *, same_scale: bool) -> Estimate:
    """How much higher the judge puts each model than people's scores of it would lead one to expect.

    On another scale, what to expect is a line through the models' means. A line through single outputs would be
    flattened by people's noise, and would show every good model as favoured.
    """

    def statistic(totals: Floats) -> Floats:
        count, *both = totals.reshape(len(totals), 3, -1).transpose(1, 0, 2)
        judge, people = (one / count - np.nanmean(one / count, axis=1, keepdims=True) for one in both)
        slope = np.nansum(judge * people, axis=1, keepdims=True) / np.nansum(people**2, axis=1, keepdims=True)
        return np.asarray(judge - people * (1 if same_scale else np.nan_to_num(slope)))

    return bca_joint(sums.reshape(len(sums), -1), statistic, np.zeros(len(sums)))


@np.errstate(divide="ignore", invalid="ignore")
def stands_out(found: Estimate) -> Floats:
    """1 or -1 for the values that differ from zero with all of them allowed for, and otherwise 0."""
    error = np.where(found.score > 0, found.score - found.low, found.high - found.score) / Z95
    p = np.nan_to_num(tail(np.abs(found.score) / error), nan=1)
    return np.asarray(np.sign(found.score) * (holm(p) < ALPHA) * (np.abs(found.score) > 1e-9))


@np.errstate(divide="ignore", invalid="ignore")
def clear_pairs(sums: Floats) -> tuple[Integers, Integers]:
    """The better and the worse model of every pair that people tell apart, with all pairs allowed for."""
    count, units = sums[:, 0].sum(axis=0), len(sums)
    means = sums[:, 2].sum(axis=0) / count
    influence = (sums[:, 2] - sums[:, 0] * means) / count
    covariance = influence.T @ influence * units / max(1, units - 1)
    a, b = np.triu_indices(len(means), 1)
    gap, variance = means[a] - means[b], covariance[a, a] + covariance[b, b] - 2 * covariance[a, b]
    clear = holm(np.nan_to_num(tail(np.abs(gap) / np.sqrt(np.maximum(variance, 1e-18))), nan=1)) < ALPHA
    return np.where(gap > 0, a, b)[clear], np.where(gap > 0, b, a)[clear]
