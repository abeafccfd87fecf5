"""For models that met different mixes of evaluators: each evaluator's harshness is estimated and taken out."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from evalcore.errors import InvalidInput
from evalcore.reports.estimators import shared_texts
from evalcore.reports.estimators.base import Estimator, Flags
from evalcore.reports.estimators.outputs import Outputs
from evalcore.reports.sample import Sample
from evalcore.stats import harshness
from evalcore.stats.bootstrap import FEWEST_UNITS, Estimate
from evalcore.stats.sums import Floats, Integers


class Adjusted(Estimator):
    description = (
        "The evaluators' harshness was taken out by a least-squares fit of model, segment and evaluator effects, and "
        "two models were compared by a two-sided permutation test on each unit's share of their fitted difference."
    )

    def __init__(self, outputs: Outputs) -> None:
        super().__init__(outputs)
        if outputs.workloads.shape[1] > harshness.MOST_EVALUATORS:
            raise InvalidInput(f"The harshness of at most {harshness.MOST_EVALUATORS:,} evaluators can be estimated.")
        self.fit = harshness.Fit(
            outputs.numerators, outputs.denominators, outputs.segment, outputs.model, outputs.evaluator,
            self.sample.shared_answers(),
        )  # fmt: skip
        self._influence = self.fit.influence(outputs.unit)
        work = outputs.by_unit(outputs.sums[..., 1])
        self._shares = work / np.maximum(work.sum(axis=0), 1e-300)
        self._units = np.count_nonzero(work, axis=0)

    def _sums(self, model: Integers, shares: Floats) -> Floats:
        """Their ratio is the model's score, and their spread includes the doubt about each harshness."""
        return np.stack([self._influence[:, model] + self.fit.scores[model] * shares, shares], axis=-1)

    def pair_sums(self, first: Integers, second: Integers) -> tuple[Floats, Floats]:
        # The model that has fewer units is the less certain, and so its units carry more of the difference.
        one, other = (self._shares[:, model] / np.maximum(1, self._units[model]) for model in (first, second))
        shares = (one + other) / np.maximum((one + other).sum(axis=0), 1e-300)
        return self._sums(first, shares), self._sums(second, shares)

    def evaluator_products(self, cluster: Integers, factor: Floats | float) -> Floats:
        return self.fit.products(cluster, factor)

    @property
    def merit(self) -> Floats:
        return self.sign * self.fit.scores

    @property
    def compared_sample(self) -> Sample:
        fair = self.sample.values("numerator") - self.fit.leniency / self.outputs.weights
        return replace(self.sample, judgments=self.sample.judgments.assign(numerator=fair))

    @property
    def links(self) -> Flags:
        return self.fit.separable

    @property
    def least_variance(self) -> Floats:
        return np.asarray(self.fit.least_variance[self.first, self.second])

    @property
    def units(self) -> Floats:
        return np.asarray(np.minimum(self._units[self.first], self._units[self.second]), dtype=np.float64)

    @property
    def testable(self) -> Flags:
        return np.asarray(self.comparable & (self.units >= FEWEST_UNITS))

    def score_sums(self) -> Floats:
        return self._sums(np.arange(len(self.models)), self._shares)

    @cached_property
    def adjusted(self) -> Estimate:
        return self.estimate()

    def remarks(self) -> Iterator[str]:
        yield from super().remarks()
        if self.ranked.sum() > 1 and shared_texts.mixes_differ(self.outputs).any():
            yield (
                "The models were judged by different mixes of people. The order and the tests take each evaluator's "
                "harshness out, so they follow the adjusted scores and not the raw ones."
            )
