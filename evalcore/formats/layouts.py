"""Structured input, as a source text and the layout that says how to draw it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from evalcore.errors import InvalidInput
from evalcore.formats import limits
from evalcore.protocols.base import Json

Drawn = tuple[str, Json]
_SLOT = re.compile(r"\s*([^\[\],]+)\[([^\[\]]*)\]\s*(?:,|$)")


def draw(kind: str, rows: Iterable[Sequence[tuple[str, Json]]], captions: Iterable[str] = ()) -> Drawn:
    """Each cell is its text and its own marks. The source reads well on its own, a row a line."""
    pieces: list[str] = []
    length = 0

    def place(before: str, text: str) -> Json:
        nonlocal length
        pieces.append(before * bool(pieces) + text)
        length += len(pieces[-1])
        return {"start": length - len(text), "end": length}

    between = ": " if kind == "attributes" else " | "
    placed = [place("\n", caption) for caption in captions if caption]
    cells = [[place(between if i else "\n", text) | marks for i, (text, marks) in enumerate(row)] for row in rows]
    return "".join(pieces), {"kind": kind, "captions": placed, "rows": cells}


def attributes(pairs: Iterable[tuple[str, str]]) -> Drawn:
    return draw("attributes", ([(name, {"header": True}), (value, {})] for name, value in pairs))


def triples(rows: Iterable[Sequence[str]]) -> Drawn:
    return draw("triples", ([(text, {}) for text in row] for row in rows))


def slots(text: str) -> Json | None:
    """The layout of E2E's `name[Blue Spice], area[riverside]`, or None if the text is anything else."""
    rows, end = [], 0
    while end < len(text) and (slot := _SLOT.match(text, end)):
        name, value = ({"start": slot.start(group), "end": slot.end(group)} for group in (1, 2))
        rows.append([name | {"header": True}, value])
        end = slot.end()
    return {"kind": "attributes", "captions": [], "rows": rows} if rows and end == len(text) else None


def record(value: Any) -> Drawn:
    """Any JSON value: triples if it is a list of them, else an attribute for each leaf."""
    if isinstance(value, list):
        rows = [entry.split(" | ") if isinstance(entry, str) else entry for entry in value]
        if all(isinstance(row, list) and len(row) == 3 and all(isinstance(c, str) for c in row) for row in rows):
            return triples(rows)
    return attributes(_leaves(value, []))


def _leaves(value: Any, path: list[str]) -> Iterator[tuple[str, str]]:
    if len(path) > limits.NESTING:
        raise InvalidInput(f"The record is nested too deeply. The limit is {limits.NESTING} levels.")
    if isinstance(value, list) and not any(isinstance(entry, list | dict) for entry in value):
        value = ", ".join(_word(entry) for entry in value if entry is not None)
    if isinstance(value, list | dict):
        for name, entry in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _leaves(entry, [*path, str(name)])
    elif value not in (None, ""):
        yield " › ".join(path), _word(value)


def _word(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
