"""JSON and JSON Lines. Numbers stay as they were written, so an id such as 1.10 survives."""

import json
import re
from functools import partial
from itertools import chain
from typing import Any

from evalcore.errors import InvalidInput, listing
from evalcore.formats import limits

_SPACE = re.compile(r"\s*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def _unique(seen: dict[str, str], pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Keeps one copy of each name and text, which a long file gives again in row after row."""
    if len(seen) > 100_000:  # more no longer fit the processor's cache
        seen.clear()
    first = seen.setdefault
    found = {first(name, name): first(cell, cell) if type(cell) is str else cell for name, cell in pairs}
    if len(found) < len(pairs):
        names = [name for name, _ in pairs]
        twice = next(name for name, kept in zip(names, [*found, None], strict=False) if name != kept)
        raise InvalidInput(f"An object has the key '{twice}' twice. Keep one.")
    return found


def read(text: str) -> list[tuple[int, Any]]:
    """Each top-level value, with the line that it starts on."""
    unique = partial(_unique, {})
    decoder = json.JSONDecoder(
        parse_float=str, parse_int=str, parse_constant=lambda _: None, object_pairs_hook=unique, strict=False
    )
    values, line, start, end = [], 1, 0, 0
    while (following := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, start = line + text.count("\n", start, following), following
        try:
            value, end = decoder.raw_decode(text, start)
            if _SURROGATE.search(text, start, end):
                json.dumps(value, ensure_ascii=False).encode()
        except json.JSONDecodeError as error:
            raise InvalidInput(f"Line {error.lineno}, column {error.colno} is not valid JSON: {error.msg}.") from None
        except RecursionError:
            raise InvalidInput(f"Line {line} is nested too deeply. The limit is {limits.NESTING} levels.") from None
        except UnicodeEncodeError:
            raise InvalidInput(f"Line {line} has half of a character (a lone \\ud… escape). Remove it.") from None
        values.append((line, value))
        limits.check(len(values), limits.ROWS, "rows")
    return values


def _from_columns(whole: dict[str, Any]) -> list[dict[str, Any]]:
    """A list for each column or, as pandas writes by default, an object of its cells by row number."""
    if all(isinstance(cells, dict) and all(map(str.isdecimal, cells)) for cells in whole.values()):
        numbers = dict.fromkeys(chain.from_iterable(whole.values()))
        limits.check(len(numbers) * len(whole), limits.CELLS, "cells")
        return [{name: cells.get(number) for name, cells in whole.items()} for number in numbers]
    if not all(isinstance(cells, list) for cells in whole.values()):
        return []
    if len({len(cells) for cells in whole.values()}) > 1:
        lengths = listing(f"{name} has {len(cells)}" for name, cells in whole.items())
        raise InvalidInput(f"Its lists differ in length: {lengths}. Give each one entry for each segment.")
    return [dict(zip(whole, cells, strict=True)) for cells in zip(*whole.values(), strict=True)]


def records(values: list[tuple[int, Any]]) -> list[tuple[int, Any]]:
    """The rows: one a line, or a list, or the only list of objects in a wrapper such as {"data": […]}, or columns."""
    if len(values) != 1:
        return values
    whole = values[0][1]
    if isinstance(whole, dict):
        lists = [value for value in whole.values() if isinstance(value, list) and value and isinstance(value[0], dict)]
        whole = lists[0] if len(lists) == 1 else _from_columns(whole) or [whole]
    return list(enumerate(whole, 1)) if isinstance(whole, list) else values
