"""How each protocol's question is put to a model, and how the model's reply becomes that protocol's answer."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from evalcore.errors import InvalidInput
from evalcore.judges.quotes import locate
from evalcore.judges.replies import MALFORMED, OFF_SCALE, UNKNOWN_CATEGORY, Unusable
from evalcore.protocols.base import AnyProtocol, Item, Json
from evalcore.protocols.da.questions import Question
from evalcore.protocols.ratings import Scale
from evalcore.protocols.spans import MOST_ERRORS
from evalcore.text import fold


def _object(**properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _one_of(*names: str) -> Json:
    return {"type": "string", "enum": list(names)}


def _field(given: object, name: str, kind: Any, default: Any = None) -> Any:
    value = given.get(name) if isinstance(given, dict) else None
    value = default if value is None else value
    if not isinstance(value, kind) or isinstance(value, bool):
        raise Unusable(MALFORMED, f"'{name}' is missing, or holds the wrong kind of value.")
    return value


def _chosen(given: object, name: str, choices: Sequence[str]) -> str:
    value = _field(given, name, str)
    for choice in choices:
        if fold(choice) == fold(value):
            return choice
    raise Unusable(UNKNOWN_CATEGORY, f"'{value[:200]}' is not a choice for '{name}'.")


def _scale_in_words(name: str, scale: Scale) -> str:
    low, high = scale.bounds
    labels = dict(enumerate(scale.choices, low)) or {low: scale.low, high: scale.high}
    meaning = ", ".join(f"{number} = {label}" for number, label in labels.items() if label)
    return f'- "{name}": a whole number from {low} to {high} ({meaning}), for: {scale.text}'


def _scale_schema(scale: Scale) -> Json:
    return {"type": "integer", "minimum": scale.bounds[0], "maximum": scale.bounds[1]}


def _rating(given: Json, name: str, scale: Scale) -> float:
    score, (low, high) = _field(given, name, int | float), scale.bounds
    if not low <= score <= high or (scale.choices and score % 1):
        raise Unusable(OFF_SCALE, f"'{name}' is {str(score)[:20]}, and the scale runs from {low} to {high}.")
    return float(score)


class Rubric(ABC):
    # The names under which a request holds its outputs.
    outputs: ClassVar[tuple[str, ...]] = ("output",)
    reply_tokens: ClassVar[int] = 20  # a guess, until the judge has answered

    def __init__(self, protocol: AnyProtocol) -> None:
        self.protocol, self.settings = protocol, protocol.settings

    @abstractmethod
    def fields(self) -> Iterator[str]:
        """The lines of the prompt that describe the reply."""

    @abstractmethod
    def schema(self) -> Json:
        """The same as a JSON schema, for endpoints that can enforce one."""

    @abstractmethod
    def answers(self, given: Json, items: Sequence[Item]) -> list[Json]:
        """One for each item. Raises `Unusable`."""


class Rating(Rubric):
    """A comment is asked for only where people must give one."""

    def _asked(self) -> list[Question]:
        return [question for question in self.settings.questions if question.kind != "text" or question.required]

    def fields(self) -> Iterator[str]:
        for one in self._asked():
            if one.is_scored:
                yield _scale_in_words(one.name, one)
            else:
                form = f"one of {json.dumps(one.choices, ensure_ascii=False)}" if one.kind == "choice" else "a sentence"
                yield f'- "{one.name}": {form}, for: {one.text}'

    def schema(self) -> Json:
        def of(question: Question) -> Json:
            unscored = _one_of(*question.choices) if question.kind == "choice" else {"type": "string"}
            return _scale_schema(question) if question.is_scored else unscored

        return _object(**{question.name: of(question) for question in self._asked()})

    def answers(self, given: Json, items: Sequence[Item]) -> list[Json]:
        asked = self._asked()
        answer = {
            "scores": {one.name: _rating(given, one.name, one) for one in asked if one.is_scored},
            "choices": {one.name: _chosen(given, one.name, one.choices) for one in asked if one.kind == "choice"},
            "comments": {one.name: _field(given, one.name, str) for one in asked if one.kind == "text"},
        }
        return [answer]


class _Spans(Rubric):
    reply_tokens = 120

    def fields(self) -> Iterator[str]:
        yield '- "errors": a list with an object for each error, or [] if there is none. Each object has:'
        yield '  - "words": the wrong words, copied exactly, and no more of them than needed.'
        yield '  - "occurrence": 1, or 2 if you mean the second place where those words stand, and so on.'
        yield '  - "severity": one of these names.'
        yield from (f"    - {one.name}: {one.description}".rstrip(": ") for one in self.settings.offered)

    def _errors_schema(self, **more: Json) -> Json:
        severity = _one_of(*(one.name for one in self.settings.offered))
        error = _object(words={"type": "string"}, occurrence={"type": "integer"}, **more, severity=severity)
        return {"type": "array", "items": error}

    def _errors(self, given: Json, item: Item) -> list[Json]:
        errors = _field(given, "errors", list)
        if len(errors) > MOST_ERRORS:
            raise Unusable(MALFORMED, f"It lists more than {MOST_ERRORS} errors.")
        severities = [one.name for one in self.settings.offered]
        return [self._error(error, item) | {"severity": _chosen(error, "severity", severities)} for error in errors]

    @abstractmethod
    def _error(self, error: object, item: Item) -> Json: ...

    @staticmethod
    def _span(error: object, item: Item, side: str) -> Json:
        if not (words := _field(error, "words", str)):
            return {}
        within = (item.source if side == "source" else item.output) or ""
        start, end = locate(words, within, _field(error, "occurrence", int, 1))
        return {"side": side, "start": start, "end": end}


class ErrorSpans(_Spans):
    def fields(self) -> Iterator[str]:
        yield from super().fields()
        yield '  Copy "words" from the output. For something that is missing from it, leave "words" empty.'
        yield _scale_in_words("score", self.settings.question)

    def schema(self) -> Json:
        return _object(errors=self._errors_schema(), score=_scale_schema(self.settings.question))

    def answers(self, given: Json, items: Sequence[Item]) -> list[Json]:
        return [{"errors": self._errors(given, items[0]), "score": _rating(given, "score", self.settings.question)}]

    def _error(self, error: object, item: Item) -> Json:
        return self._span(error, item, "output")


class TypedErrors(_Spans):
    def fields(self) -> Iterator[str]:
        yield from super().fields()
        yield '  - "type": one of these names. Copy "words" from the output, unless the type says otherwise.'
        places = {"source": " Copy the words from the source.", "either": " The words may be the source's."}
        for kind in self.settings.error_types:
            empty = ' "words" may be empty.' * (kind.omission or kind.is_non_translation)
            yield f"    - {kind.name}: {kind.description}{places.get(kind.side, '')}{empty}".rstrip(": ")
        yield f'  An empty output has one error, of the type {self.settings.types_for_empty[0].name}, with no "words".'

    def schema(self) -> Json:
        return _object(errors=self._errors_schema(type=_one_of(*(kind.name for kind in self.settings.error_types))))

    def answers(self, given: Json, items: Sequence[Item]) -> list[Json]:
        return [{"errors": self._errors(given, items[0])}]

    def _error(self, error: object, item: Item) -> Json:
        name = _field(error, "type", str)
        kind = self.settings.error_type(name[:200])
        if not name.strip() or kind not in self.settings.error_types:
            raise Unusable(UNKNOWN_CATEGORY, f"'{name[:200]}' is not a type of this campaign.")
        try:
            span = self._span(error, item, "source" if kind.side == "source" else "output")
        except Unusable:
            if kind.side != "either":
                raise
            span = self._span(error, item, "source")
        if not span and kind.is_non_translation and (item.output or "").strip():
            span = {"end": len(item.output or "")}
        return span | {"type": kind.name}


class Comparison(Rubric):
    outputs = ("first", "second")
    reply_tokens = 10
    _RESULTS: ClassVar = {"first": ("win", "loss"), "second": ("loss", "win"), "tie": ("tie", "tie")}

    def _questions(self) -> dict[str, str]:
        further = {f"better_{one.name}": one.text for one in self.settings.criteria}
        return {"better": self.settings.question} | further

    def fields(self) -> Iterator[str]:
        for name, question in self._questions().items():
            yield f'- "{name}": "first", "second", or "tie" if they are equally good, for: {question}'

    def schema(self) -> Json:
        return _object(**{name: _one_of(*self._RESULTS) for name in self._questions()})

    def answers(self, given: Json, items: Sequence[Item]) -> list[Json]:
        chosen = (self._RESULTS[_chosen(given, name, list(self._RESULTS))] for name in self._questions())
        names = [one.name for one in self.settings.criteria]
        return [
            {"result": result, "criteria": dict(zip(names, further, strict=True))}
            for result, *further in zip(*chosen, strict=True)
        ]


RUBRICS: dict[str, type[Rubric]] = {"da": Rating, "mqm": TypedErrors, "esa": ErrorSpans, "pairwise": Comparison}


def rubric_of(protocol: AnyProtocol) -> Rubric:
    if protocol.name not in RUBRICS:
        raise InvalidInput(
            f"A model can judge rating, MQM, ESA and pairwise campaigns. This one is of the kind “{protocol.label}”."
        )
    return RUBRICS[protocol.name](protocol)
