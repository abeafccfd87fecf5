import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from evalcore.stats import sequential


def test_the_standard_error_of_means_is_the_paired_one():
    first, second = np.random.default_rng(0).normal(size=(2, 50, 1))
    sums = (np.stack([values, np.ones((50, 1))], axis=-1) for values in (first, second))
    assert sequential.standard_error(*sums) == pytest.approx(scipy.stats.sem(first - second))


def test_looking_after_every_segment_seldom_parts_equal_models():
    gaps, units = np.random.default_rng(1).normal(size=(1000, 1000)), np.arange(1.0, 1001)
    means = gaps.cumsum(axis=1) / units
    errors = np.sqrt(((gaps**2).cumsum(axis=1) / units - means**2) / np.maximum(1, units - 1))
    assert 0.01 < (np.abs(means) > sequential.radius(errors, units)).any(axis=1).mean() < 0.055


@given(st.floats(0.01, 1), st.integers(30, 5000))
def test_the_units_needed_are_the_fewest_that_reach_the_distance(share, units):
    units = np.array([float(units)])
    distance = share * 0.99 * sequential.radius(np.ones(1), units)
    needed = sequential.units_needed(np.ones(1), units, distance)
    reach, short = (sequential.radius(np.sqrt(units / count), count) for count in (needed, needed - 1))
    assert reach <= distance * (1 + 1e-9) and distance < short
