"""Judgments as the plain table that `judgment_table` reads back."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice

import pandas as pd

from evalcore.formats.record import Record
from evalcore.protocols.base import Json
from evalcore.protocols.tables import Judged, JudgmentTable
from evalcore.store.session import to_json

_LEADING = ("judgment", "dataset", "language", "document", "segment", "model", "evaluator", "purpose", "control")
_TRAILING = ("source", "reference", "output", "seconds", "submitted_at", "origin", "preset", "settings")
_ALWAYS = ("segment", "model", "evaluator", "purpose")


def frame(records: Iterable[Record], table: JudgmentTable, preset: str, settings: Json) -> pd.DataFrame:
    """`settings` are those that differ from the preset's. They stand once, in the first row."""
    names = list(dict.fromkeys([*_LEADING, *(name for name in table.columns if name not in _TRAILING), *_TRAILING]))
    cells: dict[str, list[object]] = {name: [] for name in names}
    rows = _rows(records, table)
    while batch := list(islice(rows, 1000)):
        for name, column in cells.items():
            column += [row.get(name) for row in batch]
    cells["preset"] = [preset] * len(cells["preset"])
    cells["settings"][:1] = [to_json(settings or None)][: len(cells["preset"])]
    kept = [n for n in names if n in (*_ALWAYS, *table.required) or any(cell is not None for cell in cells[n])]
    return pd.DataFrame({name: pd.Series(cells.pop(name), dtype=object) for name in kept}, copy=False)


def _rows(records: Iterable[Record], table: JudgmentTable) -> Iterator[Json]:
    screens = groupby(records, lambda record: (record.assignment, table.compares or record.item_id))
    for number, (_, grouped) in enumerate(screens, 1):
        screen = list(grouped)
        first, item = screen[0], screen[0].item
        shared = first._asdict() | {
            "judgment": number, "language": item.language, "source": item.source, "output": item.output,
            "reference": next(iter(item.references), None),
        }  # fmt: skip
        del shared["answer"]
        for row in table.write([Judged(r.model, r.item.output, r.answer, control=r.control) for r in screen], item):
            yield shared | row
