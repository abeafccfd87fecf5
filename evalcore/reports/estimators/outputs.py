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
            combine(sample.codes(key)) for key in ("place", "model", "evaluator")
        )
        self.models: list[str] = sample.judgments["model"].iloc[examples(self.model)].tolist()
        if len(self.models) > MOST_MODELS:
            raise InvalidInput(f"At most {MOST_MODELS} models can be ranked at once. Filter by model or dataset.")
        units = sample.units()
        self.unit, self.by_document, self.documents = combine(units.code), units.by_document[0], units.documents[0]
        self.strata = sample.codes("dataset")[examples(self.unit)]
        self.weights = sample.weights()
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
    def _common_evaluators(self) -> Floats:
        met = (self.workloads > 0).astype(np.float64)
        with one_thread():
            return met @ met.T

    @property
    def share_evaluators(self) -> NDArray[np.bool_]:
        return self._common_evaluators > 0

    @cached_property
    def teams(self) -> tuple[Floats, Floats]:
        """By [model, other], the evaluators of either: as counted, and as the number of equal shares."""
        own, shares = np.diagonal(self._common_evaluators), self.workloads / self.workloads.sum(axis=1)[:, None]
        with one_thread():
            products = shares @ shares.T
        concentration = (np.diagonal(products)[:, None] + np.diagonal(products) + 2 * products) / 4
        return own[:, None] + own - self._common_evaluators, 1 / concentration

    @cached_property
    def model_and_dataset(self) -> Integers:
        return combine(self.model, self.sample.codes("dataset"))

    @cached_property
    def evaluator_and_unit(self) -> Integers:
        return combine(self.evaluator, self.unit)

    @cached_property
    def small_team_factor(self) -> Floats:
        return two_way.small_team_factor(self.denominators, self.model_and_dataset, self.evaluator)
