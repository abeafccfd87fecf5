import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from evalcore.stats.permutation import holm, paired_test, sign_flip_test


@pytest.mark.parametrize("seed", range(4))
def test_ratios_with_ties_agree_with_scipys_exact_test(seed):
    rng = np.random.default_rng(seed)
    words = rng.integers(5, 9, (2, 11)) if seed % 2 else np.ones((2, 11))
    sums = np.stack([rng.poisson([[1], [2]], (2, 11)) * 0.1, words], axis=-1)
    rows = sums.reshape(22, 2)

    def gap(one, other, axis):
        rate = lambda picked: rows[picked, 0].sum(axis) / rows[picked, 1].sum(axis)  # noqa: E731
        return rate(one.astype(int)) - rate(other.astype(int))

    expected = scipy.stats.permutation_test((np.arange(11), np.arange(11, 22)), gap, permutation_type="samples").pvalue
    assert paired_test(sums[0][:, None], sums[1][:, None])[0] == pytest.approx(expected, abs=0.015)


def test_equal_models_a_sweep_and_no_common_segment():
    first = np.ones((40, 3, 2))
    second = first.copy()
    second[:, 1, 0] = 0
    first[:, 2] = second[:, 2] = 0
    assert paired_test(first, second) == pytest.approx([1, 2**-39, np.nan], abs=0, nan_ok=True)


@pytest.mark.parametrize(("units", "wins"), [(12, 12), (20, 18), (40, 37), (60, 38), (200, 118), (200, 140)])
def test_wins_and_losses_give_the_sign_tests_value_however_small(units, wins):
    shares = np.where(np.arange(units) < wins, 1.0, -1)[:, None]
    assert sign_flip_test(shares)[0] == pytest.approx(scipy.stats.binomtest(wins, units).pvalue, rel=0.25, abs=0)


@given(st.integers(0, 10**6))
def test_the_far_tail_is_close_to_a_count_of_every_swap(seed):
    shares = np.random.default_rng(seed).normal(1.5, 1, 16)
    sums = np.zeros(1)
    for share in shares:
        sums = np.r_[sums - share, sums + share]
    exact = np.mean(np.abs(sums) >= abs(shares.sum()) - 1e-9)
    assert 0.5 * exact <= sign_flip_test(shares[:, None])[0] <= 1.5 * exact + 3e-4


def test_holm_on_a_worked_example():
    found = holm(np.array([0.01, 0.04, np.nan, 0.03, 0.005]))
    assert found == pytest.approx([0.03, 0.06, np.nan, 0.06, 0.02], nan_ok=True)


@given(st.lists(st.floats(0, 1), max_size=20))
def test_holm_lies_between_the_plain_value_and_bonferronis(values):
    p = np.array(values)
    assert ((p <= holm(p)) & (holm(p) <= np.minimum(1, p * len(p)))).all()
