"""Arguments for any operation, made from the names and types of its parameters, so that a new one needs no test."""

from collections.abc import Mapping, Sequence
from inspect import Parameter
from pathlib import Path
from typing import get_args, get_origin

import pandas as pd

from evalcore.api import parameters
from evalcore.formats.source import Upload
from evalcore.reports.query import Query
from evalcore.reports.tables import Table
from tests.support import table

VISIBLE = {
    "campaign": "pilot", "dataset": "news", "datasets": ["news"], "model": "alpha", "candidate": "alpha",
    "other": "beta", "baseline": "beta", "evaluator": "Bo", "evaluators": ["Cy"], "person": "Bo", "preset": "da",
    "attribute": "size", "key": "model", "segment": "s1", "segments": 50, "budget": 8,
    "metrics": ["chrf"], "like": "pilot",
}  # fmt: skip
# Further visible values, each tried by itself.
VARIED = {
    "key": ["campaign", "evaluator", "dataset"], "by": ["evaluator", "campaign"], "colleagues": [True],
    "pilot": ["pilot"], "campaign": ["pilot"], "metrics": [["bleu"]], "table": get_args(Table),
}  # fmt: skip


def hidden(word):
    """Values that name something of another campaign if `word` is SECRET, and otherwise nothing at all."""
    campaign, model = f"{word}round", f"{word}model"
    filters = {"model": model, "campaign": campaign, "dataset": f"{word}data", "evaluator": f"{word}person"}
    return {
        "campaign": [campaign, ["pilot", campaign]], "pilot": [campaign], "dataset": [f"{word}data"],
        "model": [model], "other": [model], "baseline": [model], "candidate": [model], "reference_models": [[model]],
        "evaluator": [f"{word}person"], "where": [{key: value} for key, value in filters.items()],
        "query": [Query.of(["pilot", campaign]), *(Query.of("pilot", where=dict([pair])) for pair in filters.items())],
    }  # fmt: skip


def _of_type(annotation):
    kind = get_origin(annotation) or annotation
    simple = {str: "x", int: 1, float: 1.0, bool: True, Path: Path("missing"), pd.DataFrame: table(2), bytes: b"x"}
    if kind in simple:
        return simple[kind]
    if kind is Query:
        return Query.of("pilot", pair=("alpha", "beta"), by=("model",))
    if kind is Upload:
        return Upload("news.csv", table(2).to_csv(index=False).encode())
    if isinstance(kind, type) and issubclass(kind, Mapping):
        return {}
    if isinstance(kind, type) and issubclass(list, kind) | issubclass(kind, Sequence):
        return []
    if type(None) in get_args(annotation) and not parameters.can_hold(annotation, Upload):
        return None
    if get_args(annotation):
        first = get_args(annotation)[0]
        return first if isinstance(first, str) else _of_type(first)
    return kind()


def required(operation, **known):
    """The least that the operation can be called with."""
    values = VISIBLE | known
    return {
        name: values[name] if name in values else _of_type(annotation)
        for name, annotation in parameters.annotations(operation).items()
        if operation.signature.parameters[name].default is Parameter.empty or name == "metrics"  # TER is slow
    }


def changed(operation, changes):
    """The least arguments, with one of them changed or added at a time."""
    names = [name for name in parameters.annotations(operation) if name in changes]
    return [required(operation) | {name: value} for name in names for value in changes[name]]
