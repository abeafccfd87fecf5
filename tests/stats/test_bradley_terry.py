import choix
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scikits.bootstrap import ci

from evalcore.stats import bradley_terry
from evalcore.stats.ranking import linked_groups


def everyone(models):
    return ~np.eye(models, dtype=bool)


def tables(counts):
    return st.integers(2, 7).flatmap(
        lambda n: st.lists(counts, min_size=n * n, max_size=n * n).map(
            lambda c: np.reshape(c, (n, n)) * everyone(n) / 2
        )
    )


@given(tables(st.integers(1, 60)))
def test_strengths_match_choix(wins):
    expected = choix.ilsr_pairwise_dense(wins, tol=1e-11, max_iter=5000)
    assert bradley_terry.fit(wins[None], everyone(len(wins)))[0] == pytest.approx(expected, abs=1e-8)


@given(tables(st.sampled_from([0, 0, 0, 1, 9, 2_000_000])))
def test_any_table_gives_finite_strengths_that_explain_its_wins(wins):
    compared = everyone(len(wins))
    (strengths,) = bradley_terry.fit(wins[None], compared)
    expected = ((wins + wins.T) / (1 + np.exp(strengths - strengths[:, None]))).sum(axis=1)
    assert expected == pytest.approx(wins.sum(axis=1), abs=1e-4 if bradley_terry.has_maximum(wins) else 0.5)
    assert strengths.mean() == pytest.approx(0, abs=1e-6)


def test_an_unbeaten_model_leads_and_the_others_keep_their_order():
    wins = np.array([[0, 20, 20], [0, 0, 15], [0, 5, 0]], dtype=float)
    (strengths,) = bradley_terry.fit(wins[None], everyone(3))
    assert 5 > strengths[0] > strengths[1] > strengths[2]


def test_groups_follow_chains_of_comparisons():
    compared = np.zeros((7, 7), dtype=bool)
    compared[[0, 4, 4, 6, 1], [2, 2, 5, 5, 3]] = True
    assert linked_groups(compared).tolist() == [0, 1, 0, 1, 0, 0, 0]


def test_intervals_match_a_plain_bootstrap_over_segments():
    rng, truth, segments = np.random.default_rng(0), np.array([0.8, 0, -0.8]), 60
    first, second = np.tile([0, 0, 1], segments), np.tile([1, 2, 2], segments)
    points = (rng.logistic(truth[first] - truth[second]) > 0).astype(float)
    unit = np.repeat(np.arange(segments), 3)
    found = bradley_terry.estimate(unit, first, second, points, np.zeros(segments))

    def refit(sample):
        wins = np.zeros((3, 3))
        wins[[0, 0, 1], [1, 2, 2]], wins[[1, 2, 2], [0, 0, 1]] = sample.sum(axis=0), (1 - sample).sum(axis=0)
        return choix.ilsr_pairwise_dense(wins, tol=1e-4)

    low, high = ci(points.reshape(segments, 3), refit, n_samples=2000, seed=1)
    assert found.score == pytest.approx(refit(points.reshape(segments, 3)), abs=1e-3)
    assert np.r_[found.low, found.high] == pytest.approx(np.r_[low, high], abs=0.05)


def test_very_many_models_get_strengths_without_intervals():
    first = np.arange(bradley_terry.MOST_MODELS_WITH_INTERVALS)
    found = bradley_terry.estimate(first, first, first + 1, np.ones(len(first)), np.zeros(len(first)))
    assert (np.diff(found.score) < 0).all()
    assert np.isnan(found.low).all()
