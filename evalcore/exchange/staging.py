"""Rows made ready away from the writer, which also saves evaluators' work and must not be kept waiting."""

from collections import Counter, defaultdict
from io import BytesIO

import pyarrow as pa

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
    "segment_attributes": "segment_id attribute value",
    "evaluator_attributes": "evaluator_id attribute value",
}
_UNSTAMPED = ("campaign_datasets", "measures")
_CHUNK = 50_000
_PACKED = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)


class Staging:
    """New rows have the ids -1, -2, … until `insert` learns where the real ones start."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._ids = 0
        self._before = 0
        self._rows: dict[str, list[tuple[object, ...]]] = defaultdict(list)
        self._chunks: list[tuple[str, bytes]] = []

    def new_id(self) -> int:
        self._ids += 1
        return -self._ids

    def real(self, id_: int) -> int:
        """An id as it was inserted."""
        return self._before - id_ if id_ < 0 else id_

    def add(self, table: str, *cells: object) -> None:
        rows = self._rows[table]
        rows.append(cells)
        if len(rows) == _CHUNK:
            self._pack(table)

    def seal(self) -> None:
        for table in list(self._rows):
            self._pack(table)

    def _pack(self, table: str) -> None:
        rows = self._rows.pop(table)
        self.counts[table] += len(rows)
        chunk = pa.table(list(map(list, zip(*rows, strict=True))), names=_COLUMNS[table].split())
        with pa.ipc.new_stream(packed := BytesIO(), chunk.schema, options=_PACKED) as stream:
            stream.write(chunk)
        self._chunks.append((table, packed.getvalue()))

    def insert(self, db: Session, import_id: int) -> None:
        self._before = db.new_ids(self._ids).start - 1
        for table, packed in self._chunks:
            chunk = pa.ipc.open_stream(packed).read_all()
            cells = [self._select(column) for column in chunk.column_names]
            cells += [f"{import_id} AS import_id"] * (table not in _UNSTAMPED)
            db.cursor.register("staged", chunk)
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
