"""ESA as a plain table: a row for each error, each with the output's score; one row if there is no error."""

from collections.abc import Sequence
from typing import ClassVar

from evalcore.errors import InvalidInput
from evalcore.protocols.base import Item, Json
from evalcore.protocols.mqm.table import NO_ERROR, is_error
from evalcore.protocols.tables import SPAN_COLUMNS, Judged, JudgmentTable, Row, is_blank, number, read_spans, write_span


class EsaTable(JudgmentTable):
    columns: ClassVar = {"score": "score rating esa", **SPAN_COLUMNS}
    required = ("score", "severity")
    row_per_error = True

    def read(self, rows: Sequence[Row], model: str | None, output: str | None) -> list[Judged]:
        scores = {number(row["score"], "score") for row in rows if not is_blank(row["score"])}
        if len(scores) != 1:
            raise InvalidInput(f"This evaluator's rows for this output hold {len(scores)} scores. Give exactly one.")
        errors = read_spans([row for row in rows if is_error(row.get("span", ""), row["severity"].strip())], output)
        return [Judged(model, output, {"errors": errors, "score": scores.pop()})]

    def write(self, judged: Sequence[Judged], item: Item) -> list[Json]:
        answer = judged[0].answer
        rows = [write_span(error, item) for error in answer["errors"]] or [{"severity": NO_ERROR}]
        return [{"score": answer["score"]} | row for row in rows]

    def preset(self, answers: Sequence[Json]) -> str:
        return "esa"


TABLE = EsaTable()
