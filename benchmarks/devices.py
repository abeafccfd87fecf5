"""Many seeds of the two-device simulation. It stops at the first answer that is lost, overwritten or misfiled."""

import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.timing import table
from tests.durability import devices

SEEDS, STEPS = 40, 800


def run(options):
    happened = Counter()
    for seed in range(1, SEEDS + 1):
        with tempfile.TemporaryDirectory(dir=options.scratch) as folder:
            happened += devices.run(Path(folder), seed, STEPS)
    table(f"Two devices: {SEEDS} runs of {STEPS} steps without a fault", happened.items(), ["Event", "Times"])
