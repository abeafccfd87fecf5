"""Pearmut's campaigns, which hold texts, and its logs, which hold the annotations and usually the texts again."""

import glob
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, RootModel

from evalcore.errors import InvalidInput, listing
from evalcore.formats import annotations, offsets
from evalcore.formats.annotations import Annotation, Numbering
from evalcore.formats.bundle import Bundle, Judgment, Segment, as_name, as_text, as_time
from evalcore.formats.source import File, Source
from evalcore.protocols.base import Json
from evalcore.protocols.settings import parse

_RESET = "__RESET__"  # in place of an annotation, it cancels all that the user did before
_FOR_THE_SCREEN = ("instructions", "skippable", "error_spans", "word_level")


class _Item(BaseModel):
    model_config = ConfigDict(extra="allow")

    item_id: str | None = None
    doc_id: str | None = None
    src: str | None = None
    ref: str | None = None
    tgt: dict[str, str] = {}  # a form's questions have none
    validation: Any = None


_Document = list[_Item]


class _Campaign(BaseModel):
    info: Json
    # Documents for everyone; or a task for each user, in order or, as the server stores it, by name.
    data: list[_Document] | list[list[_Document]] | dict[str, list[_Document]]

    def tasks(self) -> dict[str, list[_Document]]:
        data: Any = self.data
        if isinstance(data, dict):
            return data
        tasks = data if any(isinstance(entry, list) for task in data for entry in task) else [data]
        users = users if isinstance(users := self.info.get("users"), list) and len(users) == len(tasks) else []
        names = [str(user.get("user_id") if isinstance(user, dict) else user) for user in users]
        return dict(zip(names or map(str, range(len(tasks))), tasks, strict=True))


class _Task(NamedTuple):
    """What one user was shown, by the numbers that a log gives."""

    documents: dict[str | None, _Document]
    items: dict[str | None, _Document]

    @classmethod
    def of(cls, documents: list[_Document]) -> Self:
        items = ([item] for document in documents for item in document)
        return cls({str(n): one for n, one in enumerate(documents)}, {str(n): one for n, one in enumerate(items)})


class _Span(BaseModel):
    start_i: int
    end_i: int
    category: str | None = None
    severity: str | None = None


class _Answer(BaseModel):
    score: float | None = None
    sliders: dict[str, float | None] | None = None
    error_spans: list[_Span] = []
    textfield: str | None = None


class _Action(BaseModel):
    time: float


class _Entry(BaseModel):
    user_id: str
    item_i: str | None = None
    annotation: list[Any] | Json | str
    item: _Document | None = None
    actions: list[_Action] = []
    comment: str | None = None

    @property
    def is_extra(self) -> bool:
        """Whether it is from the tutorial, the attention checks or the closing form."""
        return (self.item_i or "").startswith(("welcome_", "random_", "goodbye_"))


_Answers = RootModel[dict[str, _Answer]]


def _is_campaign(file: Source) -> bool:
    return {"campaign_id", "info", "data"} <= file.first_object.keys()


def _is_entry(value: object) -> bool:
    return isinstance(value, dict) and {"user_id", "item_i", "annotation"} <= value.keys()


def _downloaded(file: Source) -> dict[str, list[Any]]:
    """The dashboard's download has each campaign's log under its name."""
    logs = file.first_object
    is_download = all(isinstance(log, list) and all(map(_is_entry, log[:1])) for log in logs.values())
    return {name: log for name, log in logs.items() if log} if is_download else {}


def recognises(file: Source) -> bool:
    return _is_campaign(file) or _is_entry(file.first_record) or bool(_downloaded(file))


def read(file: Source, protocol: str | None = None, campaign: File | None = None) -> Bundle:
    bundle = Bundle(file, "pearmut")
    if _is_campaign(file):
        documents = [document for task in _campaign(file).tasks().values() for document in task]
        _segments(bundle, documents)
        checks = sum(bool(item.validation) for document in documents for item in document)
        annotations.left_out(bundle, {"tutorial items and attention checks": checks})
        return bundle
    left_out: Counter[str] = Counter()
    entries = _entries(file, left_out)
    setup = _campaign(file.companion(campaign)) if campaign else _campaign_nearby(file, entries)
    tasks = {user: _Task.of(documents) for user, documents in setup.tasks().items()} if setup else None
    for entry in file.walk(entries):
        entry.item = entry.item or _shown(entry, tasks)
    segments = _segments(bundle, [entry.item or [] for _, entry in entries if not entry.is_extra])
    found = [one for entry in file.walk(entries) for one in _annotations(bundle, entry, segments, left_out)]
    info = setup.info if setup else {}
    stated = str(info.get("protocol", "")).lower().removeprefix("c")  # cESA is ESA with the outputs side by side
    has_spans = any(one.errors for one in found) or (protocol or stated) in ("esa", "mqm")
    is_editing = info.get("textfield") == "prefilled" or protocol == "pe"
    for one in found:
        one.errors = one.errors if has_spans else None
        left_out["texts typed beside an output"] += bool(one.edit) and not is_editing
        one.edit = one.edit if is_editing else None
    annotations.judge(bundle, found, protocol or stated or None)
    annotations.left_out(bundle, left_out)
    return bundle


def _campaign(file: Source) -> _Campaign:
    with file.blamed():
        return parse(_Campaign, file.first_object, "This is not a Pearmut campaign")


def _campaign_nearby(file: Source, entries: Sequence[tuple[int, _Entry]]) -> _Campaign | None:
    found = file.nearby(f"../tasks/{glob.escape(file.stem)}.json")
    if not found and any(entry.item is None for _, entry in entries):
        for other in file.nearby("*.json"):
            with suppress(InvalidInput):
                found += [other] * _is_campaign(other)
    return _campaign(found[0]) if len(found) == 1 else None


def _entries(file: Source, left_out: Counter[str]) -> list[tuple[int, _Entry]]:
    """Each user's last answer for each document."""
    logs, wanted = _downloaded(file), file.reading.sheet
    file.sheets = list(logs) if len(logs) > 1 else []
    if len(logs) > 1 and wanted not in logs:
        raise InvalidInput(f"It holds several campaigns: {listing(logs)}. Choose one (--sheet NAME).")
    log = logs.get(wanted or "") or next(iter(logs.values()), [])
    by_user: dict[str, dict[object, tuple[int, _Entry]]] = {}
    for value in file.walk(list(enumerate(log, 1)) or file.records):
        entry = parse(_Entry, value, "This is no entry of a Pearmut log")
        own = by_user.setdefault(entry.user_id, {})
        if entry.annotation == _RESET:
            left_out["documents whose annotator was reset afterwards"] += len(own)
            own.clear()
            continue
        # Dynamic assignment shows a document again with other models.
        key = entry.item_i, *sorted({model for item in entry.item or () for model in item.tgt})
        left_out["documents that the same annotator later answered again"] += key in own
        own[key] = file.row or 0, entry
    return sorted((one for own in by_user.values() for one in own.values()), key=lambda one: one[0])


def _shown(entry: _Entry, tasks: dict[str, _Task] | None) -> _Document:
    if not tasks:
        raise InvalidInput("This log has no texts. Give its campaign's file too (--batches campaign.json).")
    if len(tasks) > 1 and entry.user_id not in tasks:
        raise InvalidInput(
            f"The campaign does not say which task '{entry.user_id}' had. Give the copy in Pearmut's data/tasks folder."
        )
    task = tasks.get(entry.user_id) or next(iter(tasks.values()))
    # A list answers a whole document, and a single answer one item.
    units = task.documents if isinstance(entry.annotation, list) else task.items
    if entry.item_i not in units:
        raise InvalidInput(f"The campaign has no item {entry.item_i} for '{entry.user_id}'. Is it another log's?")
    return units[entry.item_i]


def _segments(bundle: Bundle, documents: Sequence[_Document]) -> dict[int, Segment]:
    """By the `id` of each item that counts. Item ids name the segments, if all have one and it means one input."""
    items = [(item, document) for document in documents for item in document if item.tgt and not item.validation]
    ids = {item.item_id for item, _ in items}
    has_ids = all(ids) and len(ids) == len({(item.item_id, item.src) for item, _ in items})
    numbering, found = None if has_ids else Numbering(bundle), {}
    for item, document in items:
        outputs = {as_name(model, "model"): as_text(text) for model, text in item.tgt.items()}
        given = item.src or item.ref or (tuple(outputs.values()),)
        segment = numbering.segment(bundle.part(), given, outputs) if numbering else bundle.segment(item.item_id)
        segment.describe(source=item.src)
        segment.add_references([item.ref])
        for model, text in outputs.items():
            segment.add_output(model, text)
        found[id(item)] = segment
        if segment.document is None and (item.doc_id or len(document) > 1):
            segment.describe(document=item.doc_id or f"from {found.get(id(document[0]), segment).name}"[:100])
    extras = ((found[id(item)], item.model_extra or {}) for item, _ in items)
    annotations.add_attributes(bundle, ((s, {k: e[k] for k in e if k not in _FOR_THE_SCREEN}) for s, e in extras))
    return found


def _annotations(
    bundle: Bundle, entry: _Entry, segments: dict[int, Segment], left_out: Counter[str]
) -> Iterator[Annotation]:
    document, given = entry.item or [], entry.annotation if isinstance(entry.annotation, list) else [entry.annotation]
    if len(given) != len(document):
        raise InvalidInput(f"It has {len(given)} answers for {len(document)} items.")
    left_out["comments"] += bool(entry.comment)
    times = sorted(action.time for action in entry.actions)
    for item, answers in zip(document, given, strict=True):
        if not item.tgt or answers is None:
            left_out["answers in forms" if not item.tgt else "skipped items"] += 1
            continue
        for model, answer in parse(_Answers, answers, "The annotation cannot be read").root.items():
            if model not in item.tgt:
                raise InvalidInput(f"It annotates '{model}', but the item only has outputs of {listing(item.tgt)}.")
            segment, output = segments.get(id(item)), as_text(item.tgt[model])
            judgment = Judgment(bundle.file.row, bundle.part(), segment, as_name(entry.user_id, "user"), [])
            judgment.submitted_at = as_time(times[-1]) if times else None
            if segment is None:
                judgment.purpose, judgment.texts = "practice", {"source": item.src, "output": output}
            scores = {name: score for name, score in (answer.sliders or {}).items() if score is not None}
            scores = scores or annotations.single(answer.score)
            if answer.sliders != {} and not (scores or answer.error_spans or answer.textfield):
                left_out["skipped items"] += 1
                continue
            errors = [_error(span, output) for span in answer.error_spans]
            name = as_name(model, "model") if segment else None
            yield Annotation(judgment, name, output, errors, scores, edit=answer.textfield)


def _error(span: _Span, output: str) -> Json:
    kind = "/".join(dict.fromkeys((span.category or "").split("/")))  # "Other/Other" is a group without types
    return offsets.between(output, span.start_i, span.end_i) | {"type": kind, "severity": span.severity or ""}
