"""Some campaigns' scored judgments, kept in memory. While only answers arrive, only those are read."""

from collections.abc import Iterable
from dataclasses import replace
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalcore.reports.keys import NOBODY
from evalcore.reports.scope import Scope
from evalcore.store.cache import cached, lasting
from evalcore.store.database import Store
from evalcore.store.session import Session, among

Columns = dict[str, NDArray[Any]]


class Facts(NamedTuple):
    """Rows of `judgment_facts` but for previews, in the order of their arrival, with the sums of their parts."""

    columns: Columns
    kinds: dict[str, pd.CategoricalDtype]  # of the columns that hold codes
    complete: bool  # whether all planned work is done

    def frame(self, rows: NDArray[Any], names: Iterable[str]) -> pd.DataFrame:
        """Indexed by judgment. `rows` is a mask or a list of places."""
        chosen = slice(None) if rows.dtype == bool and rows.all() else rows
        columns: dict[str, Any] = {name: self.columns[name][chosen] for name in names}
        for name in columns.keys() & self.kinds.keys():
            columns[name] = pd.Categorical.from_codes(columns[name], dtype=self.kinds[name], validate=False)
        index = pd.Index(self.columns["judgment_id"][chosen], name="answer_id", copy=False)
        return pd.DataFrame(columns, index, copy=False)


class _Names(NamedTuple):
    """A table by id, in which a text is a code among its column's `kinds`."""

    ids: "pd.Index[int]"
    columns: Columns
    kinds: dict[str, pd.CategoricalDtype]

    @classmethod
    def of(cls, table: pd.DataFrame) -> "_Names":
        kinds = {str(name): kind for name, kind in table.dtypes.items() if isinstance(kind, pd.CategoricalDtype)}
        columns = {name: (table[name].cat.codes if name in kinds else table[name]).to_numpy() for name in table.columns}
        return cls(pd.Index(columns.pop("id")), columns, kinds)

    def at(self, ids: NDArray[np.int64]) -> Columns:
        rows = self.ids.get_indexer(pd.Index(ids, copy=False))
        return {name: column[rows] for name, column in self.columns.items()}


class _Known(NamedTuple):
    layout: float
    names: tuple[_Names, _Names]  # of items and of evaluators
    columns: Columns
    origins: list[str]
    last: int  # the highest id among the answers that have been looked at
    missing: int  # at least so many more answers are needed to complete the work


class _Kept:
    def __init__(self) -> None:
        self.lock = Lock()
        self.known: _Known | None = None


def facts(store: Store, scope: Scope, parts: str) -> Facts:
    """Whatever the scope's filters, and whichever judgments it counts."""
    return _facts(store, replace(scope, attributes=(), filters=(), discards=False), parts)


@cached
def _facts(store: Store, scope: Scope, parts: str) -> Facts:
    kept = _kept(store, scope, parts)
    with kept.lock:
        layout, known = store.layout, kept.known
        with store.read() as db:
            corrected = db.column(f"SELECT id FROM answers WHERE {scope.within} AND NOT latest")
            # That read fixed what this transaction sees, so a change that it sees has moved the layout by now.
            if known is None or not known.layout == layout == store.layout:
                known = _Known(layout, (_items(db, scope), _evaluators(db, scope)), {}, [], 0, 0)
            known = _extended(db, known, scope, parts, corrected)
            complete = False
            if known.missing <= 0:
                query = f"""SELECT coalesce(sum(greatest(0, wanted - done)), 0), count(*) FILTER (done < total) = 0
                            FROM coverage WHERE {scope.within}"""
                [(missing, complete)] = db.rows(query)
                known = known._replace(missing=missing)
        kept.known = known
    kinds = known.names[0].kinds | known.names[1].kinds | {"origin": pd.CategoricalDtype(known.origins)}
    return Facts(known.columns, kinds, complete)


@lasting
def _kept(store: Store, scope: Scope, parts: str) -> _Kept:
    return _Kept()


def _extended(db: Session, known: _Known, scope: Scope, parts: str, corrected: list[int]) -> _Known:
    later = f"{scope.within} AND answer_id > {known.last}"
    # Names are looked up afterwards, which is far quicker than fetching them for every row.
    table = db.cursor.sql(
        f"""SELECT judgment_id, answer_id, original_id AS answer, carried OR origin = 'identical' AS carried,
                   item_id, coalesce(evaluator_id, 0) AS evaluator_id, coalesce(assignment_id, 0) AS assignment_id,
                   numerator, denominator, seconds, origin, own,
                   excluded, scorable, purpose = 'control' AS is_control
            FROM judgment_facts
            JOIN (SELECT answer_id, sum(numerator) AS numerator, sum(denominator) AS denominator
                  FROM {scope.measures_table} WHERE {later} AND measure = ? GROUP BY answer_id) USING (answer_id)
            WHERE {later} AND NOT tester""",
        params=[parts],
    ).to_arrow_table()
    origin = table["origin"].combine_chunks().dictionary_encode()
    origins = list(dict.fromkeys(known.origins + origin.dictionary.to_pylist()))
    codes = np.array([origins.index(name) for name in origin.dictionary.to_pylist()], np.int8)
    new: Columns = {name: table[name].to_numpy() for name in table.column_names if name != "origin"}
    new["origin"] = codes[origin.indices.to_numpy()]
    order = np.lexsort([new["judgment_id"], new["answer_id"]])
    new = {name: values[order] for name, values in new.items()}
    new |= known.names[0].at(new["item_id"]) | known.names[1].at(new["evaluator_id"])
    if old := known.columns:
        if corrected and (gone := np.isin(old["answer_id"], corrected)).any():
            old = {name: values[~gone] for name, values in old.items()}
        new = {name: _appended(old[name], values) for name, values in new.items()} if len(order) else old
    query = f"SELECT count(*), max(id) FROM answers WHERE {scope.within} AND id > {known.last}"
    [(arrived, newest)] = db.rows(query)
    last = max(known.last, newest or 0, *new["answer_id"][-1:].tolist())
    return known._replace(columns=new, origins=origins, last=last, missing=known.missing - arrived)


def _appended(old: NDArray[Any], new: NDArray[Any]) -> NDArray[Any]:
    """Into room that was left at the end, so that a new judgment copies no column. `old` itself does not change."""
    size, room = len(old) + len(new), old.base
    if room is None or len(room) < size:
        room = np.empty(size + size // 8, old.dtype)
        room[: len(old)] = old
    room[len(old) : size] = new
    return room[:size]


def _items(db: Session, scope: Scope) -> _Names:
    planned = f"SELECT segment_id FROM item_facts WHERE {scope.within}"
    segments = db.compact(
        f"""SELECT s.id, d.name AS dataset, language, {scope.column("document")} AS document, s.name AS segment,
                   if(s.document IS NULL, -1, min(s.id) OVER (PARTITION BY d.id, s.document)) AS document_place,
                   count(DISTINCT s.document) FILTER (s.id IN ({planned})) OVER (PARTITION BY d.id) AS planned_documents
            FROM segments s JOIN datasets d ON d.id = s.dataset_id
            WHERE d.id IN (SELECT dataset_id FROM campaign_datasets WHERE {scope.within}) ORDER BY s.id"""
    )
    # Numbered by position, so that the figures do not depend on what else is in the database.
    first = segments["document_place"]
    segments["document_place"] = np.where(first < 0, -1, np.searchsorted(segments["id"], first))
    segments["place"] = np.arange(len(segments))
    campaigns = db.compact(f"SELECT id, name AS campaign FROM campaigns WHERE {among('id', scope.ids)} ORDER BY id")
    items = db.compact(
        f"""SELECT id, coalesce(segment_id, 0) AS segment_id, campaign_id, {scope.column("model")} AS model
            FROM items WHERE {scope.within} ORDER BY id"""
    )
    items["model"] = items["model"].cat.reorder_categories(sorted(items["model"].cat.categories))
    ids, columns, kinds = _Names.of(items)
    for table, keys in ((segments, columns["segment_id"]), (campaigns, columns.pop("campaign_id"))):
        names = _Names.of(table)
        columns, kinds = columns | names.at(keys), kinds | names.kinds
    return _Names(ids, columns, kinds)


def _evaluators(db: Session, scope: Scope) -> _Names:
    table = db.compact(
        f"""SELECT evaluator_id AS id, {scope.column("evaluator")} AS evaluator
            FROM (SELECT evaluator_id, evaluator FROM evaluator_facts WHERE {scope.within}
                  UNION SELECT 0, '{NOBODY}' FROM unasked_answers WHERE {scope.within} AND evaluator_id IS NULL)
            ORDER BY id = 0, id"""
    )
    return _Names.of(table)
