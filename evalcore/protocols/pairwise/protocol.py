"""Pairwise comparison: evaluators choose the better of two unnamed outputs, or call it a tie."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from random import Random
from typing import Literal

from pydantic import Field

from evalcore.errors import InvalidInput
from evalcore.protocols.base import Item, Measure, Part, Segment, Slot
from evalcore.protocols.comparisons import Comparison, ComparisonSettings
from evalcore.protocols.settings import Strict, unless_empty

Result = Literal["win", "tie", "loss"]
_POINTS = {"win": 1, "tie": 0.5, "loss": 0}


class PairwiseSettings(ComparisonSettings):
    pairs_per_segment: int | None = Field(
        None, ge=1, description="Pairs of models, drawn at random. Leave it empty for all"
    )


class PairwiseAnswer(Strict):
    result: Result
    criteria: dict[str, Result] = unless_empty()
    side: Literal["first", "second"] | None = None  # set by `check`; an import may not know it


class Pairwise(Comparison[PairwiseSettings, PairwiseAnswer]):
    name = "pairwise"
    label = "Side-by-side comparison"
    usual_seconds = 12
    settings_type = PairwiseSettings
    answer_type = PairwiseAnswer
    plan_settings = frozenset({"pairs_per_segment"})

    def tasks(self, segment: Segment, rng: Random) -> list[list[Slot]]:
        pairs = list(combinations(sorted(segment.outputs), 2))
        drawn = rng.sample(pairs, min(len(pairs), self.settings.pairs_per_segment or len(pairs)))
        return [[Slot(first), Slot(second)] for first, second in sorted(drawn)]

    def check(self, items: Sequence[Item], answers: Sequence[PairwiseAnswer]) -> list[PairwiseAnswer]:
        self.require_every_criterion(answer.criteria for answer in answers)
        results = [self.by_measure(answer.result, answer.criteria) for answer in answers]
        if len(answers) != 2 or any(sum(_POINTS[own[name]] for own in results) != 1 for name in results[0]):
            raise InvalidInput("Choose one of the two texts, or say that they are equally good.")
        first, second = answers
        return [first.model_copy(update={"side": "first"}), second.model_copy(update={"side": "second"})]

    def tie(self, items: Sequence[Item]) -> list[PairwiseAnswer]:
        return [PairwiseAnswer(result="tie", criteria=dict.fromkeys(self.criteria, "tie"))] * len(items)

    def score(self, item: Item, answer: PairwiseAnswer) -> Iterator[Part]:
        for measure, result in self.by_measure(answer.result, answer.criteria).items():
            yield Part(measure, _POINTS[result], 1, "rank", detail={"result": result, "side": answer.side})

    def measures(self) -> list[Measure]:
        return self.win_rates("its comparisons that a model won", "nominal")

    def method(self) -> str:
        return (
            f"Evaluators saw two unnamed outputs and answered {self.questions_in_words()} "
            "They could call a tie, which counted as half a win for each."
        )

    def simulate(self, items: Sequence[Item], qualities: Sequence[float], rng: Random) -> list[PairwiseAnswer]:
        def results() -> list[Result]:
            lead = rng.gauss(qualities[0] - qualities[1], 0.2)
            return ["win" if gap > 0.05 else "loss" if gap < -0.05 else "tie" for gap in (lead, -lead)]

        main, further = results(), {name: results() for name in self.criteria}
        return [
            PairwiseAnswer(result=main[side], criteria={name: own[side] for name, own in further.items()})
            for side in (0, 1)
        ]
