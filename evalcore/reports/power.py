"""What a planned size can detect."""

from statistics import NormalDist

import numpy as np
import pandas as pd

from evalcore.errors import InvalidInput
from evalcore.reports.estimators import Estimator
from evalcore.reports.query import Names, Query
from evalcore.reports.tables.pairs import compared
from evalcore.stats import sequential
from evalcore.stats.bootstrap import FEWEST_UNITS
from evalcore.stats.sums import Floats, ratio
from evalcore.store.database import Store


def detectable_difference(
    store: Store, segments: int, judgments: int = 1, pilot: Names | None = None, measure: str | None = None
) -> pd.DataFrame:
    """The smallest gap that `segments` shared segments, each judged `judgments` times, reveal four times in five.

    `win_rate` is the percentage of segments on which the better model would score higher, if gaps are bell-shaped.
    `difference` is in the measure's own points, and needs a `pilot` campaign to take the spread from.
    """
    if segments < 1 or judgments < 1:
        raise InvalidInput("A plan needs at least one segment and one judgment of each output.")
    effect = sequential.detectable(1, segments)
    rate = 100 * NormalDist().cdf(effect)
    sentence = f"This size will usually reveal a model that beats another on {rate:.0f}% of segments or more"
    points = np.nan
    if pilot:
        found = compared(store, Query.of(pilot, measure)).parts
        spreads = np.concatenate([np.empty(0), *(_spreads(part, judgments) for part in found)])
        if not len(spreads):
            raise InvalidInput(f"A pilot needs two models that were judged on {FEWEST_UNITS} or more shared segments.")
        points = effect * float(np.median(spreads))
        sentence += f": going by the pilot, a gap of about {points:.2g} in {found[0].sample.measure.label.lower()}"
    if segments < FEWEST_UNITS:
        rate, points, sentence = np.nan, np.nan, f"Under {FEWEST_UNITS} segments are too few to tell models apart"
    row = {"segments": segments, "judgments": judgments, "win_rate": rate, "difference": points}
    return pd.DataFrame([row | {"sentence": f"{sentence}."}])


def _spreads(estimator: Estimator, judgments: int) -> Floats:
    """Each pair's standard deviation of a segment's difference, had every output `judgments` judgments."""
    outputs = estimator.outputs
    counts = outputs.counts[outputs.present]
    variances = (estimator.variance.total * estimator.segments)[estimator.testable & (estimator.units >= FEWEST_UNITS)]
    # Evaluators' disagreement about an output is the only part that more judgments reduce.
    numerators, denominators = (outputs.sample.values(name) for name in ("numerator", "denominator"))
    own = np.nan_to_num(ratio(outputs.sums))[outputs.segment, outputs.model]
    repeats = len(own) - len(counts)
    disagreement = ((numerators - own * denominators) ** 2).sum() / denominators.mean() ** 2 / repeats if repeats else 0
    lasting = np.maximum(0, variances - 2 * disagreement * np.mean(1 / counts))
    return np.asarray(np.sqrt(lasting + 2 * disagreement / judgments))
