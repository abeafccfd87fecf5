"""WMT's MQM annotations, and the files of Google's Marot viewer: a row for each error, its span in <v> tags."""

import json
import re
from collections import Counter, defaultdict
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from evalcore import languages
from evalcore.errors import InvalidInput
from evalcore.formats import columns
from evalcore.formats.bundle import Bundle, Judgment, Part, Segment, as_name, as_text, as_time, common_start
from evalcore.formats.source import Source
from evalcore.protocols.base import Json
from evalcore.protocols.mqm.table import is_error
from evalcore.protocols.tables import SPAN_COLUMNS, Judged, whole_number

HEADER = (
    "system", "doc", "docSegId", "globalSegId", "rater", "source", "target", "category", "severity", "metadata",
)  # fmt: skip
_SPELLINGS = {
    "model": "system", "document": "doc", "position": "doc_seg_id doc_id", "segment": "global_seg_id seg_id",
    "evaluator": "rater", "source": "source", "output": "target", "type": "category", "severity": "severity",
    "metadata": "metadata comment note", "language": columns.USUAL["language"],
}  # fmt: skip
_NEEDED = ("model", "segment", "evaluator", "source", "output", "type", "severity")
_PLACES = {role: SPAN_COLUMNS[role] for role in ("start", "span")}
_TAG = re.compile("</?v>")
_PAIR = re.compile(r":([a-z]{2,3}(?:_\w+)?-[a-z]{2,3}(?:_\w+)?)$")
_LEAST_SHARED = 0.66  # of one row's copy of a text with the others'; below it, that is another text


class _Marked(NamedTuple):
    text: str
    span: tuple[int, int] | None


class _Row(NamedTuple):
    part: Part
    document: str
    position: int
    segment: str
    model: str
    evaluator: str
    source: _Marked
    output: _Marked
    error: Json | None
    timestamp: float | None


def recognises(file: Source) -> bool:
    if _lacks_header(file):
        return True
    found = set(columns.assign(file.table.header, _SPELLINGS | _PLACES, {}).values())
    # With columns for a span's place, it is a plain table that happens to use the same names.
    return {"document", *_NEEDED} <= found and found.isdisjoint(_PLACES)


def _lacks_header(file: Source) -> bool:
    cells = file.head.partition("\n")[0].split("\t")
    return len(cells) in (9, 10) and cells[2].isdecimal() and columns.key(cells[8]) in ("major", "minor", "noerror")


def read(file: Source) -> Bundle:
    bundle = Bundle(file, "wmt-mqm")
    if _lacks_header(file):
        file.grid.insert(0, (0, list(HEADER)))
    header = file.table.header
    roles = columns.assign(header, _SPELLINGS, file.reading.columns)
    columns.require(header, roles, *_NEEDED)
    bundle.notes += file.table.tidy(roles) + file.table.left_out(name for name in header if name not in roles)
    bundle.protocol = "mqm"
    bundle.preset = "mqm-wmt23" if "globalsegid" in map(columns.key, header) else "mqm-wmt21"
    rows = [(file.row or 0, _parse(bundle, row)) for row in file.named_rows(roles)]
    # Marot lets every global id be 0, and some years number the segments within each document.
    places = {(row.part, row.segment, row.document, row.position) for _, row in rows}
    is_global = len(places) == len({place[:2] for place in places})
    documents = {name: order for order, name in enumerate(dict.fromkeys(row.document for _, row in rows))}
    rows.sort(key=lambda entry: (documents[entry[1].document], entry[1].position))
    sources, outputs = _usual_texts(rows)
    judgments: dict[tuple[Segment, str, str], Judgment] = {}
    for row in file.walk(rows, "Checking"):
        name = row.segment if is_global else f"{row.document}:{row.position or row.segment}"
        segment = bundle.segment(name, row.part)
        source, output = sources[row[:4]], outputs[row[:5]]
        segment.describe(document=row.document, source=source)
        segment.add_output(row.model, output)
        spans = {
            "output": _moved(row.output, output, segment, f"output of '{row.model}'"),
            "source": _moved(row.source, source, segment, "source"),
        }
        if not row.evaluator:  # such a row only carries metadata
            continue
        if (key := (segment, row.model, row.evaluator)) not in judgments:
            judged = [Judged(row.model, output, {"errors": []})]
            at = as_time(row.timestamp / 1000) if row.timestamp else None
            judgments[key] = Judgment(file.row, row.part, segment, row.evaluator, judged, submitted_at=at)
        if row.error:
            place = next(({"side": side, "start": s[0], "end": s[1]} for side, s in spans.items() if s), {})
            judgments[key].judged[0].answer["errors"].append(row.error | place)
    if drifted := sum(row.output.text.strip() != outputs[row[:5]].strip() for _, row in rows):
        bundle.notes.append(f"{drifted:,} rows give an output slightly differently. Its commonest wording was kept.")
    bundle.judgments = list(judgments.values())
    bundle.sort_numbered()
    return bundle


def read_texts(file: Source) -> Bundle:
    bundle = read(file)
    bundle.judgments = []
    bundle.notes.append("Only the texts were read. The errors can be imported as judgments.")
    return bundle


def _parse(bundle: Bundle, cells: dict[str, Any]) -> _Row:
    row = {role: cell or "" for role, cell in cells.items()}
    extra = _metadata(row.get("metadata", ""))
    if isinstance(own := extra.get("evalcore"), dict):
        bundle.preset, bundle.settings = str(own.get("preset")), dict(own.get("settings") or {})
    document = as_text(row.get("document", "")).strip()
    kind, severity = as_text(row["type"]).strip(), as_text(row["severity"]).strip()
    evaluator = as_name(row["evaluator"], "rater") if row["evaluator"] or kind or severity else ""
    if evaluator and not kind and not severity:
        raise InvalidInput("The category and the severity are empty. A segment without errors has No-error in both.")
    error = {"type": kind, "severity": severity, "reason": str(extra.get("note") or "")}
    return _Row(
        bundle.part(row.get("language") or _language(document)),
        document,
        whole_number(as_text(row.get("position") or "0"), "segment's place in its document"),
        as_name(row["segment"], "segment"),
        as_name(row["model"], "system"),
        evaluator,
        _untagged(row["source"]),
        _untagged(row["output"]),
        error if is_error(kind, severity) else None,
        extra["timestamp"] if isinstance(extra.get("timestamp"), int | float) else None,
    )


def _metadata(cell: Any) -> Json:
    """Older files have a plain comment in its place."""
    if isinstance(cell, str) and cell.startswith("{"):
        with suppress(ValueError, RecursionError):
            return dict(json.loads(cell))
    return cell if isinstance(cell, dict) else {"note": cell}


def _language(document: str) -> str | None:
    """Since 2023 a document's name ends with its language pair."""
    if found := _PAIR.search(document):
        with suppress(InvalidInput):
            return languages.normalise(found[1])
    return None


def _untagged(cell: Any) -> _Marked:
    start, end = as_text(cell).find("<v>"), cell.rfind("</v>")
    text = _TAG.sub("", cell)
    if start < 0:
        return _Marked(text, None)
    return _Marked(text, (start, len(_TAG.sub("", cell[:end])) if end > start else len(text)))


def _usual_texts(rows: list[tuple[int, _Row]]) -> tuple[dict[object, str], dict[object, str]]:
    """Raters' tools left stray spaces and quotation marks, so the commonest copy of each text is the one kept."""
    sources: dict[object, Counter[str]] = defaultdict(Counter)
    outputs: dict[object, Counter[str]] = defaultdict(Counter)
    for _, row in rows:
        sources[row[:4]][row.source.text] += 1
        outputs[row[:5]][row.output.text] += 1
    source, output = ({key: max(seen, key=seen.__getitem__) for key, seen in s.items()} for s in (sources, outputs))
    return source, output


def _moved(marked: _Marked, kept: str, segment: Segment, what: str) -> tuple[int, int] | None:
    """A span's place in the kept copy of its text."""
    if marked.text == kept:
        return marked.span
    same = common_start(marked.text, kept)
    blocks = SequenceMatcher(None, marked.text[same:], kept[same:], autojunk=len(kept) > 2000).get_matching_blocks()
    shared = same + sum(block.size for block in blocks)
    if shared < _LEAST_SHARED * max(len(kept.strip()), len(marked.text.strip())):
        raise segment.conflict(what, kept, marked.text)

    def move(offset: int) -> int:
        if offset <= same:
            return offset
        block = next(block for block in blocks if block.a + block.size >= offset - same)
        return same + block.b + max(0, offset - same - block.a)

    return marked.span and (move(marked.span[0]), move(marked.span[1]))
