"""Carries calls from other processes to the server that holds the file.

The channel is a Unix socket, so no URL leads to it. Both ends prove that they know a key, which lies beside the
database in a file that only its owner can read.
"""

import io
import json
import logging
import os
import pickle
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, Listener, answer_challenge, deliver_challenge
from pathlib import Path
from threading import Event, Thread
from typing import Any, NamedTuple

from evalcore.errors import EvalcoreError, StorageFailure
from evalcore.store.copying import OWNER_ONLY

_own_keys: set[str] = set()


class Call(NamedTuple):
    name: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


def _rebuilt(kind: type[EvalcoreError], args: tuple[Any, ...]) -> EvalcoreError:
    return kind.__new__(kind, *args)


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Path):  # the two processes have different current folders
            return Path, (str(value.absolute()),)
        if isinstance(value, EvalcoreError):  # whatever its __init__ takes
            return _rebuilt, (type(value), value.args), vars(value)
        return NotImplemented


def _send(line: Connection, *message: object) -> None:
    buffer = io.BytesIO()
    _Pickler(buffer, pickle.HIGHEST_PROTOCOL).dump(message)
    line.send_bytes(buffer.getbuffer())


def _key_file(database: Path) -> Path:
    return database.with_name(f"{database.name}.key")


def knock(database: Path) -> Connection | None:
    """A line to the database's server, if another process runs one."""
    try:
        # In a shared folder, anyone could leave a key file that leads to a socket of their own.
        if _key_file(database).stat().st_uid != database.stat().st_uid:
            return None
        address, key = json.loads(_key_file(database).read_bytes())
        return None if key in _own_keys else Client(address, authkey=key.encode())
    except (OSError, EOFError, ValueError, AuthenticationError):  # left by a server that was killed
        return None


def carry(line: Connection, call: Call) -> Any:
    """Have the server make a call; report its progress, and return its result or raise its error."""
    progress = call.kwargs.get("progress")
    with line:
        with _hang_up_explained():
            _send(line, call._replace(kwargs=call.kwargs | ({"progress": True} if progress else {})))
        while True:
            with _hang_up_explained():
                kind, value = line.recv()
            if kind == "result":
                return value
            if kind == "error":
                raise value
            if progress:
                progress(*value)


@contextmanager
def _hang_up_explained() -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError):
        raise StorageFailure("The server stopped before it answered. Check what was done, then try again.") from None


@contextmanager
def opened(database: Path, perform: Callable[[Call], Any]) -> Iterator[None]:
    """Answer calls during the block. Only the process that holds the database may do so."""
    key, closing = secrets.token_hex(32), Event()
    _own_keys.add(key)
    with _listen(database) as listener:
        _key_file(database).unlink(missing_ok=True)
        with os.fdopen(os.open(_key_file(database), os.O_WRONLY | os.O_CREAT | os.O_EXCL, OWNER_ONLY), "w") as file:
            json.dump([listener.address, key], file)

        def accept() -> None:
            while not closing.is_set():
                with suppress(OSError):
                    Thread(target=_answer, args=(listener.accept(), key.encode(), perform), daemon=True).start()

        Thread(target=accept, name="evalcore-door", daemon=True).start()
        try:
            yield
        finally:
            _key_file(database).unlink(missing_ok=True)
            closing.set()
            with suppress(OSError):  # wakes the thread
                Client(listener.address).close()


def _listen(database: Path) -> Listener:
    beside = database.with_name(f"{database.name}.sock")
    beside.unlink(missing_ok=True)
    try:
        listener = Listener(str(beside), backlog=64)
    except OSError:  # a socket's path holds about 100 bytes; without one, Python picks a private temporary folder
        return Listener(backlog=64)
    beside.chmod(OWNER_ONLY)
    return listener


def _answer(line: Connection, key: bytes, perform: Callable[[Call], Any]) -> None:
    # A caller that hangs up ends its call at the next report of progress, as Ctrl-C would without a server.
    with line, suppress(OSError, EOFError, AuthenticationError):
        deliver_challenge(line, key)
        answer_challenge(line, key)
        request = line.recv_bytes()
        try:
            (call,) = pickle.loads(request)
            if call.kwargs.get("progress"):
                call.kwargs["progress"] = lambda *report: _send(line, "progress", report)
            _send(line, "result", perform(call))
        except Exception as error:
            if not isinstance(error, EvalcoreError | OSError):
                logging.getLogger(__name__).exception("A call from another process failed")
            _send(line, "error", error)
