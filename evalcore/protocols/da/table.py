"""Ratings as a plain table: a row for each answer, or a column for each question."""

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
        "chosen": "chosen",
        "free_text": "free_text",
    }
    required = ("score",)
    row_key = "question"
    answer_stands_alone = True
    spread = "score"
    spread_names = ("adequacy", "fluency")

    def is_blank(self, row: Row) -> bool:
        return is_blank(row["score"]) and not (row.get("chosen", "").strip() or row.get("free_text", "").strip())

    def read(self, rows: Sequence[Row], model: str | None, output: str | None) -> list[Judged]:
        answer: Json = {"scores": {}, "choices": {}, "comments": {}}
        for row in rows:
            if not (name := row.get("question", ONLY).strip()):
                raise InvalidInput("The question is empty. Fill it in, or remove the row.")
            if not is_blank(row["score"]):
                answer["scores"][name] = number(row["score"], "score")
            elif row.get("chosen", "").strip():
                answer["choices"][name] = row["chosen"]
            else:
                answer["comments"][name] = row["free_text"]
        if not answer["scores"]:
            raise InvalidInput("This output has a choice or a comment, but no score. Add one, or remove the row.")
        return [Judged(model, output, {part: own for part, own in answer.items() if own})]

    def write(self, judged: Sequence[Judged], item: Item) -> list[Json]:
        return [
            {"question": question, column: given}
            for part, column in (("scores", "score"), ("choices", "chosen"), ("comments", "free_text"))
            for question, given in judged[0].answer.get(part, {}).items()
        ]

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
        found: dict[str, Json] = {name: {} for name in {name: None for one in answers for name in one["scores"]}}
        for answer in (answer for answer in answers if len(answer) > 1):  # it has more than scores
            for name, choice in answer.get("choices", {}).items():
                options = found.setdefault(name, {"kind": "choice", "choices": []}).setdefault("choices", [])
                options += [choice] * (choice not in options)
            found |= {name: {"kind": "text"} for name in answer.get("comments", ())}
        # An optional question stays, though nobody answered it.
        found |= {name: {} for name, question in known.items() if question["kind"] == "text"}
        return {"questions": [known.get(name, {"name": name, "text": name} | own) for name, own in found.items()]}


TABLE = DaTable()
