from itertools import combinations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scikits import bootstrap
from scipy import stats

from evalcore.stats.correlation import across_models, across_segments

REFERENCES = {"pearson": stats.pearsonr, "spearman": stats.spearmanr, "kendall": stats.kendalltau}


def judged(segments, models, seed=0):
    """Scores with ties, gaps and a difficulty that a segment's outputs share."""
    rng = np.random.default_rng(seed)
    quality = rng.normal(size=(segments, 1)) + rng.normal(size=(segments, models))
    x, y = quality + rng.normal(size=quality.shape), np.round(quality + rng.normal(size=quality.shape))
    x[rng.random(x.shape) < 0.1] = np.nan
    return x, y


@given(st.lists(st.tuples(st.integers(-20, 20), st.integers(0, 6)), min_size=3, max_size=40))
def test_coefficients_are_scipys_whatever_the_ties(points):
    x, y = np.array(points, dtype=float).T
    assume(np.ptp(x) and np.ptp(y))
    found = across_models(x, y, intervals=False)
    for name, reference in REFERENCES.items():
        assert found[name].value == pytest.approx(reference(x, y).statistic, abs=1e-12)
    assert found["pairwise_accuracy"].value == pytest.approx(50 + 50 * stats.somersd(y, x).statistic)


def test_ten_models_or_more_are_resampled_by_scikits():
    x, y = judged(14, 2)[1].T + np.random.default_rng(0).normal(size=(2, 14))
    expected = bootstrap.ci((x, y), lambda a, b: np.corrcoef(a, b)[0, 1], seed=1)
    assert across_models(x, y)["pearson"][1:] == pytest.approx(tuple(expected), abs=0.002)


def test_pearsons_interval_over_fewer_models_is_scipys():
    y = judged(9, 2)[1]
    assert across_models(*y.T)["pearson"][1:] == pytest.approx(tuple(stats.pearsonr(*y.T).confidence_interval()))


def test_too_little_gives_no_figure():
    two = across_models(np.array([1.0, 2]), np.array([3.0, 5]))
    assert np.isnan(two["pearson"].value) and two["pairwise_accuracy"].value == 100
    assert np.isnan(across_models(np.arange(4.0), np.array([0.0, 2, 1, 3]))["kendall"].low)
    assert np.isnan(list(across_models(np.arange(6.0), np.ones(6)).values())).all()
    assert np.isnan(list(across_segments(np.ones((20, 2)), np.full((20, 2), np.nan)).values())).all()


@pytest.mark.parametrize("name", REFERENCES)
def test_intervals_over_segments_are_those_of_a_full_bootstrap(name):
    x, y = judged(120, 4)

    def coefficient(rows):
        known = ~np.isnan(x[rows])
        return REFERENCES[name](x[rows][known], y[rows][known]).statistic

    found = across_segments(x, y)[name]
    low, high = bootstrap.ci(np.arange(len(x)), coefficient, n_samples=2500, seed=1)
    assert found.value == pytest.approx(coefficient(np.arange(len(x))), abs=1e-12)
    assert found[1:] == pytest.approx((low, high), abs=0.05 * (high - low))


def test_pairwise_accuracy_compares_only_outputs_of_one_segment():
    x, y = judged(50, 4)
    signs = [
        (x[s, a] - x[s, b]) * (y[s, a] - y[s, b]) > 0
        for s in range(50)
        for a, b in combinations(range(4), 2)
        if y[s, a] != y[s, b] and not np.isnan(x[s, a] + x[s, b])
    ]
    found = across_segments(x, y)["pairwise_accuracy"]
    assert found.low < found.value == pytest.approx(100 * np.mean(signs))
    assert found.value < found.high
