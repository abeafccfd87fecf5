import krippendorff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalcore.stats.agreement import krippendorff_alpha


@given(seed=st.integers(0, 10**6), raters=st.integers(2, 6), units=st.integers(8, 40))
def test_alpha_matches_the_reference_with_missing_judgments(seed, raters, units):
    rng = np.random.default_rng(seed)
    scores = (rng.normal(50, 20, units) + rng.normal(0, 10, (raters, units))).round()
    scores[:, 3:][rng.random((raters, units - 3)) < 0.4] = np.nan
    rater, unit = np.nonzero(~np.isnan(scores))
    assert krippendorff_alpha(unit, scores[rater, unit]) == pytest.approx(krippendorff.alpha(scores))


def test_alpha_is_undefined_without_pairs_or_variation():
    assert np.isnan(krippendorff_alpha(np.array([1, 2]), np.array([3.0, 4.0])))
    assert np.isnan(krippendorff_alpha(np.array([1, 1]), np.array([3.0, 3.0])))
