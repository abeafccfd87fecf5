"""Long work ends at its next report of progress, once its caller has left or the server is stopping."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

from evalcore.errors import Cancelled

stopping = Event()  # the whole process
_left: ContextVar[Event] = ContextVar("left")


@contextmanager
def until(left: Event) -> Iterator[None]:
    """Work in this block is wanted only until `left` is set."""
    token = _left.set(left)
    try:
        yield
    finally:
        _left.reset(token)


def check(left: Event | None = None) -> None:
    if stopping.is_set():
        raise Cancelled("The server is stopping. Try again when it is back.")
    if (left or _left.get(stopping)).is_set():
        raise Cancelled("The caller has left.")
