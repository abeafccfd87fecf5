"""Rows made ready away from the writer, which also saves evaluators' work and must not be kept waiting."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from io import BytesIO
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evalcore.campaigns.assignment import ledger
from evalcore.protocols.base import Part
from evalcore.store.session import Session

_COLUMNS = {
    "datasets": "id name language part",
    "segments": "id dataset_id name document source layout refs translator",
    "model_outputs": "segment_id model text",
    "campaigns": "id name protocol preset settings state created_at",
    "campaign_datasets": "campaign_id dataset_id",
    "evaluators": "id campaign_id name",
    "tasks": "id campaign_id kind",
    "items": "id campaign_id task_id dataset_id segment_id model purpose control texts setup",
    "assignments": "id campaign_id task_id evaluator_id position item_ids state",
    "answers": "id campaign_id assignment_id item_id evaluator_id revision latest origin answer seconds submitted_at "
    "copied_id",
    "measures": " ".join(("campaign_id", "answer_id", *Part._fields)),
    "outside_scores": "segment_id model metric score higher_is_better",
    "import_fills": "dataset_id segment_id model field kept",
    "import_rounds": "campaign_id status is_whole",
    "segment_attributes": "segment_id attribute value",
    "evaluator_attributes": "evaluator_id attribute value",
}
_UNSTAMPED = ("campaign_datasets", "measures")
_CHUNK = 20_000
_PACKED = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)


class _Stream(NamedTuple):
    """Rows for one statement. DuckDB writes those to disk as they come, where it would hold many statements' rows."""

    table: str
    schema: pa.Schema
    packed: BytesIO
    writer: pa.RecordBatchStreamWriter


class Staging:
    """New rows have the ids -1, -2, … until `insert` learns where the real ones start."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._ids = 0
        self._before = 0
        self._rows: dict[str, list[tuple[object, ...]]] = defaultdict(list)
        self._streams: list[_Stream] = []

    def new_id(self) -> int:
        self._ids += 1
        return -self._ids

    def new_ids(self, count: int) -> NDArray[np.int64]:
        self._ids += count
        return np.arange(count - self._ids - 1, -self._ids - 1, -1)

    def real(self, id_: int) -> int:
        """An id as it was inserted."""
        return self._before - id_ if id_ < 0 else id_

    def add(self, table: str, *cells: object) -> None:
        rows = self._rows[table]
        rows.append(cells)
        if len(rows) == _CHUNK:
            self._pack(table)

    def extend(self, table: str, *columns: object) -> None:
        """Rows by column. Whatever is no array stands in every row."""
        size = next(len(cells) for cells in columns if isinstance(cells, np.ndarray))
        full = [cells if isinstance(cells, np.ndarray | pa.Array) else pa.repeat(cells, size) for cells in columns]
        self._store(table, full)

    def seal(self) -> None:
        for table in list(self._rows):
            self._pack(table)
        for stream in self._streams:
            stream.writer.close()

    def _pack(self, table: str) -> None:
        self._store(table, list(map(list, zip(*self._rows.pop(table), strict=True))))

    def _store(self, table: str, columns: Sequence[object]) -> None:
        chunk = pa.table(columns, names=_COLUMNS[table].split())
        self.counts[table] += len(chunk)
        stream = next((stream for stream in reversed(self._streams) if stream.table == table), None)
        if stream is None or stream.schema != chunk.schema:
            writer = pa.ipc.new_stream(packed := BytesIO(), chunk.schema, options=_PACKED)
            self._streams.append(stream := _Stream(table, chunk.schema, packed, writer))
        stream.writer.write(chunk)

    def insert(self, db: Session, import_id: int) -> None:
        self._before = db.new_ids(self._ids).start - 1
        for table, schema, packed, _ in self._streams:
            cells = [self._select(column) for column in schema.names]
            cells += [f"{import_id} AS import_id"] * (table not in _UNSTAMPED)
            db.cursor.register("staged", pa.ipc.open_stream(packed.getvalue()).__arrow_c_stream__())
            query = f"SELECT {', '.join(cells)} FROM staged"
            if table == "assignments":
                ledger.insert_imported(db, query)
            else:
                db.run(f"INSERT INTO {table} BY NAME {query}")
            db.cursor.unregister("staged")

    def _select(self, column: str) -> str:
        real = f"CASE WHEN {{0}} < 0 THEN {self._before} - {{0}}::BIGINT ELSE {{0}} END"
        if column == "item_ids":
            return f"[{real.format('one')} FOR one IN item_ids] AS item_ids"
        return f"{real.format(column)} AS {column}" if column == "id" or column.endswith("_id") else f'"{column}"'
