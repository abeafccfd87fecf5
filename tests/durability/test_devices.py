"""Two devices, delays, reordering, reloads, kills and restores. `python -m benchmarks devices` runs many more seeds."""

import pytest

from tests.durability import devices


@pytest.mark.parametrize("seed", [1, 6])
def test_the_last_intended_answer_is_stored_against_its_text_or_refused_openly(tmp_path, seed):
    happened = devices.run(tmp_path, seed, steps=400)
    assert all(happened[event] for event in ("submissions", "corrections", "questions", "restores", "resent"))
