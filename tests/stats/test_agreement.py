import subprocess
import sys

import krippendorff
import numpy as np
import pytest
import scikits.bootstrap
from hypothesis import given
from hypothesis import strategies as st

from evalcore.stats.agreement import krippendorff_alpha
from evalcore.stats.resampling import from_sums
from evalcore.stats.sums import combine


def alpha(scores, level):
    rater, item = np.nonzero(~np.isnan(scores) & (np.count_nonzero(~np.isnan(scores), axis=0) > 1))
    sums, statistic = krippendorff_alpha(combine(item), scores[rater, item], level)
    return statistic(sums.sum(axis=0)[None]).item()


@given(
    st.integers(0, 10**6), st.integers(2, 6), st.integers(8, 40), st.sampled_from(["interval", "ordinal", "nominal"])
)
def test_alpha_matches_the_reference_with_missing_judgments(seed, raters, items, level):
    rng = np.random.default_rng(seed)
    scores = (rng.normal(3, 1.5, items) + rng.normal(0, 1, (raters, items))).round()
    scores[:, 3:][rng.random((raters, items - 3)) < 0.4] = np.nan
    assert alpha(scores, level) == pytest.approx(krippendorff.alpha(scores, level_of_measurement=level))


@pytest.mark.parametrize("level", ["interval", "ordinal", "nominal"])
def test_alpha_is_undefined_without_variation(level):
    assert np.isnan(alpha(np.full((2, 3), 3.0), level))


def test_its_interval_is_the_one_that_scikits_gives_for_the_same_draws():
    rng = np.random.default_rng(0)
    scores = rng.normal(50, 20, 25) + rng.normal(0, 15, (2, 25))

    def of_pairs(one, other):
        return 1 - np.mean((one - other) ** 2) / 2 / np.var([one, other], ddof=1)

    found = from_sums(*krippendorff_alpha(np.tile(np.arange(25), 2), scores.ravel()))
    assert np.ravel(found[1:]) == pytest.approx(scikits.bootstrap.ci(tuple(scores), of_pairs, seed=1))


def test_values_that_do_not_vary_raise_no_warning_of_the_librarys():
    script = """import numpy as np, evalcore.stats.resampling as r
print(r.from_sums(np.ones((12, 2)), lambda totals: totals / totals).low)"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("[nan nan]\n", "")
