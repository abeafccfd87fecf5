"""Pairwise comparison: evaluators choose the better of two unnamed outputs, or call it a tie."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from random import Random
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from evalcore.errors import InvalidInput
from evalcore.protocols.base import Finding, Item, Json, Measure, Part, Protocol, Segment, Slot
from evalcore.protocols.settings import Settings, Strict

if TYPE_CHECKING:
    import pandas as pd

_POINTS = {"win": 1, "tie": 0.5, "loss": 0}


class PairwiseSettings(Settings):
    question: str = Field(min_length=1, max_length=1000, description="What the evaluator is asked")
    pairs_per_segment: int | None = Field(
        None, ge=1, description="Pairs of models, drawn at random. Leave it empty for all"
    )


class PairwiseAnswer(Strict):
    result: Literal["win", "tie", "loss"]
    side: Literal["first", "second"] | None = None  # set by `check`; an import may not know it


class Pairwise(Protocol[PairwiseSettings, PairwiseAnswer]):
    name = "pairwise"
    label = "Side-by-side comparison"
    usual_seconds = 12
    settings_type = PairwiseSettings
    answer_type = PairwiseAnswer
    rates_outputs_singly = False
    plan_settings = frozenset({"pairs_per_segment"})

    def unfit(self, segment: Segment) -> str | None:
        return super().unfit(segment) if len(segment.outputs) > 1 else "have only one model's output"

    def tasks(self, segment: Segment, rng: Random) -> list[list[Slot]]:
        pairs = list(combinations(sorted(segment.outputs), 2))
        drawn = rng.sample(pairs, min(len(pairs), self.settings.pairs_per_segment or len(pairs)))
        return [[Slot(first), Slot(second)] for first, second in sorted(drawn)]

    def form(self) -> Json:
        return {"question": self.settings.question}

    def show(self, items: Sequence[Item]) -> Json:
        return self.texts(items)

    def check(self, items: Sequence[Item], answers: Sequence[PairwiseAnswer]) -> list[PairwiseAnswer]:
        if len(answers) != 2 or sum(_POINTS[answer.result] for answer in answers) != 1:
            raise InvalidInput("Choose one of the two texts, or say that they are equally good.")
        first, second = answers
        return [PairwiseAnswer(result=first.result, side="first"), PairwiseAnswer(result=second.result, side="second")]

    def score(self, item: Item, answer: PairwiseAnswer) -> Iterator[Part]:
        yield Part("win_rate", _POINTS[answer.result], 1, detail=answer.model_dump())

    def measures(self) -> list[Measure]:
        explanation = "The percentage of its comparisons that a model won. A tie counts as half a win."
        return [
            Measure(
                "win_rate",
                "Win rate (%)",
                explanation,
                "win_rate",
                scale=100,
                average_evaluators=False,
                level="nominal",
            )
        ]

    def findings(self, parts: "pd.DataFrame") -> list[Finding]:
        from evalcore.protocols.pairwise.findings import comparisons, position_bias, strengths

        screens = comparisons(parts)
        if screens.empty:
            return []
        return [found for found in (strengths(screens, self.settings), position_bias(screens)) if found]

    def method(self) -> str:
        return (
            f"Evaluators saw two unnamed outputs and answered “{self.settings.question}” "
            "They could call a tie, which counted as half a win for each."
        )

    def simulate(self, items: Sequence[Item], qualities: Sequence[float], rng: Random) -> list[PairwiseAnswer]:
        lead = rng.gauss(qualities[0] - qualities[1], 0.2)
        return [
            PairwiseAnswer(result="win" if gap > 0.05 else "loss" if gap < -0.05 else "tie") for gap in (lead, -lead)
        ]
