"""Times Evalcore beside its peers, on the same work and in one run, and prints the ratios."""

import argparse
import os
import platform
import tempfile
from pathlib import Path

import psutil

from benchmarks import (
    changes,
    devices,
    first_load,
    intervals,
    load,
    long_texts,
    metrics,
    operations,
    pages,
    people,
    remote,
    targets,
    versus,
)

PARTS = {
    "targets": targets.run,
    "versus": versus.run,
    "first-load": first_load.run,
    "long-texts": long_texts.run,
    "devices": devices.run,
    "intervals": intervals.run,
    "metrics": metrics.run,
    "load": load.run,
    "changes": changes.run,
    "operations": operations.run,
    "pages": pages.run,
    "people": people.run,
    "remote": remote.run,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all if none")
parser.add_argument("--folder", type=Path, help="keep the generated databases here, and reuse them")
parser.add_argument("--pearmut", default=os.environ.get("PEARMUT_PYTHON"), help="a Python that has pearmut installed")
parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 100_000, 1_000_000], help="judgments stored")
parser.add_argument("--shapes", nargs="+", help="of the rounds for operations and pages, such as usual or MQM")
parser.add_argument("--minutes", type=float, default=15, help="of the soak")
parser.add_argument("--only", nargs="+", help="of the targets: pearmut, slow_line, saving, intervals, results, files")
options = parser.parse_args()
if unknown := set(options.parts) - set(PARTS):
    parser.error(f"no such part: {', '.join(unknown)}")

print(f"{platform.machine()}, {os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB")
with tempfile.TemporaryDirectory() as scratch:
    options.scratch = Path(scratch)
    options.folder = (options.folder or options.scratch).resolve()
    options.folder.mkdir(exist_ok=True)
    for part in options.parts or PARTS:
        PARTS[part](options)
