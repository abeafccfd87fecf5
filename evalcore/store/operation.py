"""Turns a function whose first argument is the store into a method of `Project`.

Arguments and results are plain picklable values, so a call can be carried to the server that holds the file.
"""

from collections.abc import Callable
from functools import partial, update_wrapper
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


class action(operation[P, R]):
    """An operation by which a manager changes something."""
