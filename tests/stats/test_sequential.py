import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from evalcore.stats import sequential
from evalcore.stats.sums import tail


def test_the_standard_error_of_means_is_the_paired_one():
    first, second = np.random.default_rng(0).normal(size=(2, 50, 1))
    sums = (np.stack([values, np.ones((50, 1))], axis=-1) for values in (first, second))
    assert sequential.standard_error(*sums) == pytest.approx(scipy.stats.sem(first - second))


def test_looking_after_every_segment_seldom_parts_equal_models():
    gaps, segments = np.random.default_rng(1).normal(size=(1000, 1000)), np.arange(1.0, 1001)
    z = gaps.cumsum(axis=1) / np.sqrt((gaps**2).cumsum(axis=1))
    assert 0.01 < (np.abs(z) > sequential.boundary(segments)).any(axis=1).mean() < 0.055


@given(st.integers(1, 10**6))
def test_the_p_value_for_any_look_is_five_percent_on_the_boundary(segments):
    segments = np.array([float(segments)])
    assert sequential.at_any_look(tail(sequential.boundary(segments)), segments) == pytest.approx(0.05)


@given(st.floats(0.01, 1), st.integers(30, 5000))
def test_the_segments_needed_are_the_fewest_that_reach_the_distance(share, segments):
    segments = np.array([float(segments)])
    distance = share * 0.99 * sequential.boundary(segments)
    needed = sequential.segments_needed(np.ones(1), np.zeros(1), segments, distance, sequential.boundary)
    reach, short = (np.sqrt(segments / count) * sequential.boundary(count) for count in (needed, needed - 1))
    assert reach <= distance * (1 + 1e-9) and distance < short
    assert np.isnan(sequential.segments_needed(np.ones(1), np.ones(1), segments, distance, sequential.boundary))
