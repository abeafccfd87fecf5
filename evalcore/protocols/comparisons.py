"""What the protocols that judge outputs against each other share: their criteria, win rates and findings."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Self, TypeVar

from pydantic import Field, model_validator

from evalcore.errors import InvalidInput, listing
from evalcore.protocols.base import A, Finding, Item, Json, Level, Measure, Protocol, Segment
from evalcore.protocols.settings import Settings, Strict
from evalcore.text import as_heading

if TYPE_CHECKING:
    import pandas as pd

MAIN = "win_rate"  # the measure of the main question
MEAN_RANK = "mean_rank"
V = TypeVar("V")


class Criterion(Strict):
    text: str = Field(min_length=1, max_length=1000, title="Question", description="What the evaluator is asked")
    name: str = Field(min_length=1, max_length=100, title="Name in reports")


class ComparisonSettings(Settings):
    question: str = Field(
        min_length=1, max_length=1000, title="Main question", description="Its answers decide the verdict"
    )
    criteria: list[Criterion] = Field(
        [], max_length=10, title="Further criteria", description="Asked on the same screen. Each gets its own results"
    )

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        names = [MAIN, MEAN_RANK, *(criterion.name for criterion in self.criteria)]
        if len(set(names)) < len(names):
            raise ValueError(f"each criterion needs a name of its own, other than {MAIN} and {MEAN_RANK}")
        return self


C = TypeVar("C", bound=ComparisonSettings)


class Comparison(Protocol[C, A]):
    rates_outputs_singly = False
    compares = True

    @property
    def criteria(self) -> list[str]:
        return [criterion.name for criterion in self.settings.criteria]

    def unfit(self, segment: Segment) -> str | None:
        return super().unfit(segment) if len(segment.outputs) > 1 else "have only one model's output"

    def form(self) -> Json:
        return self.settings.model_dump(include={"question", "criteria"})

    def show(self, items: Sequence[Item]) -> Json:
        return self.texts(items)

    def require_every_criterion(self, answered: Iterable[Mapping[str, object]]) -> None:
        if any(own.keys() != set(self.criteria) for own in answered):
            raise InvalidInput("Answer every question.")

    def by_measure(self, main: V, further: Mapping[str, V]) -> dict[str, V]:
        if unknown := [name for name in further if name not in self.criteria]:
            raise InvalidInput(f"'{unknown[0]}' is not among the criteria: {listing(self.criteria) or 'none'}.")
        return {MAIN: main, **further}

    def win_rates(self, share: str, level: Level) -> list[Measure]:
        """One for each question. `share` says of what it is the percentage."""
        asked = {MAIN: ("Win rate (%)", "")} | {
            one.name: (f"{as_heading(one.name)}: win rate (%)", f" The question was “{one.text}”")
            for one in self.settings.criteria
        }
        explanation = f"The percentage of {share}. A tie counts as half a win."
        return [
            Measure(name, label, explanation + question, name, scale=100, average_evaluators=False, level=level)
            for name, (label, question) in asked.items()
        ]

    def scheme(self) -> object:
        return sorted(self.criteria) or None

    def questions_in_words(self) -> str:
        return " and ".join(f"“{text}”" for text in (self.settings.question, *(c.text for c in self.settings.criteria)))

    def findings(self, parts: "pd.DataFrame") -> list[Finding]:
        from evalcore.protocols.pairwise.findings import implied_pairs, position_bias, strengths

        found: list[Finding | None] = []
        for name in (MAIN, *self.criteria):
            pairs = implied_pairs(parts[parts["measure"] == name])
            if pairs.empty:
                continue
            fitted = strengths(pairs, self.settings)
            if name == MAIN:
                found += [fitted, position_bias(pairs)]
            else:
                found.append(fitted._replace(name=f"{fitted.name}_{name}", title=f"{fitted.title} for {name}"))
        return [finding for finding in found if finding]
