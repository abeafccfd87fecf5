import tracemalloc

import numpy as np
import pytest
import scikits.bootstrap
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from evalcore.stats.bootstrap import bca
from evalcore.stats.sums import difference, ratio


def means(*columns):
    values = np.column_stack(columns).astype(float)
    return np.stack([values, np.ones_like(values)], axis=-1)


def assert_close(found, cell, expected, share=0.05):
    assert [found.low[cell], found.high[cell]] == pytest.approx(expected, abs=share * (expected[1] - expected[0]))


def test_skewed_means_agree_with_scikits():
    rng = np.random.default_rng(0)
    columns = [rng.lognormal(0, 1, 150), rng.poisson(0.4, 150) * rng.choice([0.1, 1, 5], 150), rng.normal(70, 9, 150)]
    found = bca(means(*columns))
    for cell, column in enumerate(columns):
        assert found.score[cell] == pytest.approx(column.mean())
        assert_close(found, cell, scikits.bootstrap.ci(column, np.mean, seed=1))


def test_a_difference_of_ratios_agrees_with_scikits():
    sums = np.random.default_rng(1).gamma(2, [2, 10, 3, 10], (80, 4))
    statistic = difference(ratio)
    expected = scikits.bootstrap.ci(sums, lambda rows: statistic(rows.sum(axis=0)), seed=1)
    assert_close(bca(sums[:, None], statistic), 0, expected)


def test_strata_are_resampled_apart_as_scipy_resamples_samples():
    rng = np.random.default_rng(2)
    strata = rng.permutation([0] * 30 + [1] * 50)
    values = rng.exponential(1, 80) + 100 * strata
    expected = scipy.stats.bootstrap(
        (values[strata == 0], values[strata == 1]), lambda a, b, axis: (a.sum(axis) + b.sum(axis)) / 80, rng=1
    ).confidence_interval
    assert_close(bca(means(values), strata=strata), 0, expected)


def test_few_units_no_variation_and_no_data_give_no_interval():
    sums = means(np.arange(20), np.full(20, 0.1), np.arange(20), np.arange(20))
    sums[9:, 0] = sums[:, 2] = sums[10:, 3] = 0
    found = bca(sums)
    assert found.score == pytest.approx([4, 0.1, np.nan, 4.5], nan_ok=True)
    assert np.isnan(found.low).tolist() == np.isnan(found.high).tolist() == [True, True, True, False]
    assert np.isnan(bca(np.zeros((0, 1, 2))).score).all()


@given(st.lists(st.integers(0, 100), min_size=10, max_size=40).filter(lambda values: len(set(values)) > 1))
def test_an_interval_holds_its_score_and_moves_with_the_scale(values):
    values = np.array(values)
    found = bca(means(values, values / 10 + 1000))
    assert values.min() <= found.low[0] <= found.score[0] <= found.high[0] <= values.max()
    assert [found.low[1], found.high[1]] == pytest.approx(np.array([found.low[0], found.high[0]]) / 10 + 1000, abs=0.02)


def test_a_cell_is_the_same_in_a_table_of_any_size():
    sums = means(*np.random.default_rng(3).normal(size=(300, 40)))
    assert bca(sums).high[-1] == pytest.approx(bca(sums[:, -1:]).high[0], rel=1e-4)


def test_the_resamples_of_a_large_table_are_never_all_in_memory():
    sums = means(*np.random.default_rng(4).normal(size=(14, 5000)))
    tracemalloc.start()
    bca(sums)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6
