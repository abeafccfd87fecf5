"""factgenie's annotations and outputs: JSON Lines, in one file or in a campaign's folder."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from pydantic import AliasChoices, AliasPath, BaseModel, Field, field_validator

from evalcore.errors import InvalidInput
from evalcore.formats import annotations, limits, locales, offsets, weights
from evalcore.formats.annotations import MODEL_LABELLED, Annotation
from evalcore.formats.bundle import Bundle, Judgment, Part, as_name, as_text, as_time, excerpt
from evalcore.formats.source import File, Source
from evalcore.protocols.base import Json
from evalcore.protocols.settings import parse
from evalcore.protocols.tables import NUMBER, number
from evalcore.text import fold

_KEYS = {"dataset", "split", "example_idx"}
_EITHER = ({"setup_id", "setup"}, {"annotations", "output"})
_CONFIGS = ("config.yaml", "config.yml", "metadata.json", "../metadata.json")


class _Category(BaseModel):
    name: str


class _Config(BaseModel):
    annotation_span_categories: list[_Category] = []
    model: str | None = None  # only a campaign that a model annotates has one


class _Who(BaseModel):
    annotator_id: str | None = None
    annotator_group: str | None = None


class _Metadata(_Config, _Who):
    end_timestamp: float | None = None


class _Span(BaseModel):
    type: int
    text: str
    start: int
    reason: str | None = None
    note: str | None = None


class _Field(BaseModel):
    label: str
    value: bool | str | None = None


class _Record(_Who):
    dataset: str
    split: str
    example_idx: int
    setup_id: str = Field(validation_alias=AliasChoices("setup_id", AliasPath("setup", "id")))
    output: str | None = None
    annotations: list[_Span] | None = None
    metadata: _Metadata = _Metadata()
    sliders: list[_Field] = []
    options: list[_Field] = []
    flags: list[_Field] = []
    text_fields: list[_Field] = []

    @field_validator("flags", mode="before")
    @classmethod
    def _listed(cls, flags: object) -> object:
        """Early versions, and the data published with them, give flags by name."""
        return [{"label": name, "value": value} for name, value in flags.items()] if isinstance(flags, dict) else flags

    @property
    def output_key(self) -> tuple[object, ...]:
        return self.dataset, self.split, self.example_idx, self.setup_id


def _is_own(file: Source) -> bool:
    record = file.first_record
    return record.keys() >= _KEYS and all(record.keys() & either for either in _EITHER)


def _own(files: list[Source]) -> Iterator[Source]:
    for file in files:
        with suppress(InvalidInput):
            yield from [file] * _is_own(file)


def recognises(file: Source) -> bool:
    if file.folder is None:
        return _is_own(file)
    names = [name for name in file.folder.names if name.endswith(".jsonl")]
    return any(_own([file.member(name) for name in names[:1] + names[1:][-1:]]))


def read(file: Source, protocol: str | None = None, config: File | None = None) -> Bundle:
    bundle = Bundle(file, "factgenie")
    names = [name for name in file.folder.names if name.endswith(".jsonl")] if file.folder else []
    files = list(_own([file.member(name) for name in names])) if names else [file]
    records = [(one, row, record) for one in files for row, record in _records(one)]
    outputs = {record.output_key: record.output for _, _, record in records if record.output is not None}
    if file.folder is None and any(record.output_key not in outputs for _, _, record in records):
        outputs = _outputs_nearby(file) | outputs
    by_folder = {posixpath.dirname(one.name): one for one in files if "annotations" in one.first_record}
    configs = {folder: _config(one, config) for folder, one in by_folder.items()}
    latest: dict[object, Annotation] = {}
    left_out: Counter[str] = Counter()
    for one, row, record in sorted(records, key=lambda entry: entry[2].metadata.end_timestamp or 0):
        one.row, own = row, configs.get(posixpath.dirname(one.name), _Config())
        with one.blamed():
            found = _annotation(bundle, record, outputs.get(record.output_key), own, left_out)
        if record.annotations is not None:
            found.judgment.row = None if file.folder else one.row
            key = record.output_key, found.judgment.evaluator, record.annotator_group or record.metadata.annotator_group
            left_out["annotations that the same annotator later replaced"] += key in latest
            latest[key] = found
    file.row = None
    if not any(one.errors for one in latest.values()) and any(one.scores or one.choices for one in latest.values()):
        for annotation in latest.values():
            annotation.errors = None  # the campaign only asked questions
    annotations.judge(bundle, list(latest.values()), protocol)
    annotations.left_out(bundle, left_out)
    bundle.sort_numbered()
    return bundle


def _records(file: Source) -> list[tuple[int, _Record]]:
    with file.blamed():
        rows = file.walk(file.records)
        return [(file.row or 0, parse(_Record, value, "This is no record of factgenie's")) for value in rows]


def _outputs_nearby(file: Source) -> dict[tuple[object, ...], str]:
    patterns = ["output*.jsonl", "outputs/*.jsonl", "outputs/*/*.jsonl"]
    files = _own([one for pattern in patterns for one in file.nearby(pattern)])
    return {
        record.output_key: record.output for one in files for _, record in _records(one) if record.output is not None
    }


def _config(file: Source, given: File | None) -> _Config:
    import yaml

    found = [file.companion(given)] if given else next(filter(None, map(file.nearby, _CONFIGS)), [])
    if not found:
        return _Config()
    with found[0].blamed():
        limits.check(found[0].content.size, limits.CONFIGURATION, "bytes in a configuration")
        try:
            whole = found[0].first_object or yaml.load(found[0].text, yaml.BaseLoader)  # builds only text and lists
        except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
            raise InvalidInput("This is not valid YAML.") from None
        own = whole.get("config", whole) if isinstance(whole, dict) else whole
        return parse(_Config, own, "This is not the configuration of a factgenie campaign")


def _part(bundle: Bundle, record: _Record) -> Part:
    """A dataset for each split. Translation campaigns name their splits after the language pairs."""
    is_pair = re.fullmatch(r"[a-z]{2}-[a-z]{2}", record.split) and all(map(locales.standard, record.split.split("-")))
    name = record.dataset if is_pair else f"{record.dataset} {record.split}"
    return bundle.part(record.split if is_pair else None, "-".join(re.findall(r"\w+", fold(name))))


def _annotation(
    bundle: Bundle, record: _Record, output: str | None, config: _Config, left_out: Counter[str]
) -> Annotation:
    meta, model = record.metadata, as_name(record.setup_id, "setup")
    segment = bundle.segment(str(record.example_idx), _part(bundle, record))
    segment.add_output(model, output)
    judge = meta.model or config.model
    who = record.annotator_id or meta.annotator_id or judge
    who = who or f"annotator group {record.annotator_group or meta.annotator_group or 0}"
    judgment = Judgment(None, segment.part, segment, as_name(who, "annotator"), [])
    judgment.origin = MODEL_LABELLED if judge else None
    judgment.submitted_at = as_time(meta.end_timestamp) if meta.end_timestamp else None
    categories = meta.annotation_span_categories or config.annotation_span_categories
    found = Annotation(judgment, model, output, [_error(one, output, categories) for one in record.annotations or ()])
    for field in (*record.sliders, *record.options, *record.flags):
        label = as_name(field.label, "question")
        if isinstance(field.value, bool):
            found.choices[label] = ["yes"] * field.value
        elif field.value and NUMBER.fullmatch(field.value):
            found.scores[label] = number(field.value, label)
        elif field.value:
            found.choices[label] = [field.value]
    left_out["answers in text fields"] += sum(bool(field.value) for field in record.text_fields)
    return found


def _error(span: _Span, output: str | None, categories: list[_Category]) -> Json:
    place: Json | None = {"start": max(0, span.start), "end": max(0, span.start) + len(span.text)}
    if output is not None:
        place = offsets.quoting(output, span.start, as_text(span.text))
    if place is None:
        raise InvalidInput(f"The span {excerpt(span.text)} is not in the output. Are the outputs another campaign's?")
    kind = categories[span.type].name if 0 <= span.type < len(categories) else f"Category {span.type}"
    label = {"type": "", "severity": kind} if fold(kind) in weights.SEVERITIES else {"type": kind, "severity": ""}
    return place | label | {"reason": span.reason or span.note or ""}
