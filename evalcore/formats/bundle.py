"""What every reader gives: segments with their outputs, and any judgments or scores of them."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from evalcore import languages
from evalcore.errors import InvalidInput
from evalcore.formats import language_names, limits
from evalcore.formats.coded import Column
from evalcore.formats.occasions import SECONDS, TIME, Occasions
from evalcore.formats.source import Source
from evalcore.formats.table import Cell, trimmed
from evalcore.protocols.base import Json
from evalcore.protocols.tables import Judged


class Part(NamedTuple):
    """The rows of a file that make one dataset."""

    dataset: str | None
    language: str


@dataclass(slots=True, eq=False)
class Segment:
    part: Part
    name: str
    row: int | None = None
    document: str | None = None
    translator: str | None = None
    source: str | None = None
    layout: Json | None = None
    references: list[str] = field(default_factory=list)
    outputs: dict[str, str | None] = field(default_factory=dict)
    id: int = 0
    attributes: dict[str, str] = field(default_factory=dict)  # such as its domain or client

    def describe(self, **facts: Cell) -> None:
        """Set its document, translator or source. A later row may leave them out, but not change them."""
        for fact, value in facts.items():
            if value and value != (known := getattr(self, fact)):
                if known and comparable(known) != comparable(as_text(value)):
                    raise self.conflict(fact, known, value)
                setattr(self, fact, known or as_text(value))

    def add_attributes(self, attributes: Mapping[str, Cell]) -> None:
        """Empty values are skipped. A later row may leave an attribute out, but not change it."""
        for name, cell in attributes.items():
            value = trimmed(as_text(cell or ""))
            if value and (known := self.attributes.setdefault(name, value)) != value:
                raise self.conflict(name, known, value)

    def add_references(self, texts: Iterable[Cell]) -> None:
        """Equal references given together are all kept, as BLEU's signature counts them."""
        known = {"", *map(comparable, self.references)}
        self.references += [text for text in texts if text and comparable(as_text(text)) not in known]

    def add_output(self, model: str, text: Cell) -> None:
        known = self.outputs.get(model)
        if known is None:
            self.outputs[model] = None if text is None else as_text(text)
        elif text is not None and text != known and _composed(as_text(text)) != _composed(known):
            raise self.conflict(f"output of '{model}'", known, as_text(text))

    def conflict(self, what: str, earlier: str, later: str) -> InvalidInput:
        one, other = (excerpt(text, max(0, common_start(earlier, later) - 20)) for text in (earlier, later))
        return InvalidInput(
            f"Segment '{self.name}' already has another {what}: {one}, not {other}. "
            "Make the texts agree, or give each segment an id of its own."
        )


@dataclass(slots=True)
class Judgment:
    """One evaluator's answers on one screen. `texts` are those shown in place of the dataset's."""

    row: int | None
    part: Part
    segment: Segment | None
    evaluator: str
    judged: Sequence[Judged]
    purpose: str = "test"
    control: str | None = None
    texts: Json | None = None
    seconds: float | None = None
    submitted_at: datetime | None = None
    origin: str | None = None


class Task(NamedTuple):
    """A screen of a campaign that is still to be run."""

    part: Part
    segment: Segment | None
    model: str | None
    purpose: str
    texts: Json | None = None
    setup: Json | None = None


class Score(NamedTuple):
    """An outside metric's score of one output."""

    row: int
    part: Part
    segment: str | int | None  # its name; its place in the dataset, from 0; or None, to find it by its texts
    model: str | None  # None for whichever model has this `output`
    metric: str
    value: float | None
    output: str = ""  # the text that was scored, if the file gives it
    source: str = ""
    higher_is_better: bool | None = None  # only where the file's format says so
    document: str = ""  # for ids that count within a document


class Bundle:
    def __init__(self, file: Source, format: str) -> None:
        self.file, self.format, self.notes = file, format, file.notes
        self.title = file.name  # of whatever gave the segments
        self.segments: dict[tuple[Part, str], Segment] = {}
        self.has_ids = True  # False where the reader had to number the segments itself
        self.unnamed_model: str | None = None  # the stand-in name, where the file does not say whose its outputs are
        self.roles: dict[str, str] = {}  # of a table's columns
        self.judgments: list[Judgment] = []  # all of them, or the examples that `occasions` refers to
        self.adjudications: list[tuple[int | None, Segment, str, str]] = []  # row, segment, model and the cell's JSON
        self.protocol: str | None = None
        self.preset: str | None = None  # where the format implies one
        self.settings: Json = {}
        self.round_status: str | None = None  # as an export of Evalcore gives it
        self.rates_twice = False  # whether the format lets one evaluator answer twice for one output
        self.tasks: list[Task] = []
        self.evaluators: list[str] = []
        self.evaluator_attributes: dict[str, dict[str, str]] = {}  # by the evaluator's name
        self.scores: list[Score] = []
        self.unread: list[str] = []  # what the file holds and the import leaves out, each as a noun phrase
        self.other_campaigns: dict[str, Bundle] = {}

    @cached_property
    def occasions(self) -> Occasions:
        """A reader that sets this needs to list only one judgment for each different screen and answer."""
        listed, places = self.judgments, np.arange(len(self.judgments))
        return Occasions(
            np.array([judgment.row or 0 for judgment in listed], np.int64),
            places,
            places,
            Column.of(judgment.evaluator for judgment in listed),
            pa.array([judgment.seconds for judgment in listed], SECONDS),
            pa.array([judgment.submitted_at for judgment in listed], TIME),
            Column.of(judgment.origin for judgment in listed),
            Column.constant("", len(listed)),
        )

    def other_campaign(self, label: str) -> "Bundle":
        """Holds judgments of the same segments by another method. They become the campaign `NAME/label`."""
        if label not in self.other_campaigns:
            other = self.other_campaigns[label] = Bundle(self.file, self.format)
            other.segments, other.unread = self.segments, self.unread
        return self.other_campaigns[label]

    def part(self, language: Cell = None, dataset: Cell = None) -> Part:
        """The file's own word on the language comes before the user's."""
        return _part(as_text(language or ""), as_text(dataset or ""), self.file.reading.language)

    def parts(self) -> list[Part]:
        found: Iterable[Segment | Judgment | Task] = chain(self.segments.values(), self.judgments, self.tasks)
        return list(dict.fromkeys(one.part for one in found))

    def segment(self, name: Cell, part: Part | None = None) -> Segment:
        key = (part or self.part(), as_name(name, "segment"))
        if key not in self.segments:
            self.segments[key] = Segment(*key, self.file.row)
        return self.segments[key]

    def part_of(self, row: Mapping[str, Cell]) -> Part:
        sides = [row.get("source_language"), row.get("target_language")]
        return self.part(row.get("language") or "/".join(map(as_text, filter(None, sides))), row.get("dataset"))

    def judge(self, judgment: Judgment) -> None:
        if judgment.segment:
            own_text = judgment.texts and "output" in judgment.texts
            for judged in judgment.judged:
                if judged.model is not None and not own_text and judgment.control != "reference" and not judged.control:
                    judgment.segment.add_output(judged.model, judged.output)
        self.judgments.append(judgment)

    def sort_numbered(self) -> None:
        """Judgments come in any order, and numbered segments then tell that of the documents."""
        if all(name.isdecimal() for _, name in self.segments):
            self.segments = dict(sorted(self.segments.items(), key=lambda entry: int(entry[0][1])))


@lru_cache(maxsize=4096)
def _part(language: str, dataset: str, given: str | None) -> Part:
    fallback = given or languages.UNKNOWN
    found = language_names.normalise(language) if language.strip() else fallback
    if found in (languages.UNKNOWN, languages.target(fallback)):
        found = fallback
    return Part(as_name(dataset, "dataset") if dataset.strip() else None, found)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def comparable(text: str) -> str:
    """Two texts are the same if they differ only in the space around them, or in how their accents are encoded."""
    return _composed(text.strip())


def as_text(cell: Cell) -> str:
    if not isinstance(cell, str):
        raise InvalidInput(f"A list or an object stands where text should be: {excerpt(str(cell))}.")
    limits.check(len(cell), limits.TEXT, "characters in one text")
    return cell


def as_name(cell: Cell, what: str) -> str:
    name = trimmed(as_text(cell or ""))
    if not name:
        raise InvalidInput(f"The {what} is empty. Fill it in, or remove the row.")
    limits.check(len(name), limits.NAME, "characters in a name")
    return name


def as_time(seconds: float) -> datetime:
    try:
        return datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None)
    except (ValueError, OverflowError, OSError):
        raise InvalidInput(f"{seconds:g} is not a time in seconds since 1970.") from None


def common_start(one: str, other: str) -> int:
    """How many characters two texts share before they differ."""
    return next((i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def excerpt(text: str, start: int = 0) -> str:
    return repr("…" * bool(start) + text[start : start + 60] + "…" * (len(text) > start + 60))
