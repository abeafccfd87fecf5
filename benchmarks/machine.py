"""Runs the state machine of tests/campaigns/machine.py over many simulated rounds, and counts them."""

import argparse
import os
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from evalcore import Project
from tests.campaigns.machine import Round, add_texts

_PER_DATABASE = 20

parser = argparse.ArgumentParser(prog="python -m benchmarks.machine", description=__doc__)
parser.add_argument("--runs", type=int, default=2000)
parser.add_argument("--steps", type=int, default=20, help="actions in one run, at most")
parser.add_argument("--minutes", type=float, default=float("inf"), help="stop early after this long")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--shrink", action="store_true", help="cut a failing run down to its shortest form")
parser.add_argument("--scratch", help="a folder for the databases. One in memory, such as /dev/shm, is quickest")
options = parser.parse_args()
os.environ.setdefault("EVALCORE_MEMORY", "240MB")  # and so one thread, which is cheaper for tables of this size
tally, start = Counter(), time.monotonic()


class Counted(Round):
    def teardown(self):
        super().teardown()
        if self.id and not sys.exception():
            tally.update(
                {
                    "runs": 1,
                    "checked states": self.steps,
                    f"{self.protocol.name}, {self.protocol.settings.assignment}": 1,
                }
            )


chosen = settings(
    max_examples=_PER_DATABASE, stateful_step_count=options.steps, deadline=None, database=None,
    suppress_health_check=list(HealthCheck), phases=[Phase.generate, *[Phase.shrink] * options.shrink],
)  # fmt: skip
batch = options.seed
while tally["runs"] < options.runs and time.monotonic() - start < 60 * options.minutes:
    with tempfile.TemporaryDirectory(dir=options.scratch) as folder, Project(Path(folder, "rounds.duckdb")) as project:
        add_texts(project)
        run_state_machine_as_test(seed(batch)(lambda: Counted(project)), settings=chosen)
    print(f"Seed {batch}: {tally['runs']:,} runs held, in {time.process_time():,.0f} s of CPU", flush=True)
    batch += 1
print(*(f"{name}: {number:,}" for name, number in sorted(tally.items())), sep="\n")
