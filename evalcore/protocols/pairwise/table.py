"""Comparisons as a plain table: a row for each, with `model` against `opponent`."""

from collections.abc import Sequence
from typing import ClassVar

from evalcore.errors import InvalidInput
from evalcore.protocols.base import Item, Json
from evalcore.protocols.tables import Judged, JudgmentTable, Row
from evalcore.text import fold

_OPPOSITE = {"win": "loss", "tie": "tie", "loss": "win", "first": "second", "second": "first"}
_LETTERS = {"a", "b"}
_RESULTS = {
    "win": "win", "a": "win", "model_a": "win", "loss": "loss", "b": "loss", "model_b": "loss",
    "tie": "tie", "draw": "tie", "equal": "tie",
}  # fmt: skip


class PairwiseTable(JudgmentTable):
    columns: ClassVar = {
        "model": "model_a system_a",
        "output": "output_a",
        "opponent": "opponent model_b system_b",
        "opponent_output": "opponent_output output_b",
        "result": "result winner preference",
        "shown": "shown",
    }
    required = ("opponent", "result")
    compares = True

    def is_blank(self, row: Row) -> bool:
        return not row["result"].strip()

    def read(self, rows: Sequence[Row], model: str | None, output: str | None) -> list[Judged]:
        (row,) = rows
        opponent, typed = row["opponent"].strip(), row["result"].strip()
        if opponent in ("", model):
            raise InvalidInput("A comparison needs two different models.")
        # A model's own name comes first, so that one called B is not taken for the second column.
        result = {model: "win", opponent: "loss"}.get(typed) or _RESULTS.get(fold(typed))
        if result is None:
            raise InvalidInput(f"The result '{typed[:40]}' is not win, tie or loss, nor the name of either model.")
        names = {fold(model or ""), fold(opponent)}
        if fold(typed) in _LETTERS and typed not in (model, opponent) and _LETTERS & names:
            raise InvalidInput(f"The result '{typed}' could be a column or a model. Write win or loss.")
        side = fold(row.get("shown", "")) or None
        return [
            Judged(model, output, {"result": result, "side": side}),
            Judged(
                opponent, row.get("opponent_output"), {"result": _OPPOSITE[result], "side": _OPPOSITE.get(side or "")}
            ),
        ]

    def write(self, judged: Sequence[Judged], item: Item) -> list[Json]:
        own, other = judged
        outcome = {"result": own.answer["result"], "shown": own.answer["side"]}
        return [{"opponent": other.model, "opponent_output": other.output} | outcome]

    def preset(self, answers: Sequence[Json]) -> str:
        return "pairwise"


TABLE = PairwiseTable()
