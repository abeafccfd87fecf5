"""The JSON API on a Unix socket, for commands and notebooks beside the server that holds the database.

A caller here has the owner's rights, so no URL leads to the socket. It needs a key, which lies beside the database
in a file that only its owner can read.
"""

import json
import os
import secrets
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import TYPE_CHECKING, NamedTuple

from evalcore.store.copying import OWNER_ONLY

if TYPE_CHECKING:
    from starlette.types import ASGIApp

_own_keys: set[str] = set()


class Address(NamedTuple):
    socket: str
    key: str


def _key_file(database: Path) -> Path:
    return database.with_name(f"{database.name}.key")


def find_server(database: Path) -> Address | None:
    """Where the database's server listens, if another process runs one."""
    try:
        address = Address(**json.loads(_key_file(database).read_bytes()))
        # In a shared folder, anyone could leave a key file or a socket of their own.
        owners = {file.stat().st_uid for file in (database, _key_file(database), Path(address.socket))}
        if len(owners) > 1 or address.key in _own_keys:
            return None
        with socket.socket(socket.AF_UNIX) as probe:
            probe.connect(address.socket)
    except (OSError, ValueError, TypeError):  # there is none, or it was killed
        return None
    return address


@contextmanager
def listening(database: Path, app_for: Callable[[str], "ASGIApp"]) -> Iterator[None]:
    """Serve the app that `app_for` makes of a key, during the block. Only the database's holder may do so."""
    import uvicorn

    key = secrets.token_hex(32)
    _own_keys.add(key)
    settings = uvicorn.Config(
        app_for(key), lifespan="off", ws="none", log_config=None, access_log=False, timeout_graceful_shutdown=5
    )
    server = uvicorn.Server(settings)
    with ExitStack() as cleanup:
        listener = _listen(database, cleanup)
        thread = Thread(target=server.run, args=([listener],), name="evalcore-local-api", daemon=True)
        _key_file(database).unlink(missing_ok=True)
        with os.fdopen(os.open(_key_file(database), os.O_WRONLY | os.O_CREAT | os.O_EXCL, OWNER_ONLY), "w") as file:
            json.dump(Address(listener.getsockname(), key)._asdict(), file)
        thread.start()
        try:
            yield
        finally:
            _key_file(database).unlink(missing_ok=True)
            server.should_exit = True
            thread.join(10)


def _listen(database: Path, cleanup: ExitStack) -> socket.socket:
    listener = cleanup.enter_context(socket.socket(socket.AF_UNIX))
    path = database.with_name(f"{database.name}.sock")
    path.unlink(missing_ok=True)
    try:
        listener.bind(str(path))
    except OSError:  # a socket's path holds about 100 bytes
        path = Path(cleanup.enter_context(TemporaryDirectory(prefix="evalcore-")), "api.sock")
        listener.bind(str(path))
    cleanup.callback(path.unlink, missing_ok=True)
    path.chmod(OWNER_ONLY)
    listener.listen()
    return listener
