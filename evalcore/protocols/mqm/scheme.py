"""An MQM scheme is data: error types, severities and weights."""

import re
from functools import cached_property
from typing import Literal, Self

from pydantic import Field, NonNegativeFloat, model_validator

from evalcore.errors import listing
from evalcore.protocols.settings import Strict
from evalcore.protocols.spans import Severity, SpanSettings
from evalcore.text import fold

CRITICAL = "critical"


class ErrorType(Strict):
    name: str = Field(min_length=1, max_length=200, description="Group/Type, or a name on its own")
    description: str = Field("", max_length=1000, description="Helps evaluators to choose")
    weight: NonNegativeFloat = Field(1, title="Type's weight", description="Multiplies the severity's weight")
    weights: dict[str, NonNegativeFloat] = Field(
        {}, title="Own weights", description="By severity, where not the usual weight"
    )
    side: Literal["output", "source", "either"] = Field("output", title="Marked in")
    omission: bool = Field(False, description="Needs no marked words, and always has length 1")
    aliases: list[str] = Field([], title="Other names", description="Earlier names, and spellings in imported files")

    def penalty(self, severity: Severity) -> float:
        return self.weight * self.weights.get(severity.name, severity.weight)

    @property
    def group(self) -> str | None:
        return self.name.partition("/")[0] if "/" in self.name else None

    @property
    def is_non_translation(self) -> bool:
        """Whether this is MQM's verdict on a whole output, under any usual spelling of its name."""
        names = (re.sub(r"[\W_]", "", fold(name)) for name in (self.name, *self.aliases))
        return any("nontranslation" in name for name in names)


class MqmSettings(SpanSettings):
    scoring: Literal["per_segment", "per_word", "source_words", "output_words"] = Field(
        description="A mean penalty per segment, or 100 minus the penalty per hundred words"
    )
    pass_mark: float | None = Field(
        None, description="The worst score that passes on the scorecard, such as 99 on a scale that ends at 100"
    )
    critical_fails: bool = Field(
        False, title="Any Critical error fails", description="On the scorecard, however good the score is"
    )
    error_types: list[ErrorType] = Field(min_length=1, max_length=200, description="What can be wrong")

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        if len({fold(kind.name) for kind in self.error_types}) < len(self.error_types):
            raise ValueError("two error types have the same name")
        weighted = {name for kind in self.error_types for name in kind.weights}
        if unknown := weighted - {severity.name for severity in self.severities}:
            raise ValueError(f"an error type has a weight for an unknown severity: {listing(unknown)}")
        return self

    @model_validator(mode="after")
    def _can_pass_and_fail(self) -> Self:
        if self.critical_fails and not self.has_critical:
            raise ValueError("a Critical error can only fail where one of the severities is called Critical")
        if self.pass_mark is not None and self.scoring == "per_segment" and self.pass_mark < 0:
            raise ValueError("the pass mark is the most penalty points per segment, so it cannot be below 0")
        if self.pass_mark is not None and self.scoring != "per_segment" and not 1 < self.pass_mark <= 100:
            raise ValueError("the pass mark is a score out of 100, such as 99")
        return self

    @property
    def has_critical(self) -> bool:
        return CRITICAL in map(fold, self.weights)

    @property
    def counts_words_of(self) -> str | None:
        return {"per_segment": None, "source_words": "source"}.get(self.scoring, "output")

    @cached_property
    def _types(self) -> dict[str, ErrorType]:
        # Later entries win, so a full name beats an alias, which beats a bare type without its group.
        kinds = self.error_types
        return (
            {fold(kind.name.rpartition("/")[2]): kind for kind in kinds}
            | {fold(alias): kind for kind in kinds for alias in kind.aliases}
            | {fold(kind.name): kind for kind in kinds}
        )

    def error_type(self, name: str) -> ErrorType:
        """A type outside the scheme, which only imports have, keeps its name and the usual weights."""
        return self._types.get(fold(name)) or ErrorType(name=name.strip() or "Other")

    @cached_property
    def types_for_empty(self) -> list[ErrorType]:
        """The types that an output with no words can have: Non-translation first, then omissions."""
        fitting = [kind for kind in self.error_types if kind.is_non_translation]
        fitting += [kind for kind in self.error_types if kind.omission and kind not in fitting]
        return fitting or self.error_types

    def gravest(self, kind: ErrorType) -> str:
        """The offered severity that costs the most with this type."""
        return max(self.offered, key=lambda one: (kind.penalty(one), one.weight)).name
