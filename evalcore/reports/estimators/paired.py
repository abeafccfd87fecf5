"""The default: two models are compared on the segments that both have."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from evalcore.reports.estimators.base import Estimator
from evalcore.stats import two_way
from evalcore.stats.sums import Floats, Integers, blocks, one_thread, tally

_MOST_CELLS = 4_000_000


class Paired(Estimator):
    description = "Two models were compared on their common segments by a two-sided paired permutation test."

    def pair_sums(self, first: Integers, second: Integers) -> tuple[Floats, Floats]:
        outputs = self.outputs
        if outputs.present.all():
            return self._unit_sums[:, first], self._unit_sums[:, second]
        common = (outputs.present[:, first] & outputs.present[:, second])[..., None]
        return outputs.by_unit(outputs.sums[:, first] * common), outputs.by_unit(outputs.sums[:, second] * common)

    @cached_property
    def _unit_sums(self) -> Floats:
        return self.outputs.by_unit(self.outputs.sums)

    @cached_property
    def _influence(self) -> Floats:
        """What each judgment adds to its model's score, beyond what colleagues found in the same segment."""
        outputs = self.outputs
        residuals = two_way.residuals(outputs.numerators, outputs.denominators, outputs.strata_of_work)
        own = two_way.against_colleagues(residuals, outputs.denominators, outputs.segment, outputs.evaluator)
        totals = np.bincount(outputs.model, outputs.denominators)
        return np.asarray(own / np.where(totals > 0, totals, np.inf)[outputs.model])

    def evaluator_products(self, cluster: Integers, factor: Floats | float) -> Floats:
        models, influence = len(self.models), self._influence * factor
        products, clusters = np.zeros((models, models)), cluster.max() + 1
        for block in blocks(clusters, _MOST_CELLS // models):
            is_all = block.start == 0 and block.stop == clusters
            rows = slice(None) if is_all else np.flatnonzero((cluster >= block.start) & (cluster < block.stop))
            at = (cluster[rows] - block.start, self.outputs.model[rows])
            sums = tally(at, influence[rows], (block.stop - block.start, models))
            with one_thread():
                products += sums.T @ sums
        return products

    @property
    def merit(self) -> Floats:
        return self.merit_of(self.outputs.totals * (self.group[:, None] == self.group)[..., None])

    def remarks(self) -> Iterator[str]:
        yield from super().remarks()
        if len(self.first) and not self.sample.complete and self.outputs.carried.any():
            yield (
                "The texts that did not change were known from the start. So far they count in differences only in "
                "step with the rest, so a difference can be larger than the gap between two scores."
            )
        if not self.outputs.present.all():
            yield (
                "Not every model has been judged on the same segments. Ranks and tests use the segments that two "
                "models share, so they can differ from the order of the scores."
            )
