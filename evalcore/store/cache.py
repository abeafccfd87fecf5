"""Reuses a result until the next commit, so that live pages cost nothing while nothing changes."""

from collections import OrderedDict
from collections.abc import Callable
from functools import wraps
from threading import Lock
from typing import Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

import pandas as pd

from evalcore.store.database import Store

P = ParamSpec("P")
R = TypeVar("R")
_KEPT = 16


def cached(function: Callable[Concatenate[Store, P], R]) -> Callable[Concatenate[Store, P], R]:
    """Arguments are compared by their `repr`. A frame comes back as a copy; other results must not be changed."""
    by_store: WeakKeyDictionary[Store, tuple[int, OrderedDict[str, R]]] = WeakKeyDictionary()
    # Viewers who ask at the same moment wait for one computation.
    lock = Lock()

    @wraps(function)
    def remember(store: Store, /, *args: P.args, **kwargs: P.kwargs) -> R:
        key = repr((args, kwargs))
        with lock:
            version, results = by_store.get(store, (-1, OrderedDict()))
            if version != store.version:
                results = OrderedDict()
                by_store[store] = (store.version, results)
            if key not in results:
                results[key] = function(store, *args, **kwargs)
                if len(results) > _KEPT:
                    results.popitem(last=False)
            result = results[key]
        return result.copy(deep=False) if isinstance(result, pd.DataFrame) else result

    return remember
