"""What a protocol provides. Planning, storage, reports and SQL are shared and know no protocol by name."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, Self, TypeVar

from pydantic import BaseModel

from evalcore import languages, text
from evalcore.errors import InvalidInput
from evalcore.protocols import markdown
from evalcore.protocols.settings import Settings

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray

Json = dict[str, Any]
S = TypeVar("S", bound=Settings)
A = TypeVar("A", bound=BaseModel)
N = TypeVar("N", float, "pd.Series[float]", "NDArray[np.float64]")
Level = Literal["interval", "ordinal", "nominal"]


@dataclass(frozen=True, slots=True)
class Item:
    """The texts of one item. It names no model, so a protocol cannot leak one to the browser."""

    language: str
    source: str | None = None
    references: Sequence[str] = ()
    output: str | None = None
    layout: Json | None = None
    setup: Json = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Segment:
    """One input with its outputs by model, as the planner offers it to a protocol."""

    id: int
    dataset_id: int
    name: str
    language: str
    document: str | None
    source: str | None
    references: Sequence[str]
    translator: str | None
    outputs: Mapping[str, str]
    layout: Json | None = None


class Slot(NamedTuple):
    """An item to be created: whose output it shows, if anyone's, and the protocol's own set-up."""

    model: str | None
    setup: Json | None = None


class Part(NamedTuple):
    """One answer's share of a measure. `kind` names the SQL view that lists it."""

    measure: str
    numerator: float
    denominator: float
    kind: Literal["error", "rating", "gap", "edit", "rank", "choice", "comment"] | None = None
    error_type: str | None = None
    severity: str | None = None
    detail: Json | None = None


@dataclass(frozen=True)
class Measure:
    """A reported quantity: `offset + scale * sum(numerators) / sum(denominators)` over its parts.

    Broken down by error type or severity, it is `abs(scale) * sum / sum` and lower is better, so the
    cells add up to the whole penalty.
    """

    name: str
    label: str
    explanation: str
    parts: str  # the `Part.measure` that it reads
    higher_is_better: bool = True
    scale: float = 1
    offset: float = 0
    average_evaluators: bool = True  # average an output's judgments before pooling
    standardised: bool = False  # z-scores, per evaluator and language
    has_errors: bool = False  # its parts carry an error type and a severity
    error_group: str | None = None  # only the error types under this heading
    bounds: tuple[int, int] | None = None  # of the scale, where evaluators give the number themselves
    level: Level = "interval"  # of one judgment's score, for agreement

    def value(self, numerator: N, denominator: N) -> N:
        """From sums of parts: one judgment's, or columns of them."""
        return self.offset + self.scale * numerator / denominator

    def of(self, parts: Iterable[Part]) -> float | None:
        """One judgment's own score, if it has one."""
        own = [part for part in parts if part.measure == self.parts]
        denominator = sum(part.denominator for part in own)
        return self.value(sum(part.numerator for part in own), denominator) if denominator else None

    @property
    def point(self) -> float:
        """A hundredth of the scale, by which distances on a slider and a Likert scale compare."""
        low, high = self.bounds or (0, 100)
        return (high - low) / 100


class Finding(NamedTuple):
    """A result of one protocol that is no ratio of sums, such as Bradley-Terry strengths."""

    name: str
    title: str
    explanation: str
    table: "pd.DataFrame"


class Protocol(ABC, Generic[S, A]):
    """A protocol bound to one campaign's settings."""

    name: ClassVar[str]
    label: ClassVar[str]
    settings_type: type[S]
    answer_type: type[A]
    # Having seen a segment in one condition would give away the answer in another.
    once_per_segment: ClassVar[bool] = False
    # Only then can outputs share a screen, be damaged as controls or be written for calibration.
    rates_outputs_singly: ClassVar[bool] = True
    # A screen's outputs are judged against each other. Its attention check holds an output beside its damaged copy.
    compares: ClassVar[bool] = False
    # A model that joined or left would change what the others' scores are measured against.
    fixed_models: ClassVar[bool] = False
    # Its own settings that make the screens, and so cannot change after the launch.
    plan_settings: ClassVar[frozenset[str]] = frozenset()
    # What reports call the condition that shows no model's output.
    baseline: ClassVar[str] = "(no model)"
    # What a manager goes over afterwards, beyond disagreements.
    review: ClassVar[str | None] = None
    # What a judgment of a 20-word text is assumed to take, until people have been timed.
    usual_seconds: ClassVar[int] = 20

    def __init__(self, settings: S) -> None:
        self.settings = settings

    @property
    def merges_identical(self) -> bool:
        """Whether one judgment counts for all the models that gave a text."""
        return self.settings.merge_identical and not self.once_per_segment

    def unfit(self, segment: Segment) -> str | None:
        """Why this segment cannot be used, as in "12 segments <reason>"; None if it can."""
        if not segment.source and not segment.references:
            return "have neither a source nor a reference"
        return None

    def tasks(self, segment: Segment, rng: Random) -> list[list[Slot]]:
        """The screens that one segment gives, each a list of items."""
        slots = [Slot(model) for model in segment.outputs]
        return [slots] if self.settings.together else [[slot] for slot in slots]

    def form(self) -> Json:
        """What `form.js` needs once per campaign."""
        return {}

    @abstractmethod
    def show(self, items: Sequence[Item]) -> Json:
        """What `form.js` needs for one screen. It must hold no expected answer."""

    def check(self, items: Sequence[Item], answers: Sequence[A]) -> Sequence[A]:
        """Raise InvalidInput unless a screen's answers fit its items; return them as they are stored."""
        return answers

    def tie(self, items: Sequence[Item]) -> list[A]:
        """Where outputs are compared: the stored answers for a screen on which they are all the same."""
        raise InvalidInput(f"{self.label} has no ties.")

    def suggest(self, answer: Json) -> Json:
        """Another campaign's stored answer, as a starting point for this one's evaluators."""
        raise InvalidInput(f"{self.label} cannot start from suggestions.")

    @abstractmethod
    def score(self, item: Item, answer: A) -> Iterable[Part]:
        """The one definition of this protocol's scores."""

    @abstractmethod
    def measures(self) -> list[Measure]:
        """What can be reported, the default first."""

    def weights(self) -> dict[str, float]:
        """The usual weight of each severity, in the scheme's order."""
        return {}

    def error_types(self) -> list[str]:
        """The types that a part can carry, marked yet or not."""
        return []

    def scheme(self) -> object:
        """What must be equal for two campaigns' scores to be pooled. Wording is no part of it."""
        return None

    def conflict(self, before: Self, marked: Collection[str]) -> str | None:
        """Why answers given under `before`, with errors of the `marked` types, would mean something else here."""
        return None

    def method(self) -> str:
        """What evaluators did under these settings, as a paper's methods section would say it."""
        return ""

    @property
    def findings_title(self) -> str | None:
        """The heading of `findings`, if there can be any under these settings."""
        return None if type(self).findings is Protocol.findings else "More findings"

    def findings(self, parts: "pd.DataFrame") -> list[Finding]:
        """From the counted rows of the `measure_facts` view, narrowed by the viewer's filters."""
        return []

    @abstractmethod
    def simulate(self, items: Sequence[Item], qualities: Sequence[float], rng: Random) -> list[A]:
        """Plausible answers for outputs of the given qualities (0 to 1), for the demo and simulations."""

    def texts(self, items: Sequence[Item], *, selectable: bool = False) -> Json:
        """The usual content of a screen: one input, and its outputs in the order shown."""
        outputs = [self.output(item, selectable=selectable) for item in items]
        return self.inputs(items[0], selectable=selectable) | {"outputs": outputs}

    def inputs(self, item: Item, *, selectable: bool = False) -> Json:
        """The source and reference as the settings show them. Either stands in if the other is missing."""
        shown: Json = {}
        reference = self.settings.show_reference or not item.source
        if item.source and (self.settings.show_source or not (reference and item.references)):
            shown["source"] = self.source(item, selectable=selectable)
        if reference and item.references:
            shown["reference"] = self._passage(item, item.references[0], languages.target(item.language))
        return shown

    def source(self, item: Item, *, selectable: bool = False) -> Json:
        shown = self._passage(item, item.source or "", languages.source(item.language), selectable, item.layout)
        return shown | {"is_data": bool(item.layout) and not languages.is_pair(item.language)}

    def output(self, item: Item, *, selectable: bool = False) -> Json:
        return self._passage(item, item.output or "", languages.target(item.language), selectable)

    def _passage(self, item: Item, words: str, tag: str, selectable: bool = False, layout: Json | None = None) -> Json:
        chosen = self.settings.text_format
        is_translation = languages.source(item.language) != languages.target(item.language)
        is_guessed = chosen == "auto" and not is_translation and markdown.looks_formatted(words)
        if not layout and (chosen == "markdown" or is_guessed):
            layout = markdown.layout(words)
        return text.passage(words, tag, selectable=selectable) | ({"layout": layout} if layout else {})


AnyProtocol = Protocol[Any, Any]
