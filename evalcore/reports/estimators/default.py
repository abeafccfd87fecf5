"""The estimator for a campaign that names no published procedure."""

from evalcore.reports.estimators import shared_texts
from evalcore.reports.estimators.adjusted import Adjusted
from evalcore.reports.estimators.base import Estimator
from evalcore.reports.estimators.outputs import Outputs
from evalcore.reports.estimators.paired import Paired
from evalcore.stats import harshness


def default_estimator(outputs: Outputs) -> Estimator:
    paired = Paired(outputs)
    # So large a crowd is a sample, and the tests allow for its harshness as they do for any other chance.
    if outputs.workloads.shape[1] > harshness.MOST_EVALUATORS:
        return paired
    differ = shared_texts.mixes_differ(outputs)[paired.first, paired.second]
    return Adjusted(outputs) if (differ & paired.comparable).any() else paired
