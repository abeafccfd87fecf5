"""Rankings as a plain table: a row for each output and criterion."""

from collections.abc import Sequence
from typing import ClassVar

from evalcore.errors import InvalidInput
from evalcore.protocols.base import Item, Json
from evalcore.protocols.ranking.protocol import MOST_RANKED, mean_places
from evalcore.protocols.tables import ComparisonTable, Judged, Row, control_of, is_blank, number, whole_number

Output = tuple[str, str | None]  # a model, and its control: an attention check shows one model twice


def _output(row: Row) -> Output:
    return row.get("model", "").strip(), control_of(row.get("control"))


class RankingTable(ComparisonTable):
    columns: ClassVar = {"criterion": "criterion", "rank": "rank ranking", "shown": "shown"}
    required = ("rank",)
    row_per_output = True
    last_resort = True

    def is_blank(self, row: Row) -> bool:
        return is_blank(row["rank"])

    def continues(self, rows: Sequence[Row], row: Row) -> bool:
        return all((_output(other), other.get("criterion")) != (_output(row), row.get("criterion")) for other in rows)

    def read(self, rows: Sequence[Row], model: str | None, output: str | None) -> list[Judged]:
        outputs = {_output(row): row for row in reversed(rows)}
        order = list(dict.fromkeys(map(_output, rows)))
        if not all(name for name, _ in order):
            raise InvalidInput("A ranked output has no model. Fill it in, or remove the row.")
        if not 2 <= len(order) <= MOST_RANKED:
            raise InvalidInput(
                f"A ranking needs 2 to {MOST_RANKED} models' outputs for one segment from one evaluator, "
                f"and this has {len(order)}."
            )
        places = {}
        for criterion, own in self.by_criterion(rows).items():
            ranks = {_output(row): number(row["rank"], "rank") for row in own}
            if missing := [name for name, control in order if (name, control) not in ranks]:
                raise InvalidInput(f"'{missing[0]}' has no rank for {criterion or 'the main question'}.")
            places[criterion] = dict(zip(ranks, mean_places(list(ranks.values())), strict=True))
        main = places.pop("")
        judged = []
        for key in order:
            shown = outputs[key].get("shown", "")
            answer = {
                "rank": main[key],
                "criteria": {criterion: own[key] for criterion, own in places.items()},
                "among": len(order),
                "position": None if is_blank(shown) else whole_number(shown, "position on the screen"),
            }
            judged.append(Judged(key[0], outputs[key].get("output"), answer, control=key[1]))
        return judged

    def write(self, judged: Sequence[Judged], item: Item) -> list[Json]:
        return [
            {"model": one.model, "output": one.output, "control": one.control, "shown": one.answer["position"]}
            | {"criterion": criterion, "rank": rank}
            for one in judged
            for criterion, rank in {None: one.answer["rank"], **one.answer["criteria"]}.items()
        ]

    def preset(self, answers: Sequence[Json]) -> str:
        return "ranking"


TABLE = RankingTable()
