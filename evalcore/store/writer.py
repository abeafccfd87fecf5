"""The one thread that writes. Concurrent writers conflict in DuckDB, and one commit can serve many."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from itertools import groupby
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import Any, NamedTuple, TypeVar

from evalcore.errors import StorageFailure
from evalcore.store import wal
from evalcore.store.connection import Connection
from evalcore.store.session import Session

T = TypeVar("T")
R = TypeVar("R")
_LARGEST_GROUP = 500


class _Job(NamedTuple):
    handler: Callable[[Session, Sequence[Any]], Sequence[Any]]
    payload: Any
    campaign_id: int | None
    future: Future[Any]


class Writer:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._queue: SimpleQueue[_Job | None] = SimpleQueue()
        self._closed, self._closing = False, Lock()
        self._thread = Thread(target=self._serve, name="evalcore-writer", daemon=True)
        self._thread.start()

    def submit(
        self, handler: Callable[[Session, Sequence[T]], Sequence[R]], payload: T, campaign_id: int | None
    ) -> Future[R]:
        """Payloads that wait for the same handler share one call and one commit."""
        future: Future[R] = Future()
        # A caller that gives up must not cancel a write that is about to happen.
        future.set_running_or_notify_cancel()
        with self._closing:
            if self._closed:
                raise StorageFailure("The database has been closed.")
            self._queue.put(_Job(handler, payload, campaign_id, future))
        return future

    def close(self) -> None:
        """Returns once everything that was submitted has been written."""
        with self._closing:
            self._closed = True
            self._queue.put(None)
        self._thread.join()

    def _serve(self) -> None:
        while True:
            waiting = [self._next()]
            while len(waiting) < _LARGEST_GROUP and not self._queue.empty():
                waiting.append(self._queue.get())
            for _, group in groupby(filter(None, waiting), key=lambda job: job.handler):
                self._commit(list(group))
            if None in waiting:
                self._connection.settle()
                return

    def _next(self) -> _Job | None:
        while True:
            try:
                return self._queue.get(timeout=wal.QUIET_SECONDS)
            except Empty:
                self._connection.settle()

    def _commit(self, jobs: list[_Job]) -> None:
        try:
            with self._connection.transaction(job.campaign_id for job in jobs if job.campaign_id) as db:
                results = jobs[0].handler(db, [job.payload for job in jobs])
        # Streamlit stops a page by raising a BaseException from its progress bar, which must not end this thread.
        except BaseException as error:
            if len(jobs) > 1 and not isinstance(error, StorageFailure):
                for job in jobs:  # one bad row must not fail its group
                    self._commit([job])
            else:
                for job in jobs:
                    job.future.set_exception(error)
        else:
            for job, result in zip(jobs, results, strict=True):
                job.future.set_result(result)
