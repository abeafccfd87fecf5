"""The one thread that writes. Concurrent writers conflict in DuckDB, and one commit can serve many."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from itertools import groupby
from queue import SimpleQueue
from threading import Thread
from typing import Any, NamedTuple, TypeVar

import duckdb

from evalcore.errors import StorageFailure
from evalcore.store.session import Session

T = TypeVar("T")
R = TypeVar("R")
_LARGEST_GROUP = 500


class _Job(NamedTuple):
    handler: Callable[[Session, Sequence[Any]], Sequence[Any]]
    payload: Any
    future: Future[Any]


class Writer:
    def __init__(self, cursor: duckdb.DuckDBPyConnection) -> None:
        self.commits = 0
        self._session = Session(cursor)
        self._queue: SimpleQueue[_Job | None] = SimpleQueue()
        self._thread = Thread(target=self._serve, name="evalcore-writer", daemon=True)
        self._thread.start()

    def submit(self, handler: Callable[[Session, Sequence[T]], Sequence[R]], payload: T) -> Future[R]:
        """Payloads that wait for the same handler share one call and one commit."""
        future: Future[R] = Future()
        # A caller that gives up must not cancel a write that is about to happen.
        future.set_running_or_notify_cancel()
        self._queue.put(_Job(handler, payload, future))
        return future

    def close(self) -> None:
        self._queue.put(None)
        self._thread.join()

    def _serve(self) -> None:
        while True:
            waiting = [self._queue.get()]
            while len(waiting) < _LARGEST_GROUP and not self._queue.empty():
                waiting.append(self._queue.get())
            for _, group in groupby(filter(None, waiting), key=lambda job: job.handler):
                self._commit(list(group))
            if None in waiting:
                return

    def _commit(self, jobs: list[_Job]) -> None:
        cursor = self._session.cursor
        try:
            cursor.begin()
            results = jobs[0].handler(self._session, [job.payload for job in jobs])
            cursor.commit()
        except Exception as error:
            with suppress(duckdb.Error):  # a failed commit has already rolled back
                cursor.rollback()
            self._recover(jobs, error)
            return
        self.commits += 1
        for job, result in zip(jobs, results, strict=True):
            job.future.set_result(result)

    def _recover(self, jobs: list[_Job], error: Exception) -> None:
        if len(jobs) > 1:  # one bad row must not fail its group
            for job in jobs:
                self._commit([job])
        elif isinstance(error, duckdb.OperationalError | duckdb.FatalException):
            jobs[0].future.set_exception(StorageFailure(f"The database could not be written: {error}"))
        else:
            jobs[0].future.set_exception(error)
