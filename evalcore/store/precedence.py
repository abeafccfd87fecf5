"""Lets an evaluator's request pass ahead of dashboards and API calls.

A save gives up the interpreter and its core dozens of times. Beside a busy thread it has to win them back each time.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

# A request that takes longer is held up by something else, perhaps by the very thread that is waiting for it.
PATIENCE_SECONDS = 0.04

_under_way: dict[Event, float] = {}  # each request's end, and when it began
_can_wait = ContextVar("can_wait", default=False)


@contextmanager
def urgent() -> Iterator[None]:
    ended = Event()
    _under_way[ended] = time.monotonic()
    try:
        yield
    finally:
        del _under_way[ended]
        ended.set()


@contextmanager
def unhurried() -> Iterator[None]:
    """In this block, `give_way` waits. Anywhere else it does nothing."""
    token = _can_wait.set(True)
    try:
        yield
    finally:
        _can_wait.reset(token)


def give_way() -> None:
    """Call this before each piece of heavy work. However many requests keep coming, it returns within its patience."""
    arrived = time.monotonic()
    while _can_wait.get() and (waiting := _under_way.copy()):
        ended, begun = waiting.popitem()
        left = min(begun, arrived) + PATIENCE_SECONDS - time.monotonic()
        if left <= 0 or not ended.wait(left):
            return
