import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalcore.numbers import fixed, p_value, rounded


@pytest.mark.parametrize(
    ("value", "places", "shown"),
    [(2.125, 2, "2.13"), (-2.125, 2, "-2.13"), (1.005, 2, "1.01"), (2.1249999999999996, 2, "2.13"), (-0.001, 1, "0.0")],
)
def test_halves_go_away_from_zero(value, places, shown):
    assert fixed(value, places) == shown


@given(st.floats(-1e9, 1e9), st.integers(0, 4))
def test_rounding_moves_a_value_by_half_a_place_at_most(value, places):
    assert abs(rounded(value, places) - value) <= 0.5 * 10**-places + 1e-13 * abs(value)


def test_no_p_value_is_shown_as_zero():
    assert [p_value(p, 3) for p in (0, 0.00049, 0.0005, 0.05)] == ["< 0.001", "< 0.001", "0.001", "0.050"]
