"""Feeds damaged files to every reader under a memory cap. Anything but a result or a clear refusal is a fault.

python -m benchmarks.fuzz_readers [CPU_SECONDS] [SEED] [FORMAT...]
"""

import faulthandler
import json
import re
import resource
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

from evalcore import Project
from evalcore.errors import EvalcoreError
from evalcore.formats import readers, score_files
from evalcore.formats.bundle import Bundle
from evalcore.formats.source import Reading, Source, Upload
from tests.formats import samples

MEMORY = 3_000_000_000  # of address space, of which Arrow and DuckDB reserve more than a third without using it
SLOW = 2  # CPU seconds for one small file
STORED = 0.01  # the share of readable files that also go into a database
WORDS = [
    "", " ", "\n", "\t", ",", '"', "'", "\0", "-1", "0", "1e999", "nan", "9" * 400, "٣", "²", "None", "True", "😀",
    "\\ud800", "[", "{", "}", "<", ">", "&", "&#0;", "&#xD800;", "<v>", "</v>", "<seg ", "</seg>", "+", "#", "../",
    "[]", "{}", "null", "missing", "x" * 3000, "[" * 3000, "<a " * 3000, "\n" * 3000,
]  # fmt: skip
VALUES: list[Any] = [None, True, -1, 0, 10**30, 1e308, 0.5, "", "x", "😀", [], {}, [[]], [None], {"a": {}}, [{"a": 1}]]
FILES = samples.SAMPLES | samples.MORE


def damaged_bytes(data: bytes, rng: Random) -> bytes:
    tokens = re.findall(rb"\w+|\W", data) or [b""]
    for _ in range(rng.choice([1, 1, 2, 5])):
        place, length = rng.randrange(len(tokens) + 1), rng.choice([0, 1, 1, 1, 3, 20])
        copied = tokens[(start := rng.randrange(len(tokens) + 1)) : start + rng.choice([1, 1, 30])]
        tokens[place : place + length] = rng.choice([[], copied, [rng.choice(WORDS).encode()], [rng.randbytes(1)]])
    return b"".join(tokens)


def damaged_value(value: Any, rng: Random) -> Any:
    """Valid JSON of the wrong shape, which damage to the bytes seldom gives."""
    if not value or not isinstance(value, dict | list) or rng.random() < 0.1:
        return rng.choice([rng.choice(VALUES), rng.choice(WORDS)])
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.1:
        del value[key]
    else:
        value[key] = damaged_value(value[key], rng)
    return value


def damaged(file: Upload, rng: Random) -> Upload:
    if file.name.endswith(".zip") and rng.random() < 0.7:
        members: dict[str, Any] = dict(samples.FOLDERS[file.name])
        name = rng.choice(list(members))
        members[name] = damaged(Upload(name, members[name].encode()), rng).data
        return samples.zipped(members, file.name)
    if file.name.endswith((".json", ".jsonl")) and rng.random() < 0.6:
        values = [json.loads(line) for line in file.data.splitlines()]
        place = rng.randrange(len(values))
        values[place] = damaged_value(values[place], rng)
        return Upload(file.name, samples.lines(*values).encode())
    return Upload(file.name, damaged_bytes(file.data, rng))


def attempt(project: Project, kind: str, file: Upload, rng: Random) -> None:
    source = Source(file, Reading())
    with source.blamed():
        if kind == "scores":
            score_files.read(Bundle(source, "table"), "metric", None)
        elif kind == "dataset":
            readers.read_dataset(source)
        else:
            readers.read_judgments(source, None, None, None, lambda _: {})
    if kind != "scores" and rng.random() < STORED:
        result = getattr(project, f"import_{kind}")(file, "fuzzed")
        project.undo_import(result.id, with_campaigns=True)


def main(seconds: float, seed: int, formats: list[str]) -> int:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    rng, outcomes, faults = Random(seed), Counter[str](), set()
    with tempfile.TemporaryDirectory() as folder, Project(Path(folder, "fuzz.duckdb")) as project:
        end = time.process_time() + seconds
        while time.process_time() < end:
            kind, sample = FILES[format := rng.choice(formats or list(FILES))]
            file, start, fault = damaged(sample, rng), time.process_time(), ""
            faulthandler.dump_traceback_later(30, exit=True)
            try:
                attempt(project, kind, file, rng)
                outcomes["read"] += 1
            except EvalcoreError:
                outcomes["refused"] += 1
            except Exception as error:
                outcomes["crashed"] += 1
                frames = traceback.extract_tb(error.__traceback__)
                own = [frame for frame in frames if "evalcore" in Path(frame.filename).parts] or frames
                fault = f"{type(error).__name__} in {Path(own[-1].filename).name}:{own[-1].lineno}"
            if time.process_time() - start > SLOW:
                outcomes["slow"] += 1
                fault = f"slow in {format}"
            if fault and fault not in faults:
                faults.add(fault)
                print(f"{fault}, reading {format}: {file.data[:700]!r}", flush=True)
    faulthandler.cancel_dump_traceback_later()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000
    print(dict(outcomes), f"in {time.process_time():.0f} CPU seconds, with at most {peak} MB")
    return bool(faults)


if __name__ == "__main__":
    given = sys.argv[1:]
    sys.exit(main(float(given[0]) if given else 60, int(given[1]) if given[1:] else 0, given[2:]))
