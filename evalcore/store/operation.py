"""Turns a function whose first argument is the store into a method of `Project`.

Arguments and results are values that `api/values.py` can write as JSON, so that a server can make the call.
"""

import inspect
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial, update_wrapper
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, cast

from evalcore.store import cancelling
from evalcore.store.database import Store
from evalcore.store.permissions import Caller, ConfinedCall, Permission, is_confined
from evalcore.store.precedence import give_way

P = ParamSpec("P")
R = TypeVar("R")

# Told the share done (0 to 1) and what is happening. Always passed as the keyword `progress`.
Progress = Callable[[float, str], object]

# Who called the operation that is running on this thread.
current_caller: ContextVar[Caller] = ContextVar("current_caller")


def quietly(share: float, doing: str) -> None:
    """The default `Progress`. It shows nothing, but ends work that is no longer wanted."""
    cancelling.check()


class Operations:
    """The base of each package's `api.py`."""

    def perform(self, operation: "operation[..., Any]", /, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError


class operation(Generic[P, R]):
    def __init__(
        self, function: Callable[Concatenate[Store, P], R], who: Permission, *, writes: str | None = None
    ) -> None:
        """`writes` names the parameter, if any, that gives a file to write. A remote caller is sent that file."""
        self.function, self.who, self.writes = function, who, writes
        self.signature = inspect.signature(function)
        if missing := set(who.parameters).difference(self.signature.parameters):
            raise TypeError(f"The permission of {function.__name__} reads '{min(missing)}', which it does not take.")

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, project: Operations, owner: type | None = None) -> Callable[P, R]:
        if project is None:
            return self.function
        return cast(Callable[P, R], update_wrapper(partial(project.perform, self), self.function))

    def call(self, store: Store, caller: Caller, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Make the call, within what the caller may see."""
        self.who.require(caller)
        give_way()
        token = current_caller.set(caller)
        try:
            return self._within_permission(store, caller, args, kwargs)
        finally:
            current_caller.reset(token)

    def _within_permission(self, store: Store, caller: Caller, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        function: Callable[..., R] = self.function
        if self.who.confine is None or not is_confined(caller):
            return function(store, *args, **kwargs)
        bound = self.signature.bind(store, *args, **kwargs)
        bound.apply_defaults()
        return self.who.confine(
            ConfinedCall(store, caller, bound.arguments, lambda: function(*bound.args, **bound.kwargs))
        )

    def named(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        _, *given = self.signature.bind(None, *args, **kwargs).arguments.items()
        return dict(given)


class action(operation[P, R]):
    """An operation that changes something. It goes into the audit log."""
