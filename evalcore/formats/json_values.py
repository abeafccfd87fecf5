"""JSON and JSON Lines. Numbers stay as they were written, so an id such as 1.10 survives."""

import json
import re
from typing import Any

from evalcore.errors import InvalidInput
from evalcore.formats import limits

_SPACE = re.compile(r"\s*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        names = [name for name, _ in pairs]
        twice = next(name for name, kept in zip(names, [*found, None], strict=False) if name != kept)
        raise InvalidInput(f"An object has the key '{twice}' twice. Keep one.")
    return found


_DECODER = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=lambda _: None, object_pairs_hook=_unique, strict=False
)


def read(text: str) -> list[tuple[int, Any]]:
    """Each top-level value, with the line that it starts on."""
    values, line, start, end = [], 1, 0, 0
    while (following := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, start = line + text.count("\n", start, following), following
        try:
            value, end = _DECODER.raw_decode(text, start)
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


def records(values: list[tuple[int, Any]]) -> list[tuple[int, Any]]:
    """The rows: one a line, or a list, or the only list of objects in a wrapper such as {"data": […]}."""
    if len(values) != 1:
        return values
    whole = values[0][1]
    if isinstance(whole, dict):
        lists = [value for value in whole.values() if isinstance(value, list) and value and isinstance(value[0], dict)]
        whole = lists[0] if len(lists) == 1 else [whole]
    return list(enumerate(whole, 1)) if isinstance(whole, list) else values
