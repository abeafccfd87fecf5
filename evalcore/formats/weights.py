"""Weights for error types and severities that a preset lacks, by the rules of Google's Marot viewer."""

import re
from collections.abc import Iterable

from evalcore import protocols
from evalcore.protocols.base import Json
from evalcore.text import fold

SEVERITIES = {"minor": 1, "major": 5, "critical": 5, "trivial": 0.1, "neutral": 0, "undecided": 0}
# Matched against "severity:category". The first that matches wins over the severity's usual weight.
_PATTERNS = {"^minor:.*punctuation|^trivial:": 0.1, ":.*reinterpretation": 0, ":source": 0, "non.translation": 25}
# The published scores of 2020 and 2021 count every such error in full.
_FREE_SINCE_2022 = (":.*reinterpretation", ":source")


def with_severities(preset: str, errors: Iterable[Json]) -> Json:
    """The change to the preset's severities, if these errors need one. Any unknown severity is refused later."""
    known = protocols.from_preset(preset).settings.model_dump()["severities"]
    missing = ({fold(error["severity"]) for error in errors} & SEVERITIES.keys()) - {fold(s["name"]) for s in known}
    added = [{"name": name.capitalize(), "weight": SEVERITIES[name], "offered": False} for name in sorted(missing)]
    return {"severities": known + added} if added else {}


def scheme(preset: str, errors: Iterable[Json], *, list_all: bool = False) -> Json:
    """The changes that make an MQM preset weigh these errors as Marot does. `list_all` adds every type to it."""
    used = dict.fromkeys((error["type"][:200], error["severity"]) for error in errors)
    changes = with_severities(preset, [{"severity": severity} for _, severity in used])
    settings = protocols.from_preset(preset, changes).settings
    patterns = {p: weight for p, weight in _PATTERNS.items() if preset != "mqm-wmt21" or p not in _FREE_SINCE_2022}
    before = [kind.model_dump() for kind in settings.error_types]
    kinds = {fold(kind.name): kind.model_dump() for kind in settings.error_types}
    for name, typed in used:
        kind = settings.error_type(name)
        if list_all:
            kinds.setdefault(fold(kind.name), kind.model_dump())
        if fold(typed) in SEVERITIES.keys() & map(fold, settings.weights):
            severity, text = settings.severity(typed), fold(f"{typed}:{name}")
            weight = next((weight for p, weight in patterns.items() if re.search(p, text)), severity.weight)
            if weight != severity.weight and severity.name not in kind.weights:
                kinds.setdefault(fold(kind.name), kind.model_dump())["weights"][severity.name] = weight
    return changes | ({"error_types": list(kinds.values())} if list(kinds.values()) != before else {})
