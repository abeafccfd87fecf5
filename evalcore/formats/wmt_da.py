"""WMT's Direct Assessment files: white space between the cells, and no texts."""

import re

from evalcore.errors import InvalidInput, listing
from evalcore.formats import columns
from evalcore.formats.bundle import Bundle, Judgment, as_name, as_text
from evalcore.formats.grid import Grid
from evalcore.formats.source import Source
from evalcore.protocols.da.table import ONLY
from evalcore.protocols.tables import Judged, number

_SPELLINGS = {
    "evaluator": "WorkerId", "source_language": "Input.src", "target_language": "Input.trg", "model": "sys_id",
    "type": "type", "segment": "sid", "score": "score",
}  # fmt: skip
_CONTROLS = {"SYSTEM": None, "REPEAT": "repeat", "BAD_REF": "damaged", "REF": "reference"}
_WRAPPED = re.compile(r'"((?:[^"]|"")*+)"')
_CELL = re.compile(r'"([^"]*)"|(\S+)')


def _cells(line: str) -> list[str]:
    if wrapped := _WRAPPED.fullmatch(line.strip()):  # a spreadsheet took the whole line for one cell
        line = wrapped[1].replace('""', '"')
    return [quoted or bare for quoted, bare in _CELL.findall(line)]


def _is_header(cells: list[str]) -> bool:
    return {"workerid", "sysid", "type", "sid", "score"} <= set(map(columns.key, cells))


def _is_spaced(file: Source) -> bool:
    return any(_is_header(_cells(line)) for line in file.head.split("\n")[:20] if "," not in line and ";" not in line)


def recognises(file: Source) -> bool:
    return _is_spaced(file) or any(_is_header(cells) for cells in file.grid.top)


def read(file: Source) -> Bundle:
    bundle = Bundle(file, "wmt-da")
    bundle.protocol, bundle.preset, bundle.rates_twice = "da", "da-wmt", True
    if _is_spaced(file):
        file.grid = Grid(map(_cells, file.lines))
    roles = columns.assign(file.table.header, _SPELLINGS, file.reading.columns)
    columns.require(file.table.header, roles, "evaluator", "model", "type", "segment", "score")
    bundle.notes += file.table.tidy(roles) + file.table.left_out(n for n in file.table.header if n not in roles)
    for row in file.named_rows(roles):
        kind = as_text(row["type"] or "").strip().upper()
        if kind not in _CONTROLS:
            raise InvalidInput(f"The type '{kind[:40]}' is none of: {listing(_CONTROLS)}. Is a cell missing?")
        control, segment = _CONTROLS[kind], bundle.segment(row["segment"], bundle.part_of(row))
        judged = Judged(as_name(row["model"], "system"), None, {"scores": {ONLY: number(row["score"], "score")}})
        evaluator, purpose = as_name(row["evaluator"], "worker"), "control" if control else "test"
        bundle.judge(Judgment(file.row, segment.part, segment, evaluator, [judged], purpose, control))
    bundle.sort_numbered()
    return bundle
