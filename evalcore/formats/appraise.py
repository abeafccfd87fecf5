"""Appraise's ratings, ESA and MQM. Most of its exports leave the texts to a file of batches."""

import re
from collections import Counter, defaultdict

from pydantic import AliasChoices, BaseModel, Field, RootModel

from evalcore.errors import InvalidInput
from evalcore.formats import annotations, appraise_rows, offsets
from evalcore.formats.annotations import Annotation
from evalcore.formats.appraise_rows import CONTROLS, Row, Span
from evalcore.formats.bundle import Bundle, Judgment, as_name, as_text, as_time
from evalcore.formats.matching import within_document
from evalcore.formats.source import File, Source
from evalcore.protocols.base import Json
from evalcore.protocols.settings import parse

recognises = appraise_rows.recognises
_MANY = 20  # so many answers without one span, or all with the score 0, are no accident


class _Output(BaseModel):
    targetID: str = ""
    targetText: str | None = None


class _Item(_Output):
    itemID: str
    itemType: str = ""
    documentID: str = ""
    sourceText: str | None = Field(None, validation_alias=AliasChoices("sourceText", "segmentText"))
    targets: list[_Output] = []
    origin: str = Field("", alias="_item")  # system | line from 0 | document


class _Task(BaseModel):
    batchNo: int


class _Batch(BaseModel):
    task: _Task
    items: list[_Item]


_Batches = RootModel[list[_Batch]]
_Items = dict[tuple[str, str], list[tuple[int, _Item]]]  # by item id and document, each with its batch


def read(file: Source, protocol: str | None = None, batches: File | None = None) -> Bundle:
    bundle = Bundle(file, "appraise")
    every = appraise_rows.read(bundle)
    protocol = _protocol(bundle, [row for _, row in every if not _is_tutorial(row)], protocol)
    rows = _counted(bundle, every, protocol)
    items = _items(bundle, rows, batches)
    is_line = _ids_are_lines([row for _, row in rows if not _is_tutorial(row)], protocol != "da" and not items)
    found = [
        _annotation(bundle, row, _find(items, row) if items else None, protocol, is_line) for row in file.walk(rows)
    ]
    annotations.judge(bundle, found, protocol)
    bundle.preset = "da-appraise" if protocol == "da" else bundle.preset
    bundle.sort_numbered()
    return bundle


def _is_tutorial(row: Row) -> bool:
    return "tutorial" in row.system or re.search(r"tutorial\d*(#|$)", row.document) is not None


def _protocol(bundle: Bundle, rows: list[Row], wanted: str | None) -> str:
    """Document-level ratings, ESA and MQM are exported with the same cells, so only the answers tell them apart."""
    if all(row.spans is None for row in rows):
        return "da"
    spans = [span for row in rows for span in row.spans or ()]
    is_typed, unrated = any(map(_type, spans)), sum((row.score or 0) <= 0 for row in rows)
    if (is_typed and 2 * unrated > len(rows)) or unrated == len(rows) >= _MANY:
        return "mqm"  # which has no slider, and leaves the score at 0
    if wanted not in ("da", "esa", "mqm"):
        is_rating = not spans and (len(rows) >= _MANY or any(row.is_whole_document for row in rows))
        wanted = "da" if is_rating else "esa"
        if not spans:
            other = "esa" if is_rating else "da-appraise"
            kind = "ratings" if is_rating else "ESA"
            bundle.notes.append(
                f"No error is marked, and it was read as {kind}. The preset {other} reads it otherwise."
            )
    if spans and wanted == "da":
        bundle.unread.append("the error spans")
    bundle.unread += {"esa": ["the errors' types"] * is_typed, "mqm": ["the ratings"]}.get(wanted, [])
    return wanted


def _counted(bundle: Bundle, rows: list[tuple[int, Row]], protocol: str) -> list[tuple[int, Row]]:
    latest: dict[object, tuple[int, Row]] = {}
    left_out: Counter[str] = Counter()
    for number, row in rows:
        if row.is_whole_document:
            left_out["scores of whole documents"] += 1
        elif "#dup" in row.document or "#incomplete" in row.document:
            left_out["items that only fill up a batch"] += 1
        elif row.score is None and protocol != "mqm":
            left_out["items without a score"] += 1
        else:
            earlier = latest.get(row[:6])
            left_out["answers that the same evaluator later replaced"] += earlier is not None
            if earlier is None or row.end is None or row.end > (earlier[1].end or 0):
                latest[row[:6]] = number, row
    annotations.left_out(bundle, left_out)
    return list(latest.values())


def _document(row: Row) -> str:
    """Without the marks that a batch adds for the system and for damaged copies."""
    name, *marks = row.document.split("#")
    return "#".join([name, *(m for m in marks if not re.fullmatch(r"bad\d*", m) and not row.system.endswith(m))])


def _ids_are_lines(rows: list[Row], may_be_places: bool) -> bool:
    """Whether the item ids run through the whole test set. Otherwise they count within each document."""
    ids: dict[object, set[str]] = defaultdict(set)
    for row in rows:
        ids[row.part, _document(row)].add(row.item)
    if sum(map(len, ids.values())) == len({(row.part, row.item) for row in rows}):
        return True
    has_marks = any(row.kind == "TGT" and row.document != _document(row) for row in rows)
    if may_be_places and (has_marks or any(own.isdisjoint("01") for own in ids.values())):
        raise InvalidInput(
            "Its item ids are places in Appraise's batches, which alone say what segment each is. "
            "Give the file of batches too (--batches batches.json)."
        )
    return False


def _items(bundle: Bundle, rows: list[tuple[int, Row]], batches: File | None) -> _Items:
    items: _Items = defaultdict(list)
    needs_them = any(row.document and row.output is None for _, row in rows)
    found = [bundle.file.companion(batches)] if batches else bundle.file.nearby("batches*.json*") if needs_them else []
    if len(found) != 1:
        return items
    bundle.notes.append(f"The segments and their texts are from {found[0].name}.")
    with found[0].blamed():
        whole = found[0].values[0][1] if found[0].values else None
        for batch in parse(_Batches, whole, "These are not Appraise's batches").root:
            for item in batch.items:
                for output in item.targets or [item]:
                    own = item.model_copy(update={"targetID": output.targetID, "targetText": output.targetText})
                    items[item.itemID, item.documentID].append((batch.task.batchNo, own))
    return items


def _find(items: _Items, row: Row) -> _Item:
    found = items.get((row.item, row.document), [])
    found = [(batch, item) for batch, item in found if item.itemType.upper() in ("", row.kind)] or found
    found = [(batch, item) for batch, item in found if not item.targetID or row.system in item.targetID.split("+")]
    if len({(item.origin, item.targetText) for _, item in found}) > 1:
        # Without --batch-info, the login ends with its batch's number in hexadecimal.
        own = (one for one in found if (str(one[0]) == row.batch or (not row.batch and _is_login(row.login, one[0]))))
        found = list(own)
    if not found:
        where = f" of '{row.document}'" * bool(row.document)
        raise InvalidInput(f"The batches have no item {row.item}{where} for {row.system}. Are they another campaign's?")
    return found[0][1]


def _is_login(login: str, batch: int) -> bool:
    return login.lower().endswith(f"{batch:02x}")


def _annotation(bundle: Bundle, row: Row, item: _Item | None, protocol: str, is_line: bool) -> Annotation:
    control, model, document = CONTROLS[row.kind], row.system, _document(row)
    name = row.item if is_line else within_document(document, row.item)
    if item and item.origin.count(" | ") == 2:
        model, name, document = item.origin.split(" | ")
    source, output = (item.sourceText, item.targetText) if item else (row.source, row.output)
    judgment = Judgment(bundle.file.row, row.part, None, row.login, [], control=control)
    if row.start is not None and row.end is not None:
        judgment.seconds, judgment.submitted_at = max(0, round(row.end - row.start, 3)), as_time(row.end)
    found = Annotation(judgment, as_name(model, "system"), output and as_text(output))
    found.errors = None if protocol == "da" else [_error(span, output) for span in row.spans or ()]
    found.scores = {} if protocol == "mqm" else annotations.single(row.score)
    if _is_tutorial(row):
        judgment.purpose, found.model = "practice", None
        judgment.texts = None if output is None else {"source": source, "output": output}
        return found
    judgment.segment = bundle.segment(name, row.part)
    judgment.segment.describe(document=document, source=source)
    if control:
        judgment.purpose = "control"
        judgment.texts = {"output": output} if output is not None and control != "repeat" else None
    return found


def _type(span: Span) -> str:
    kind = span.error_type
    return kind if isinstance(kind, str) else "/".join(dict.fromkeys(filter(None, kind or ())))


def _error(span: Span, output: str | None) -> Json:
    place = offsets.between(output, span.start_i, span.end_i)
    return place | {"severity": span.severity or "Undecided", "type": _type(span)}
