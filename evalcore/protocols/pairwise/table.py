"""Comparisons as a plain table: a row for each and criterion, with `model` against `opponent`."""

from collections.abc import Sequence
from typing import ClassVar

from evalcore.errors import InvalidInput
from evalcore.protocols.base import Item, Json
from evalcore.protocols.tables import ComparisonTable, Judged, Row, control_of
from evalcore.text import fold

_OPPOSITE = {"win": "loss", "tie": "tie", "loss": "win", "first": "second", "second": "first"}
_LETTERS = {"a", "b"}
_RESULTS = {
    "win": "win", "a": "win", "model_a": "win", "loss": "loss", "b": "loss", "model_b": "loss",
    "tie": "tie", "draw": "tie", "equal": "tie",
}  # fmt: skip


def _result(row: Row, model: str | None, opponent: str) -> str:
    typed = row["result"].strip()
    # A model's own name comes first, so that one called B is not taken for the second column.
    result = {model: "win", opponent: "loss"}.get(typed) or _RESULTS.get(fold(typed))
    if result is None:
        raise InvalidInput(f"The result '{typed[:40]}' is not win, tie or loss, nor the name of either model.")
    if fold(typed) in _LETTERS and typed not in (model, opponent) and _LETTERS & {fold(model or ""), fold(opponent)}:
        raise InvalidInput(f"The result '{typed}' could be a column or a model. Write win or loss.")
    return result


class PairwiseTable(ComparisonTable):
    columns: ClassVar = {
        "model": "model_a system_a",
        "output": "output_a",
        "opponent": "opponent model_b system_b",
        "opponent_output": "opponent_output output_b",
        "opponent_control": "opponent_control",
        "criterion": "criterion",
        "result": "result winner preference",
        "shown": "shown",
    }
    required = ("opponent", "result")

    def is_blank(self, row: Row) -> bool:
        return not row["result"].strip()

    def continues(self, rows: Sequence[Row], row: Row) -> bool:
        return all(other["criterion"] != row["criterion"] for other in rows)

    def read(self, rows: Sequence[Row], model: str | None, output: str | None) -> list[Judged]:
        row = rows[0]
        opponent, control = row["opponent"].strip(), control_of(row.get("control"))
        opponent_control = control_of(row.get("opponent_control"))
        if not opponent or (opponent, opponent_control) == (model, control):
            raise InvalidInput("A comparison needs two different models.")
        further = {name: _result(own, model, opponent) for name, (own,) in self.by_criterion(rows).items()}
        result, side = further.pop(""), fold(row.get("shown", "")) or None
        answer = {"result": result, "criteria": further, "side": side}
        opposite = {"result": _OPPOSITE[result], "side": _OPPOSITE.get(side or "")}
        criteria = {"criteria": {name: _OPPOSITE[own] for name, own in further.items()}}
        return [
            Judged(model, output, answer, control=control),
            Judged(opponent, row.get("opponent_output"), opposite | criteria, control=opponent_control),
        ]

    def write(self, judged: Sequence[Judged], item: Item) -> list[Json]:
        own, other = judged
        against = {"opponent": other.model, "opponent_output": other.output, "opponent_control": other.control}
        return [
            against | {"criterion": criterion, "result": result, "shown": own.answer["side"]}
            for criterion, result in {None: own.answer["result"], **own.answer.get("criteria", {})}.items()
        ]

    def preset(self, answers: Sequence[Json]) -> str:
        return "pairwise"


TABLE = PairwiseTable()
