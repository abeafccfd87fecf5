"""Stored metrics as control variates: they cover every output, and people judge a random part.

What the metrics foretell is taken off each judgment, and its mean over all outputs is put back. So the estimate is of
the human score whatever the metrics' bias, and only its noise shrinks.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from evalcore.errors import listing
from evalcore.reports.covariates import Covariates
from evalcore.reports.estimators.adjusted import Adjusted
from evalcore.reports.estimators.base import Estimator
from evalcore.reports.estimators.outputs import Outputs
from evalcore.reports.estimators.paired import Paired
from evalcore.stats import two_way
from evalcore.stats.bootstrap import FEWEST_UNITS, Estimate
from evalcore.stats.control_variates import centred, slopes
from evalcore.stats.sums import Floats, Integers, combine, distinct, pool, tally

_DESCRIPTION = (
    " Stored metric scores served as control variates, with slopes fitted to the other units' judgments, so the "
    "estimates remain those of the human scores."
)


class _Foretold(NamedTuple):
    outputs: Outputs  # the judgments, less what the metrics foretell
    doubt: Floats  # by unit and model: its share of the chance in the metrics' mean, as other texts could have come
    names: tuple[str, ...]


class _WithMetrics(Estimator):
    def __init__(self, foretold: _Foretold) -> None:
        super().__init__(foretold.outputs)
        self._foretold = foretold

    def _with_doubt(self, sums: Floats, model: Integers) -> Floats:
        sums = sums.copy()
        sums[..., 0] += self._foretold.doubt[:, model] * sums[..., 1].sum(axis=0)
        return sums

    def pair_sums(self, first: Integers, second: Integers) -> tuple[Floats, Floats]:
        one, other = super().pair_sums(first, second)  # type: ignore[safe-super]
        return self._with_doubt(one, first), self._with_doubt(other, second)

    def score_sums(self) -> Floats:
        return self._with_doubt(super().score_sums(), np.arange(len(self.models)))

    @cached_property
    def adjusted(self) -> Estimate:
        return self.estimate()

    def remarks(self) -> Iterator[str]:
        yield from super().remarks()
        yield (
            f"The adjusted scores, the order and the tests use {listing(self._foretold.names, 4)} to allow for which "
            "segments happened to be judged. They still estimate the human score, and the plain one stands beside them."
        )


class PairedWithMetrics(_WithMetrics, Paired):
    description = Paired.description + _DESCRIPTION

    @cached_property
    def units(self) -> Floats:
        """Those with judgments of both models."""
        present, found = self.outputs.present, np.zeros(len(self.first))
        for model in np.unique(self.first):
            common = present[:, [model]] & present[:, self.second[self.first == model]]
            found[self.first == model] = np.count_nonzero(self.outputs.by_unit(common.astype(np.float64)), axis=0)
        return found


class AdjustedWithMetrics(_WithMetrics, Adjusted):
    description = Adjusted.description + _DESCRIPTION


def with_metrics(plain: Estimator, covariates: Covariates | None) -> Estimator:
    """The same estimator with control variates, or as it is where they could tell nothing more."""
    kinds: dict[type, type[_WithMetrics]] = {Paired: PairedWithMetrics, Adjusted: AdjustedWithMetrics}
    kind = kinds.get(type(plain))
    own = covariates.of_models(plain.models) if kind and covariates else None
    foretold = _foretell(plain.outputs, own) if own else None
    return kind(foretold) if kind and foretold else plain


def _foretell(outputs: Outputs, covariates: Covariates) -> _Foretold | None:
    judgments = outputs.sample.judgments
    row = covariates.segments.get_indexer(pd.Index(judgments["segment_id"]))
    inside = row >= 0
    row, model, unit = row[inside], outputs.model[inside], outputs.unit[inside]
    if len(np.unique(unit)) < FEWEST_UNITS:
        return None
    strata, present = covariates.stratum, covariates.present
    sizes, cell = pool(present.astype(np.float64), strata), strata[row] * len(outputs.models) + model
    judged = distinct(cell, row, sizes.size).reshape(sizes.shape)
    if (judged >= sizes)[judged > 0].all():
        return None

    # Two slopes, as a metric may know which segments are hard far better than which output is the better.
    own = (covariates.filled() - covariates.means()) * present[..., None]
    common = own.sum(axis=1) / np.maximum(1, present.sum(axis=1))[:, None]
    numerators = outputs.sample.values("numerator").copy()
    left = two_way.residuals(numerators, outputs.sample.values("denominator"), outputs.model)[inside]
    within = np.column_stack([own[row, model], left])
    for group in (row, model, row):
        within = centred(within, combine(group))
    slope, held_out = slopes(within[:, :-1], within[:, -1], combine(unit))
    foretold = (own[row, model] * held_out).sum(axis=1)
    between = centred(np.column_stack([common[row], left - foretold]), combine(cell))
    common_slope, held_out = slopes(between[:, :-1], between[:, -1], combine(unit))
    foretold += (common[row] * held_out).sum(axis=1)
    numerators[inside] -= foretold

    # A dataset weighs in a score as its judgments do, however many segments it has.
    weight = tally((strata[row], model), outputs.weights[inside], sizes.shape)
    weight = weight / np.maximum(np.bincount(outputs.model, outputs.denominators), 1e-300)
    expected = (own @ slope + (common @ common_slope)[:, None]) * present
    expected -= (pool(expected, strata) / np.maximum(1, sizes))[strata] * present
    parts = expected * (weight / np.maximum(1, sizes))[strata]
    doubt = np.zeros((len(outputs.strata), len(outputs.models)))
    np.add.at(doubt, _homes(covariates.document if outputs.by_document else np.arange(len(strata)), row, unit), parts)
    return _Foretold(
        Outputs(replace(outputs.sample, judgments=judgments.assign(numerator=numerators))), doubt, covariates.names
    )


def _homes(own_unit: Integers, row: Integers, unit: Integers) -> Integers:
    """Each segment's unit in the sample. One that has none joins any: its chance adds to that unit's all the same."""
    home = np.random.default_rng(1).choice(np.unique(unit), own_unit.max() + 1)
    home[own_unit[row]] = unit
    return np.asarray(home[own_unit])
