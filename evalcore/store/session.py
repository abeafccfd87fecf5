"""A thin cursor: parameters are always bound, and rows go in together."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from evalcore.store.precedence import give_way

_LONGEST_IN_LIST = 100  # beyond it, parsing the list costs more than the query
# Reading Arrow calls back into Python, where a save would wait behind every page that is being drawn.
_MOST_BOUND_ROWS = 50
_BATCH = 100_000
# Any statement that writes, but for those on who may come in and who did what, which bear on no task and no result.
_CHANGES_DATA = re.compile(
    r"\b(?:INTO|UPDATE|DELETE\s+FROM|TRUNCATE)\s++"
    r"(?!(?:api_tokens|audit|backlog|crowd_keys|heartbeat|links|sessions|sign_outs)\b)",
    re.IGNORECASE,
)
# The statements that add answers, replace one by a correction, or hand out work.
_STREAM = re.compile(
    r"""\b(?: INTO \s+ (?:answers|measures|submissions|metric_counts|assignments|drafts)
            | UPDATE \s+ (?: assignments | answers\ SET\ latest\ =\ false\ WHERE | evaluators\ SET\ reached_end )
            | DELETE \s+ FROM \s+ drafts )\b""",
    re.VERBOSE | re.IGNORECASE,
)


def now() -> datetime:
    """UTC without a zone, as every stored time is."""
    return datetime.now(UTC).replace(tzinfo=None)


def to_json(value: object) -> str | None:
    return None if value is None else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def from_json(stored: str | None) -> Any:
    return None if stored is None else json.loads(stored)


def among(column: str, ids: Collection[int]) -> str:
    """The condition that a column is one of some ids. Their range lets DuckDB skip the rest of the table unread."""
    if not ids:
        return "false"
    listed = ",".join(f"{id_:d}" for id_ in ids)
    if len(ids) > _LONGEST_IN_LIST:
        listed = f"SELECT unnest('[{listed}]'::BIGINT[])"
    return f"({column} BETWEEN {min(ids):d} AND {max(ids):d} AND {column} IN ({listed}))"


def _encoded(batch: pa.RecordBatch) -> pa.RecordBatch:
    columns = [column.dictionary_encode() if column.type == pa.string() else column for column in batch.columns]
    return pa.record_batch(columns, batch.schema.names)


def _plain(value: object) -> object:
    """DuckDB refuses NumPy's integers, which is what an id taken from one of our own frames is."""
    return value.item() if isinstance(value, np.integer) else value


class Session:
    """One thread's view of the database. Parameters are positional (`?`) or named (`$name`)."""

    def __init__(self, cursor: duckdb.DuckDBPyConnection) -> None:
        self.cursor = cursor

    def run(self, sql: str, /, *values: object, **named: object) -> duckdb.DuckDBPyConnection:
        give_way()
        bound = {name: _plain(value) for name, value in named.items()} or list(map(_plain, values))
        return self.cursor.execute(sql, bound)

    def rows(self, sql: str, /, *values: object, **named: object) -> list[tuple[Any, ...]]:
        return self.run(sql, *values, **named).fetchall()

    def column(self, sql: str, /, *values: object, **named: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values, **named)]

    def value(self, sql: str, /, *values: object, **named: object) -> Any:
        """The first cell, or None if there is no row."""
        return next(iter(self.column(sql, *values, **named)), None)

    def frame(self, sql: str, /, *values: object, **named: object) -> pd.DataFrame:
        return self.run(sql, *values, **named).df()

    def compact(self, sql: str, /, *values: object, **named: object) -> pd.DataFrame:
        """For many rows. Texts are categorical, in the order in which they first come."""
        with self.cursor.sql(sql, params=named or values).to_arrow_reader(_BATCH) as reader:
            batches = list(map(_encoded, reader)) or [_encoded(pa.RecordBatch.from_pylist([], reader.schema))]
        options = {"integer_object_nulls": True, "split_blocks": True, "use_threads": False}
        frame: pd.DataFrame = pa.Table.from_batches(batches).to_pandas(**options)
        del batches
        pa.default_memory_pool().release_unused()
        return frame

    def new_ids(self, count: int) -> range:
        """Consecutive, because only the writer thread asks."""
        last = self.value("SELECT max(nextval('ids')) FROM range(?)", count) if count else 0
        return range(last - count + 1, last + 1)

    def insert(self, table: str, rows: Sequence[Mapping[str, object]] | pd.DataFrame | pa.Table) -> None:
        """Append rows by column name. `table` is never user input."""
        if not len(rows):
            return
        if isinstance(rows, Sequence) and len(rows) <= _MOST_BOUND_ROWS:
            names = list(rows[0])
            places = ", ".join([f"({', '.join('?' * len(names))})"] * len(rows))
            values = [row[name] for row in rows for name in names]
            self.run(f"INSERT INTO {table} ({', '.join(names)}) VALUES {places}", *values)
            return
        self.cursor.register("incoming", pa.Table.from_pylist(rows) if isinstance(rows, Sequence) else rows)
        self.run(f"INSERT INTO {table} BY NAME FROM incoming")
        self.cursor.unregister("incoming")


class Writing(Session):
    """The writer's session, which notices whether more has changed than the stream of answers changes."""

    is_edit = False  # whether someone asked for this change, so that no part of it belongs to that stream
    changes_layout = False

    def run(self, sql: str, /, *values: object, **named: object) -> duckdb.DuckDBPyConnection:
        if not self.changes_layout:
            self.changes_layout = _CHANGES_DATA.search(sql if self.is_edit else _STREAM.sub("", sql)) is not None
        return super().run(sql, *values, **named)
