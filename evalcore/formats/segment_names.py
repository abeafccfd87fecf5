"""Which segment each row of a plain table belongs to: by its id, its id within a document, or its text."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping
from itertools import repeat
from typing import NamedTuple

from evalcore.formats import columns
from evalcore.formats.bundle import comparable
from evalcore.formats.matching import within_document
from evalcore.formats.table import Cell, Table

PART = ("dataset", "language", "source_language", "target_language")
_MAY_COUNT_ROWS = ("id", "item", "itemid", "exampleid", "line")


class Names(NamedTuple):
    by_row: list[Cell]
    are_ids: bool  # False where the rows were numbered by their texts


def _keys(table: Table, roles: Mapping[str, str], *wanted: str) -> Iterator[tuple[str, ...]]:
    """For each row, its cells in these roles, in the form in which they are compared."""
    found = [_all_comparable(table.column(name)) for name, role in roles.items() if role in wanted]
    return zip(*found, strict=True) if found else repeat((), len(table.rows))


def _all_comparable(cells: list[Cell]) -> Iterator[str]:
    try:
        return map({cell: _comparable(cell) for cell in set(cells)}.__getitem__, cells)
    except TypeError:  # a list or an object
        return map(_comparable, cells)


def _comparable(cell: Cell) -> str:
    return comparable(cell) if isinstance(cell, str) else "" if cell is None else repr(cell)


def _texts(table: Table, roles: Mapping[str, str]) -> list[Hashable]:
    """For each row, what tells its segment from others without an id."""
    found = set(roles.values())
    inputs = _keys(table, roles, *(("source", "field") if found & {"source", "field", "reference"} else ("output",)))
    others = zip(inputs, _keys(table, roles, "reference"), strict=True)
    texts = (own if any(own) else references for own, references in others)
    return list(zip(_keys(table, roles, *PART), _keys(table, roles, "document"), texts, strict=True))


def segment_keys(table: Table, roles: Mapping[str, str], names: Names) -> list[Hashable]:
    """For each row, its segment among those of all the file's datasets."""
    return list(zip(_keys(table, roles, *PART), map(_comparable, names.by_row), strict=True))


def from_ids(table: Table, roles: dict[str, str], is_chosen: Collection[str], notes: list[str]) -> Names | None:
    """None where the table has no ids of segments. A column that only looked like them loses its role."""
    name = next((name for name in roles if roles[name] == "segment"), None)
    if name is None:
        return None
    if name not in is_chosen and _counts_rows(table, roles, name):
        roles[name] = columns.IGNORE
        notes.append(f"The column {name} numbers the rows and not the segments, so those were told by their text.")
        return None
    ids = table.column(name)
    if qualified := _within_documents(table, roles, ids):
        notes.append(f"Segment ids count within each document, so segments are named like '{qualified[0]}'.")
    return Names(qualified or ids, True)


def _counts_rows(table: Table, roles: Mapping[str, str], name: str) -> bool:
    """Whether a column called `id` numbers the file's rows, so that one source has many ids."""
    found = set(roles.values())
    if columns.key(name) not in _MAY_COUNT_ROWS or "source" not in found or found.isdisjoint(("model", "evaluator")):
        return False
    ids = list(_keys(table, roles, *PART, "document", "segment"))
    people = list(_keys(table, roles, "model", "evaluator"))
    texts = _texts(table, roles)
    # One model's "Thank you." may come often. It takes other models or evaluators to show that ids do not join them.
    return len(set(ids)) >= 1.5 * len(set(texts)) and len(set(zip(texts, people, strict=True))) > len(set(texts))


def _within_documents(table: Table, roles: Mapping[str, str], ids: list[Cell]) -> list[Cell] | None:
    """The ids with their documents, if an id comes again in another document."""
    if "document" not in roles.values() or not all(cell is None or isinstance(cell, str) for cell in ids):
        return None
    documents = [document for (document,) in _keys(table, roles, "document")]
    own = list(_keys(table, roles, *PART, "segment"))
    if len(found := {pair for pair in zip(own, documents, strict=True) if pair[1]}) == len({key for key, _ in found}):
        return None
    with_source = {pair for pair in zip(own, _keys(table, roles, "source"), strict=True) if any(pair[1])}
    if with_source and len(with_source) == len({key for key, _ in with_source}):
        return None  # one segment under two documents, which is refused later
    return [
        within_document(document, id_.strip()) if document and id_ and id_.strip() else id_
        for document, id_ in zip(documents, ids, strict=True)
    ]


def by_turn(table: Table, roles: Mapping[str, str], *, one_per_input: bool) -> Names:
    """For texts without ids: a model's nth row with one input is its nth such segment."""
    seen: Counter[Hashable] = Counter()
    turns = []
    for text, model in zip(_texts(table, roles), _keys(table, roles, "model"), strict=True):
        seen[text, model] += not one_per_input
        turns.append((text, seen[text, model]))
    return _numbered(table, roles, turns)


def by_output(table: Table, roles: Mapping[str, str]) -> Names:
    """For judgments without ids: a model's nth different output for one input is its nth such segment."""
    seen: dict[Hashable, dict[Hashable, int]] = {}
    latest: dict[Hashable, int] = {}
    turns = []
    rows = zip(_texts(table, roles), _keys(table, roles, "model"), _keys(table, roles, "output"), strict=True)
    for text, model, output in rows:
        if any(output):  # a further error of one output may leave its text out
            outputs = seen.setdefault((text, model), {})
            latest[text, model] = outputs.setdefault(output, len(outputs))
        turns.append((text, latest.get((text, model), 0)))
    return _numbered(table, roles, turns)


def _numbered(table: Table, roles: Mapping[str, str], keys: list[tuple[Hashable, int]]) -> Names:
    counts: Counter[Hashable] = Counter()
    names: dict[Hashable, str] = {}
    for part, key in zip(_keys(table, roles, *PART), keys, strict=True):
        if key not in names:
            counts[part] += 1
            names[key] = str(counts[part])
    return Names([names[key] for key in keys], False)


def inputs(table: Table, roles: Mapping[str, str], names: Names | None) -> list[Hashable]:
    """For each row, its id or else its input."""
    return segment_keys(table, roles, names) if names else _texts(table, roles)


def has_several_outputs(table: Table, roles: Mapping[str, str], names: Names | None) -> bool:
    found = {row for row in zip(inputs(table, roles, names), _keys(table, roles, "output"), strict=True) if any(row[1])}
    return len(found) > len({key for key, _ in found})
