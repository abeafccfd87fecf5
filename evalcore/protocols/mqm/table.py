"""MQM as a plain table: a row for each error, or one that says No-error."""

from collections.abc import Sequence
from typing import ClassVar

from evalcore.errors import InvalidInput
from evalcore.protocols.base import Item, Json
from evalcore.protocols.tables import SPAN_COLUMNS, Judged, JudgmentTable, Row, read_spans, write_span
from evalcore.text import fold

NO_ERROR = "No-error"
CLEAN = ("no-error", "no error", "no_error", "noerror")
_NOT_ERRORS = (*CLEAN, "hotw-test")  # the last records an attention check
_DATA_TO_TEXT = ("intrinsic", "extrinsic", "positive-negative", "duplication")


def is_error(kind: str, severity: str) -> bool:
    return bool(kind or severity) and fold(severity) not in _NOT_ERRORS and fold(kind) not in _NOT_ERRORS


class MqmTable(JudgmentTable):
    columns: ClassVar = {"error_type": "error_type category error_category type", **SPAN_COLUMNS}
    required = ("error_type", "severity")
    row_per_error = True

    def read(self, rows: Sequence[Row], model: str | None, output: str | None) -> list[Judged]:
        marked = []
        for row in rows:
            kind = row["error_type"].strip()
            if is_error(kind, row["severity"].strip()):
                marked.append(row)
            elif not kind and row.get("span", "").strip():
                raise InvalidInput("A span is marked, but has no error type or severity. Fill them in.")
        spans = zip(marked, read_spans(marked, output), strict=True)
        errors = [span | {"type": row["error_type"].strip()} for row, span in spans]
        return [Judged(model, output, {"errors": errors})]

    def write(self, judged: Sequence[Judged], item: Item) -> list[Json]:
        rows = [{"error_type": error["type"]} | write_span(error, item) for error in judged[0].answer["errors"]]
        return rows or [{"error_type": NO_ERROR, "severity": NO_ERROR}]

    def preset(self, answers: Sequence[Json]) -> str:
        kinds = " ".join({fold(error["type"]) for answer in answers for error in answer["errors"]})
        return "mqm-data-to-text" if any(kind in kinds for kind in _DATA_TO_TEXT) else "mqm-wmt21"


TABLE = MqmTable()
