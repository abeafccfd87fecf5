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
from evalcore.store.precedence import give_way

P = ParamSpec("P")
R = TypeVar("R")
_KEPT, _KEPT_BY_ROUND = 16, 512

_since: ContextVar[float] = ContextVar("since", default=float("inf"))
_used: ContextVar[list["_Entry"]] = ContextVar("used")


class _Entry(NamedTuple):
    version: int
    edition: int
    begun: float
    result: Any = None
    campaign_id: int | None = None  # the only one whose answers and assignments it rests on

    @classmethod
    def of_now(cls, store: Store) -> "_Entry":
        return cls(store.version, store.edition, time.monotonic())

    def is_current(self, store: Store) -> bool:
        return store.is_unchanged(self.campaign_id, self.version) if self.campaign_id else self.version == store.version

    def holds(self, store: Store) -> bool:
        return self.is_current(store) or (self.edition == store.edition and self.begun >= _since.get())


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
    used = [_Entry.of_now(store)]
    token = _used.set(used)
    try:
        give_way()
        result = compute()
        give_way()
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
    return _remembering(function, _KEPT, by_round=False)


def cached_by_round(function: Callable[Concatenate[Store, str, P], R]) -> Callable[Concatenate[Store, str, P], R]:
    """For a small result about the campaign that the first argument names. Work on other campaigns leaves it standing.

    A team gathers many rounds, and pages that list them all are refreshed while only the latest is being judged.
    """
    return _remembering(function, _KEPT_BY_ROUND, by_round=True)


def _remembering(
    function: Callable[Concatenate[Store, P], R], most: int, *, by_round: bool
) -> Callable[Concatenate[Store, P], R]:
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
            if len(slots) > most:
                slots.popitem(last=False)
        with slot.lock:
            entry = slot.entry
            if entry is None or not entry.holds(store):
                entry = _computed(store, lambda: function(store, *args, **kwargs))
                entry = slot.entry = entry._replace(campaign_id=_campaign_ids(store).get(args[0]) if by_round else None)
        now = _Entry.of_now(store)
        _used.get([]).append(now if entry.is_current(store) else entry)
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


@lasting
def _campaign_ids(store: Store) -> dict[object, int]:
    with store.read() as db:
        return dict(db.rows("SELECT name, id FROM campaigns"))
