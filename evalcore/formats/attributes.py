"""Which of a table's other columns describe its segments or its evaluators, and the names that they are kept under."""

import re
from collections.abc import Iterable, Mapping, Sequence
from unicodedata import normalize

from evalcore.errors import InvalidInput
from evalcore.formats import column_contents as contents
from evalcore.formats import columns, limits
from evalcore.formats.coded import Codes, Column, how_many, is_determined
from evalcore.formats.table import Cell, Table
from evalcore.text import fold

OF_SEGMENT, OF_EVALUATOR = "attribute", "evaluator_attribute"
_EVALUATOR_PREFIX = re.compile(r"(evaluator|rater|annotator|worker|judge)_(?=.)")
_FEWEST_NUMBERED = 10
_SEGMENT_WORDS = {
    "domain", "genre", "topic", "category", "client", "customer", "project", "length", "words", "chars", "characters",
    "difficulty", "split", "year", "section", "register", "phenomenon",
}  # fmt: skip
_EVALUATOR_WORDS = {
    "organisation", "organization", "org", "affiliation", "institution", "company", "agency", "vendor", "team",
    "country", "region", "channel", "age", "gender", "native", "experience", "expertise", "proficiency", "profession",
}  # fmt: skip
# Viewers see attributes, and exports hold them, so nothing that identifies a person becomes one unasked.
_PERSONAL = {"ip", "email", "mail", "phone", "address", "city", "password", "token", "pid", "by", "reviewer"}
_OWN_NAME = {"name", "first", "last", "full", "real", "user", "display"}
# These describe one output or one judgment, even in a table where each segment has only one.
_OF_ONE_ROW = {
    "note", "notes", "comment", "comments", "remark", "remarks", "feedback", "prompt", "score", "scores", "rating",
    "raw", "mean", "avg", "z", "std", "bleu", "chrf", "ter", "hter", "comet", "time", "timestamp", "seconds", "at",
    "index", "unnamed", "column", "prediction", "error", "errors", "severity", "span", "quality",
}  # fmt: skip


def name_of(column: str, role: str) -> str:
    """`Client Name` is kept as client_name, which is easy to type on a command line and in SQL."""
    name = re.sub(r"\s+", "_", fold(column)).strip("_")[: limits.NAME] or column
    return _EVALUATOR_PREFIX.sub("", name, 1) if role == OF_EVALUATOR and _EVALUATOR_PREFIX.match(name) else name


def column_of(name: str, role: str, taken: Iterable[str] = ()) -> str:
    """The reverse, for an export. `taken` are the spellings under which it would be read back as something else."""
    if role == OF_EVALUATOR:
        return f"evaluator_{name}"
    is_taken = columns.usual_role(name) or columns.key(name) in map(columns.key, taken)
    return f"segment.{name}" if is_taken or _EVALUATOR_PREFIX.match(name) else name


def names(roles: Mapping[str, str], role: str) -> dict[str, str]:
    """The attribute that each column of this role gives."""
    found = {c: name_of(c.removeprefix("segment."), role) for c, own in roles.items() if own == role}
    return {column: name if [*found.values()].count(name) == 1 else column for column, name in found.items()}


def guess(
    table: Table, free: Sequence[str], segments: Codes, evaluators: Codes | None = None, *, is_own_export: bool = False
) -> dict[str, str]:
    """The role of each `free` column that has one value for each segment, or for each evaluator."""
    roles: dict[str, str] = {}
    for name in free:
        cells, words = contents.sample(table, name), set(columns.words(name))
        is_prefixed = bool(_EVALUATOR_PREFIX.match("_".join(columns.words(name)))) and not name.startswith("segment.")
        is_stated = is_own_export or name.startswith("segment.")
        if not is_stated and not _may_be_attribute(name, cells, is_of_evaluator=is_prefixed):
            continue
        values = table.columns[name]
        if not all(cell is None or (isinstance(cell, str) and len(cell) <= limits.NAME) for cell in values.distinct()):
            continue
        is_id = "id" in words or (not words & _SEGMENT_WORDS and _counts_up(values))
        if not is_stated and is_id and 2 * len(values.values) > how_many(segments):
            continue  # another id of the segment or the row, by which nothing can be grouped
        of_segment = _has_one_value(segments, values) and not is_prefixed
        if evaluators is not None and _has_one_value(evaluators, values):
            is_named = is_prefixed or (not is_stated and bool(words & _EVALUATOR_WORDS))
            is_told = is_stated or bool(words & _SEGMENT_WORDS) or len(values.values) == 1
            if is_named or not of_segment or (not is_told and how_many(evaluators) < how_many(segments)):
                # With one row each, any column has one value for each evaluator.
                is_shown = is_named or how_many(evaluators) < len(evaluators)
                roles |= {name: OF_EVALUATOR} if is_shown and (is_prefixed or not words & _SEGMENT_WORDS) else {}
                continue
        if of_segment and (is_stated or evaluators is None or words & _SEGMENT_WORDS or _is_shared(values)):
            roles[name] = OF_SEGMENT
    return roles


def _may_be_attribute(name: str, cells: Sequence[Cell], *, is_of_evaluator: bool) -> bool:
    words = columns.words(name)
    is_usual = bool({*words} & (_SEGMENT_WORDS | _EVALUATOR_WORDS))
    is_name = {*words[is_of_evaluator:]} <= _OWN_NAME
    if is_name or {*words} & (_PERSONAL | _OF_ONE_ROW) or columns.usual_role(name) in ("evaluator", "segment"):
        return False
    if words[-1] == "id" and is_of_evaluator:
        return False
    if contents.is_structured(cells) or any(isinstance(cell, str) and "@" in cell[1:] for cell in cells):
        return False
    return is_usual or contents.repeats(cells) or not contents.is_sentences(cells)


def _counts_up(values: Column) -> bool:
    """Whether they number the rows, as under `No.`. A few such numbers may as well be levels."""
    found = [value for value in values.distinct() if value]
    return len(found) >= _FEWEST_NUMBERED and any(
        all(value == str(number) for number, value in enumerate(found, first)) for first in (0, 1)
    )


def _has_one_value(keys: Codes, values: Column) -> bool:
    given = values.where(lambda value: value and value.strip())
    folded = values.map(lambda value: fold(normalize("NFKC", value or "")))
    return bool(given.any()) and is_determined(folded.codes[given], keys[given])


def _is_shared(values: Column) -> bool:
    times = [times for value, times in values.counts() if value]
    return 2 * len(times) <= sum(times)


def add_of_evaluator(known: dict[str, str], evaluator: str, values: Mapping[str, str]) -> None:
    for name, value in values.items():
        if value and known.setdefault(name, value) != value:
            raise InvalidInput(
                f"The {name} of {evaluator} is '{known[name][:60]}' in an earlier row, and '{value[:60]}' in this one. "
                "Give each evaluator one value, or leave the column out (--column NAME=ignore)."
            )
