"""Direct Assessment: evaluators rate each output on one or more scales, and may choose among options or comment."""

from collections.abc import Collection, Iterator, Sequence
from random import Random
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field, model_validator

from evalcore.errors import InvalidInput, listing
from evalcore.protocols.base import Finding, Item, Json, Measure, Part, Protocol
from evalcore.protocols.da.questions import Question
from evalcore.protocols.settings import Settings, Strict, unless_empty
from evalcore.text import as_heading, is_blank

if TYPE_CHECKING:
    import pandas as pd

LONGEST_COMMENT = 5000


class DaSettings(Settings):
    questions: list[Question] = Field(min_length=1, max_length=20, description="Asked about every output")

    @model_validator(mode="after")
    def _questions_are_usable(self) -> Self:
        names = [question.name + suffix for question in self.questions for suffix in ("", "_z")]
        if len(set(names)) < len(names):
            raise ValueError("two questions have the same name")
        if not any(question.is_scored for question in self.questions):
            raise ValueError(
                "the models are compared on a slider or a labelled scale, so at least one question must be one. "
                "For yes or no, use a scale of two points"
            )
        return self


class DaAnswer(Strict):
    """Each by the question's name."""

    scores: dict[str, float] = Field(min_length=1)
    choices: dict[str, str] = unless_empty()
    comments: dict[str, Annotated[str, Field(max_length=LONGEST_COMMENT)]] = unless_empty()


class DirectAssessment(Protocol[DaSettings, DaAnswer]):
    name = "da"
    label = "Rating (Direct Assessment)"
    settings_type = DaSettings
    answer_type = DaAnswer

    def __init__(self, settings: DaSettings) -> None:
        super().__init__(settings)
        self.questions = {question.name: question for question in settings.questions if question.is_scored}
        self.choices = {question.name: question for question in settings.questions if question.kind == "choice"}
        self.comments = {question.name: question for question in settings.questions if question.kind == "text"}

    def form(self) -> Json:
        questions = [question.model_dump() for question in self.settings.questions]
        return {"questions": questions, "longest_comment": LONGEST_COMMENT}

    def show(self, items: Sequence[Item]) -> Json:
        return self.texts(items)

    def check(self, items: Sequence[Item], answers: Sequence[DaAnswer]) -> Sequence[DaAnswer]:
        required, checked = {name for name, question in self.comments.items() if question.required}, []
        for answer in answers:
            comments = {name: text.strip() for name, text in answer.comments.items() if not is_blank(text)}
            chosen = answer.scores.keys() == self.questions.keys() and answer.choices.keys() == self.choices.keys()
            if not chosen or required - comments.keys():
                raise InvalidInput("Answer every question.")
            checked.append(answer.model_copy(update={"comments": comments}))
        return checked

    def score(self, item: Item, answer: DaAnswer) -> Iterator[Part]:
        for name, score in answer.scores.items():
            _asked(name, self.questions).check(score, name)
            yield Part(name, score, 1, "rating")
        for name, choice in answer.choices.items():
            if choice not in (options := _asked(name, self.choices).choices):
                raise InvalidInput(f"'{choice[:40]}' is not among the answers for '{name}': {listing(options)}.")
            yield Part(name, 0, 0, "choice", detail={"answer": choice})
        for name, comment in answer.comments.items():
            yield Part(_asked(name, self.comments).name, 0, 0, "comment", detail={"answer": comment})

    def measures(self) -> list[Measure]:
        measures = []
        for name, question in self.questions.items():
            single = len(self.questions) == 1
            label = "Rating" if single else as_heading(name)
            measures += question.measures("da" if single else name, label, name)
        return measures

    def scheme(self) -> object:
        return {name: question.scheme for name, question in (self.questions | self.choices).items()}

    def conflict(self, before: Self, marked: Collection[str]) -> str | None:
        earlier = {question.name: question for question in before.settings.questions}
        kept = (asked.conflict(earlier[asked.name]) for asked in self.settings.questions if asked.name in earlier)
        return next(filter(None, kept), None)

    def method(self) -> str:
        asked = "; ".join(f"{question.name}, {question.in_words()}" for question in self.settings.questions)
        return f"Evaluators rated each output as follows: {asked}."

    @property
    def findings_title(self) -> str | None:
        kinds = ["choices"] * bool(self.choices) + ["comments"] * bool(self.comments)
        return " and ".join(kinds).capitalize() or None

    def findings(self, parts: "pd.DataFrame") -> list[Finding]:
        from evalcore.protocols.da.findings import comments, shares

        chosen, written = (parts[parts["kind"] == kind] for kind in ("choice", "comment"))
        by_question = ((question, chosen[chosen["measure"] == name]) for name, question in self.choices.items())
        found = [shares(own, question, self.settings) for question, own in by_question if len(own)]
        ratings = parts[parts["measure"] == next(iter(self.questions))]
        return [*found, comments(written, ratings)] if len(written) else found

    def simulate(self, items: Sequence[Item], qualities: Sequence[float], rng: Random) -> list[DaAnswer]:
        return [
            DaAnswer(
                scores={name: asked.simulate(quality, rng) for name, asked in self.questions.items()},
                choices={name: rng.choice(asked.choices) for name, asked in self.choices.items()},
                comments={
                    name: "A simulated comment."
                    for name, asked in self.comments.items()
                    if asked.required or rng.random() > quality
                },
            )
            for quality in qualities
        ]


def _asked(name: str, questions: dict[str, Question]) -> Question:
    if name not in questions:
        raise InvalidInput(f"'{name}' is not among the questions: {listing(questions) or 'none is of this kind'}.")
    return questions[name]
