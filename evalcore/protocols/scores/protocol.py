"""Human scores that were collected and worked out elsewhere, and come without the answers behind them.

They are no MQM judgments, as an empty list of errors would call every output faultless. They are no ratings either:
they have no fixed scale, lower can be better, and their raters may be unknown. So they can only be imported.
"""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Self

from pydantic import Field, model_validator

from evalcore.errors import InvalidInput, listing
from evalcore.protocols.base import Item, Json, Measure, Part, Protocol, Segment
from evalcore.protocols.settings import Settings, Strict

MOST_QUANTITIES = 100


class Quantity(Strict):
    name: str = Field(min_length=1, max_length=100, title="Name in reports")
    higher_is_better: bool = True


class ScoresSettings(Settings):
    quantities: list[Quantity] = Field([], max_length=MOST_QUANTITIES, title="Scores", description="What was imported")

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        if len({quantity.name for quantity in self.quantities}) < len(self.quantities):
            raise ValueError("two scores have the same name")
        return self


class ScoresAnswer(Strict):
    scores: dict[str, float] = Field(min_length=1)


class ImportedScores(Protocol[ScoresSettings, ScoresAnswer]):
    name = "scores"
    label = "Imported human scores"
    settings_type = ScoresSettings
    answer_type = ScoresAnswer

    def __init__(self, settings: ScoresSettings) -> None:
        super().__init__(settings)
        self.directions = {quantity.name: quantity.higher_is_better for quantity in settings.quantities}

    def unfit(self, segment: Segment) -> str:
        return "cannot be judged with a preset that only holds imported scores"

    def show(self, items: Sequence[Item]) -> Json:
        return self.texts(items)

    def score(self, item: Item, answer: ScoresAnswer) -> Iterator[Part]:
        for name, score in answer.scores.items():
            if name not in self.directions:
                raise InvalidInput(f"'{name}' is not among this campaign's scores: {listing(self.directions)}.")
            yield Part(name, score, 1, "rating")

    def measures(self) -> list[Measure]:
        return [
            Measure(
                name,
                f"{name} {'score' if higher else 'penalty'}",
                f"The mean of the imported '{name}' scores. {'Higher' if higher else 'Lower'} is better.",
                name,
                higher_is_better=higher,
            )
            for name, higher in self.directions.items()
        ]

    def scheme(self) -> object:
        return self.directions

    def conflict(self, before: Self, marked: object) -> str | None:
        if lost := [name for name in before.directions if name not in self.directions]:
            return f"Scores called {listing(lost)} have been imported, so that name must stay."
        return None

    def method(self) -> str:
        return (
            f"The human scores ({listing(self.directions)}) were collected and calculated outside Evalcore, "
            "and imported as one number for each output."
        )

    def simulate(self, items: Sequence[Item], qualities: Sequence[float], rng: Random) -> list[ScoresAnswer]:
        raise InvalidInput("A campaign of imported scores has no evaluators to simulate.")
