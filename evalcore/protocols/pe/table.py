"""Post-edits as a plain table: a row for each. One with no model and no output was translated from scratch."""

from collections.abc import Sequence
from typing import ClassVar

from evalcore.errors import InvalidInput
from evalcore.protocols.base import Item, Json
from evalcore.protocols.tables import Judged, JudgmentTable, Row, amount, is_blank, whole_number


class PeTable(JudgmentTable):
    columns: ClassVar = {
        "post_edit": "post_edit pe post_edited post_edition edited",
        "keystrokes": "keystrokes",
        "seconds": "",
    }
    required = ("post_edit",)
    model_optional = True

    def is_blank(self, row: Row) -> bool:
        return not row["post_edit"].strip()

    def read(self, rows: Sequence[Row], model: str | None, output: str | None) -> list[Judged]:
        (row,) = rows
        if model is not None and output is None:
            raise InvalidInput("The output that was edited is missing. Add a column 'output'.")
        if model is None and output:
            raise InvalidInput("The model is empty. Only a translation from scratch has none, and it has no output.")
        keystrokes = None if is_blank(row.get("keystrokes")) else whole_number(row["keystrokes"], "keystroke count")
        answer = {"text": row["post_edit"], "keystrokes": keystrokes, "seconds": amount(row.get("seconds"), "time")}
        return [Judged(model, None if model is None else output, answer)]

    def write(self, judged: Sequence[Judged], item: Item) -> list[Json]:
        answer = judged[0].answer
        return [{"post_edit": answer["text"], "keystrokes": answer["keystrokes"], "seconds": answer["seconds"]}]

    def preset(self, answers: Sequence[Json]) -> str:
        return "pe"


TABLE = PeTable()
