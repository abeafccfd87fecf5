"""Has the counts that are missing computed by one worker process a core, and stores them as they come."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from queue import SimpleQueue
from threading import Lock

import pyarrow as pa

from evalcore.errors import EvalcoreError
from evalcore.metrics import worker
from evalcore.store.database import Store
from evalcore.store.operation import Progress
from evalcore.store.session import Session

_BATCH = 50
_STORED_TOGETHER = 40  # batches
_MOST_WORKERS = 8
_computing = Lock()


@contextmanager
def turn(progress: Progress) -> Iterator[None]:
    """One computation at a time, so that two viewers neither crowd the machine nor do the same work."""
    while not _computing.acquire(timeout=0.5):
        progress(0, "Waiting for other metrics to be computed")
    try:
        yield
    finally:
        _computing.release()


def compute(store: Store, missing: Mapping[str, pa.Table], progress: Progress) -> None:
    """`missing` holds, by scorer, the columns texts (their hash), text and refs."""
    jobs = [(key, rows.slice(start, _BATCH)) for key, rows in missing.items() for start in range(0, len(rows), _BATCH)]
    finished: list[pa.Table] = []
    try:
        with _counted(jobs) as results:
            for done, ((key, rows), counts) in enumerate(zip(jobs, results, strict=True), 1):
                counted = pa.array(counts, pa.list_(pa.float64()))
                finished.append(pa.table({"scorer": [key] * len(rows), "texts": rows["texts"], "counts": counted}))
                if len(finished) == _STORED_TOGETHER:
                    _keep(store, finished)
                progress(done / len(jobs), "Comparing the outputs with their references. This is done only once.")
    finally:  # also when the caller has left, so that the next one carries on from here
        _keep(store, finished)


@contextmanager
def _counted(jobs: Sequence[tuple[str, pa.Table]]) -> Iterator[Iterator[list[list[float]]]]:
    idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()

    def run(job: tuple[str, pa.Table]) -> list[list[float]]:
        process = idle.get()
        try:
            return _ask(process, job[0], job[1])
        finally:
            idle.put(process)

    size = max(1, min(os.cpu_count() or 1, _MOST_WORKERS, len(jobs) // 4))
    command = [sys.executable, "-P", "-m", worker.__name__]
    with suppress(BrokenPipeError), ExitStack() as stack:
        processes = [
            stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
            for _ in range(size)
        ]
        threads = ThreadPoolExecutor(size)
        stack.callback(threads.shutdown, cancel_futures=True)
        for process in processes:
            stack.callback(process.kill)
            idle.put(process)
        yield threads.map(run, jobs)


def _ask(process: "subprocess.Popen[bytes]", scorer: str, rows: pa.Table) -> list[list[float]]:
    assert process.stdin and process.stdout
    try:
        process.stdin.write(json.dumps([scorer, rows.select(["text", "refs"]).to_pylist()]).encode() + b"\n")
        process.stdin.flush()
        counts: list[list[float]] = json.loads(process.stdout.readline())
    except (OSError, ValueError):
        raise EvalcoreError("The process that computes metrics stopped. Try again: its work so far is kept.") from None
    return counts


def _keep(store: Store, finished: list[pa.Table]) -> None:
    if finished:
        rows = pa.concat_tables(finished)
        finished.clear()
        # Grouped, because derived rows are no edit that should unsettle the campaigns in progress.
        store.write_grouped(_insert, rows).result()


def _insert(db: Session, tables: Sequence[pa.Table]) -> list[None]:
    db.insert("metric_counts", pa.concat_tables(tables))
    return [None] * len(tables)
