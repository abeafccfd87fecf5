"""The settings that every protocol has. A protocol's own settings extend them."""

from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from evalcore.errors import InvalidInput

Model = TypeVar("Model", bound=BaseModel)


class Strict(BaseModel):
    """A misspelt key is an error, never a silently ignored one."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Level(Strict):
    judgments: int = Field(ge=1, description="Of every item, at least")
    models: int = Field(1, ge=1, description="Compared, at least")


class Calibration(Strict):
    """A pair written by a person, with the scores that a careful evaluator would give."""

    output: str = Field(min_length=1, max_length=20_000)
    reference: str | None = Field(None, max_length=20_000)
    source: str | None = Field(None, max_length=20_000)
    expected: dict[str, float] = Field(min_length=1, description="By measure, such as adequacy")


class Settings(Strict):
    # What evaluators see
    title: str = Field(max_length=200, description="The heading that evaluators see")
    summary: str = Field("", max_length=500, description="What the preset is for, in a sentence")
    instructions: str = Field("", max_length=20_000, description="Shown to evaluators as plain text")
    wording: dict[str, str] = Field({}, description="Translations of the evaluators' interface strings")
    show_source: bool = Field(True, description="Show the source")
    show_reference: bool = Field(False, description="Show the reference")
    together: bool = Field(False, description="Put all models' outputs for an input on one screen")
    context: int = Field(0, ge=0, le=50, description="Neighbouring segments shown on each side")
    suggestions_from: str | None = Field(None, description="A campaign whose answers are suggested")

    # What is judged, and by whom
    seed: int = Field(1, ge=0, description="The same seed and data give the same plan")
    segments: int | None = Field(None, ge=1, description="Segments sampled per dataset; all if unset")
    min_documents: int = Field(1, ge=1, description="The sample spans this many documents, where known")
    models: list[str] | None = Field(None, min_length=1, description="The models to judge; all if unset")
    judgments_per_item: int | None = Field(None, ge=1, le=1000, description="Evaluators for each item")
    levels: dict[str, Level] = Field({}, description="What bronze, silver or gold takes")
    level: str | None = Field(None, description="The level that the plan must reach")
    assignment: Literal["fixed", "pool"] = Field("fixed", description="Dealt in advance, or as people come")
    lease_minutes: int = Field(30, ge=1, description="How long a pool holds work for an idle evaluator")
    evaluator_languages: dict[str, list[str]] = Field({}, description="By name; all languages if unlisted")
    bar_translators: bool = Field(False, description="Nobody judges a segment whose reference they wrote")
    bar_protocols: list[str] = Field([], description="Bar people who took these on the same language pair")

    # The course of a session
    practice: int = Field(0, ge=0, le=100, description="Practice screens that open each series")
    series: int = Field(1, ge=1, le=50, description="Parts of the work, with a break between them")
    feedback: bool = Field(False, description="Ask for comments at the end of each series")
    qualification: int = Field(0, ge=0, le=100, description="Screens of a test that candidates sit first")
    can_abandon: bool = Field(False, description="Evaluators may give up an input, which is then replaced")

    # Quality control
    calibration: list[Calibration] = Field([], max_length=100, description="Shown once in each series")
    damaged_share: float = Field(0, ge=0, le=1, description="Share of items also shown damaged")
    repeat_share: float = Field(0, ge=0, le=1, description="Share of items shown twice")
    standardise_controls: bool = Field(True, description="Controls count in an evaluator's mean and spread")
    disagreement: float | None = Field(None, gt=0, description="Review outputs whose scores differ by more")

    # Crowd work
    join_limit: int = Field(0, ge=0, le=100_000, description="Newcomers that the open link admits")
    work_limit: int | None = Field(None, ge=1, description="The most test screens for one evaluator")
    completion_code: str | None = Field(None, pattern=r"^[\w-]{1,64}$", description="Shown when finished")


def parse(model: type[Model], values: Any, what: str) -> Model:
    """Validate, and turn pydantic's report into one short message."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = (
            ": ".join(filter(None, [".".join(map(str, e["loc"])), e["msg"].removeprefix("Value error, ")]))
            for e in error.errors()[:3]
        )
        raise InvalidInput(f"{what}: {'; '.join(problems)}") from None
