"""What a comparison must know about judgments that count for several models, or that nobody made."""

import numpy as np
from numpy.typing import NDArray

from evalcore.reports.estimators.outputs import Outputs
from evalcore.stats import harshness
from evalcore.stats.sums import Floats, tally


def in_common(outputs: Outputs) -> Floats | float:
    """By [model, other], the judgments that count for both."""
    if (answer := outputs.sample.shared_answers()) is None:
        return 0
    from scipy import sparse

    counts_for = sparse.csr_array((np.ones(len(answer)), (answer, outputs.model))).sign()
    return np.asarray((counts_for.T @ counts_for).toarray())


def mixes_differ(outputs: Outputs) -> NDArray[np.bool_]:
    """By [model, other], whether different people judged the texts in which the two differ."""
    work = outputs.workloads
    if (ties := (outputs.sample.judgments["origin"] == "identical").to_numpy()).any():
        asked = tally((outputs.model, outputs.evaluator), np.where(ties, 0.0, 1.0), work.shape)
        work = np.where(asked.any(axis=1, keepdims=True), asked, work)
    return harshness.mixes_differ(work, in_common(outputs))
