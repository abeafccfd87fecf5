"""The Python API. The pages and the command line call nothing else."""

import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from copy import copy
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self, TypeVar

from evalcore.api import local
from evalcore.api.lazy import LazyOperations
from evalcore.errors import InvalidInput, NotAllowed, StorageFailure
from evalcore.paths import database_path
from evalcore.people import audit, tokens
from evalcore.people.restoring import revoke_again
from evalcore.people.sessions import Identity, identify
from evalcore.store import restoring
from evalcore.store.connection import Busy
from evalcore.store.database import Store
from evalcore.store.operation import Progress, action, operation, quietly
from evalcore.store.permissions import ON_THE_SERVER, Caller
from evalcore.store.revocations import Revocations
from evalcore.store.session import Session

if TYPE_CHECKING:
    from evalcore.api.client import Client
    from evalcore.judges.runs import Judged

R = TypeVar("R")
PATIENCE_SECONDS = 10
# Whoever can open the file can do anything to it.
_OWNER = Identity("owner", "command line or Python")


def is_address(place: object) -> bool:
    return isinstance(place, str) and re.match("https?://", place, re.I) is not None


class Project(LazyOperations):
    """One database, named by its path or by the address of the server that hosts it.

    The default is `EVALCORE_SERVER` or `EVALCORE_DB`, else `evalcore.duckdb` in the current folder. An address needs an
    API token: `token`, else `EVALCORE_TOKEN`. While a server on this machine holds a file, it makes each call.
    """

    def __init__(self, path: str | Path | None = None, *, token: str | None = None) -> None:
        self._remote: Client | None = None
        self._store: Store | None = None
        self._identify: Callable[[], Caller] | None = None
        self._met_server = self._closed = False
        if is_address(place := path or _configured_server()):
            from evalcore.api import client

            self._remote = client.Client.remote(str(place), token)
        elif token:
            raise InvalidInput("A token goes with a server's address, like https://example.org/evalcore.")
        else:
            self._store = Store.shared(database_path(path))

    @property
    def is_remote(self) -> bool:
        return self._remote is not None

    @property
    def store(self) -> Store:
        if self._store is None:
            raise NotAllowed(ON_THE_SERVER)
        return self._store

    @property
    def path(self) -> Path:
        return self.store.path

    def acting_as(self, cookie: str) -> Self:
        """The same project, limited to what a signed-in person may do and audited under their name. Do not close it."""

        def signed_in() -> Caller:
            if identity := identify(self.store, cookie):
                return identity
            raise NotAllowed("You are signed out. Open your link again.")

        return self._limited(signed_in)

    def acting_with(self, token: str) -> Self:
        """As `acting_as`, for the holder of an API token."""
        return self._limited(lambda: tokens.bearer(self.store, token))

    def _limited(self, identify: Callable[[], Caller]) -> Self:
        if self._identify or self._remote:
            raise NotAllowed(ON_THE_SERVER)
        limited = copy(self)
        limited._identify = identify
        return limited

    def perform(self, operation: operation[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        if self._closed:
            raise StorageFailure("This project has been closed.")
        if self._remote:
            return self._remote.call(operation, operation.named(args, kwargs))
        if self._identify:
            # Looked up at each call: a page's callbacks run before its role check, perhaps long after it was drawn.
            return self._run(self._identify(), operation, args, kwargs)

        def here_or_there() -> Any:
            if not self.store.connection.held and (address := local.find_server(self.path)):
                from evalcore.api.client import Client

                self._met_server = True
                with closing(Client.local(*address)) as server:
                    return server.call(operation, operation.named(args, kwargs))
            try:
                return self._run(_OWNER, operation, args, kwargs)
            finally:
                if self._met_server:  # it may be restarting, and will need the file
                    self.store.connection.release()

        return _patiently(here_or_there)

    def _run(self, actor: Caller, operation: operation[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        operation.who.require(actor)
        self.store.connection.open()
        if not isinstance(operation, action):
            return operation.call(self.store, actor, args, kwargs)
        with self.store.noting(audit.entry(actor.name, operation.name, operation.named(args, kwargs))):
            return operation.call(self.store, actor, args, kwargs)

    def judge(
        self, campaign: str, endpoint: str, model: str, limit: int | None = None, *, retry: bool = False,
        parallel: int = 4, per_minute: int | None = None, options: Mapping[str, Any] | None = None,
        progress: Progress = quietly,
    ) -> "Judged":  # fmt: skip
        """Have a model at an OpenAI-compatible endpoint judge a campaign. `judge_cost` says what that will take.

        Texts go from this process, with its `OPENAI_API_KEY`. Those that have been answered are not sent again, unless
        the reply was unusable and `retry` is set. `options` are further fields of each request.
        """
        from evalcore.judges.running import Sending, run_judge

        sending = Sending(self._identify is None, parallel, per_minute, options or {})
        return run_judge(self, campaign, endpoint, model, limit, retry, sending, progress)

    def restore(self, backup: str | Path, *, overwrite: bool = False) -> Path | None:
        """Put a backup in the database's place, while no server runs. Returns where the replaced one is kept."""
        source = Path(backup).expanduser().resolve()
        return restoring.restore(source, self.path, self._replacing("restore", backup=source), overwrite=overwrite)

    def recover(self) -> Path:
        """Carry on with a database whose write-ahead log is lost. Returns where it is kept as it was."""
        return restoring.recover(self.path, self._replacing("recover"))

    def _replacing(self, name: str, **details: object) -> restoring.Amend:
        """Lets go of the file, and returns what must be done to the one that takes its place."""
        if self._identify or self._remote:
            raise NotAllowed("A backup can only be restored on the server's machine.")
        self.store.connection.release()
        if self.store.connection.held:
            raise StorageFailure("A backup can only be restored while nothing else uses the database.")

        def amend(db: Session, revocations: Revocations) -> None:
            from evalcore.campaigns.roster.changes import follow_people

            for person_id in revoke_again(db, revocations):
                follow_people(db, person_id)
            audit.entry(_OWNER.name, name, details)(db)

        return amend

    @contextmanager
    def serving(self) -> Iterator[None]:
        """Hold the file, and make other processes' calls for them."""
        from evalcore.api.service import local_app

        if self._identify:
            raise NotAllowed(ON_THE_SERVER)

        def hold() -> None:
            if local.find_server(self.path):
                raise StorageFailure(f"Another server is already running on {self.path}.")
            self.store.write(lambda db: None)

        _patiently(hold)
        with local.listening(self.path, lambda key: local_app(self, _OWNER, key)):
            yield

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            (self._remote or self.store).close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()


def _configured_server() -> str | None:
    address = os.environ.get("EVALCORE_SERVER", "").strip()
    if address and os.environ.get("EVALCORE_DB"):
        raise InvalidInput("Both EVALCORE_SERVER and EVALCORE_DB are set. Unset one, or say which you mean.")
    if address and not is_address(address):
        raise InvalidInput("EVALCORE_SERVER must be a whole address, like https://example.org/evalcore.")
    return address or None


def _patiently(attempt: Callable[[], R]) -> R:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return attempt()
        except Busy:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)
