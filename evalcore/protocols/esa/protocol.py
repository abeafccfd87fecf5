"""Error Span Annotation: evaluators mark errors without types, then rate the whole output."""

from collections.abc import Collection, Iterator, Sequence
from random import Random
from typing import Self

from pydantic import Field

from evalcore import text
from evalcore.protocols.base import Item, Json, Measure, Part, Protocol
from evalcore.protocols.ratings import Scale
from evalcore.protocols.settings import Strict
from evalcore.protocols.spans import MOST_ERRORS, Marked, SpanSettings, random_spans, settle, suggested_spans

_MARKED, _MISSING = "Marked words", "Missing content"


class EsaSettings(SpanSettings):
    question: Scale = Field(title="Rating", description="Asked once the errors are marked")


class EsaAnswer(Strict):
    errors: list[Marked] = Field(max_length=MOST_ERRORS)
    score: float


class Esa(Protocol[EsaSettings, EsaAnswer]):
    name = "esa"
    label = "Error marking and rating (ESA)"
    usual_seconds = 35
    settings_type = EsaSettings
    answer_type = EsaAnswer

    def form(self) -> Json:
        return self.settings.severity_form() | {"question": self.settings.question.model_dump() | {"name": "esa"}}

    def show(self, items: Sequence[Item]) -> Json:
        return self.texts(items, selectable=True)

    def check(self, items: Sequence[Item], answers: Sequence[EsaAnswer]) -> list[EsaAnswer]:
        return [
            EsaAnswer(
                errors=settle(item, [error.checked(item, self.settings) for error in answer.errors]), score=answer.score
            )
            for item, answer in zip(items, answers, strict=True)
        ]

    def suggest(self, answer: Json) -> Json:
        """Spans only: the rating is always the evaluator's own."""
        errors = []
        for span, kind in suggested_spans(answer, self.settings):
            if span["side"] == "output" and span["start"] < span["end"]:
                errors.append(span)
            elif not kind or "omission" in text.fold(kind):  # a fault in the source is no missing content
                errors.append(span | {"side": "output", "start": 0, "end": 0})
        return {"errors": errors}

    def score(self, item: Item, answer: EsaAnswer) -> Iterator[Part]:
        self.settings.question.check(answer.score, "esa")
        yield Part("esa", answer.score, 1, "rating")
        yield Part("esa_penalty", 0, 1)
        for error in answer.errors:
            severity = self.settings.severity(error.severity)
            missing = error.side == "source" or error.start == error.end
            kind = _MISSING if missing else _MARKED
            yield Part("esa_penalty", severity.weight, 0, "error", kind, severity.name, error.detail(item))

    def measures(self) -> list[Measure]:
        explanation = "Penalty points per segment for the marked errors. A worse error costs more, and 0 means none."
        return [
            *self.settings.question.measures("esa", "Rating", "esa"),
            Measure(
                "esa_penalty", "Error penalty", explanation, "esa_penalty", higher_is_better=False, has_errors=True
            ),
        ]

    def weights(self) -> dict[str, float]:
        return self.settings.weights

    def error_types(self) -> list[str]:
        return [_MARKED, _MISSING]

    def scheme(self) -> object:
        return self.weights(), self.settings.question.bounds

    def conflict(self, before: Self, marked: Collection[str]) -> str | None:
        return self.settings.question.conflict(before.settings.question)

    def method(self) -> str:
        return (
            "Evaluators marked each error, and any missing content, with a severity but no type. "
            f"They then answered {self.settings.question.in_words()}. "
            f"The error penalty's weights were {self.settings.weights_in_words()}."
        )

    def simulate(self, items: Sequence[Item], qualities: Sequence[float], rng: Random) -> list[EsaAnswer]:
        def answer(item: Item, quality: float) -> EsaAnswer:
            spans = [(0, 0)] * (rng.random() < (1 - quality) / 4) + random_spans(item.output or "", quality, rng)
            errors = [Marked(start=a, end=b, severity=self.settings.random_severity(rng)) for a, b in spans]
            return EsaAnswer(errors=errors[:MOST_ERRORS], score=self.settings.question.simulate(quality, rng))

        return [answer(item, quality) for item, quality in zip(items, qualities, strict=True)]
