"""Direct Assessment: evaluators rate each output on one or more scales."""

from collections.abc import Collection, Iterator, Sequence
from random import Random
from typing import Self

from pydantic import Field, model_validator

from evalcore.errors import InvalidInput, listing
from evalcore.protocols.base import Item, Json, Measure, Part, Protocol
from evalcore.protocols.ratings import Question
from evalcore.protocols.settings import Settings, Strict


class DaSettings(Settings):
    questions: list[Question] = Field(min_length=1, max_length=20, description="Asked about every output")

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        names = [question.name + suffix for question in self.questions for suffix in ("", "_z")]
        if len(set(names)) < len(names):
            raise ValueError("two questions have the same name")
        return self


class DaAnswer(Strict):
    scores: dict[str, float] = Field(min_length=1)


class DirectAssessment(Protocol[DaSettings, DaAnswer]):
    name = "da"
    label = "Rating (Direct Assessment)"
    settings_type = DaSettings
    answer_type = DaAnswer

    def __init__(self, settings: DaSettings) -> None:
        super().__init__(settings)
        self.questions = {question.name: question for question in settings.questions}

    def form(self) -> Json:
        return {"questions": [question.model_dump() for question in self.settings.questions]}

    def show(self, items: Sequence[Item]) -> Json:
        return self.texts(items)

    def check(self, items: Sequence[Item], answers: Sequence[DaAnswer]) -> Sequence[DaAnswer]:
        if any(answer.scores.keys() != self.questions.keys() for answer in answers):
            raise InvalidInput("Answer every question.")
        return answers

    def score(self, item: Item, answer: DaAnswer) -> Iterator[Part]:
        for name, score in answer.scores.items():
            if name not in self.questions:
                raise InvalidInput(f"'{name}' is not among the questions: {listing(self.questions)}.")
            self.questions[name].check(score, name)
            yield Part(name, score, 1, "rating")

    def measures(self) -> list[Measure]:
        measures = []
        for name, question in self.questions.items():
            single = len(self.questions) == 1
            label = "Rating" if single else name.replace("_", " ").capitalize()
            measures += question.measures("da" if single else name, label, name)
        return measures

    def scheme(self) -> object:
        return {name: question.bounds for name, question in self.questions.items()}

    def conflict(self, before: Self, marked: Collection[str]) -> str | None:
        kept = (asked.conflict(before.questions[n]) for n, asked in self.questions.items() if n in before.questions)
        return next(filter(None, kept), None)

    def method(self) -> str:
        asked = "; ".join(f"{name}, {question.in_words()}" for name, question in self.questions.items())
        return f"Evaluators rated each output as follows: {asked}."

    def simulate(self, items: Sequence[Item], qualities: Sequence[float], rng: Random) -> list[DaAnswer]:
        return [
            DaAnswer(scores={name: asked.simulate(quality, rng) for name, asked in self.questions.items()})
            for quality in qualities
        ]
