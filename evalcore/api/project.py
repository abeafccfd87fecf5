"""The Python API. The pages and the command line call nothing else."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from inspect import getattr_static
from pathlib import Path
from types import TracebackType
from typing import Any, Self, TypeVar

from evalcore.campaigns.api import CampaignOperations
from evalcore.campaigns.roster.api import PeopleOperations
from evalcore.campaigns.session.api import SessionOperations
from evalcore.dossier.api import DossierOperations
from evalcore.errors import NotAllowed, NotFound, StorageFailure
from evalcore.exchange.api import ExchangeOperations
from evalcore.metrics.api import MetricOperations
from evalcore.paths import database_path
from evalcore.people import audit
from evalcore.people.api import AccessOperations
from evalcore.people.restoring import revoke_again
from evalcore.people.sessions import Identity, identify
from evalcore.reports.api import ReportOperations
from evalcore.sql.api import SqlOperations
from evalcore.store import door, restoring
from evalcore.store.connection import Busy
from evalcore.store.database import Store
from evalcore.store.operation import action, operation
from evalcore.store.revocations import Revocations
from evalcore.store.session import Session

R = TypeVar("R")
PATIENCE_SECONDS = 10
# Whoever can open the file can do anything to it.
_OWNER = Identity("owner", "command line or Python")


class Project(
    ExchangeOperations,
    CampaignOperations,
    PeopleOperations,
    SessionOperations,
    ReportOperations,
    MetricOperations,
    SqlOperations,
    DossierOperations,
    AccessOperations,
):
    """One database: `path`, else `EVALCORE_DB`, else `evalcore.duckdb` in the current folder.

    While a server holds the file, each call is carried to that server and made there.
    """

    def __init__(self, path: str | Path | None = None) -> None:
        self.path = database_path(path)
        self.store = Store.shared(self.path)
        self._cookie: str | None = None
        self._met_server = self._closed = False

    def acting_as(self, cookie: str) -> Self:
        """The same project, limited to a signed-in person's role and audited under their name. Do not close it."""
        limited = copy(self)
        limited._cookie = cookie
        return limited

    def _actor(self) -> Identity:
        # Looked up at each call: a page's callbacks run before its role check, perhaps long after it was drawn.
        identity = _OWNER if self._cookie is None else identify(self.store, self._cookie)
        if identity is None:
            raise NotAllowed("You are signed out. Open your link again.")
        return identity

    def perform(self, operation: operation[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        if self._closed:
            raise StorageFailure("This project has been closed.")
        actor = self._actor()
        operation.who.require(actor)

        def here_or_there() -> Any:
            if self._cookie is None and not self.store.connection.held and (line := door.knock(self.path)):
                self._met_server = True
                return door.carry(line, door.Call(operation.name, *operation.anchored(args, kwargs)))
            try:
                return self._run(actor, operation, args, kwargs)
            finally:
                if self._met_server:  # it may be restarting, and will need the file
                    self.store.connection.release()

        return _patiently(here_or_there)

    def _run(
        self, actor: Identity, operation: operation[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        self.store.connection.open()
        if not isinstance(operation, action):
            return operation.call(self.store, actor, args, kwargs)
        with self.store.noting(audit.entry(actor.name, operation.name, operation.named(args, kwargs))):
            return operation.call(self.store, actor, args, kwargs)

    def restore(self, backup: str | Path, *, overwrite: bool = False) -> Path | None:
        """Put a backup in the database's place, while no server runs. Returns where the replaced one is kept."""
        source = Path(backup).expanduser().resolve()
        return restoring.restore(source, self.path, self._replacing("restore", backup=source), overwrite=overwrite)

    def recover(self) -> Path:
        """Carry on with a database whose write-ahead log is lost. Returns where it is kept as it was."""
        return restoring.recover(self.path, self._replacing("recover"))

    def _replacing(self, name: str, **details: object) -> restoring.Amend:
        """Lets go of the file, and returns what must be done to the one that takes its place."""
        if self._cookie is not None:
            raise NotAllowed("A backup can only be restored on the server's machine.")
        self.store.connection.release()
        if self.store.connection.held:
            raise StorageFailure("A backup can only be restored while nothing else uses the database.")

        def amend(db: Session, revocations: Revocations) -> None:
            revoke_again(db, revocations)
            audit.entry(_OWNER.name, name, details)(db)

        return amend

    @contextmanager
    def serving(self) -> Iterator[None]:
        """Hold the file, and make other processes' calls for them."""

        def hold() -> None:
            if line := door.knock(self.path):
                line.close()
                raise StorageFailure(f"Another server is already running on {self.path}.")
            self.store.write(lambda db: None)

        def answer(call: door.Call) -> Any:
            found = getattr_static(self, call.name, None)
            if not isinstance(found, operation):
                raise NotFound(f"The running server does not know '{call.name}'. Restart it after an upgrade.")
            return self._run(_OWNER, found, call.args, call.kwargs)

        _patiently(hold)
        with door.opened(self.path, answer):
            yield

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()


def _patiently(attempt: Callable[[], R]) -> R:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return attempt()
        except Busy:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)
