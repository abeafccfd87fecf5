"""WMT's published procedure: z-scores, a one-sided rank-sum test on segments, and its own clusters."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from evalcore.protocols.base import Measure
from evalcore.reports.estimators import shared_texts
from evalcore.reports.estimators.base import Estimator, Flags
from evalcore.reports.estimators.default import default_estimator
from evalcore.reports.estimators.paired import Paired
from evalcore.reports.scope import Scope
from evalcore.stats import ranking
from evalcore.stats.sums import Floats, Integers, ratio, tail

# Standardising sets every team's average to zero, so a few shared judgments do not put two teams on one scale.
_LEAST_OVERLAP = 0.2


class RankSum(Paired):
    description = "As at WMT, models were compared by a one-sided Wilcoxon rank-sum test on segment means (p < 0.05)."
    cluster_rule = "by WMT's rule, after a model that beats as many others as there are below it"

    @classmethod
    def ranked_by(cls, scope: Scope, measure: Measure) -> Measure:
        """WMT ranks by z-scores, whichever mean it prints."""
        twins = (twin for twin in scope.protocol.measures() if twin.standardised and twin.parts == measure.parts)
        return next(twins, measure)

    @property
    def links(self) -> Flags:
        sizes = self.outputs.workloads.sum(axis=1)
        shares = self.outputs.workloads / sizes[:, None]
        overlap = np.array([np.minimum(own, shares).sum(axis=1) for own in shares])
        # One judgment of a text that both gave says nothing of how two teams differ.
        same = shared_texts.in_common(self.outputs) / np.maximum(sizes[:, None], sizes)
        return np.asarray(overlap - same >= _LEAST_OVERLAP * (1 - same) - 1e-9)

    def merit_of(self, totals: Floats) -> Floats:
        return self.sign * np.diagonal(ratio(totals))

    def single_look(self) -> tuple[Floats, Floats]:
        scores = [column[~np.isnan(column)] for column in ratio(self.outputs.sums).T]
        z = np.array([ranking.rank_sum_z(scores[a], scores[b]) for a, b in zip(self.first, self.second, strict=True)])
        # Only a finished round has a published rule. Before that, both directions are looked at again and again.
        return tail(np.abs(z)) / (2 if self.sample.complete else 1), np.sign(self.sign * z)

    @cached_property
    def claim_p(self) -> Floats:
        """WMT's test takes segments and evaluators to be independent, so the headline needs the default test too."""
        default: Estimator = default_estimator(self.outputs)
        (own, favoured), (p, also_favoured) = self.test, default.test
        both_ways = np.minimum(1, 2 * own) if self.sample.complete else own
        return np.where(favoured == also_favoured, np.maximum(both_ways, p), np.where(np.isnan(own), np.nan, 1))

    def clusters(self, wins: Flags) -> Integers:
        return ranking.wmt_clusters(wins)

    def remarks(self) -> Iterator[str]:
        yield from Estimator.remarks(self)
        if len(self.first):
            yield (
                "As at WMT, ranks and significance clusters come from the standardised ratings and a rank-sum test. "
                "The headline is stricter, and also needs a paired test."
            )
