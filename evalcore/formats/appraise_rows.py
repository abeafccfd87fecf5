"""The layouts in which Appraise exports its results, each turned into the same rows."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, RootModel

from evalcore.errors import InvalidInput
from evalcore.formats import columns
from evalcore.formats.bundle import Bundle, Part, as_name, as_text
from evalcore.formats.source import Source
from evalcore.formats.table import whole
from evalcore.protocols.settings import parse
from evalcore.protocols.tables import NUMBER, is_blank, number

CONTROLS = {"TGT": None, "CHK": "repeat", "BAD": "damaged", "REF": "reference"}
_DUMP = {"username", "segmentid", "itemtype", "durationinseconds"}


class Span(BaseModel):
    start_i: int | Literal["missing"] | None
    end_i: int | Literal["missing"] | None
    severity: str | None = None
    error_type: list[str | None] | str | None = None


class _Target(BaseModel):
    target_id: str | None = None
    target_text: str | None = None
    score: str | None = None
    mqm_annotations: Any = None
    start_time: str | None = None
    end_time: str | None = None


class _Record(_Target):
    annotator: str
    item_id: str = "1"
    item_type: str
    source_text: str | None = None
    source_language: str
    target_language: str
    document_id: str = ""
    is_complete_document: bool = False
    targets: list[_Target] = []


_Spans = RootModel[list[Span]]


class Row(NamedTuple):
    login: str
    system: str
    item: str
    kind: str
    part: Part
    document: str
    score: float | None
    is_whole_document: bool
    spans: list[Span] | None
    start: float | None
    end: float | None
    batch: str | None = None
    source: str | None = None
    output: str | None = None


def recognises(file: Source) -> bool:
    if {"annotator", "item_type", "task_type"} <= file.first_record.keys():
        return True
    top = file.grid.top
    return any(_is_dump_header(cells) or (_is_row(cells) and NUMBER.fullmatch(cells[6].strip())) for cells in top)


def read(bundle: Bundle) -> list[tuple[int, Row]]:
    file = bundle.file
    is_dump = any(_is_dump_header(cells) for cells in file.grid.top)
    rows = _json_lines(bundle) if file.container == "json" else _dump(bundle) if is_dump else _scores(bundle)
    return [(file.row or 0, row) for row in rows]


def _is_row(cells: list[str]) -> bool:
    return len(cells) >= 7 and cells[3].strip().upper() in CONTROLS


def _is_dump_header(cells: list[str]) -> bool:
    return set(map(columns.key, cells)) >= _DUMP


def _is_flag(cell: str) -> bool:
    return cell.lower() in ("true", "false")


def _number(cell: str | None, what: str) -> float | None:
    return None if cell is None or is_blank(cell) else number(cell, what)


def _item(cell: str) -> str:
    return whole(as_name(cell, "item"))


def _kind(cell: str) -> str:
    if cell.strip().upper() not in CONTROLS:
        raise InvalidInput(f"The item type '{cell[:40]}' is not TGT, CHK, BAD or REF.")
    return cell.strip().upper()


def _scores(bundle: Bundle) -> Iterator[Row]:
    """ExportSystemScoresToCSV. Which cells follow the score depends on the task, so each is known by its form."""
    has_begun = has_labels = False
    for typed in bundle.file.walk(bundle.file.grid):
        cells = [cell.strip() for cell in typed]
        while cells and not cells[-1]:
            cells.pop()
        if len(cells) < 2 or columns.key(cells[0]) == "username" or not (has_begun or len(cells) >= 7):
            continue
        if not _is_row(cells):
            raise InvalidInput("This is no row of an Appraise export, which has TGT or BAD in its fourth cell.")
        has_begun, rest = True, cells[7:]
        document, flag, spans = "", "", None
        if len(rest) > 1 and _is_flag(rest[1]):
            document, flag, *rest = rest
        if rest and not NUMBER.fullmatch(rest[0]):
            extra, *rest = rest
            spans = _spans(extra) if flag or extra.startswith(("[", "{")) else None
            has_labels |= spans is None and not is_blank(extra)
        # The times; then, with --batch-info, the batch, the item's key and, in pairwise tasks, the output's place.
        if len(rest) not in (0, 2, 4, 5):
            raise InvalidInput(f"No Appraise export has such a row of {len(cells)} cells. Export the file again.")
        start, end, batch = [*rest, None, None, None][:3]
        yield Row(
            as_name(cells[0], "login"), as_name(cells[1], "system"), _item(cells[2]), _kind(cells[3]),
            bundle.part(f"{cells[4]}/{cells[5]}".lower()), document, _number(cells[6], "score"),
            flag.lower() == "true", spans, _number(start, "start time"), _number(end, "end time"), batch,
        )  # fmt: skip
    bundle.unread += ["the error labels that stand beside the scores"] * has_labels


def _dump(bundle: Bundle) -> Iterator[Row]:
    """DumpAllResults and the other exports with a header. They name no languages."""
    file = bundle.file
    for cells in file.named_rows({name: columns.key(name) for name in file.table.header}):
        row = {name: as_text(cell or "").strip() for name, cell in cells.items()}
        sides = [side for side in ("", "1", "2") if f"system{side}id" in row]
        if not sides:
            raise InvalidInput("This Appraise export names no systems. Export with ExportSystemScoresToCSV.")
        for side in (side for side in sides if not is_blank(row[f"system{side}id"])):
            for system in row[f"system{side}id"].split("+"):
                yield Row(
                    as_name(row["username"], "login"), as_name(system, "system"), _item(row["segmentid"]),
                    _kind(row["itemtype"]), bundle.part(), row.get("documentid", ""),
                    _number(row.get(f"score{side}"), "score"), row.get("iscompletedocument", "").lower() == "true",
                    _spans(row.get("mqm")), _number(row.get("starttime"), "start time"),
                    _number(row.get("endtime"), "end time"),
                )  # fmt: skip


def _json_lines(bundle: Bundle) -> Iterator[Row]:
    """ExportSystemScoresToJSONL, which has the texts, and one or several outputs in a record."""
    for value in bundle.file.walk(bundle.file.records):
        record = parse(_Record, value, "This is no record of an Appraise export")
        targets = [target for target in record.targets or [record] if target.target_id is not None]
        if len({target.target_id for target in targets}) < len(targets):
            raise InvalidInput("Its outputs all have one target_id. Export with ExportSystemScoresToCSV instead.")
        for target in targets:
            for system in str(target.target_id).split("+"):  # systems with the same output were shown as one
                yield Row(
                    as_name(record.annotator, "login"), as_name(system, "system"), _item(record.item_id),
                    _kind(record.item_type), bundle.part(f"{record.source_language}/{record.target_language}".lower()),
                    record.document_id, _number(target.score, "score"), record.is_complete_document,
                    _spans(target.mqm_annotations), _number(target.start_time or record.start_time, "start time"),
                    _number(target.end_time or record.end_time, "end time"), None, record.source_text,
                    target.target_text,
                )  # fmt: skip


def _spans(cell: Any) -> list[Span] | None:
    if cell is None or (isinstance(cell, str) and is_blank(cell)):
        return None
    if isinstance(cell, str):
        with suppress(ValueError, RecursionError):  # some versions print Python's form of the JSON
            cell = json.loads(cell if '"' in cell else cell.replace("'", '"').replace("None", "null"))
    if isinstance(cell, str):
        raise InvalidInput("The tenth cell should hold the spans as JSON, such as []. Export the file again.")
    return parse(_Spans, [cell] if isinstance(cell, dict) else cell, "The spans cannot be read").root
