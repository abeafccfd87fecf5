"""Multidimensional Quality Metrics: evaluators mark errors, and each has a type and a severity."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import Self

from pydantic import Field

from evalcore import text
from evalcore.errors import InvalidInput, listing
from evalcore.protocols.base import Item, Json, Measure, Part, Protocol, Segment
from evalcore.protocols.mqm.scheme import ErrorType, MqmSettings
from evalcore.protocols.settings import Strict
from evalcore.protocols.spans import MOST_ERRORS, Marked, random_spans, settle, suggested_spans


class Error(Marked):
    type: str = Field(max_length=200)


class MqmAnswer(Strict):
    errors: list[Error] = Field(max_length=MOST_ERRORS)


class Mqm(Protocol[MqmSettings, MqmAnswer]):
    name = "mqm"
    label = "Error marking (MQM)"
    usual_seconds = 50
    settings_type = MqmSettings
    answer_type = MqmAnswer

    def form(self) -> Json:
        for_empty = self.settings.types_for_empty
        whole = {"type": for_empty[0].name, "severity": self.settings.gravest(for_empty[0])}
        return self.settings.severity_form() | {
            "error_types": [
                kind.model_dump(include={"name", "description", "side", "omission"}) | {"for_empty": kind in for_empty}
                for kind in self.settings.error_types
            ],
            "non_translation": whole if for_empty[0].is_non_translation else None,
        }

    def show(self, items: Sequence[Item]) -> Json:
        return self.texts(items, selectable=True)

    def check(self, items: Sequence[Item], answers: Sequence[MqmAnswer]) -> list[MqmAnswer]:
        if any(_is_empty(item) and not answer.errors for item, answer in zip(items, answers, strict=True)):
            raise InvalidInput("An empty text is an error. Mark it as one.")
        return [
            MqmAnswer(errors=settle(item, [self._checked(item, error) for error in answer.errors]))
            for item, answer in zip(items, answers, strict=True)
        ]

    def _checked(self, item: Item, error: Error) -> Error:
        if misfit := self._misfit(error, in_empty_output=_is_empty(item)):
            raise InvalidInput(misfit)
        return error.checked(item, self.settings).model_copy(update={"type": self.settings.error_type(error.type).name})

    def _misfit(self, error: Error, *, in_empty_output: bool = False) -> str | None:
        """Why an error cannot have its type."""
        kind = self.settings.error_type(error.type)
        if not error.type:
            return "Choose a type for each marked error."
        if kind not in self.settings.error_types:
            return f"'{error.type}' is not an error type of this campaign. Choose another."
        if error.start == error.end:
            needs_no_words = kind.omission or (in_empty_output and kind in self.settings.types_for_empty)
            return None if needs_no_words else f"Select the words that have the error '{kind.name}'."
        return None if kind.side in (error.side, "either") else f"'{kind.name}' is marked in the {kind.side}."

    def suggest(self, answer: Json) -> Json:
        """A type that has no counterpart here is left empty, for the evaluator to choose."""
        omission = next((kind.name for kind in self.settings.error_types if kind.omission), "")
        errors = []
        for span, name in suggested_spans(answer, self.settings):
            placed = span["start"] < span["end"]
            name = name or ("" if placed else omission)
            if not self._misfit(Error(**span, type=name)):
                errors.append(span | {"type": self.settings.error_type(name).name})
            elif placed:
                errors.append(span | {"type": ""})
        return {"errors": errors}

    def unfit(self, segment: Segment) -> str | None:
        if self.settings.counts_words_of == "source" and not segment.source:
            return "have no source, whose words this scheme counts"
        return super().unfit(segment)

    def score(self, item: Item, answer: MqmAnswer) -> Iterator[Part]:
        side = self.settings.counts_words_of
        counted = item.source if side == "source" else item.output
        if side and counted is None:
            raise InvalidInput(f"This scheme scores per word, so it needs the text of each {side}.")
        yield Part("mqm", 0, text.word_count(counted or "") if side else 1)
        for error in answer.errors:
            kind, severity = self.settings.error_type(error.type), self.settings.severity(error.severity)
            length = _length(item, error, kind) if self.settings.scoring == "per_word" else 1
            yield Part("mqm", kind.penalty(severity) * length, 0, "error", kind.name, severity.name, error.detail(item))

    def measures(self) -> list[Measure]:
        words = "words of the source" if self.settings.counts_words_of == "source" else "words"
        if self.settings.scoring == "per_segment":
            explanation = "Penalty points per segment. A worse error costs more, and 0 means no errors."
            whole = Measure("mqm", "Error penalty", explanation, "mqm", higher_is_better=False, has_errors=True)
        else:
            explanation = f"100 minus the penalty points per hundred {words}, so 100 means no errors."
            whole = Measure("mqm", "Quality score", explanation, "mqm", scale=-100, offset=100, has_errors=True)
        measures = {"mqm": whole}
        if self.settings.scoring in ("source_words", "output_words"):
            measures["penalty_per_1000"] = Measure(
                "penalty_per_1000", "Penalty points per 1,000 words", f"Per 1,000 {words}. 0 means no errors.", "mqm",
                higher_is_better=False, scale=1000, has_errors=True,
            )  # fmt: skip
        for group in dict.fromkeys(kind.group for kind in self.settings.error_types if kind.group):
            name = group.lower().replace(" ", "_")
            while name in measures:
                name += "_"
            only = f"{explanation} Only {group} errors count here."
            label = f"{whole.label}: {group}"
            measures[name] = replace(whole, name=name, label=label, explanation=only, error_group=group)
        return list(measures.values())

    def weights(self) -> dict[str, float]:
        return self.settings.weights

    def error_types(self) -> list[str]:
        return [kind.name for kind in self.settings.error_types]

    def scheme(self) -> object:
        kinds = {kind.name: (kind.weight, kind.weights, kind.omission) for kind in self.settings.error_types}
        return self.settings.scoring, self.weights(), kinds

    def conflict(self, before: Self, marked: Collection[str]) -> str | None:
        # An answer holds the name that its type had at the time, which may be an alias by now.
        names = [
            name for kind in before.settings.error_types if kind.name in marked for name in (kind.name, *kind.aliases)
        ]
        if lost := [name for name in names if self.settings.error_type(name) not in self.settings.error_types]:
            mend = "To rename or merge a type, put its old name under the new one's other names."
            return f"Errors of a type called {listing(lost)} have been marked. {mend}"
        return None

    def method(self) -> str:
        kinds = self.settings.error_types
        own = "; ".join(f"{name} {k.name} {weight:g}" for k in kinds for name, weight in k.weights.items())
        scaled = "; ".join(f"{kind.name} by {kind.weight:g}" for kind in kinds if kind.weight != 1)
        totals = {
            "per_segment": "",
            "per_word": " Each weight was multiplied by the words marked, and an omission counted as one word.",
        }
        per_word = f" Penalty points were divided by the words of the {self.settings.counts_words_of}."
        return (
            f"Evaluators marked each error and gave it one of {len(kinds)} types and a severity. "
            f"The weights were {self.settings.weights_in_words()}{own and f', except: {own}'}."
            + (scaled and f" They were multiplied for some types: {scaled}.")
            + totals.get(self.settings.scoring, per_word)
        )

    def simulate(self, items: Sequence[Item], qualities: Sequence[float], rng: Random) -> list[MqmAnswer]:
        kinds = [kind for kind in self.settings.error_types if kind.side != "source" or kind.omission]

        def error(start: int, end: int) -> Error:
            kind = rng.choices(kinds, [1 / rank**1.5 for rank in range(1, len(kinds) + 1)])[0]
            if kind.omission:
                start = end = 0
            return Error(start=start, end=end, type=kind.name, severity=self.settings.random_severity(rng))

        def answer(item: Item, quality: float) -> MqmAnswer:
            if _is_empty(item):
                kind = self.settings.types_for_empty[0]
                return MqmAnswer(errors=[Error(type=kind.name, severity=self.settings.gravest(kind))])
            return MqmAnswer(errors=[error(*span) for span in random_spans(item.output or "", quality, rng)])

        return [answer(item, quality) for item, quality in zip(items, qualities, strict=True)]


def _is_empty(item: Item) -> bool:
    return text.is_blank(item.output or "")


def _length(item: Item, error: Error, kind: ErrorType) -> int:
    # An error on punctuation alone covers no word, yet must not be free.
    marked = error.text_of(item)
    return 1 if kind.omission else max(1, sum(text.words_touched(marked, *part) for part in error.drawn_parts(item)))
