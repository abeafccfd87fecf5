"""Multidimensional Quality Metrics: evaluators mark errors, and each has a type and a severity."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from pydantic import Field

from evalcore import text
from evalcore.errors import InvalidInput
from evalcore.protocols.base import Item, Json, Measure, Part, Protocol
from evalcore.protocols.mqm.scheme import ErrorType, MqmSettings
from evalcore.protocols.settings import Strict
from evalcore.protocols.spans import MOST_ERRORS, Marked, random_spans


class Error(Marked):
    type: str = Field(max_length=200)


class MqmAnswer(Strict):
    errors: list[Error] = Field(max_length=MOST_ERRORS)


class Mqm(Protocol[MqmSettings, MqmAnswer]):
    name = "mqm"
    label = "Error marking (MQM)"
    settings_type = MqmSettings
    answer_type = MqmAnswer

    def form(self) -> Json:
        return {
            "severities": [
                {"name": severity.name, "description": severity.description}
                for severity in self.settings.severities
                if severity.offered
            ],
            "error_types": [
                kind.model_dump(include={"name", "description", "side", "omission"})
                for kind in self.settings.error_types
            ],
        }

    def show(self, items: Sequence[Item]) -> Json:
        outputs = [self.output(item, selectable=True) for item in items]
        return self.inputs(items[0], selectable=True) | {"outputs": outputs}

    def check(self, items: Sequence[Item], answers: Sequence[MqmAnswer]) -> list[MqmAnswer]:
        for item, answer in zip(items, answers, strict=True):
            for error in answer.errors:
                self._check(item, error)
        # The same error sent twice is one error.
        return [
            MqmAnswer(errors=list({(e.side, e.start, e.end, e.type, e.severity): e for e in a.errors}.values()))
            for a in answers
        ]

    def _check(self, item: Item, error: Error) -> None:
        kind = self.settings.error_type(error.type)
        if kind not in self.settings.error_types:
            raise InvalidInput(f"'{error.type}' is not an error type of this campaign. Choose another.")
        self.settings.severity(error.severity)
        error.check(item)
        if error.start == error.end and not kind.omission:
            raise InvalidInput(f"Select the words that have the error '{kind.name}'.")
        if error.start < error.end and kind.side not in (error.side, "either"):
            raise InvalidInput(f"'{kind.name}' is marked in the {kind.side}.")

    def score(self, item: Item, answer: MqmAnswer) -> Iterator[Part]:
        per_word = self.settings.scoring == "per_word"
        if per_word and item.output is None:
            raise InvalidInput("This scheme scores per word, so it needs the text of each output.")
        yield Part("mqm", 0, text.word_count(item.output or "") if per_word else 1)
        for error in answer.errors:
            kind, severity = self.settings.error_type(error.type), self.settings.severity(error.severity)
            weight = kind.weights.get(severity.name, severity.weight)
            length = _length(item, error, kind) if per_word else 1
            yield Part("mqm", weight * length, 0, "error", kind.name, severity.name, error.detail(item))

    def measures(self) -> list[Measure]:
        if self.settings.scoring == "per_segment":
            explanation = "Penalty points per segment. A worse error costs more, and 0 means no errors."
            whole = Measure("mqm", "Error penalty", explanation, "mqm", higher_is_better=False, has_errors=True)
        else:
            explanation = "100 minus the penalty points per hundred words, so 100 means no errors."
            whole = Measure("mqm", "Quality score", explanation, "mqm", scale=-100, offset=100, has_errors=True)
        groups = dict.fromkeys(kind.group for kind in self.settings.error_types if kind.group)
        return [whole] + [
            replace(
                whole,
                name=group.lower().replace(" ", "_"),
                label=f"{whole.label}: {group}",
                explanation=f"{explanation} Only {group} errors count here.",
                error_group=group,
            )
            for group in groups
        ]

    def simulate(self, items: Sequence[Item], qualities: Sequence[float], rng: Random) -> list[MqmAnswer]:
        kinds = [kind for kind in self.settings.error_types if kind.side != "source" or kind.omission]
        severities = [severity.name for severity in self.settings.severities if severity.offered]

        def error(start: int, end: int) -> Error:
            kind = rng.choices(kinds, [1 / rank**1.5 for rank in range(1, len(kinds) + 1)])[0]
            severity = rng.choices(severities, [1 / rank**2 for rank in range(1, len(severities) + 1)])[0]
            if kind.omission:
                start = end = 0
            return Error(start=start, end=end, type=kind.name, severity=severity)

        return [
            MqmAnswer(errors=[error(*span) for span in random_spans(item.output or "", quality, rng)])
            for item, quality in zip(items, qualities, strict=True)
        ]


def _length(item: Item, error: Error, kind: ErrorType) -> int:
    # An error on punctuation alone covers no word, yet must not be free.
    return 1 if kind.omission else max(1, text.words_touched(error.text_of(item), error.start, error.end))
