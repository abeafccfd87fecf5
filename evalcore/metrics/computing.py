"""Has the counts that are missing computed by one worker process a core, and stores them as they come."""

import os
from collections.abc import Hashable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from queue import SimpleQueue
from threading import Condition

import pyarrow as pa

from evalcore.metrics.processes import Process, borrowed
from evalcore.store.database import Store
from evalcore.store.operation import Progress
from evalcore.store.session import Session

# Arrow has no numbers as long as the hash `texts`, and DuckDB is slow to write them as text.
HALVES = "(texts >> 64)::UBIGINT AS high, (texts & 18446744073709551615::UBIGINT)::UBIGINT AS low"
WHOLE = "(high::UHUGEINT << 64 | low::UHUGEINT)"
_BATCH = 200
_STORED_TOGETHER = 100  # batches
_COUNTED = ["high", "low", "scorer", "counts"]
_MOST_WORKERS = 8
_MOST_AT_ONCE = 4  # computations. Each worker takes about 50 MB
_HEARTBEAT_SECONDS = 0.25  # between reports of progress, at each of which the caller can stop the work
_COMPARING = "Comparing the outputs with their references. This is done only once."
_running: set[Hashable] = set()
_change = Condition()


@contextmanager
def turn(work: Hashable, progress: Progress) -> Iterator[None]:
    """A caller waits for another who is doing the same work. Different work runs side by side."""
    while not _begin(work):
        progress(0, "Waiting for other metrics to be computed")
    try:
        yield
    finally:
        with _change:
            _running.remove(work)
            _change.notify_all()


def _begin(work: Hashable) -> bool:
    with _change:
        if free := _change.wait_for(lambda: work not in _running and len(_running) < _MOST_AT_ONCE, _HEARTBEAT_SECONDS):
            _running.add(work)
        return free


def compute(store: Store, missing: Mapping[str, pa.Table], progress: Progress) -> None:
    """`missing` holds, by scorer, the columns high and low (their hash), and output: its text and refs, as JSON."""
    jobs = [(key, rows.slice(start, _BATCH)) for key, rows in missing.items() for start in range(0, len(rows), _BATCH)]
    finished: list[pa.Table] = []
    try:
        with _counted(jobs) as results:
            for done, ((key, rows), result) in enumerate(zip(jobs, results, strict=True)):
                while not wait([result], _HEARTBEAT_SECONDS).done:
                    progress(done / len(jobs), _COMPARING)
                finished.append(
                    pa.table([rows["high"], rows["low"], pa.repeat(key, len(rows)), result.result()], names=_COUNTED)
                )
                if len(finished) == _STORED_TOGETHER:
                    _keep(store, finished)
                progress((done + 1) / len(jobs), _COMPARING)
    finally:  # also when the caller has left, so that the next one carries on from here
        _keep(store, finished)


@contextmanager
def _counted(jobs: Sequence[tuple[str, pa.Table]]) -> Iterator[list[Future[pa.Array]]]:
    idle: SimpleQueue[Process] = SimpleQueue()

    def run(job: tuple[str, pa.Table]) -> pa.Array:
        process = idle.get()
        try:
            return process.count(job[0], job[1]["output"])
        finally:
            idle.put(process)

    size = max(1, min(min(os.cpu_count() or 1, _MOST_WORKERS) // max(1, len(_running)), len(jobs) // 4))
    with ExitStack() as stack:
        threads = ThreadPoolExecutor(size)
        stack.callback(threads.shutdown, cancel_futures=True)
        for _ in range(size):
            idle.put(stack.enter_context(borrowed()))
        yield [threads.submit(run, job) for job in jobs]


def _keep(store: Store, finished: list[pa.Table]) -> None:
    if finished:
        rows = pa.concat_tables(finished)
        finished.clear()
        # Grouped, because derived rows are no edit that should unsettle the campaigns in progress.
        store.write_grouped(_insert, rows, None).result()


def _insert(db: Session, tables: Sequence[pa.Table]) -> list[None]:
    """Computations that ran side by side may have met the same texts."""
    db.cursor.register("counted", pa.concat_tables(tables))
    db.run(
        f"""INSERT INTO metric_counts BY NAME
           FROM (SELECT DISTINCT ON (scorer, texts) scorer, {WHOLE} AS texts, counts FROM counted)
           ANTI JOIN metric_counts USING (scorer, texts)"""
    )
    db.cursor.unregister("counted")
    return [None] * len(tables)
