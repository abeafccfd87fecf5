"""Reads a list of names as people type or paste it."""

import re

from evalcore.people.enrolment import origin_of

_SEPARATORS = re.compile("[\n\r\t;\u061b\uff1b]")
_COMMAS = re.compile("[,\u060c\u3001\uff0c]")


def split_names(typed: str) -> list[str]:
    """Lines, tabs and semicolons stand between names. Commas do so only where there is none of those."""
    separators = _SEPARATORS if _SEPARATORS.search(typed.strip()) else _COMMAS
    names = (name.strip().strip(",").strip() for name in separators.split(typed))
    return [name for name in names if name]


def may_be_one_name(typed: str) -> bool:
    """Whether two names could be a surname and a given name, as in "Smith, John" but not in "U1, U2"."""
    names = split_names(typed)
    if len(names) != 2 or typed.count(",") != 1 or _SEPARATORS.search(typed.strip()):
        return False
    return origin_of(names[0]) == "named" and not all(" " in name for name in names)
