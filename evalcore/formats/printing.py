"""A table as the command line prints it."""

import re

import pandas as pd
from rich.cells import cell_len

from evalcore.formats.table_writers import csv_text, numeric, objects, rounded, to_json, with_header

# Control characters move the cursor or start an escape, and these marks turn the rest of a line around.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_WIDEST = 100  # a longer cell pushes its own row out, and pads no other


def as_json(table: pd.DataFrame) -> str:
    return to_json(list(objects(table)), indent=1) + "\n"


as_csv = csv_text


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def as_text(table: pd.DataFrame) -> str:
    if table.empty:
        return "No rows.\n"
    lines = [[printable(rounded(value)) for value in row] for row in with_header(table)]
    widths = [min(_WIDEST, max(map(cell_len, column))) for column in zip(*lines, strict=True)]
    sides = numeric(table)
    return "".join("  ".join(map(_padded, line, widths, sides)).rstrip() + "\n" for line in lines)


def _padded(text: str, width: int, right: bool) -> str:
    room = " " * (width - cell_len(text))
    if _RIGHT_TO_LEFT.search(text):  # isolated, or a terminal would swap it with the numbers beside it
        text = f"\u2068{text}\u2069"
    return room + text if right else text + room
