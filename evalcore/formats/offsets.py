"""Spans as other tools give them. Browsers count UTF-16 units, in which an emoji takes two; Evalcore counts one."""

import re

from evalcore.protocols.base import Json


def from_utf16(text: str, units: int) -> int:
    """How many characters begin within the first so many units."""
    return len(text.encode("utf-16-le")[: 2 * units].decode("utf-16-le", "replace"))


def between(text: str | None, first: int | str | None, last: int | str | None) -> Json:
    """A span from its first and last UTF-16 unit. A word such as "missing", or a place past the end, marks no words."""
    if not isinstance(first, int) or not isinstance(last, int):
        return {"start": 0, "end": 0}
    first, last = sorted((max(0, first), max(0, last)))
    if text is None:
        return {"start": first, "end": last + 1}
    if first >= len(text.encode("utf-16-le")) // 2:
        return {"start": 0, "end": 0}
    return {"start": from_utf16(text, first + 1) - 1, "end": from_utf16(text, last + 1)}


def quoting(text: str, start: int, quoted: str) -> Json | None:
    """A span from its words and its start, which tools count in either way. None if the text lacks the words."""
    start = max(0, start)
    exact = (place for place in (start, from_utf16(text, start)) if text[place : place + len(quoted)] == quoted)
    if (place := next(exact, None)) is not None:
        return {"start": place, "end": place + len(quoted)}
    if len(quoted) > len(text):
        return None
    # A model's labels may differ from the text in case, and a tool may have counted after changing line ends.
    found = min(re.finditer(re.escape(quoted), text, re.IGNORECASE), key=lambda m: abs(m.start() - start), default=None)
    return {"start": found.start(), "end": found.end()} if found else None
