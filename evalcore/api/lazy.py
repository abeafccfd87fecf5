"""The base of `Project`, which loads most operations on first use.

A server that only evaluators visit then never loads the reports, the metrics and their libraries. Type checkers,
`dir` and `help` see every operation.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evalcore.campaigns.entry.api import EntryOperations
from evalcore.campaigns.roster.api import PeopleOperations
from evalcore.campaigns.session.api import SessionOperations
from evalcore.people.api import AccessOperations


def every_operation() -> dict[str, Any]:
    found: dict[str, Any] = import_module("evalcore.api.operations").OPERATIONS
    return found


class _Loading(type):
    def _load(cls) -> None:
        for name, operation in every_operation().items():
            setattr(_Lazy, name, operation)

    def __getattr__(cls, name: str) -> Any:
        if not name.startswith("_"):
            cls._load()
        return type.__getattribute__(cls, name)

    def __dir__(cls) -> list[str]:
        cls._load()
        return list(super().__dir__())


class _Lazy(EntryOperations, PeopleOperations, SessionOperations, AccessOperations, metaclass=_Loading):
    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_"):
            type(self)._load()
        return object.__getattribute__(self, name)

    def __dir__(self) -> list[str]:
        type(self)._load()
        return list(super().__dir__())


if TYPE_CHECKING:
    from evalcore.api.operations import AllOperations as LazyOperations
else:
    LazyOperations = _Lazy

__all__ = ["LazyOperations", "every_operation"]
