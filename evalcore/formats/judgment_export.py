"""Judgments as the plain table that `judgment_table` reads back."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, pairwise, repeat
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalcore.formats.record import Scoring
from evalcore.protocols.base import Item, Json
from evalcore.protocols.tables import Judged, JudgmentTable
from evalcore.store.operation import Progress
from evalcore.store.session import from_json, to_json

_LEADING = ("judgment", "dataset", "language", "document", "segment", "model", "evaluator", "purpose", "control")
_TRAILING = (
    "source",
    "reference",
    "output",
    "seconds",
    "submitted_at",
    "origin",
    "shared_judgment",
    "round_status",
    "preset",
    "settings",
)
_ALWAYS = ("segment", "model", "evaluator", "purpose")
_TEXTS: dict[str, Callable[[Item], str | None]] = {
    "language": lambda item: item.language,
    "source": lambda item: item.source,
    "reference": lambda item: next(iter(item.references), None),
    "output": lambda item: item.output,
}
_BATCH = 10_000


def frame(
    records: pd.DataFrame, items: Mapping[int, Item], table: JudgmentTable, scoring: Scoring, progress: Progress,
) -> pd.DataFrame:  # fmt: skip
    """From a column for each field of a `Record` but its item. Names and texts, which repeat, are categorical.

    The settings stand once, in the first row.
    """
    screen = records["assignment"].to_numpy() if table.compares else np.arange(len(records))
    starts = np.flatnonzero(np.concatenate([[len(screen)], screen[1:] != screen[:-1]]))
    written, sizes = _answer_columns(records, items, table, starts, progress)
    first = np.repeat(starts, sizes)
    rows = slice(None) if np.array_equal(first, np.arange(len(records))) else first
    cells: dict[str, Any] = {name: records[name].array[rows] for name in {*_LEADING, *_TRAILING} & {*records}}
    item, ids = pd.factorize(records["item_id"].to_numpy()[first])
    cells |= {name: _repeated([text(items[id_]) for id_ in ids.tolist()], item) for name, text in _TEXTS.items()}
    cells["judgment"] = np.repeat(np.arange(1, len(starts) + 1), sizes)
    if (shared := _shared(records["original_id"].to_numpy()[starts])) is not None:
        cells["shared_judgment"] = shared.repeat(sizes)
    for name, value in (("preset", scoring.preset), ("round_status", scoring.round_status)):
        cells[name] = _repeated([value], np.zeros(len(first), np.int8))
    cells["settings"] = _repeated(
        [None, to_json(scoring.settings or None)], (np.arange(len(first)) == 0).astype(np.int8)
    )
    columns = {name: pd.Series(values, copy=False) for name, values in cells.items()}
    for name, values in written.items():
        if (absent := np.equal(values, np.array(...))).any():
            values[absent] = as_objects(columns[name]).to_numpy()[absent] if name in columns else None
        columns[name] = pd.Series(values, dtype=object, copy=False)
    names = dict.fromkeys([*_LEADING, *(name for name in table.columns if name not in _TRAILING), *_TRAILING])
    kept = [n for n in names if n in (*_ALWAYS, *table.required) or (n in columns and columns[n].notna().any())]
    return pd.DataFrame({name: columns.get(name) for name in kept}, copy=False)


def _shared(originals: NDArray[Any]) -> NDArray[np.object_] | None:
    """For each screen whose answer counts for several models, the number of the first that has it."""
    if np.diff(np.sort(originals)).all():
        return None
    _, first, act, times = np.unique(originals, return_index=True, return_inverse=True, return_counts=True)
    numbers: NDArray[np.object_] = (first[act] + 1).astype(object)
    numbers[times[act] == 1] = None
    return numbers


def as_objects(column: pd.Series) -> pd.Series:
    """Python's own values, with None for what is missing."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        values = np.append(column.cat.categories.to_numpy(object), np.array(None))[column.cat.codes]
    else:
        values = column.to_numpy().astype(object)
        values[column.isna()] = None
    return pd.Series(values, column.index, object, copy=False)


def _repeated(values: list[str | None], places: NDArray[Any]) -> pd.Categorical:
    # Python tells the texts apart, as pandas takes one that holds U+0000 to end there.
    codes: dict[str | None, int] = {None: -1}
    own = np.array([codes.setdefault(value, len(codes) - 1) for value in values], np.int32)
    return pd.Categorical.from_codes(own[places], pd.Index(list(codes)[1:], dtype=object))


def _answer_columns(
    records: pd.DataFrame, items: Mapping[int, Item], table: JudgmentTable, starts: NDArray[Any], progress: Progress
) -> tuple[dict[str, NDArray[Any]], NDArray[Any]]:
    """The cells that the protocol writes, with `...` where a row has none; and each screen's number of rows."""
    alike = np.arange(len(starts))
    if table.answer_stands_alone:
        _, examples, alike = np.unique(records["answer"].cat.codes, return_index=True, return_inverse=True)
        records, starts = records.iloc[examples], np.arange(len(examples))
    columns: dict[str, list[object]] = {}
    sizes: list[int] = []
    done = 0
    for screens in _written(records, items, table, starts):
        sizes += map(len, screens)
        rows = list(chain.from_iterable(screens))
        for name in set().union(*rows) - columns.keys():
            columns[name] = [...] * done
        for name, column in columns.items():
            column += [row.get(name, ...) for row in rows]
        done += len(rows)
        progress(0.2 + 0.4 * len(sizes) / len(starts), "Gathering the judgments")
    own = np.array(sizes, np.int64)[alike]
    places = np.arange(own.sum()) + np.repeat(np.cumsum(sizes, dtype=np.int64)[alike] - np.cumsum(own), own)
    return {name: np.fromiter(column, object, done)[places] for name, column in columns.items()}, own


def _written(
    records: pd.DataFrame, items: Mapping[int, Item], table: JudgmentTable, starts: NDArray[Any]
) -> Iterator[list[list[Json]]]:
    read, edges = lru_cache(_BATCH)(from_json), np.append(starts, len(records))
    models, controls = (as_objects(records[name]).to_numpy() for name in ("model", "control"))
    for at in range(0, len(starts), _BATCH):
        own = edges[at : at + _BATCH + 1]
        rows = slice(own[0], own[-1])
        shown = list(map(items.__getitem__, records["item_id"].iloc[rows].tolist()))
        answers = map(read, records["answer"].iloc[rows].tolist())
        judged = list(map(Judged, models[rows], [item.output for item in shown], answers, repeat(None), controls[rows]))
        yield [table.write(judged[start:end], shown[start]) for start, end in pairwise((own - own[0]).tolist())]
