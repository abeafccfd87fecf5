"""A quick, seeded part of the state machine. `python -m benchmarks.machine` runs it thousands of times."""

from itertools import product

import pytest
from hypothesis import Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from evalcore import Project
from tests.campaigns.machine import Round, add_texts


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Project(tmp_path_factory.mktemp("machine") / "rounds.duckdb") as project:
        add_texts(project)
        yield project


KINDS = ["da-likert+da-wmt+esa", "pairwise+ranking", "mqm-wmt21", "gf+pe"]


@pytest.mark.parametrize(("presets", "assignment"), [*product(KINDS, ["fixed", "pool"]), ("esa+mqm-wmt21", "adaptive")])
def test_any_sequence_of_actions_keeps_the_ledger_sound(shared, presets, assignment):
    quick = settings(max_examples=3, stateful_step_count=10, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Round(shared, presets.split("+"), [assignment]), settings=quick)
