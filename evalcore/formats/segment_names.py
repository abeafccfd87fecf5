"""Which segment each row of a plain table belongs to: by its id, its id within a document, or its text."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalcore.formats import columns
from evalcore.formats.bundle import comparable
from evalcore.formats.coded import Codes, Column, firsts, groups, how_many, is_determined, turns
from evalcore.formats.matching import within_document
from evalcore.formats.table import Cell, Table

PART = ("dataset", "language", "source_language", "target_language")
_MAY_COUNT_ROWS = ("id", "item", "itemid", "exampleid", "line")


class Names(NamedTuple):
    by_row: Column
    are_ids: bool  # False where the rows were numbered by their texts


def _having(table: Table, roles: Mapping[str, str], wanted: Collection[str]) -> list[Column]:
    return [table.columns[name] for name, role in roles.items() if role in wanted]


def keys(table: Table, roles: Mapping[str, str], *wanted: str) -> Codes:
    """Equal for rows whose cells in these roles compare as equal."""
    found = (column.map(_comparable).codes for column in _having(table, roles, wanted))
    return groups(np.zeros(len(table), np.int8), *found)


def _filled(table: Table, roles: Mapping[str, str], *wanted: str) -> NDArray[np.bool_]:
    found = np.zeros(len(table), bool)
    for column in _having(table, roles, wanted):
        found |= column.where(_comparable)
    return found


def _comparable(cell: Cell) -> str:
    return comparable(cell) if isinstance(cell, str) else "" if cell is None else repr(cell)


def _texts(table: Table, roles: Mapping[str, str]) -> Codes:
    """For each row, what tells its segment from others without an id."""
    inputs = ("source", "field") if {*roles.values()} & {"source", "field", "reference"} else ("output",)
    references = np.where(_filled(table, roles, *inputs), 0, keys(table, roles, "reference"))
    return groups(keys(table, roles, *PART, "document", *inputs), references)


def segment_keys(table: Table, roles: Mapping[str, str], names: Names) -> Codes:
    """For each row, its segment among those of all the file's datasets."""
    return groups(keys(table, roles, *PART), names.by_row.map(_comparable).codes)


def from_ids(table: Table, roles: dict[str, str], is_chosen: Collection[str], notes: list[str]) -> Names | None:
    """None where the table has no ids of segments. A column that only looked like them loses its role."""
    name = next((name for name in roles if roles[name] == "segment"), None)
    if name is None:
        return None
    if name not in is_chosen and _counts_rows(table, roles, name):
        roles[name] = columns.IGNORE
        notes.append(f"The column {name} numbers the rows and not the segments, so those were told by their text.")
        return None
    ids = table.columns[name]
    if qualified := _within_documents(table, roles, ids):
        example = next(qualified.distinct())
        notes.append(f"Segment ids count within each document, so segments are named like '{example}'.")
    return Names(qualified or ids, True)


def _counts_rows(table: Table, roles: Mapping[str, str], name: str) -> bool:
    """Whether a column called `id` numbers the file's rows, so that one source has many ids."""
    found = set(roles.values())
    if columns.key(name) not in _MAY_COUNT_ROWS or "source" not in found or found.isdisjoint(("model", "evaluator")):
        return False
    ids, texts = keys(table, roles, *PART, "document", "segment"), _texts(table, roles)
    # One model's "Thank you." may come often. It takes other models or evaluators to show that ids do not join them.
    return how_many(ids) >= 1.5 * how_many(texts) and not is_determined(keys(table, roles, "model", "evaluator"), texts)


def _within_documents(table: Table, roles: Mapping[str, str], ids: Column) -> Column | None:
    """The ids with their documents, if an id comes again in another document."""
    if "document" not in roles.values() or not all(cell is None or isinstance(cell, str) for cell in ids.distinct()):
        return None
    documents, own = _having(table, roles, ["document"])[0].map(_comparable), keys(table, roles, *PART, "segment")
    if is_determined(documents.codes[named := documents.where(bool)], own[named]):
        return None
    given = _filled(table, roles, "source")
    if given.any() and is_determined(keys(table, roles, "source")[given], own[given]):
        return None  # one segment under two documents, which is refused later
    rows = firsts(pairs := groups(documents.codes, ids.codes))
    return Column.of(
        within_document(document, id_.strip()) if document and id_ and id_.strip() else id_
        for document, id_ in zip(documents.take(rows), ids.take(rows), strict=True)
    ).take(pairs)


def by_turn(table: Table, roles: Mapping[str, str], *, one_per_input: bool) -> Names:
    """For texts without ids: a model's nth row with one input is its nth such segment."""
    texts = _texts(table, roles)
    return _numbered(table, roles, texts if one_per_input else groups(texts, turns(_by_model(table, roles, texts))))


def by_output(table: Table, roles: Mapping[str, str]) -> Names:
    """For judgments without ids: a model's nth different output for one input is its nth such segment."""
    texts, given = _texts(table, roles), _filled(table, roles, "output")
    own = _by_model(table, roles, texts)
    outputs = groups(own[given], keys(table, roles, "output")[given])
    turn = np.full(len(table), np.nan)
    turn[given] = turns(own[given][firsts(outputs)])[outputs]
    # A further error of one output may leave its text out.
    return _numbered(table, roles, groups(texts, pd.Series(turn).groupby(own).ffill().fillna(0).to_numpy(np.int64)))


def _by_model(table: Table, roles: Mapping[str, str], texts: Codes) -> Codes:
    return groups(texts, keys(table, roles, "model"))


def _numbered(table: Table, roles: Mapping[str, str], segments: Codes) -> Names:
    numbers = turns(keys(table, roles, *PART)[firsts(segments)]) + 1
    return Names(Column.of(map(str, numbers.tolist())).take(segments), False)


def inputs(table: Table, roles: Mapping[str, str], names: Names | None) -> Codes:
    """For each row, its id or else its input."""
    return segment_keys(table, roles, names) if names else _texts(table, roles)


def has_several_outputs(table: Table, roles: Mapping[str, str], names: Names | None) -> bool:
    given = _filled(table, roles, "output")
    return not is_determined(keys(table, roles, "output")[given], inputs(table, roles, names)[given])
