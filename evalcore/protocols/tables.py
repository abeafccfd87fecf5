"""A protocol's judgments as a plain table. Each protocol's folder has a `table.py` that exports `TABLE`."""

import math
import re
import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import ClassVar, NamedTuple

from evalcore.errors import InvalidInput
from evalcore.protocols.base import Item, Json
from evalcore.text import Span, words

# By column name. A column that the file lacks is absent.
Row = Mapping[str, str]
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_PLAIN = re.compile(r"[0-9]{1,15}(?:\.[0-9]+)?").fullmatch  # as nearly all numbers are
_BLANK = ("", "na", "n/a", "#n/a", "nan", "none", "null", "-", "–")


class Judged(NamedTuple):
    """One output with an evaluator's answer for it."""

    model: str | None
    output: str | None
    answer: Json
    setup: Json | None = None
    control: str | None = None  # where the outputs of one screen differ in it


class JudgmentTable(ABC):
    """The columns that follow `segment, model, evaluator`, and how their rows become answers and back."""

    # Each column with the other names that it goes by, and the columns by which this table is recognised.
    # Beyond these, the rows that the methods are given hold no more than what the screen showed.
    columns: ClassVar[Mapping[str, str]]
    required: ClassVar[Sequence[str]]
    # The column that tells an answer's rows apart. When a value comes again, another answer has begun.
    row_key: ClassVar[str | None] = None
    # Whether an answer takes any number of rows with no such key, one for each error.
    row_per_error: ClassVar[bool] = False
    # Several columns in this role are so many rows, each with its column's name as the `row_key`.
    spread: ClassVar[str | None] = None
    # A column with one of these names gives it as the `row_key` even when it is the only one.
    spread_names: ClassVar[Sequence[str]] = ()
    # Whether all the outputs of a screen are read and written together, and whether each then has rows of its own.
    compares: ClassVar[bool] = False
    row_per_output: ClassVar[bool] = False
    # Its columns often stand beside another protocol's answers, and are then no answers.
    last_resort: ClassVar[bool] = False
    # Whether an answer is read, written and scored alike for every output, so that equal answers need it only once.
    answer_stands_alone: ClassVar[bool] = False
    # Whether an item can show no model's output.
    model_optional: ClassVar[bool] = False

    def is_blank(self, row: Row) -> bool:
        """Whether the row holds no answer, as in a sheet that was only partly filled in."""
        return False

    def continues(self, rows: Sequence[Row], row: Row) -> bool:
        """Whether a row belongs to the answer that `rows` began."""
        if self.row_key is None or self.row_key not in row:
            return self.row_per_error
        return all(row[self.row_key].strip() != other[self.row_key].strip() for other in rows)

    @abstractmethod
    def read(self, rows: Sequence[Row], model: str | None, output: str | None) -> list[Judged]:
        """One screen's answers, from its rows."""

    @abstractmethod
    def write(self, judged: Sequence[Judged], item: Item) -> list[Json]:
        """The reverse of `read`: cells by column."""

    @abstractmethod
    def preset(self, answers: Sequence[Json]) -> str:
        """The preset for these answers, if the user names none."""

    def settings(self, answers: Sequence[Json], settings: Json) -> Json:
        """The changes to `settings` that these answers need."""
        return {}


class ComparisonTable(JudgmentTable):
    """The column `criterion` is empty in the main question's rows."""

    compares = True

    def by_criterion(self, rows: Sequence[Row]) -> dict[str, list[Row]]:
        found: dict[str, list[Row]] = {}
        for row in rows:
            found.setdefault(row.get("criterion", ""), []).append(row)
        if "" not in found:
            raise InvalidInput(f"It answers '{next(iter(found))[:40]}' but not the main question. Add that row.")
        return found

    def settings(self, answers: Sequence[Json], settings: Json) -> Json:
        found = {name: {"name": name, "text": name} for answer in answers for name in answer.get("criteria", ())}
        known = {criterion["name"]: criterion for criterion in settings["criteria"]}
        return {"criteria": list((known | found | known).values())}


def control_of(cell: str | None) -> str | None:
    """Of an output on a comparison's screen."""
    control = (cell or "").strip().lower() or None
    if control not in (None, "damaged", "intact", "repeat"):
        raise InvalidInput(f"The control '{str(cell)[:40]}' is none of: damaged, intact, repeat.")
    return control


@cache
def tables() -> dict[str, JudgmentTable]:
    folders = sorted(path.parent.name for path in Path(__file__).parent.glob("*/table.py"))
    return {name: import_module(f"{__package__}.{name}.table").TABLE for name in folders}


def is_blank(cell: str | None) -> bool:
    """Whether a cell that should hold a number says that there is none."""
    return cell is None or cell.strip().lower() in _BLANK


def number(cell: str, what: str) -> float:
    """A comma is a decimal one: nothing that is rated or scored here runs into thousands."""
    if isinstance(cell, str) and _PLAIN(cell):
        return float(cell)
    typed = unicodedata.normalize("NFKC", cell).strip().replace("−", "-") if isinstance(cell, str) else ""
    if not NUMBER.fullmatch(typed) or not math.isfinite(value := float(typed.replace(",", "."))):
        raise InvalidInput(f"The {what} '{str(cell)[:40]}' is not a number. Write it in digits alone, such as 85.5.")
    return value


def amount(cell: str | None, what: str) -> float | None:
    """A count or a duration, which may be missing, and may run into thousands."""
    if cell and _PLAIN(cell):
        return float(cell)
    if cell is None or is_blank(cell):
        return None
    cell = re.sub(r"(?<=\d)\s(?=\d{3})", "", cell)
    if re.fullmatch(r"\s*[1-9]\d{0,2},\d{3}\s*", cell):
        raise InvalidInput(f"The comma in the {what} '{cell}' could mark thousands or decimals. Use a point, or none.")
    if (value := number(cell, what)) < 0:
        raise InvalidInput(f"The {what} '{cell}' is below 0.")
    return value


def whole_number(cell: str, what: str) -> int:
    value = amount(cell, what)
    if value is None or not value.is_integer():
        raise InvalidInput(f"The {what} '{cell}' is not a whole number.")
    return int(value)


SPAN_COLUMNS = {
    "severity": "severity error_severity",
    "side": "side",
    "start": "start span_start start_i",
    "end": "end span_end end_i",
    "span": "span error_span marked_text span_text",
    "reason": "reason comment note explanation",
    "correction": "correction corrected_text suggested_correction suggested_translation",
}


def read_spans(rows: Sequence[Row], output: str | None) -> list[Json]:
    """The places of one answer's errors. The same words, quoted again for the same error, are their next occurrence."""
    seen: Counter[tuple[str, ...]] = Counter()
    spans = []
    for row in rows:
        error = tuple(row.get(column, "").strip() for column in ("side", "span", "error_type"))
        spans.append(_read_span(row, output, seen[error]))
        seen[error] += 1
    return spans


def _read_span(row: Row, output: str | None, earlier: int) -> Json:
    """An error's place, from its offsets or else from the words that it quotes."""
    side = row.get("side", "").strip().lower() or "output"
    side = "output" if side == "target" else side
    text, quoted = row.get("source") if side == "source" else output, row.get("span", "")
    start = end = 0
    if not is_blank(row.get("start")) or not is_blank(row.get("end")):
        start, end = (whole_number(row.get(edge, ""), f"span's {edge}") for edge in ("start", "end"))
        if start > end or (text and (end > len(text) or _composed(quoted) not in ("", _composed(text[start:end])))):
            raise InvalidInput(
                f"The span {start} to {end} does not fit the {side}. "
                "Count characters from 0, and give as the end the first one after the span."
            )
    elif quoted.strip() and text:
        places = _occurrences(quoted, text)
        if not places and "side" not in row and (places := _occurrences(quoted, row.get("source", ""))):
            side = "source"
        if not places:
            raise InvalidInput(f"The span '{quoted[:60]}' is not in the {side}. Quote it exactly, or leave it empty.")
        start, end = places[earlier % len(places)]
    return {
        "side": side,
        "start": start,
        "end": end,
        "severity": row["severity"].strip(),
        "reason": row.get("reason", ""),
    } | ({"correction": row["correction"]} if row.get("correction") else {})


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def _occurrences(quoted: str, text: str) -> list[Span]:
    """Where the quoted words stand whole. Only if they never do, where they are part of a word."""
    forms = (quoted, *(unicodedata.normalize(form, quoted.strip()) for form in ("NFC", "NFD")))
    found = next((places for form in forms if (places := [*re.finditer(re.escape(form), text)])), [])
    if len(found) < 2:
        return [place.span() for place in found]
    inside = {offset for start, end in words(text) for offset in range(start + 1, end)}
    return [place.span() for place in found if inside.isdisjoint(place.span())] or [place.span() for place in found]


def write_span(error: Json, item: Item) -> Json:
    text = (item.source if error["side"] == "source" else item.output) or ""
    marked = text[error["start"] : error["end"]]
    return {column: marked if column == "span" else error.get(column) for column in SPAN_COLUMNS}
