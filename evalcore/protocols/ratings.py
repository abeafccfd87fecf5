"""Rating scales, shared by the protocols that ask for a number."""

from random import Random
from typing import Self

from pydantic import Field, model_validator

from evalcore.errors import InvalidInput
from evalcore.protocols.base import Measure
from evalcore.protocols.settings import Strict


class Scale(Strict):
    text: str = Field(
        min_length=1, max_length=1000, title="Question or statement", description="What the evaluator is asked"
    )
    low: str = Field("Not at all", max_length=200, title="Label at the slider's low end")
    high: str = Field("Completely", max_length=200, title="Label at the slider's high end")
    choices: list[str] = Field(
        [],
        max_length=11,
        title="Choices in place of a slider (a Likert scale)",
        description="Worst first. They score from 1",
    )

    @model_validator(mode="after")
    def _has_a_choice(self) -> Self:
        if len(self.choices) == 1:
            raise ValueError("a scale needs at least two choices")
        return self

    @property
    def bounds(self) -> tuple[int, int]:
        return (1, len(self.choices)) if self.choices else (0, 100)

    def check(self, score: float, name: str) -> None:
        low, high = self.bounds
        if not low <= score <= high:
            raise InvalidInput(f"The rating {score:g} for '{name}' is outside {low} to {high}.")

    def conflict(self, before: "Scale") -> str | None:
        """A 4 out of 5 is no 4 out of 100."""
        if self.bounds == before.bounds:
            return None
        return (
            f"'{before.text}' was answered from {before.bounds[0]} to {before.bounds[1]}, so its scale cannot change."
        )

    def in_words(self) -> str:
        low, high = self.bounds
        labels = ", ".join(self.choices) or f"{self.low} to {self.high}"
        return f"“{self.text}” on a {'scale' if self.choices else 'slider'} from {low} to {high} ({labels})"

    def simulate(self, quality: float, rng: Random) -> float:
        low, high = self.bounds
        return round(low + (high - low) * min(1, max(0, rng.gauss(quality, 0.12))))

    def measures(self, name: str, label: str, parts: str) -> list[Measure]:
        low, high = self.bounds
        adjusted = "Each rating against that evaluator's own average and spread (a z-score); 0 is average."
        return [
            Measure(
                name,
                label,
                f"The mean rating, from {low} to {high}, for “{self.text}”",
                parts,
                bounds=self.bounds,
                level="ordinal" if self.choices else "interval",
            ),
            Measure(f"{name}_z", f"{label}, standardised", adjusted, parts, standardised=True),
        ]
