import numpy as np
import pytest

from evalcore.stats.gate import Evidence, cautious, outcomes, overall

NAN = np.nan


def evidence(*rows):
    return Evidence(*np.array(rows, dtype=float).T)


@pytest.mark.parametrize(
    ("row", "fault", "margin", "expected"),
    [
        ((-1, -1.9, -0.1, 0.03), 0.01, 2, "pass"),  # worse, but by less than matters
        ((-1, -2.1, -0.1, 0.03), 0.01, 2, "fail"),
        ((-1, -2.1, 0.1, 0.07), 0.01, 2, "undecided"),
        ((0, NAN, NAN, NAN), 0, 0, "pass"),  # identical texts
        ((0, NAN, NAN, 1), 1, 2, "undecided"),  # a few ties among 40 segments
        ((0, NAN, NAN, 1), 0.04, 2, "pass"),  # the same among 1,000
        ((5, NAN, NAN, 0.5), NAN, 2, "undecided"),  # too little to go on
        ((1, 0.1, 2, 0.07), 0.01, 0, "undecided"),  # with no margin, only a win passes
        ((1, 0.1, 2, 0.03), 0.01, 0, "pass"),
    ],
)
def test_the_rule(row, fault, margin, expected):
    assert outcomes(cautious(evidence(row), fault), margin) == [expected]


def test_every_slice_must_pass_and_a_failure_allows_for_all_of_them():
    good, doubtful, bad = (0, -1, 1, 0.9), (-2, -4, -0.1, 0.03), (-4, -6, -2, 0.001)
    assert overall(outcomes(evidence(good, good), 2)) == "pass"
    assert overall(outcomes(evidence(good, doubtful), 2)) == "undecided"
    assert outcomes(evidence(good, doubtful, bad), 2) == ["pass", "undecided", "fail"]
    assert overall([]) == "undecided"
