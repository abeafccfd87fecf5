"""A whole table of BCa intervals, against one library call for each cell."""

import numpy as np
from scikits import bootstrap
from scipy import stats

from benchmarks.timing import median_of, milliseconds, table
from evalcore.stats import bootstrap as ours
from evalcore.stats.sums import RESAMPLES


def _penalties(segments, cells):
    rng = np.random.default_rng(segments)
    penalties = rng.poisson(0.3, (segments, cells)) * rng.choice([1.0, 5.0], (segments, cells))
    return penalties, np.stack([penalties, np.ones_like(penalties)], axis=-1)


def against_scikits(segments, cells):
    penalties, sums = _penalties(segments, cells)
    first = milliseconds(lambda: ours.bca(sums))  # it draws the resamples, which later small tables of this size reuse
    return first, milliseconds(lambda: [bootstrap.ci(cell, np.mean, n_samples=RESAMPLES) for cell in penalties.T])


def _compare(segments, cells):
    (first, scikits), (penalties, sums) = against_scikits(segments, cells), _penalties(segments, cells)
    again = median_of(3, lambda: ours.bca(sums))
    scipy = milliseconds(lambda: [stats.bootstrap((cell,), np.mean, n_resamples=RESAMPLES) for cell in penalties.T])
    return segments, cells, first, again, scikits, scipy, scikits / first, scipy / first


def run(options):
    rows = [_compare(*size) for size in [(500, 14), (529, 210), (2000, 60), (4999, 14), (5000, 60)]]
    columns = ["Segments", "Cells", "Evalcore", "Again", "scikits", "SciPy", "Ratio to scikits", "Ratio to SciPy"]
    table("BCa intervals from 10,000 resamples, ms", rows, columns)
