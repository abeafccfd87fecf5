"""Gap filling as a plain table: a row for each gap."""

from collections.abc import Sequence
from typing import ClassVar

from evalcore.errors import InvalidInput
from evalcore.protocols.base import Item, Json
from evalcore.protocols.tables import Judged, JudgmentTable, Row, whole_number

GAP = "{ }"


class GfTable(JudgmentTable):
    columns: ClassVar = {
        "model": "condition hint_type hint",
        "gap": "gap gap_number",
        "key": "key correct_answer missing_word",
        "answer": "answer answer_given response",
        "sentence": "sentence problem",
    }
    required = ("gap", "key", "answer")
    row_key = "gap"
    model_optional = True

    def read(self, rows: Sequence[Row], model: str | None, output: str | None) -> list[Judged]:
        rows = sorted(rows, key=lambda row: whole_number(row["gap"], "gap"))
        keys = [row["key"] for row in rows]
        if not all(map(str.strip, keys)):
            raise InvalidInput("The key is empty. Give the word that was removed.")
        pieces = rows[0].get("sentence", "").split(GAP)
        if len(pieces) != len(keys) + 1:
            pieces = ["… ", *[" … "] * (len(keys) - 1), " …"]
        return [Judged(model, output, {"gaps": [row["answer"] for row in rows]}, {"pieces": pieces, "keys": keys})]

    def write(self, judged: Sequence[Judged], item: Item) -> list[Json]:
        pairs = zip(item.setup["keys"], judged[0].answer["gaps"], strict=True)
        sentence = GAP.join(item.setup["pieces"])
        return [
            {"gap": n, "key": key, "answer": given, "sentence": sentence} for n, (key, given) in enumerate(pairs, 1)
        ]

    def preset(self, answers: Sequence[Json]) -> str:
        return "gf"


TABLE = GfTable()
