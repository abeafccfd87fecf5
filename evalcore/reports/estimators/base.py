"""What every estimator shares: from each pair's test to the winners, the order and the clusters."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from evalcore.protocols.base import Measure
from evalcore.reports import notes
from evalcore.reports.estimators.outputs import Outputs
from evalcore.reports.sample import Sample
from evalcore.reports.scope import Scope
from evalcore.stats import ranking, sequential, two_way
from evalcore.stats.bootstrap import FEWEST_UNITS, Estimate, bca
from evalcore.stats.permutation import holm, paired_test
from evalcore.stats.sums import ALPHA, Z95, Floats, Integers, blocks, difference, ratio, tail
from evalcore.stats.two_way import Variance

Flags = NDArray[np.bool_]
_MOST_SUMS = 2_000_000  # segments times pairs, held at once


class Estimator(ABC):
    """Compares the models of one sample. Arrays are by model, or by pair in the order of `first` and `second`."""

    # How a paper's methods section would describe it.
    description: ClassVar[str]
    # What ends a significance cluster, as in "A cluster ends ...".
    cluster_rule: ClassVar[str] = "where every model above beats every model below"

    def __init__(self, outputs: Outputs) -> None:
        self.outputs, self.sample, self.models = outputs, outputs.sample, outputs.models
        self.sign = 1 if self.sample.measure.higher_is_better else -1
        self.first, self.second = np.triu_indices(len(self.models), 1)

    def between(self, model: str, other: str) -> Self:
        """Narrows a new estimator to one pair, whose figures are those that it has among all pairs."""
        self.first, self.second = np.sort([[self.models.index(model)], [self.models.index(other)]], axis=0)
        return self

    @classmethod
    def ranked_by(cls, scope: Scope, measure: Measure) -> Measure:
        """The measure that decides, when this one is asked for."""
        return measure

    @abstractmethod
    def pair_sums(self, first: Integers, second: Integers) -> tuple[Floats, Floats]:
        """Both models' numerators and denominators, of the shape (units, pairs, 2)."""

    @abstractmethod
    def evaluator_products(self, cluster: Integers, factor: Floats | float) -> Floats:
        """The covariances of the models' scores over clusters that each hold one evaluator's judgments."""

    @property
    @abstractmethod
    def merit(self) -> Floats:
        """What orders the models, the higher the better."""

    def merit_of(self, totals: Floats) -> Floats:
        """The same from `ranking.common_totals` of `compared_sample`, or of a variation on it."""
        return ranking.merits(totals, self.sign)

    @property
    def compared_sample(self) -> Sample:
        """The judgments as they are compared."""
        return self.sample

    @property
    def adjusted(self) -> Estimate | None:
        """The scores as they are compared, where those are not the plain ones."""
        return None

    def score_sums(self) -> Floats:
        """Each model's numerators and denominators, of the shape (units, models, 2)."""
        return self.outputs.by_unit(self.outputs.sums)

    def estimate(self) -> Estimate:
        """Their ratios, with intervals."""
        sums = self.score_sums()
        score, *bounds = bca(sums, strata=self.outputs.strata)
        low, high = np.where(self.ranked & (np.count_nonzero(sums[..., 1], axis=0) >= FEWEST_UNITS), bounds, np.nan)
        counted, effective = map(np.diagonal, self.outputs.teams)
        if (sampled := counted >= two_way.FEWEST_EVALUATORS).any():
            by_evaluator, by_both = map(np.diagonal, self._evaluator_products)
            variance = Variance.of_units(((high - low) / (2 * Z95)) ** 2)
            variance = variance.with_evaluators(two_way.Spread(by_evaluator, by_both, effective), sampled)
            low, high = two_way.widen(score, low, high, variance.stretch())
        if self.sample.is_steered:
            stretch = sequential.boundary(self.outputs.present.sum(axis=0)) / Z95
            limits = self.sample.measure.bounds or (-np.inf, np.inf)
            low, high = np.clip(two_way.widen(score, low, high, stretch), *limits)
        return Estimate(np.where(self.ranked, score, np.nan), low, high)

    @property
    def links(self) -> Flags:
        """[model, other]: whether the evaluators' judgments tie one model's scale to the other's."""
        return self.outputs.share_evaluators

    @property
    def least_variance(self) -> Floats | float:
        return 0

    @property
    def comparable(self) -> Flags:
        return np.asarray(self.group[self.first] == self.group[self.second])

    @property
    def testable(self) -> Flags:
        return self.comparable

    def remarks(self) -> Iterator[str]:
        """What a reader of this ranking must know."""
        if self.sample.is_steered:
            yield (
                "The work follows the results as they come, so tests and intervals use a stricter rule that holds "
                "however often you look."
            )
        elif not self.sample.complete and len(self.first):
            yield (
                "Not all the planned work is done, so a model wins only by a stricter rule that holds however often "
                "you look."
            )

    def _blocks(self) -> Iterator[tuple[Floats, Floats]]:
        for block in blocks(len(self.first), _MOST_SUMS // len(self.outputs.counts)):
            yield self.pair_sums(self.first[block], self.second[block])

    @cached_property
    def _paired(self) -> Floats:
        """By pair: the difference, its standard error and p-value over units, and the count of those units."""
        found = [np.empty((4, 0))]
        for first, second in self._blocks():
            gap, units = ratio(first.sum(axis=0)) - ratio(second.sum(axis=0)), (first + second).any(axis=2).sum(axis=0)
            found.append(np.stack([gap, sequential.standard_error(first, second), paired_test(first, second), units]))
        return np.hstack(found)

    @property
    def differences(self) -> Floats:
        return np.where(self.comparable, self._paired[0], np.nan)

    @property
    def units(self) -> Floats:
        return np.asarray(self._paired[3])

    @property
    def segments(self) -> Floats:
        """Those that both models of a pair have."""
        return np.asarray(self.outputs.totals[self.first, self.second, 2])

    @property
    def clock(self) -> Floats:
        """What repeated looks count: the common segments, less those that were there before any work was done."""
        if not self.outputs.carried.any():
            return self.segments
        arrived = self.segments - self.outputs.carried_segments[self.first, self.second]
        return np.where(arrived > 0, arrived, self.segments)

    @cached_property
    def _evaluator_products(self) -> tuple[Floats, Floats]:
        outputs = self.outputs
        by_evaluator = self.evaluator_products(outputs.evaluator, outputs.small_team_factor)
        return by_evaluator, self.evaluator_products(outputs.evaluator_and_unit, 1)

    @cached_property
    def sampled(self) -> Flags:
        """Whether a pair has enough evaluators for them to be a sample too."""
        return np.asarray(self.outputs.teams[0][self.first, self.second] >= two_way.FEWEST_EVALUATORS)

    @cached_property
    def variance(self) -> Variance:
        by_unit, pair = self._paired[1] ** 2, (self.first, self.second)
        variance = Variance.of_units(by_unit)._replace(total=np.maximum(by_unit, self.least_variance))
        if not self.sampled.any():
            return variance
        by_evaluator, by_both = (two_way.contrasts(products)[pair] for products in self._evaluator_products)
        return variance.with_evaluators(
            two_way.Spread(by_evaluator, by_both, self.outputs.teams[1][pair]), self.sampled
        )

    def single_look(self) -> tuple[Floats, Floats]:
        """Each pair's p-value if the data is looked at once, and the model favoured: 1 for the first, else -1."""
        p = np.maximum(self._paired[2], self.variance.p(self.differences))
        return p, np.nan_to_num(np.sign(self.sign * self.differences))

    def critical(self, segments: Floats) -> Floats:
        """The standard errors that a difference must exceed."""
        return np.full(len(segments), Z95) if self.sample.complete else sequential.boundary(segments)

    def _allowing_for_looks(self, p: Floats) -> Floats:
        clock = np.where(self.segments > 0, self.clock, self.units)
        return np.where(self.testable, p if self.sample.complete else sequential.at_any_look(p, clock), np.nan)

    @cached_property
    def test(self) -> tuple[Floats, Floats]:
        p, favoured = self.single_look()
        return self._allowing_for_looks(p), favoured

    @property
    def claim_p(self) -> Floats:
        """The two-sided p-values on which the headline rests."""
        return self.test[0]

    @cached_property
    def p_holm(self) -> Floats:
        return holm(self.claim_p)

    def _as_wins(self, significant: Flags) -> Flags:
        wins, favoured = np.zeros((len(self.models),) * 2, bool), self.test[1]
        wins[self.first, self.second] = significant & (favoured > 0)
        wins[self.second, self.first] = significant & (favoured < 0)
        return wins

    @cached_property
    def wins(self) -> Flags:
        """[model, other]: whether the model is shown to be better. Each is wrong at most 5% of the time."""
        return self._as_wins(self.test[0] < ALPHA)

    @property
    def claims(self) -> Flags:
        """The wins that may be stated together: the chance that any is false is at most 5%.

        That a model beats all the others is a single claim, which is true only if every one of its tests is right, so
        it needs no adjustment (an intersection-union test). Any other choice of wins is adjusted for all pairs.
        """
        alone, leader = self._as_wins(self.claim_p < ALPHA), self.order[0]
        if alone[leader].sum() == self.ranked.sum() - 1:
            return np.asarray(alone & (np.arange(len(alone)) == leader)[:, None])
        return self._as_wins(self.p_holm < ALPHA)

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        """Of each difference. Like the tests, they allow for the evaluators and for repeated looks."""
        found = [np.empty((2, 0))]
        for sums in self._blocks():
            found.append(np.stack(bca(np.concatenate(sums, axis=2), difference(ratio), self.outputs.strata)[1:]))
        low, high = np.where(self.testable & (self.units >= FEWEST_UNITS), np.hstack(found), np.nan)
        variance = self.variance
        if not self.sample.complete:  # so far out in the tail, the doubt about the spread matters
            units = np.where(self.clock < self.segments, np.minimum(self.units, self.clock), self.units)
            variance = variance._replace(freedom=np.minimum(variance.freedom, np.maximum(1, units - 1)))
        return two_way.widen(self.differences, low, high, variance.stretch(tail(self.critical(self.clock))))

    @cached_property
    def group(self) -> Integers:
        """Models can be compared only within a group."""
        return ranking.linked_groups(self.links)

    @cached_property
    def ranked(self) -> Flags:
        """The models of the largest group, unless nothing links any two."""
        sizes, judgments = np.bincount(self.group), np.bincount(self.group, self.outputs.counts.sum(axis=0))
        return np.asarray((self.group == np.lexsort([judgments, sizes])[-1]) & (sizes.max() > 1 or len(sizes) == 1))

    @cached_property
    def ranks(self) -> Integers:
        """The models that are not ranked share the last place."""
        return ranking.ranks(np.where(self.ranked, self.merit, np.nan))

    @cached_property
    def order(self) -> Integers:
        return np.lexsort([-np.nan_to_num(self.sign * self.outputs.scores) * ~self.ranked, self.ranks])

    def clusters(self, wins: Flags) -> Integers:
        return ranking.clusters(wins)

    def standings(self) -> dict[str, Integers]:
        """The rank, cluster and wins of the models that are ranked, which come first in `order`."""
        order = self.order[: self.ranked.sum()]
        wins = self.wins[np.ix_(order, order)]
        return {"rank": self.ranks[order], "cluster": self.clusters(wins), "wins": wins.sum(axis=1)}

    @property
    def method(self) -> str:
        return notes.interval_method(np.array([self.outputs.by_document]), self.sampled) if len(self.first) else ""
