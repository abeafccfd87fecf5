import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from evalcore.stats import ranking

samples = st.lists(st.integers(0, 6), min_size=1, max_size=25).map(np.array)


@given(samples, samples)
def test_the_rank_sum_test_agrees_with_scipy(first, second):
    z = ranking.rank_sum_z(first, second)
    expected = scipy.stats.mannwhitneyu(first, second, alternative="greater", method="asymptotic").pvalue
    assert scipy.stats.norm.sf(z) == pytest.approx(expected) if z > 0 else not expected < 0.5


def test_wmts_rule_counts_a_win_against_a_higher_model():
    wins = np.array([[0, 0, 1], [1, 0, 1], [0, 0, 0]], bool)
    assert ranking.clusters(wins).tolist() == [1, 1, 2]
    assert ranking.wmt_clusters(wins).tolist() == [1, 1, 1]


@given(st.integers(0, 10_000))
def test_common_scores_undo_which_segments_a_model_met(seed):
    rng = np.random.default_rng(seed)
    quality, present = rng.normal(size=5), rng.random((12, 5)) < 0.6
    present[0] = True
    sums = np.stack([quality + rng.normal(0, 9, (12, 1)), np.ones((12, 5))], axis=-1) * present[..., None]
    assert np.diff(ranking.common_scores(ranking.common_totals(sums, present))) == pytest.approx(np.diff(quality))


def test_equal_merit_shares_a_rank_and_none_comes_last():
    assert ranking.ranks(np.array([0.3, np.nan, 0.1 + 0.2, 1, -5])).tolist() == [2, 5, 2, 1, 4]


def test_wider_gaps_in_one_language_do_not_lift_a_model_above_those_that_beat_it_there():
    # The first segment's language has wide gaps. Model 2 has only that one, and comes third in it.
    scores = np.array([[10.0, 9.5, 9.0, 0.0], [10.0, 9.9, 0.0, 9.8]])
    present = np.array([[True] * 4, [True, True, False, True]])
    totals = ranking.common_totals(np.stack([scores, present], axis=-1), present)
    assert ranking.common_scores(totals).argmax() == 2
    assert ranking.ranks(ranking.merits(totals, 1)).tolist() == [1, 2, 3, 4]
