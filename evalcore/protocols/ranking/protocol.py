"""Ranking: evaluators put several unnamed outputs in order, or pick the best and the worst of them."""

import unicodedata
from collections.abc import Iterator, Sequence
from math import ceil
from random import Random
from typing import Annotated, Self

from pydantic import Field, model_validator

from evalcore.errors import InvalidInput
from evalcore.protocols.base import Item, Json, Measure, Part, Segment, Slot
from evalcore.protocols.comparisons import MEAN_RANK, Comparison, ComparisonSettings
from evalcore.protocols.settings import Strict

MOST_RANKED = 100  # on one imported screen
Rank = Annotated[float, Field(ge=1, le=MOST_RANKED)]


class RankingSettings(ComparisonSettings):
    best_and_worst: bool = Field(
        False, title="Pick only the best and the worst", description="The others then count as tied with each other"
    )
    outputs_per_screen: int = Field(
        6, ge=3, le=6, title="Most outputs on a screen", description="More models are split at random between screens"
    )


class RankingAnswer(Strict):
    """1 is best. As stored, tied outputs have the mean of the places that they share."""

    rank: Rank
    criteria: dict[str, Rank] = Field({})
    # Set by `check`. An import may not know the position.
    among: int | None = Field(None, ge=2, le=MOST_RANKED, description="How many outputs were ranked")
    position: int | None = Field(None, ge=1, le=MOST_RANKED, description="On the screen")

    @model_validator(mode="after")
    def _fits_its_screen(self) -> Self:
        if self.among and max([self.rank, *self.criteria.values()]) > self.among:
            raise ValueError("a rank is higher than the number of outputs")
        return self


def mean_places(ranks: Sequence[float]) -> list[float]:
    """Only the order counts, so 1, 1, 2 and 1, 1, 3 both give 1.5, 1.5, 3."""
    return [sum(other < own for other in ranks) + (ranks.count(own) + 1) / 2 for own in ranks]


def _once_each(positions: list[int]) -> list[int]:
    """For each position, the first item that stands there."""
    return [positions.index(position) for position in range(max(positions) + 1)]


class Ranking(Comparison[RankingSettings, RankingAnswer]):
    name = "ranking"
    label = "Ranking several outputs"
    usual_seconds = 15
    settings_type = RankingSettings
    answer_type = RankingAnswer
    plan_settings = frozenset({"best_and_worst", "outputs_per_screen"})
    fixed_models = True

    def tasks(self, segment: Segment, rng: Random) -> list[list[Slot]]:
        """Each output is read once. Its rivals are drawn at random, so no model meets weaker ones than another."""
        models = rng.sample(sorted(segment.outputs), len(segment.outputs))
        screens = ceil(len(models) / self.settings.outputs_per_screen)
        return [[Slot(model) for model in sorted(models[first::screens])] for first in range(screens)]

    def _positions(self, items: Sequence[Item]) -> list[int]:
        """Where each output stands on the screen, from 0. Equal ones stand there once, unless their contexts show."""
        if self.settings.context or not self.merges_identical:
            return list(range(len(items)))
        shown: dict[str, int] = {}
        return [shown.setdefault(unicodedata.normalize("NFC", item.output or ""), len(shown)) for item in items]

    def form(self) -> Json:
        return super().form() | {"best_and_worst": self.settings.best_and_worst}

    def show(self, items: Sequence[Item]) -> Json:
        positions = self._positions(items)
        return self.texts([items[index] for index in _once_each(positions)]) | {"positions": positions}

    def check(self, items: Sequence[Item], answers: Sequence[RankingAnswer]) -> list[RankingAnswer]:
        self.require_every_criterion(answer.criteria for answer in answers)
        positions = self._positions(items)
        shown = [answers[index] for index in _once_each(positions)]

        def places(ranks: list[float]) -> list[float]:
            ends_are_clear = ranks.count(min(ranks)) == ranks.count(max(ranks)) == 1
            if self.settings.best_and_worst and not (ends_are_clear and len(set(ranks)) <= 3):
                raise InvalidInput("Choose one text as the best and another as the worst.")
            return mean_places([ranks[position] for position in positions])

        main = places([answer.rank for answer in shown])
        further = {name: places([answer.criteria[name] for answer in shown]) for name in self.criteria}
        return [
            RankingAnswer(
                rank=main[index],
                criteria={name: ranks[index] for name, ranks in further.items()},
                among=len(items),
                position=position + 1,
            )
            for index, position in enumerate(positions)
        ]

    def tie(self, items: Sequence[Item]) -> list[RankingAnswer]:
        middle = (len(items) + 1) / 2
        return [RankingAnswer(rank=middle, criteria=dict.fromkeys(self.criteria, middle), among=len(items))] * len(
            items
        )

    def score(self, item: Item, answer: RankingAnswer) -> Iterator[Part]:
        if answer.among is None:
            raise InvalidInput("A rank needs the number of outputs that were ranked.")
        detail = {"among": answer.among, "position": answer.position}
        # A screen adds 1 to the denominator, however many pairs it implies.
        for measure, rank in self.by_measure(answer.rank, answer.criteria).items():
            yield Part(measure, (answer.among - rank) / (answer.among - 1), 1, "rank", detail=detail)
        yield Part(MEAN_RANK, answer.rank, 1)

    def measures(self) -> list[Measure]:
        explanation = "A model's mean place on the screen, where 1 is best. Tied outputs share their places."
        return [
            *self.win_rates("the other outputs on its screen that a model's output was ranked above", "ordinal"),
            Measure(MEAN_RANK, "Mean rank", explanation, MEAN_RANK, higher_is_better=False, average_evaluators=False),
        ]

    def scheme(self) -> object:
        return self.settings.best_and_worst, super().scheme()

    def method(self) -> str:
        did = (
            "picked the best and the worst, and the others counted as tied"
            if self.settings.best_and_worst
            else "put them in order, with ties allowed"
        )
        return (
            f"Evaluators saw up to {self.settings.outputs_per_screen} unnamed outputs and {did}. "
            f"They were asked {self.questions_in_words()} An output scored the share of the others on its screen "
            "that it was ranked above, with a tie as half a win."
        )

    def simulate(self, items: Sequence[Item], qualities: Sequence[float], rng: Random) -> list[RankingAnswer]:
        positions = self._positions(items)

        def ranks() -> list[float]:
            faults = [-rng.gauss(qualities[index], 0.14) for index in _once_each(positions)]
            if self.settings.best_and_worst:
                return [1 if fault == min(faults) else 3 if fault == max(faults) else 2 for fault in faults]
            return mean_places([round(fault, 1) for fault in faults])

        main, further = ranks(), {name: ranks() for name in self.criteria}
        return [
            RankingAnswer(rank=main[position], criteria={name: own[position] for name, own in further.items()})
            for position in positions
        ]
