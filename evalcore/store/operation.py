"""Turns a function whose first argument is the store into a method of `Project`.

Arguments and results are plain picklable values, so a call can be carried to the server that holds the file.
"""

import inspect
from collections.abc import Callable, Mapping
from functools import partial, update_wrapper
from pathlib import Path
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, cast

from evalcore.store.database import Store
from evalcore.store.permissions import Caller, ConfinedCall, Permission, is_confined

P = ParamSpec("P")
R = TypeVar("R")

# Told the share done (0 to 1) and what is happening. Always passed as the keyword `progress`.
Progress = Callable[[float, str], object]


def quietly(share: float, doing: str) -> None:
    """The default `Progress`."""


class Operations:
    """The base of each package's `api.py`."""

    def perform(self, operation: "operation[..., Any]", /, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError


class operation(Generic[P, R]):
    def __init__(self, function: Callable[Concatenate[Store, P], R], who: Permission) -> None:
        self.function, self.who = function, who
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

    def anchored(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """The arguments, with each string that stands for a `Path` made absolute, for use in another folder."""
        bound = self.signature.bind(None, *args, **kwargs)
        for name, value in bound.arguments.items():
            if "Path" in str(bound.signature.parameters[name].annotation):
                bound.arguments[name] = _absolute(value)
        return bound.args[1:], bound.kwargs


def _absolute(value: object) -> object:
    if isinstance(value, Mapping):
        return {key: _absolute(inner) for key, inner in value.items()}
    if type(value) in (list, tuple):
        return [_absolute(inner) for inner in cast(list[object], value)]
    return Path(value).absolute() if isinstance(value, str) else value


class action(operation[P, R]):
    """An operation that changes something. It goes into the audit log."""
