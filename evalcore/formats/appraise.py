"""Appraise's exports of ratings and of ESA. They have no header, and their texts are in a file of batches."""

import json
from collections import defaultdict
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field, RootModel

from evalcore.errors import InvalidInput
from evalcore.formats import columns
from evalcore.formats.bundle import Bundle, Judgment, Part, as_name, as_time
from evalcore.formats.source import File, Reading, Source
from evalcore.formats.table import TOP
from evalcore.protocols.base import Json
from evalcore.protocols.da.table import ONLY
from evalcore.protocols.settings import parse
from evalcore.protocols.tables import Judged, number

_CONTROLS = {"TGT": None, "CHK": "repeat", "BAD": "damaged", "REF": "reference"}
_WIDTHS = (9, 11, 12)  # segments; with a document and a whole-document flag; with spans too


class _Span(BaseModel):
    start_i: int | Literal["missing"]
    end_i: int | Literal["missing"]
    severity: str


class _Item(BaseModel):
    itemID: str
    documentID: str = ""
    sourceText: str
    targetText: str
    origin: str = Field("", alias="_item")  # system | line from 0 | document


class _Task(BaseModel):
    batchNo: int


class _Batch(BaseModel):
    task: _Task
    items: list[_Item]


_Spans, _Batches = RootModel[list[_Span]], RootModel[list[_Batch]]
_Items = dict[tuple[str, str], dict[int, _Item]]  # by item id and document, then by batch


class _Row(NamedTuple):
    login: str
    system: str
    item: str
    kind: str
    part: Part
    document: str
    score: float
    spans: str | None
    start: float
    end: float


def _is_row(cells: list[str]) -> bool:
    return len(cells) >= _WIDTHS[0] and cells[3].strip().upper() in _CONTROLS


def recognises(file: Source) -> bool:
    return any(_is_row(cells) and cells[2].strip().isdecimal() for _, cells in file.grid[:TOP])


def read(file: Source, batches: File | None) -> Bundle:
    bundle = Bundle(file, "appraise")
    rows = _rows(bundle)
    is_esa = any(row.spans is not None for _, row in rows)
    bundle.protocol, bundle.preset = ("esa", "esa") if is_esa else ("da", "da-appraise")
    items = _items(bundle, Source(batches, Reading())) if batches and any(row.document for _, row in rows) else None
    places = {(row.part, row.item, row.document.partition("#")[0]) for _, row in rows if "tutorial" not in row.document}
    is_line = len(places) == len({place[:2] for place in places})
    if is_esa and not items and not is_line:
        raise InvalidInput(
            "Its item ids are places in Appraise's batches, which alone say what segment each is. "
            "Give the file of batches too (--batches batches.json)."
        )
    for row in file.walk(rows, "Checking"):
        bundle.judge(_judgment(bundle, row, _find(items, row) if items else None, is_line))
    bundle.sort_numbered()
    return bundle


def _rows(bundle: Bundle) -> list[tuple[int, _Row]]:
    file = bundle.file
    latest: dict[object, tuple[int, _Row]] = {}
    whole = padding = answers = 0
    for typed in file.walk(file.grid):
        cells = [cell.strip() for cell in typed]
        while cells and not cells[-1]:
            cells.pop()
        if len(cells) < 2 or columns.key(cells[0]) == "username":
            continue
        if len(cells) not in _WIDTHS or not _is_row(cells):
            raise InvalidInput("This is no row of an Appraise export: 9, 11 or 12 cells, the fourth TGT or BAD.")
        document = cells[7] if len(cells) > 9 else ""
        if document and cells[8].lower() == "true":
            whole += 1
        elif "#dup" in document:
            padding += 1
        else:
            answers += 1
            row = _Row(
                as_name(cells[0], "login"), as_name(cells[1], "system"), cells[2], cells[3].upper(),
                bundle.part(f"{cells[4]}/{cells[5]}".lower()), document, number(cells[6], "score"),
                cells[9] if len(cells) == 12 else None, number(cells[-2], "start time"), number(cells[-1], "end time"),
            )  # fmt: skip
            if row[:6] not in latest or row.end > latest[row[:6]][1].end:
                latest[row[:6]] = file.row or 0, row
    left_out = {
        "scores of whole documents": whole,
        "duplicates that only fill up a batch": padding,
        "answers that the same evaluator later replaced": answers - len(latest),
    }
    bundle.notes += [f"Left out: {count:,} {what}." for what, count in left_out.items() if count]
    return list(latest.values())


def _items(bundle: Bundle, file: Source) -> _Items:
    bundle.notes.append(f"The segments and their texts are from {file.name}.")
    items: _Items = defaultdict(dict)
    with file.blamed():
        whole = file.values[0][1] if file.values else None
        for batch in parse(_Batches, whole, "These are not Appraise's batches").root:
            for item in batch.items:
                items[item.itemID, item.documentID][batch.task.batchNo] = item
    return items


def _find(items: _Items, row: _Row) -> _Item:
    found = items.get((row.item, row.document), {})
    # Where several batches have such an item, the login ends with the batch's number in hexadecimal.
    fitting = [item for batch, item in found.items() if len(found) == 1 or f"{batch:02x}" == row.login[-2:].lower()]
    if not fitting:
        raise InvalidInput(f"The batches have no item {row.item} of '{row.document}'. Are they another campaign's?")
    return fitting[0]


def _judgment(bundle: Bundle, row: _Row, item: _Item | None, is_line: bool) -> Judgment:
    control = _CONTROLS[row.kind]
    model, document = row.system, row.document.partition("#")[0]
    name = row.item if is_line else f"{document}:{row.item}"
    if item and item.origin.count(" | ") == 2:
        model, name, document = item.origin.split(" | ")
    output = item.targetText if item else None
    answer = (
        {"scores": {ONLY: row.score}} if row.spans is None else {"errors": _errors(row, output), "score": row.score}
    )
    judgment = Judgment(bundle.file.row, row.part, None, row.login, [Judged(model, output, answer)], control=control)
    judgment.seconds, judgment.submitted_at = max(0, round(row.end - row.start, 3)), as_time(row.end)
    if "tutorial" in row.document:
        judgment.purpose, judgment.judged = "practice", [Judged(None, output, answer)]
        judgment.texts = {"source": item.sourceText, "output": output} if item else None
        return judgment
    judgment.segment = bundle.segment(name, row.part)
    judgment.segment.describe(document=document, source=item and item.sourceText)
    if control:
        judgment.purpose = "control"
        judgment.texts = {"output": output} if item and control != "repeat" else None
    return judgment


def _errors(row: _Row, output: str | None) -> list[Json]:
    try:
        spans: Any = json.loads(row.spans or "[]")
    except (ValueError, RecursionError):
        raise InvalidInput("The tenth cell should hold the spans as JSON, such as []. Export the file again.") from None
    errors = []
    for span in parse(_Spans, spans, "The spans cannot be read").root:
        start = end = 0
        if span.start_i != "missing" and span.end_i != "missing":
            start, end = span.start_i, span.end_i + 1  # Appraise gives the last character
            if output is not None:
                start, end = min(start, len(output)), min(end, len(output))
        errors.append({"start": start, "end": end, "severity": span.severity.capitalize()})
    return errors
