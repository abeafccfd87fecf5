"""Imported scores as a plain table: a row for each score, with its name."""

from collections.abc import Sequence
from typing import ClassVar

from evalcore.errors import InvalidInput
from evalcore.protocols.base import Item, Json
from evalcore.protocols.tables import Judged, JudgmentTable, Row, is_blank, number


class ScoresTable(JudgmentTable):
    columns: ClassVar = {"score_name": "score_name", "score": "score"}
    required = ("score_name", "score")
    row_key = "score_name"
    answer_stands_alone = True

    def is_blank(self, row: Row) -> bool:
        return is_blank(row["score"])

    def read(self, rows: Sequence[Row], model: str | None, output: str | None) -> list[Judged]:
        scores = {row["score_name"].strip(): number(row["score"], "score") for row in rows}
        if "" in scores:
            raise InvalidInput("The score's name is empty. Fill it in, or remove the row.")
        return [Judged(model, output, {"scores": scores})]

    def write(self, judged: Sequence[Judged], item: Item) -> list[Json]:
        return [{"score_name": name, "score": score} for name, score in judged[0].answer["scores"].items()]

    def preset(self, answers: Sequence[Json]) -> str:
        return "scores"

    def settings(self, answers: Sequence[Json], settings: Json) -> Json:
        found = {name: {"name": name} for answer in answers for name in answer["scores"]}
        known = {quantity["name"]: quantity for quantity in settings["quantities"]}
        return {"quantities": list((known | found | known).values())}


TABLE = ScoresTable()
