"""Ratings as a plain table: a row for each score, or a column for each question."""

from collections.abc import Sequence
from typing import ClassVar

from evalcore.errors import InvalidInput
from evalcore.protocols.base import Item, Json
from evalcore.protocols.tables import Judged, JudgmentTable, Row, is_blank, number

ONLY = "da"


class DaTable(JudgmentTable):
    columns: ClassVar = {
        "question": "question criterion aspect dimension",
        "score": "score rating raw_score da adequacy fluency",
    }
    required = ("score",)
    row_key = "question"
    spread = "score"
    spread_names = ("adequacy", "fluency")

    def is_blank(self, row: Row) -> bool:
        return is_blank(row["score"])

    def read(self, rows: Sequence[Row], model: str | None, output: str | None) -> list[Judged]:
        scores = {row.get("question", ONLY).strip(): number(row["score"], "score") for row in rows}
        if "" in scores:
            raise InvalidInput("The question is empty. Fill it in, or remove the row.")
        return [Judged(model, output, {"scores": scores})]

    def write(self, judged: Sequence[Judged], item: Item) -> list[Json]:
        return [{"question": question, "score": score} for question, score in judged[0].answer["scores"].items()]

    def preset(self, answers: Sequence[Json]) -> str:
        return "da"

    def settings(self, answers: Sequence[Json], settings: Json) -> Json:
        scores = [score for answer in answers for score in answer["scores"].values()]
        if sum(score < 0 for score in scores) > len(scores) / 10 and not all(map(float.is_integer, scores)):
            raise InvalidInput(
                "The scores are z-scores (standardised, many below 0), not ratings from 0 to 100. "
                "Import the raw ratings, and Evalcore will standardise them."
            )
        known = {question["name"]: question for question in settings["questions"]}
        names = list(dict.fromkeys(name for answer in answers for name in answer["scores"]))
        return {"questions": [known.get(name, {"name": name, "text": name}) for name in names]}


TABLE = DaTable()
