"""MQM judgments as WMT publishes them and Google's Marot viewer reads them."""

import re
from collections.abc import Sequence
from datetime import UTC

from evalcore import languages
from evalcore.formats.record import Record, Scoring
from evalcore.formats.table_writers import unguarded
from evalcore.formats.wmt_mqm import HEADER
from evalcore.protocols.base import Json
from evalcore.protocols.mqm.table import NO_ERROR
from evalcore.store.session import to_json


def write(records: Sequence[Record], scoring: Scoring) -> bytes:
    segments = {r.number: str(r.segment) for r in records}
    numbered = all(name.isascii() and name.isdecimal() for name in segments.values())
    if not numbered or len(set(segments.values())) < len(segments):  # Marot wants a number for each
        segments = {number: str(number) for number in segments}
    several = len({(r.dataset, r.item.language) for r in records}) > len({r.item.language for r in records})
    lines = ["\t".join(HEADER)]
    for r in records:
        place = [r.model or "", _document(r, several), str(r.place), segments[r.number], r.evaluator]
        for error in r.answer["errors"] or [None]:
            extra: Json = {"evalcore": scoring._asdict() | {"guarded": True}} if len(lines) == 1 else {}
            if r.submitted_at:
                extra["timestamp"] = round(r.submitted_at.replace(tzinfo=UTC).timestamp() * 1000)
            if error and error["reason"]:
                extra["note"] = error["reason"]
            texts = [_marked(r.item.source, error, "source"), _marked(r.item.output, error, "output")]
            verdict = [error["type"], error["severity"]] if error else [NO_ERROR] * 2
            # The format has no quoting. A space in place of each tab and line end keeps every offset.
            cells = [_guarded(re.sub("[\t\r\n]", " ", cell)) for cell in (*place, *texts, *verdict)]
            lines.append("\t".join([*cells, str(to_json(extra))]))
    return "\n".join([*lines, ""]).encode()


def _guarded(cell: str) -> str:
    """A spreadsheet must not run a text. Its rows all get the apostrophe, even one that starts with a span's tag."""
    text = "'" + re.sub("</?v>", "", cell)
    return cell if unguarded(text) == text else "'" + cell


def _document(record: Record, with_dataset: bool) -> str:
    name = record.document or record.dataset
    if with_dataset and record.document:
        name = f"{record.dataset}/{name}"
    suffix = f":{record.item.language}" if languages.is_pair(record.item.language) else ""
    return name.removesuffix(suffix) + suffix


def _marked(text: str | None, error: Json | None, side: str) -> str:
    text = re.sub("<(/?v)>", r"‹\1›", text or "")
    if error is None or error["side"] != side or error["end"] == 0:
        return text
    return f"{text[: error['start']]}<v>{text[error['start'] : error['end']]}</v>{text[error['end'] :]}"
