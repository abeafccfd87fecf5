"""Reuses a result until the next commit, so that live pages cost nothing while nothing changes."""

import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from threading import Lock
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

import pandas as pd

from evalcore.store.database import Store

P = ParamSpec("P")
R = TypeVar("R")
_KEPT = 16

_since: ContextVar[float] = ContextVar("since", default=float("inf"))
_used: ContextVar[list["_Entry"]] = ContextVar("used")


class _Entry(NamedTuple):
    version: int
    edition: int
    begun: float
    result: Any

    def holds(self, store: Store) -> bool:
        return self.version == store.version or (self.edition == store.edition and self.begun >= _since.get())


@contextmanager
def sharing(seconds: float) -> Iterator[None]:
    """Also reuse what was begun in the present stretch of so many seconds, if only judgments have come since.

    Judgments can arrive faster than a dashboard is drawn. Without this, every viewer and every part of a page would
    compute the same figures again.
    """
    token = _since.set(time.monotonic() // seconds * seconds)
    try:
        yield
    finally:
        _since.reset(token)


def _computed(store: Store, compute: Callable[[], Any]) -> _Entry:
    """A result is as old as the oldest one that it was built on."""
    used = [_Entry(store.version, store.edition, time.monotonic(), None)]
    token = _used.set(used)
    try:
        result = compute()
    finally:
        _used.reset(token)
    return min(used, key=lambda entry: (entry.version, -entry.begun))._replace(result=result)


def cached(function: Callable[Concatenate[Store, P], R]) -> Callable[Concatenate[Store, P], R]:
    """Arguments are compared by their `repr`. A frame comes back as a copy; other results must not be changed."""
    by_store: WeakKeyDictionary[Store, OrderedDict[str, _Entry]] = WeakKeyDictionary()
    # Viewers who ask at the same moment wait for one computation.
    lock = Lock()

    @wraps(function)
    def remember(store: Store, /, *args: P.args, **kwargs: P.kwargs) -> R:
        key = repr((args, kwargs))
        with lock:
            entries = by_store.setdefault(store, OrderedDict())
            if key not in entries or not entries[key].holds(store):
                for stale in [name for name, entry in entries.items() if not entry.holds(store)]:
                    del entries[stale]
                entries[key] = _computed(store, lambda: function(store, *args, **kwargs))
                if len(entries) > _KEPT:
                    entries.popitem(last=False)
            entry = entries[key]
        _used.get([]).append(entry)
        result: R = entry.result
        return result.copy(deep=False) if isinstance(result, pd.DataFrame) else result

    return remember
