"""A question about one output: a slider, a labelled scale, a choice, or free text."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from evalcore.protocols.ratings import Scale
from evalcore.protocols.settings import shown_for
from evalcore.text import fold

MOST_POINTS, MOST_OPTIONS = 11, 30
_KINDS = {"slider": "A slider from 0 to 100", "scale": "A labelled scale", "choice": "A choice", "text": "Free text"}


class Question(Scale):
    kind: Literal["slider", "scale", "choice", "text"] = Field(
        "slider",
        title="Answered with",
        description="Sliders and scales give scores. A choice is among options that have no order",
        json_schema_extra={"labels": {**_KINDS}},
    )
    name: str = Field(min_length=1, max_length=100, title="Name in reports")
    low: str = Field("Not at all", max_length=200, title="Label at the slider's low end", **shown_for("slider"))
    high: str = Field("Completely", max_length=200, title="Label at the slider's high end", **shown_for("slider"))
    choices: list[str] = Field(
        [],
        max_length=MOST_OPTIONS,
        title="Answers to choose from",
        description="On a scale, put the worst first. Its points score 1, 2, 3 and so on",
        **shown_for("scale", "choice"),
    )
    required: bool = Field(False, title="An answer is required", **shown_for("text"))

    @model_validator(mode="before")
    @classmethod
    def _labels_make_a_scale(cls, values: Any) -> Any:
        if isinstance(values, dict) and values.get("choices") and values.get("kind", "slider") == "slider":
            return values | {"kind": "scale"}
        return values

    @model_validator(mode="after")
    def _has_its_choices(self) -> Self:
        if self.kind == "text" and self.choices:
            raise ValueError("a free-text question has no answers to choose from")
        if self.kind in ("scale", "choice") and not self.choices:
            raise ValueError("give at least two answers to choose from, one on each line")
        if self.kind == "scale" and len(self.choices) > MOST_POINTS:
            raise ValueError(f"a scale has at most {MOST_POINTS} points")
        if self.kind == "choice" and len(set(map(fold, self.choices)) - {""}) < len(self.choices):
            raise ValueError("each answer to choose from needs a wording of its own")
        return self

    @property
    def is_scored(self) -> bool:
        return self.kind in ("slider", "scale")

    @property
    def scheme(self) -> object:
        return self.bounds if self.is_scored else (self.kind, sorted(self.choices))

    def conflict(self, before: Scale) -> str | None:
        if isinstance(before, Question) and not (self.is_scored and before.is_scored):
            changed = f"'{before.text}' has been answered, so the kind of answer that it takes cannot change."
            return None if self.kind == before.kind else changed
        return super().conflict(before)

    def in_words(self) -> str:
        if self.is_scored:
            return super().in_words()
        return f"“{self.text}” " + (f"with a choice of {', '.join(self.choices)}" if self.choices else "in free text")
