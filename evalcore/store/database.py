"""Hands out readers and the writer."""

import atexit
import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from threading import Lock
from typing import ClassVar, TypeVar, cast

from evalcore.errors import StorageFailure
from evalcore.store import files, revocations
from evalcore.store.connection import Connection
from evalcore.store.session import Session, Writing
from evalcore.store.writer import Writer

T = TypeVar("T")
R = TypeVar("R")

_notes: ContextVar[list[Callable[[Session], object]]] = ContextVar("notes")


class Store:
    """Never open or copy `path` by other means while this is open: that would release DuckDB's lock."""

    _open: ClassVar[dict[Path, "Store"]] = {}
    _opening: ClassVar = Lock()

    def __init__(self, path: Path) -> None:
        self.path = path
        self.connection = Connection(path)
        self._writer = Writer(self.connection)
        self._revocations = revocations.Mirror(path, self.read)
        self._users = self._written = self._edited = 0
        files.live.add(path)
        # A writer that is still inside DuckDB when Python exits aborts the process.
        atexit.register(self._writer.close)

    @classmethod
    def shared(cls, path: Path) -> "Store":
        """This process's one store for a file, so that there is one writer. Each user closes it once."""
        with cls._opening:
            store = cls._open[path] = cls._open.get(path) or cls(path)
            store._users += 1
            return store

    @property
    def version(self) -> int:
        """Changes with every commit, so a result computed at one version can be reused until the next."""
        return self.connection.version

    @property
    def access(self) -> int:
        """Like `version`, but unmoved by `write_grouped`, and so by the stream of judgments."""
        return max(self._written, self.connection.opened)

    @property
    def edition(self) -> int:
        """Like `access`, but also unmoved by signing in and out, by links and tokens, and by the audit log."""
        return max(self._edited, self.connection.opened)

    @property
    def layout(self) -> float:
        """Moves with `edition`, and with any grouped write that does more than store answers or hand out work."""
        return self.connection.layout

    def is_unchanged(self, campaign_id: int, since: int) -> bool:
        """Whether the commits after a version have only stored other campaigns' answers, or handed out their work."""
        return since >= self.layout and since >= self.connection.answered.get(campaign_id, 0)

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A consistent view of the data, for this thread alone."""
        with self.connection.cursor() as db:
            db.run("BEGIN TRANSACTION READ ONLY")
            yield db

    def write(self, change: Callable[[Session], R]) -> R:
        """Run one change on the writer thread, all or nothing, and return after its commit."""
        notes = _notes.get([])

        def noted(db: Session, _: object) -> list[tuple[R, bool]]:
            writing = cast(Writing, db)
            writing.is_edit = True
            for note in notes:
                note(db)
            return [(change(db), writing.changes_layout)]

        result, is_edit = self._writer.submit(noted, None, None).result()
        notes.clear()
        self._written = self.version
        if is_edit:
            self._edited = self.version
        self._revocations.update()
        return result

    def write_grouped(
        self, handler: Callable[[Session, Sequence[T]], Sequence[R]], payload: T, campaign_id: int | None
    ) -> Future[R]:
        """`campaign_id` names the campaign whose answers or assignments it changes, if it changes any."""
        return self._writer.submit(handler, payload, campaign_id)

    @contextmanager
    def noting(self, note: Callable[[Session], object]) -> Iterator[None]:
        """Commit `note` with this thread's first write in the block, or after a block that wrote nothing."""
        notes = [note]
        token = _notes.set(notes)
        try:
            yield
        finally:
            _notes.reset(token)
        if notes and self.connection.held:
            try:
                self.write(note)
            except StorageFailure as error:  # a backup taken off a full disk has still succeeded
                logging.getLogger(__name__).warning("An action could not be added to the audit log: %s", error)

    def close(self) -> None:
        with self._opening:
            self._users -= 1
            if self._users <= 0:
                self._open.pop(self.path, None)
                atexit.unregister(self._writer.close)
                self._writer.close()
                self.connection.close()
                files.live.discard(self.path)
