"""Marked spans and their severities, shared by the protocols in which evaluators point at errors."""

from collections.abc import Sequence
from itertools import chain
from random import Random
from typing import Literal, Self, TypeVar

from pydantic import Field, NonNegativeFloat, model_validator

from evalcore import text
from evalcore.errors import InvalidInput, listing
from evalcore.protocols.base import Item, Json
from evalcore.protocols.settings import Settings, Strict

MOST_ERRORS = 200
Origin = Literal["accepted", "changed", "own"]
M = TypeVar("M", bound="Marked")


class Severity(Strict):
    name: str = Field(min_length=1, max_length=100)
    weight: NonNegativeFloat = Field(description="The penalty points for one such error")
    description: str = Field("", max_length=1000, description="Helps evaluators to choose")
    offered: bool = Field(
        True, title="Evaluators can choose it", description="Off for one that only imported judgments use"
    )


class SpanSettings(Settings):
    severities: list[Severity] = Field(min_length=1, max_length=10, description="How bad an error can be")
    ask_corrections: bool = Field(
        False, title="Ask for corrections", description="Evaluators may type what the marked words should be"
    )

    @model_validator(mode="after")
    def _severities_are_usable(self) -> Self:
        if len({text.fold(severity.name) for severity in self.severities}) < len(self.severities):
            raise ValueError("two severities have the same name")
        if not self.offered:
            raise ValueError("at least one severity must be offered")
        return self

    @property
    def offered(self) -> list[Severity]:
        return [severity for severity in self.severities if severity.offered]

    @property
    def weights(self) -> dict[str, float]:
        return {severity.name: severity.weight for severity in self.severities}

    def severity(self, name: str) -> Severity:
        for severity in self.severities:
            if text.fold(severity.name) == text.fold(name):
                return severity
        known = listing(severity.name for severity in self.severities)
        raise InvalidInput(f"The severity '{name}' has no weight in this scheme, which knows: {known}.")

    def nearest_severity(self, name: str) -> str:
        """The offered severity that best stands for one of another scheme."""
        by_name = {text.fold(severity.name): severity for severity in self.offered}
        extreme = max if text.fold(name) in ("major", "critical") else min
        return (by_name.get(text.fold(name)) or extreme(self.offered, key=lambda severity: severity.weight)).name

    def weights_in_words(self) -> str:
        return ", ".join(f"{name} {weight:g}" for name, weight in self.weights.items())

    def severity_form(self) -> Json:
        severities = [severity.model_dump(include={"name", "description"}) for severity in self.offered]
        return {"severities": severities, "corrections": self.ask_corrections}

    def random_severity(self, rng: Random) -> str:
        return rng.choices(self.offered, [1 / rank**2 for rank in range(1, len(self.offered) + 1)])[0].name


class Marked(Strict):
    """An empty span marks no words: something is missing, or an import gave no position."""

    side: Literal["output", "source"] = "output"
    start: int = Field(0, ge=0)
    end: int = Field(0, ge=0)
    severity: str = Field(max_length=100)
    reason: str = Field("", max_length=5000)
    correction: str = Field("", max_length=5000, exclude_if=lambda typed: not typed)  # what the words should be
    origin: Origin | None = None  # worked out by `settle`, whatever the browser says

    def text_of(self, item: Item) -> str:
        return (item.source if self.side == "source" else item.output) or ""

    def drawn_parts(self, item: Item) -> list[text.Span]:
        """The span without the markup between the cells of structured input, which evaluators never see."""
        if self.side != "source" or not item.layout:
            return [(self.start, self.end)]
        cells = chain(item.layout.get("captions", ()), *item.layout["rows"])
        parts = ((max(cell["start"], self.start), min(cell["end"], self.end)) for cell in cells)
        return sorted((start, end) for start, end in parts if start < end)

    def check(self, item: Item) -> None:
        if not text.is_whole(self.text_of(item), self.start, self.end):
            raise InvalidInput("A marked error lies outside the text or splits a character. Mark it again.")

    def checked(self, item: Item, settings: SpanSettings) -> Self:
        """With its severity as the scheme spells it."""
        self.check(item)
        return self.model_copy(update={"severity": settings.severity(self.severity).name})

    def detail(self, item: Item) -> Json:
        marked = " ".join(self.text_of(item)[start:end] for start, end in self.drawn_parts(item))
        detail = {"side": self.side, "start": self.start, "end": self.end, "text": marked, "reason": self.reason}
        detail |= {"correction": self.correction} if self.correction else {}
        by = item.setup.get("suggested_by") if self.origin != "own" else None
        return detail | {"origin": self.origin} | ({"suggested_by": by} if by else {})

    def keeps(self, suggestion: Json) -> bool:
        """Whether all that was suggested is still there. A suggestion may leave the type open."""
        return all(getattr(self, name) == value for name, value in suggestion.items() if value != "")

    def overlaps(self, suggestion: Json) -> bool:
        if self.start == self.end or suggestion["start"] == suggestion["end"]:
            return self.start == self.end and suggestion["start"] == suggestion["end"]
        return bool(
            self.side == suggestion["side"] and self.start < suggestion["end"] and suggestion["start"] < self.end
        )


def settle(item: Item, errors: Sequence[M]) -> list[M]:
    """An item's errors as they are stored: each once, and each with its origin."""
    # The same words marked twice in the same way are one error, but two things can be missing.
    distinct: dict[object, M] = {}
    for index, error in enumerate(errors):
        marked = error.model_dump_json(exclude={"reason", "correction", "origin"})
        distinct[marked if error.start < error.end else index] = error
    kept = list(distinct.values())
    unclaimed: list[Json] = list(item.setup.get("suggested", {}).get("errors", []))
    origins: dict[int, str] = {}
    for origin, matches in (("accepted", Marked.keeps), ("changed", Marked.overlaps)):
        for index, error in enumerate(kept):
            if index not in origins and (match := next((s for s in unclaimed if matches(error, s)), None)):
                unclaimed.remove(match)
                origins[index] = origin
    return [error.model_copy(update={"origin": origins.get(index, "own")}) for index, error in enumerate(kept)]


def suggested_spans(answer: Json, settings: SpanSettings) -> list[tuple[Json, str]]:
    """Another campaign's errors as spans of this scheme, each with the type that it had, or "" for none.

    Their reasons stay behind: they are not the evaluator's words, and could name a model.
    """
    if "errors" not in answer:
        raise InvalidInput("Suggestions must come from a campaign in which errors were marked.")
    spans = []
    for error in answer["errors"]:
        span = {name: error[name] for name in ("side", "start", "end")}
        spans.append((span | {"severity": settings.nearest_severity(error["severity"])}, error.get("type", "")))
    return spans


def random_spans(output: str, quality: float, rng: Random) -> list[text.Span]:
    """Simulated error positions: the lower the quality, the more of them."""
    words = text.words(output)
    starts = [index for index in range(len(words)) if rng.random() < (1 - quality) * 0.2]
    return [(words[i][0], words[min(i + rng.randrange(2), len(words) - 1)][1]) for i in starts[:MOST_ERRORS]]
