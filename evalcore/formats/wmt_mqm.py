"""WMT's MQM annotations, and the files of Google's Marot viewer: a row for each error, its span in <v> tags."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from evalcore import languages
from evalcore.errors import InvalidInput
from evalcore.formats import annotations, columns, weights
from evalcore.formats.bundle import Bundle, Judgment, Part, Segment, as_name, as_text, as_time, common_start
from evalcore.formats.grid import Grid
from evalcore.formats.matching import within_document
from evalcore.formats.record import strictest
from evalcore.formats.source import Source
from evalcore.formats.table_writers import unguarded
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
    return len(cells) in (9, 10) and cells[2].isdecimal() and columns.key(cells[8]) in ("noerror", *weights.SEVERITIES)


def read(file: Source) -> Bundle:
    bundle = Bundle(file, "wmt-mqm")
    if _lacks_header(file):
        file.grid = Grid([list(HEADER), *(cells for _, cells in file.grid)], first=0)
    header = file.table.header
    roles = columns.assign(header, _SPELLINGS, file.reading.columns)
    columns.require(header, roles, *_NEEDED)
    bundle.notes += file.table.tidy(roles) + file.table.left_out(name for name in header if name not in roles)
    bundle.preset = "mqm-wmt23" if "globalsegid" in map(columns.key, header) else "mqm-wmt21"
    own: Json = {}  # what Evalcore's export says of itself in its first row
    rows = [(file.row or 0, _parse(bundle, row, own)) for row in file.named_rows(roles)]
    # Marot lets every global id be 0, and some years number the segments within each document.
    places = {(row.part, row.segment, row.document, row.position) for _, row in rows}
    is_global = len(places) == len({place[:2] for place in places})
    documents = {name: order for order, name in enumerate(dict.fromkeys(row.document for _, row in rows))}
    rows.sort(key=lambda entry: (documents[entry[1].document], entry[1].position))
    sources, _ = _usual_texts((row[:4], row.evaluator, row.source) for _, row in rows)
    outputs, typed_into = _usual_texts((row[:5], row.evaluator, row.output) for _, row in rows)
    judgments: dict[tuple[Segment, str, str], Judgment] = {}
    for row in file.walk(rows, "Checking"):
        name = row.segment if is_global else within_document(row.document, str(row.position or row.segment))
        segment = bundle.segment(name, row.part)
        source, output = sources[row[:4]], outputs[row[:5]]
        segment.describe(document=row.document, source=source)
        segment.add_output(row.model, output)
        spans = {
            "output": _moved(row.output, output, segment, f"output of '{row.model}'", typed_into),
            "source": _moved(row.source, source, segment, "source", ()),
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
    _divide(bundle, list(judgments.values()), own)
    bundle.sort_numbered()
    return bundle


def _divide(bundle: Bundle, judgments: list[Judgment], own: Json) -> None:
    """As in Marot, raters whose names start with AutoMQM are models, whose labels never mix with people's."""
    for judgment in judgments:
        judgment.origin = annotations.MODEL_LABELLED if judgment.evaluator.lower().startswith("automqm") else None
    people, models = ([j for j in judgments if bool(j.origin) == by_model] for by_model in (False, True))
    preset = str(own.get("preset", bundle.preset))
    for campaign, found in [(bundle, people or models)] + [(None, models)] * bool(people and models):
        target = campaign or bundle.other_campaign("AutoMQM")
        target.protocol, target.preset, target.judgments = "mqm", preset, found
        errors = (error for judgment in found for error in judgment.judged[0].answer["errors"])
        if own:
            target.round_status = strictest([own.get("round_status")])
            target.settings = dict(own["settings"]) if isinstance(own.get("settings"), dict) else {}
        else:
            target.settings = weights.scheme(preset, errors)


def _parse(bundle: Bundle, cells: dict[str, Any], own: Json) -> _Row:
    row = {role: cell or "" for role, cell in cells.items()}
    extra = _metadata(row.get("metadata", ""))
    if isinstance(extra.get("evalcore"), dict):
        own |= extra["evalcore"]
    if own.get("guarded"):
        row = {role: _unguarded(as_text(cell)) if role != "metadata" else cell for role, cell in row.items()}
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


def _unguarded(cell: str) -> str:
    text = _TAG.sub("", cell)
    return cell if unguarded(text) == text else cell[1:]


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


def _usual_texts(copies: Iterable[tuple[object, str, _Marked]]) -> tuple[dict[object, str], set[tuple[str, str]]]:
    """The wording that most raters have for each text, as their tools left stray spaces and quotation marks.

    Some raters typed the omitted words into the text and marked those. Such a copy counts for the text without
    them, and is also returned, paired with that text.
    """
    found: dict[object, dict[tuple[str, _Marked], None]] = defaultdict(dict)
    for key, rater, marked in copies:
        found[key][rater, marked] = None
    usual, typed_into = {}, set()
    for key, seen in found.items():
        originals = {}
        if len(texts := {marked.text: None for _, marked in seen}) > 1:
            by_words = {"".join(text.split()): text for text in texts}
            for text, span in (marked for _, marked in seen if marked.span):
                rest = "".join(f"{text[: span[0]]}{text[span[1] :]}".split()) if span else ""
                if rest and rest != "".join(text.split()) and rest in by_words:
                    originals[text] = by_words[rest]
            typed_into |= set(originals.items())
        votes = Counter(text for _, text in dict.fromkeys((r, originals.get(m.text, m.text)) for r, m in seen))
        usual[key] = max(votes, key=votes.__getitem__)
    return usual, typed_into


def _moved(
    marked: _Marked, kept: str, segment: Segment, what: str, typed_into: Collection[tuple[str, str]]
) -> tuple[int, int] | None:
    """A span's place in the kept copy of its text."""
    if marked.text == kept:
        return marked.span
    same = common_start(marked.text, kept)
    blocks = SequenceMatcher(None, marked.text[same:], kept[same:], autojunk=len(kept) > 2000).get_matching_blocks()
    shared = same + sum(block.size for block in blocks)
    is_alike = shared >= _LEAST_SHARED * max(len(kept.strip()), len(marked.text.strip()))
    if not is_alike and (marked.text, kept) not in typed_into:
        raise segment.conflict(what, kept, marked.text)

    def move(offset: int) -> int:
        if offset <= same:
            return offset
        block = next(block for block in blocks if block.a + block.size >= offset - same)
        return same + block.b + max(0, offset - same - block.a)

    return marked.span and (move(marked.span[0]), move(marked.span[1]))
