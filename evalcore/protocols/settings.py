"""The settings that every protocol has. They are grouped by what they govern, and a protocol's own extend them."""

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from evalcore import languages
from evalcore.errors import InvalidInput
from evalcore.problems import sentence
from evalcore.text import fold

Model = TypeVar("Model", bound=BaseModel)
LONGEST_PERSONAL_ANSWER = 200


class Strict(BaseModel):
    """A misspelt key is an error, never a silently ignored one."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def shown_for(*kinds: str) -> dict[str, Any]:
    """Arguments for a field that the editor offers only while its record's `kind` is one of these."""
    return {"json_schema_extra": {"kinds": list(kinds)}}


def unless_empty() -> Any:
    """A mapping in an answer that is stored only if it holds something, so that equal answers are stored alike."""
    return Field({}, exclude_if=lambda entries: not entries)


class Level(Strict):
    judgments: int = Field(ge=1, description="Of every item, at least")
    models: int = Field(1, ge=1, description="Compared, at least")


class PersonalQuestion(Strict):
    """A question about the evaluator."""

    model_config = ConfigDict(title="Question")

    text: str = Field(min_length=1, max_length=1000, title="Question")
    name: str = Field(min_length=1, max_length=100, title="Name in reports")
    choices: list[Annotated[str, Field(max_length=LONGEST_PERSONAL_ANSWER)]] = Field(
        [], max_length=100, title="Answers to choose from", description="Leave it empty for a typed answer"
    )
    admitted: list[str] = Field(
        [], max_length=100, title="Answers that let someone in", description="Leave it empty to screen nobody out"
    )

    @field_validator("choices", "admitted")
    @classmethod
    def _are_distinct(cls, answers: list[str]) -> list[str]:
        answers = [" ".join(answer.split()) for answer in answers]
        if len(set(map(fold, answers)) - {""}) < len(answers):
            raise ValueError("each answer needs a wording of its own")
        return answers

    @model_validator(mode="after")
    def _admitted_are_offered(self) -> Self:
        if unknown := [answer for answer in self.admitted if answer not in self.choices]:
            raise ValueError(f"'{unknown[0]}' would let someone in, but is not among the answers to choose from")
        return self


class Calibration(Strict):
    """A pair written by a person, with the scores that a careful evaluator would give."""

    output: str = Field(min_length=1, max_length=20_000)
    reference: str | None = Field(None, max_length=20_000)
    source: str | None = Field(None, max_length=20_000)
    expected: dict[str, float] = Field(min_length=1, description="By measure, such as adequacy")


# A count in the pattern would take megabytes, as `\w` is compiled anew for each letter that it allows.
_CODE = {"pattern": r"^[\w-]+$", "max_length": 64}


def _setting(default: Any, title: str, description: str, **limits: Any) -> Any:
    return Field(default, title=title, description=description, **limits)


class PresetSettings(Strict):
    """How a preset is offered."""

    label: str = _setting("Standard", "Preset", "The preset's name on the set-up page", max_length=100)
    summary: str = _setting("", "Summary", "What the preset is for, in a sentence", max_length=500)


class ScreenSettings(Strict):
    """What evaluators see."""

    title: str = Field(max_length=200, description="The heading that evaluators see")
    instructions: str = _setting(
        "", "Instructions", "Evaluators read these before they start, as plain text", max_length=20_000
    )
    wording: dict[str, str] = _setting({}, "Wording", "Translations of the evaluators' interface strings")
    show_source: bool = _setting(True, "Show the source", "Evaluators see the original text or data")
    show_reference: bool = _setting(False, "Show the reference", "Evaluators see the human translation or description")
    text_format: Literal["auto", "plain", "markdown"] = _setting(
        "auto", "Show texts as", "Auto draws the Markdown in generated texts, and shows translations as they are stored"
    )
    together: bool = _setting(
        False, "All models on one screen", "The outputs for a segment stand side by side, unnamed and shuffled"
    )
    context: int = _setting(
        0,
        "Segments of context",
        "This many are shown on each side. One evaluator then reads a document in order",
        ge=0,
        le=50,
    )
    suggestions_from: str | None = _setting(None, "Suggested errors from", "A campaign whose spans are offered")


class SampleSettings(Strict):
    """What is judged, and how often."""

    seed: int = _setting(1, "Random seed", "The same seed and data give the same plan", ge=0)
    segments: int | None = _setting(None, "Segments per dataset", "All if unset. The rest are the reserve", ge=1)
    min_documents: int = _setting(
        1, "Minimum number of documents", "A dataset that names its documents and has fewer is refused", ge=1
    )
    models: list[str] | None = _setting(None, "Models", "All if unset", min_length=1)
    baseline: str | None = _setting(
        None, "Baseline model", "The model in use now. One person judges it beside the others in each segment"
    )
    merge_identical: bool = _setting(
        True, "Judge identical outputs once", "The judgment then counts for every model that gave that text"
    )
    judgments_per_item: int | None = _setting(
        None,
        "Evaluators per item",
        "How many people judge each text. If empty, the level decides, or it is two",
        ge=1,
        le=1000,
    )
    double_share: float = _setting(
        0, "Share judged by two people", "With one evaluator per item, this measures their agreement", ge=0, le=1
    )
    levels: dict[str, Level] = _setting({}, "Levels", "What bronze, silver or gold takes")
    level: str | None = _setting(None, "Level", "The level that the plan must reach")


class SharingSettings(Strict):
    """Who is given what."""

    assignment: Literal["fixed", "pool", "adaptive"] = _setting(
        "fixed", "Sharing the work", "Each person gets a share at the launch, or takes a little at a time from a pool"
    )
    goal: Literal["rank", "best", "gate"] = _setting(
        "rank", "Goal", "Rank all models evenly, find the best, or decide the gate against the baseline"
    )
    budget: int | None = _setting(None, "Budget in judgments", "Over all models", ge=1, le=10**9)
    budget_hours: float | None = _setting(None, "Budget in hours", "Of all evaluators' active time", gt=0, le=10**6)
    stop_when_settled: bool = _setting(
        True, "Stop when the goal is settled", "An adaptive round then hands out no more work"
    )
    lease_minutes: int = _setting(
        30, "Reassign idle work after (minutes)", "In a pool, it then goes to whoever asks next", ge=1, le=10**6
    )
    evaluator_languages: dict[str, list[str]] = _setting({}, "Languages by evaluator", "All, for anyone unlisted")
    bar_translators: bool = _setting(
        False, "Keep translators from their own texts", "Nobody judges a segment whose reference they wrote"
    )
    bar_protocols: list[str] = _setting([], "Barred protocols", "Bar people who took these on the same language pair")
    bar_editors: str | None = _setting(None, "Barred editors", "Bar the evaluators of this post-editing campaign")

    @model_validator(mode="before")
    @classmethod
    def _adaptive_for_a_goal(cls, values: Any) -> Any:
        """Stating either is enough: a goal or budget needs the adaptive policy, which by itself looks for the best."""
        if not isinstance(values, dict):
            return values
        if values.get("assignment") == "adaptive":
            return {"goal": "best"} | values
        has_goal = values.get("goal", "rank") != "rank" or values.get("budget") or values.get("budget_hours")
        return values | {"assignment": "adaptive"} if has_goal else values

    @property
    def is_adaptive(self) -> bool:
        return self.assignment == "adaptive"

    @field_validator("evaluator_languages")
    @classmethod
    def _spelled_alike(cls, spoken: dict[str, list[str]]) -> dict[str, list[str]]:
        return {name: list(map(languages.normalise, codes)) for name, codes in spoken.items()}


class SessionSettings(Strict):
    """The course of one evaluator's session."""

    practice: int = _setting(
        0, "Practice screens", "Each series starts with these, and their answers never count", ge=0, le=100
    )
    series: int = _setting(
        1, "Number of series", "The work is split into this many parts, with a break between them", ge=1, le=50
    )
    feedback: bool = _setting(False, "Ask for comments", "Evaluators can write a comment at the end of each series")
    qualification: int = _setting(
        0, "Qualification screens", "A test that candidates sit, after practising with your answers", ge=0, le=100
    )
    qualification_mark: float | None = _setting(
        None, "Qualification pass mark", "Out of 100. It admits or turns away each candidate by itself", ge=0, le=100
    )
    consent: str = _setting("", "Consent text", "Evaluators must agree to it before any work", max_length=20_000)
    questionnaire: list[PersonalQuestion] = _setting(
        [], "Questionnaire", "Asked after consent. Answers can screen people out, and become attributes", max_length=20
    )
    can_abandon: bool = _setting(False, "Allow skipping", "A skipped input is replaced, for all models")

    @field_validator("consent")
    @classmethod
    def _trimmed(cls, consent: str) -> str:
        return consent.replace("\r\n", "\n").strip()

    @field_validator("questionnaire")
    @classmethod
    def _named_apart(cls, questions: list[PersonalQuestion]) -> list[PersonalQuestion]:
        if len({fold(question.name) for question in questions} - {""}) < len(questions):
            raise ValueError("each question needs a name of its own")
        return questions


class CheckSettings(Strict):
    """Quality control."""

    calibration: list[Calibration] = _setting([], "Calibration pairs", "Shown once in each series", max_length=100)
    damaged_share: float = _setting(
        0, "Share shown again, damaged", "An attention check: a careful evaluator rates these copies worse", ge=0, le=1
    )
    repeat_share: float = _setting(
        0, "Share shown twice to one person", "This measures each evaluator's consistency", ge=0, le=1
    )
    standardise_controls: bool = _setting(
        True, "Standardise with controls", "Damaged copies and repeats count in each evaluator's z-scores"
    )
    disagreement: float | None = _setting(
        None, "Disagreement to review", "Review an output when its scores differ by more than this", gt=0
    )


class StatisticsSettings(Strict):
    """How results are worked out."""

    resample: Literal["auto", "segment", "document"] = _setting(
        "auto", "Resample by", "The unit of intervals and tests. Auto takes documents where there are ten or more"
    )
    ranking_test: Literal["permutation", "wmt"] = _setting(
        "permutation", "Ranking test", "A paired permutation test, or WMT's rank-sum test and clusters"
    )
    control_variates: bool | None = _setting(
        None, "Narrow intervals with stored metrics", "If unset, yes, except for imported judgments"
    )
    margin: float | None = _setting(
        None, "Release margin", "How much worse than the baseline a candidate may be, in the first measure", ge=0
    )
    gate_by: str | None = _setting(
        None, "Release must pass in every", "Language, dataset, error type or an attribute", max_length=200
    )


# A crowd platform pays whoever enters one of these.
CODES = ("completion_code", "partial_code", "screen_out_code")


class CrowdSettings(Strict):
    """Work through an open link."""

    join_limit: int = _setting(
        0, "Places on the open link", "How many may finish. A drop-out's place is refilled", ge=0, le=100_000
    )
    work_limit: int | None = _setting(
        None, "Maximum screens per person", "Practice screens and checks are not counted", ge=1
    )
    completion_code: str | None = _setting(
        None, "Completion code", "Shown at the finish, with a link back to Prolific", **_CODE
    )
    partial_code: str | None = _setting(
        None, "Code for unfinished work", "Shown to those who did some work but cannot finish", **_CODE
    )
    screen_out_code: str | None = _setting(
        None, "Screen-out code", "Shown to those who are screened out or fail the test", **_CODE
    )


class Settings(
    CrowdSettings, StatisticsSettings, CheckSettings, SessionSettings, SharingSettings, SampleSettings, ScreenSettings,
    PresetSettings,
):  # fmt: skip
    """All the groups, as the flat keys of a settings file. Pydantic lists the last group's fields first."""


def parse(model: type[Model], values: Any, what: str) -> Model:
    """Validate, and turn pydantic's report into one short message."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = (sentence(_named(model, one["loc"]), one) for one in error.errors()[:3])
        raise InvalidInput(f"{what}: {'; '.join(problems)}.") from None


def _named(model: type[BaseModel], place: tuple[int | str, ...]) -> str:
    """A value's key as a file spells it, after its label on the forms if it has one."""
    key, field = ".".join(map(str, place)), model.model_fields.get(str(place[0])) if len(place) == 1 else None
    return f"{field.title} ({key})" if field and field.title else key
