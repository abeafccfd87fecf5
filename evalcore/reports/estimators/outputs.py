"""A sample arranged for comparing its models."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evalcore.errors import InvalidInput
from evalcore.reports.sample import Sample
from evalcore.stats import ranking, two_way
from evalcore.stats.sums import Floats, Integers, combine, examples, one_thread, pool, ratio, tally

MOST_MODELS = 300


class Outputs:
    """`segment`, `model`, `evaluator` and `unit` are each judgment's codes. Matrices are by segment and model."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.segment, self.model, self.evaluator = (
            sample.meetings(),
            sample.cells(["model"]),
            sample.cells(["evaluator"]),
        )
        self.models: list[str] = sample.judgments["model"].iloc[examples(self.model)].tolist()
        if len(self.models) > MOST_MODELS:
            raise InvalidInput(f"At most {MOST_MODELS} models can be ranked at once. Filter by model or dataset.")
        units = sample.units()
        self.unit, self.by_document, self.documents = combine(units.code), units.by_document[0], units.documents[0]
        self.strata = sample.codes("dataset")[examples(self.unit)]
        self.carried = sample.carried
        self.weights = sample.weights()
        if "plan_weight" in sample.judgments:
            self.weights = self.weights * sample.values("plan_weight")
        self.numerators, self.denominators = (self.weights * sample.values(n) for n in ("numerator", "denominator"))
        self.counts = self.by_output(None)
        self.present = self.counts > 0
        self.sums = np.stack([self.by_output(self.numerators), self.by_output(self.denominators)], axis=-1)
        self.totals = ranking.common_totals(self.sums, self.present)
        self.scores: Floats = np.diagonal(ratio(self.totals))
        self._segment_unit = self.unit[examples(self.segment)]

    def by_output(self, values: Floats | None) -> Floats:
        return tally((self.segment, self.model), values, (self.segment.max() + 1, len(self.models)))

    def by_unit(self, sums: Floats) -> Floats:
        """From rows by segment. Segments that are their own units are in the units' order already."""
        return sums if len(self.strata) == len(sums) else pool(sums, self._segment_unit)

    @cached_property
    def workloads(self) -> Floats:
        """Judgments by model and evaluator."""
        return tally((self.model, self.evaluator), None, (len(self.models), self.evaluator.max() + 1))

    @cached_property
    def share_evaluators(self) -> NDArray[np.bool_]:
        met = (self.workloads > 0).astype(np.float64)
        with one_thread():
            return np.asarray(met @ met.T > 0)

    @cached_property
    def carried_segments(self) -> Floats:
        """By [model, other], the segments on which both have carried judgments alone."""
        only: Floats = (self.present & (self.by_output(np.where(self.carried, 0.0, 1.0)) == 0)).astype(np.float64)
        with one_thread():
            return np.asarray(only.T @ only)

    @cached_property
    def teams(self) -> tuple[Floats, Floats]:
        """By [model, other], the evaluators of either: as counted, and as the number of equal shares.

        Those whose judgments were only carried over have no say in a difference, unless a model has no others.
        """
        now = tally((self.model, self.evaluator), np.where(self.carried, 0.0, 1.0), self.workloads.shape)
        work = np.where(now.any(axis=1, keepdims=True), now, self.workloads)
        met, shares = (work > 0).astype(np.float64), work / work.sum(axis=1)[:, None]
        with one_thread():
            common, products = met @ met.T, shares @ shares.T
        own = np.diagonal(common)
        concentration = (np.diagonal(products)[:, None] + np.diagonal(products) + 2 * products) / 4
        return own[:, None] + own - common, 1 / concentration

    @cached_property
    def strata_of_work(self) -> Integers:
        """Carried judgments are apart, or a real gain on changed texts would look like a gap between two teams."""
        return combine(self.model, self.sample.codes("dataset"), self.carried.astype(np.int64))

    @cached_property
    def evaluator_and_unit(self) -> Integers:
        return combine(self.evaluator, self.unit)

    @cached_property
    def small_team_factor(self) -> Floats:
        return two_way.small_team_factor(self.denominators, self.strata_of_work, self.evaluator)
