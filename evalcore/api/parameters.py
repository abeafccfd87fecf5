"""What an operation's annotations say about its parameters. Client and server both go by them."""

import dataclasses
from collections.abc import Iterator
from functools import cache
from inspect import unwrap
from pathlib import PurePath
from types import SimpleNamespace
from typing import Any, get_args, get_origin, get_type_hints

import pandas as pd
from pydantic import BaseModel

from evalcore.store.operation import operation

# A module may import pandas for type checking alone.
_ALWAYS_KNOWN = {"pd": pd}


@cache
def annotations(of: operation[..., Any]) -> dict[str, Any]:
    """The type of each parameter that a caller can send. `progress` is a callback, and travels the other way."""
    _, *parameters = of.signature.parameters.values()
    written = {parameter.name: parameter.annotation for parameter in parameters if parameter.name != "progress"}
    return get_type_hints(SimpleNamespace(__annotations__=written), unwrap(of.function).__globals__, _ALWAYS_KNOWN)


def fields(kind: Any) -> dict[str, Any]:
    """The types of a record's fields. Any other type has none."""
    if not isinstance(kind, type):
        return {}
    if issubclass(kind, BaseModel):
        return {name: field.annotation for name, field in kind.model_fields.items()}
    is_record = dataclasses.is_dataclass(kind) or hasattr(kind, "_fields")
    return get_type_hints(kind, localns=_ALWAYS_KNOWN) if is_record else {}


def _classes(annotation: Any, seen: set[type]) -> Iterator[type]:
    kind = get_origin(annotation) or annotation
    inner = list(get_args(annotation))
    if isinstance(kind, type) and kind not in seen:
        seen.add(kind)
        inner += fields(kind).values()
        yield kind
    for each in inner:
        yield from _classes(each, seen)


def can_hold(annotation: Any, *kinds: type) -> bool:
    """Whether a value of this type can hold one of these, at any depth."""
    return any(issubclass(found, kinds) for found in _classes(annotation, set()))


@cache
def paths(of: operation[..., Any]) -> frozenset[str]:
    """The parameters that can name a file. In these a string stands for a path too."""
    return frozenset(name for name, annotation in annotations(of).items() if can_hold(annotation, PurePath))


@cache
def takes_uploads(of: operation[..., Any]) -> bool:
    read = (annotation for name, annotation in annotations(of).items() if name != of.writes)
    return any(can_hold(annotation, PurePath, bytes, pd.DataFrame) for annotation in read)
