"""Turns a function whose first argument is the store into a method of `Project`.

Arguments and results are plain picklable values, so a call can be carried to the server that holds the file.
"""

import inspect
from collections.abc import Callable, Mapping
from functools import partial, update_wrapper
from pathlib import Path
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, cast

from evalcore.store.database import Store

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
    def __init__(self, function: Callable[Concatenate[Store, P], R]) -> None:
        self.function = function

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, project: Operations, owner: type | None = None) -> Callable[P, R]:
        if project is None:
            return self.function
        return cast(Callable[P, R], update_wrapper(partial(project.perform, self), self.function))

    def named(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        _, *given = inspect.signature(self.function).bind(None, *args, **kwargs).arguments.items()
        return dict(given)

    def anchored(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """The arguments, with each string that stands for a `Path` made absolute, for use in another folder."""
        bound = inspect.signature(self.function).bind(None, *args, **kwargs)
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


class confidential(operation[P, R]):
    """An operation that viewers are refused, such as one that reads links."""


class action(confidential[P, R]):
    """An operation by which a manager changes something. It goes into the audit log."""
