"""Reuses a result until the next commit, so that live pages cost nothing while nothing changes."""

import time
from collections import OrderedDict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from threading import Lock
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

import pandas as pd
from pydantic import BaseModel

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


def lingering(seconds: float) -> AbstractContextManager[None]:
    """Within `sharing`, share for this long instead. A caller who is not sharing still gets the present figures."""
    return sharing(seconds) if _since.get() < float("inf") else nullcontext()


def _computed(store: Store, compute: Callable[[], Any]) -> _Entry:
    """A result is as old as the oldest one that it was built on."""
    used = [_Entry(store.version, store.edition, time.monotonic(), None)]
    token = _used.set(used)
    try:
        result = compute()
    finally:
        _used.reset(token)
    return min(used, key=lambda entry: (entry.version, -entry.begun))._replace(result=result)


def _key(value: object) -> Hashable:
    """By content. A `repr` would not do: a long array leaves its middle out."""
    if isinstance(value, BaseModel):
        return type(value), _key(dict(value))
    if isinstance(value, Mapping):
        return Mapping, tuple((name, _key(inner)) for name, inner in value.items())
    if isinstance(value, Collection) and not isinstance(value, str | bytes):
        return Collection, tuple(map(_key, value))
    return type(value), value


@dataclass
class _Slot:
    # Viewers who ask at the same moment wait for one computation, and nobody waits for a different one.
    lock: Lock = field(default_factory=Lock)
    entry: _Entry | None = None


def cached(function: Callable[Concatenate[Store, P], R]) -> Callable[Concatenate[Store, P], R]:
    """A frame comes back as a copy; other results must not be changed."""
    by_store: WeakKeyDictionary[Store, OrderedDict[Hashable, _Slot]] = WeakKeyDictionary()
    finding = Lock()

    @wraps(function)
    def remember(store: Store, /, *args: P.args, **kwargs: P.kwargs) -> R:
        key = _key((args, kwargs))
        with finding:
            slots = by_store.setdefault(store, OrderedDict())
            for stale in [name for name, slot in slots.items() if slot.entry and not slot.entry.holds(store)]:
                del slots[stale]
            slot = slots.setdefault(key, _Slot())
            if len(slots) > _KEPT:
                slots.popitem(last=False)
        with slot.lock:
            entry = slot.entry
            if entry is None or not entry.holds(store):
                entry = slot.entry = _computed(store, lambda: function(store, *args, **kwargs))
        _used.get([]).append(entry)
        result: R = entry.result
        return result.copy(deep=False) if isinstance(result, pd.DataFrame) else result

    return remember


def lasting(function: Callable[Concatenate[Store, P], R]) -> Callable[Concatenate[Store, P], R]:
    """For what no answer or assignment bears on: it is kept until the store's `layout` moves. Do not change it."""
    by_store: WeakKeyDictionary[Store, tuple[float, OrderedDict[Hashable, R]]] = WeakKeyDictionary()
    finding = Lock()

    @wraps(function)
    def remember(store: Store, /, *args: P.args, **kwargs: P.kwargs) -> R:
        key, layout = _key((args, kwargs)), store.layout
        with finding:
            if store not in by_store or by_store[store][0] != layout:
                by_store[store] = layout, OrderedDict()
            results = by_store[store][1]
            if key in results:
                results.move_to_end(key)
                return results[key]
        result = function(store, *args, **kwargs)
        with finding:
            results[key] = result
            if len(results) > _KEPT:
                results.popitem(last=False)
        return result

    return remember
