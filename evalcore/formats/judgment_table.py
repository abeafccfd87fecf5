"""Judgments as a plain table. The columns of each protocol are in its own folder."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from operator import itemgetter

from evalcore import protocols
from evalcore.errors import InvalidInput, listing
from evalcore.formats import columns, limits
from evalcore.formats.bundle import Bundle, Judgment, Part, Segment, as_name, as_text
from evalcore.formats.dataset_table import describe
from evalcore.formats.source import Source
from evalcore.formats.table_writers import unguarded
from evalcore.protocols.base import AnyProtocol, Json
from evalcore.protocols.mqm.table import CLEAN, NO_ERROR
from evalcore.protocols.tables import JudgmentTable, Row, amount, is_blank, tables
from evalcore.text import fold

PURPOSES = ("test", "practice", "calibration", "control", "qualification")
CONTROLS = ("repeat", "damaged", "reference")
# Only these say something that importing must not hide.
KEPT_ORIGINS = ("simulated", "model-labelled")
_SHARED = {
    **columns.USUAL,
    "output": columns.USUAL["output"] + " translation target",
    "seconds": "seconds time_seconds duration_seconds",
    **{role: role for role in ("judgment", "purpose", "control", "origin", "submitted_at", "preset", "settings")},
}
# The segments that the dataset of these rows already has, by name.
Stored = Callable[[Part], Mapping[str, Segment]]
_IDENTITY = ("dataset", "language", "source_language", "target_language", "segment", "model", "evaluator")


def spellings(protocol: str | None) -> dict[str, str]:
    own = tables()[protocol].columns if protocol else {}
    return _SHARED | {role: f"{_SHARED.get(role, '')} {names}" for role, names in own.items()}


def guess_roles(file: Source, protocol: str | None) -> dict[str, str]:
    table = tables()[protocol] if protocol else None
    several = [table.spread] if table and table.spread and not _has(file, table.columns[str(table.row_key)]) else []
    return columns.assign(file.table.header, spellings(protocol), file.reading.columns, several)


def _has(file: Source, spellings: str) -> bool:
    return not {*map(columns.key, spellings.split())}.isdisjoint(map(columns.key, file.table.header))


def protocol_of(file: Source) -> str | None:
    """The protocol whose columns the table has. The most demanding wins, and a score column says least."""
    chosen = set(file.reading.columns.values())
    fitting = [
        name
        for name, table in tables().items()
        if all(role in chosen or _has(file, table.columns[role]) for role in table.required)
    ]
    return max(
        fitting, key=lambda name: (len(tables()[name].required), "score" not in tables()[name].required), default=None
    )


def read(file: Source, protocol: str | None, evaluator: str | None, stored: Stored) -> Bundle:
    bundle = Bundle(file, "table")
    _read_preset(bundle)
    bundle.protocol = protocol or (protocols.from_preset(bundle.preset).name if bundle.preset else protocol_of(file))
    if bundle.protocol is None:
        wanted = "; or ".join(", ".join(table.required) for table in tables().values())
        raise InvalidInput(
            f"These are not judgments in a known format. A table of them has the columns segment, model and "
            f"evaluator, and then: {wanted}. This one has: {listing(file.table.header, 20)}."
        )
    table = tables()[bundle.protocol]
    bundle.roles = roles = guess_roles(file, bundle.protocol)
    columns.require(file.table.header, roles, *table.required, "segment", "model", *["evaluator"] * (not evaluator))
    bundle.notes += file.table.left_out(name for name in file.table.header if name not in roles)
    if not bundle.preset:
        bundle.notes += file.table.tidy(roles)
        _check_separators(file, roles)
    binding = protocols.from_preset(table.preset([]))
    screens = _screens(bundle, table)
    if table.row_per_error:
        bundle.notes += _unmarked(file, table, screens)
    for rows in file.drain(screens, "Checking"):
        if "output" not in rows[0] or "source" not in rows[0]:
            rows = _with_texts(rows, stored(bundle.part_of(rows[0])))
        bundle.judge(_judgment(bundle, table, binding, rows, evaluator))
    bundle.sort_numbered()
    return bundle


def _check_separators(file: Source, roles: Mapping[str, str]) -> None:
    cells = [cell for name in roles if roles[name] in ("score", "seconds") for cell in file.table.column(name)]
    typed = [cell.strip() for cell in cells if isinstance(cell, str)]
    grouped = next((cell for cell in typed if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", cell)), None)
    if grouped and any("," in cell for cell in typed):
        raise InvalidInput(
            f"Some numbers have a decimal comma, so '{grouped}' may be thousands. Write them all one way."
        )


def _with_texts(rows: list[Row], stored: Mapping[str, Segment]) -> list[Row]:
    """A file may leave the texts to a dataset that is already there. Spans and post-edits need them."""
    segment = stored.get(rows[0].get("segment", "").strip())
    if segment is None or rows[0].get("control", "").strip():
        return rows
    texts = {"source": segment.source, "output": segment.outputs.get(rows[0].get("model", "").strip())}
    return [{**{role: text for role, text in texts.items() if text is not None}, **row} for row in rows]


def _read_preset(bundle: Bundle) -> None:
    """Evalcore's own exports say how they were scored."""
    table = bundle.file.table
    if "preset" in table.header:
        presets = {as_text(cell).strip() for cell in table.column("preset") if cell}
        if len(presets) > 1:
            raise InvalidInput(f"The rows have different presets: {listing(sorted(presets))}. Import each by itself.")
        bundle.preset = presets.pop() if presets else None
    if bundle.preset and "settings" in table.header:
        try:
            bundle.settings = dict(json.loads(next(filter(None, table.column("settings")), "{}")))
        except (ValueError, TypeError, RecursionError):
            raise InvalidInput("The column 'settings' was changed. Export the file again, or remove it.") from None


def _rows(bundle: Bundle, table: JudgmentTable) -> Iterator[Row]:
    file, roles = bundle.file, bundle.roles
    spread = [name for name, role in roles.items() if role == table.spread]
    if len(spread) == 1 and (table.row_key in roles.values() or columns.key(spread[0]) not in table.spread_names):
        spread = []
    if spread:
        roles = roles | {name: f"={name}" for name in spread}
    guarded = bundle.preset is not None and file.container not in ("xlsx", "json", "parquet")
    for cells in file.named_rows({name: role for name, role in roles.items() if role != columns.IGNORE}):
        row = {role: _text(cell, role, guarded) for role, cell in cells.items() if cell is not None}
        row |= {role: "" for role in table.required if role not in row}
        each = [row | {str(table.row_key): name, str(table.spread): row.get(f"={name}", "")} for name in spread]
        yield from [one for one in each if not table.is_blank(one)] or [row]


def _text(cell: object, role: str, guarded: bool) -> str:
    if role == "reference" and isinstance(cell, list):
        cell = cell[0] if cell else ""
    return unguarded(as_text(cell)) if guarded else as_text(cell)


def _screens(bundle: Bundle, table: JudgmentTable) -> list[tuple[int, list[Row]]]:
    """The rows of each answer, wherever they stand, with the number of the first."""
    named = [role for role in (*_IDENTITY, "judgment", "purpose", "control") if role in bundle.roles.values()]
    screens: list[tuple[int, list[Row]]] = []
    latest: dict[tuple[str, ...], list[Row]] = {}
    blank, again = [], []
    for row in _rows(bundle, table):
        if table.is_blank(row):
            blank.append(bundle.file.row)
            continue
        key = tuple([row.get(role, "").strip() for role in named])
        rows = latest.get(key)
        if rows and not table.compares and not _continues(table, rows, row):
            again.append(bundle.file.row)
            rows = None
        if rows is None or table.compares:
            rows = latest[key] = []
            screens.append((bundle.file.row or 0, rows))
        rows.append(row)
        limits.check(len(rows), limits.ANSWER_ROWS, "rows for one answer")
    if blank:
        bundle.notes.append(f"Rows left out, as they hold no answer ({len(blank):,}): {listing(blank, 5)}.")
    if again:
        bundle.notes.append(
            f"Rows in which an evaluator answers again for the same output ({len(again):,}): {listing(again, 5)}. "
            "Each answer counts."
        )
    return screens


def _unmarked(file: Source, table: JudgmentTable, screens: list[tuple[int, list[Row]]]) -> list[str]:
    """An empty row is a clean output, unless the sheet has a word for those: then it may be one not yet judged."""
    empty = [n for n, rows in screens if not any(row[role].strip() for row in rows for role in table.required)]
    marks = {row[role] for _, rows in screens for row in rows for role in table.required}
    if empty and any(fold(mark) in CLEAN for mark in marks):
        file.row = empty[0]
        raise InvalidInput(
            f"It names no error, but neither does it say {NO_ERROR} as other rows do. "
            f"Write {NO_ERROR}, or remove the row if the output was not judged."
        )
    return [f"Rows that name no error, and count as faultless ({len(empty):,}): {listing(empty, 5)}."] if empty else []


def _continues(table: JudgmentTable, rows: list[Row], row: Row) -> bool:
    if table.row_key is None or table.row_key not in row:
        return table.row_per_error
    return row[table.row_key].strip() not in map(str.strip, map(itemgetter(table.row_key), rows))


def _judgment(
    bundle: Bundle, table: JudgmentTable, protocol: AnyProtocol, rows: list[Row], evaluator: str | None
) -> Judgment:
    row = rows[0]
    purpose, control = _choice(row, "purpose", PURPOSES) or "test", _choice(row, "control", CONTROLS)
    purpose = "control" if control else purpose
    part, segment = bundle.part_of(row), None
    texts: Json | None = None
    if purpose == "test" or row.get("segment", "").strip():
        segment = bundle.segment(row.get("segment"), part)
        for each in rows:
            describe(segment, each)
        segment.add_references([row.get("reference")])
    else:
        texts = {role: row[role] for role in ("source", "reference", "output") if row.get(role)}
    if control in ("damaged", "reference"):
        texts = (texts or {}) | {"output": row.get("output")}
    model: str | None = row.get("model", "").strip()
    if model in ("", protocol.baseline) and (table.model_optional or purpose != "test"):
        model = None
    else:
        model = as_name(model, "model")
    output = next((each["output"] for each in rows if each.get("output")), row.get("output"))
    if segment and model and not texts:
        for each in rows[1:]:
            segment.add_output(model, each.get("output") or None)
    return Judgment(
        bundle.file.row,
        part,
        segment,
        as_name(row.get("evaluator") or evaluator, "evaluator"),
        table.read(rows, model, output),
        purpose,
        control,
        texts,
        amount(row.get("seconds"), "time"),
        _moment(row.get("submitted_at")),
        row["origin"] if row.get("origin") in KEPT_ORIGINS else None,
    )


def _choice(row: Mapping[str, str], role: str, choices: tuple[str, ...]) -> str | None:
    value = row.get(role, "").strip().lower()
    if value and value not in choices:
        raise InvalidInput(
            f"The {role} '{value[:40]}' is none of: {listing(choices)}. Change it, or rename the column."
        )
    return value or None


def _moment(cell: str | None) -> datetime | None:
    if cell is None or is_blank(cell):
        return None
    try:
        moment = datetime.fromisoformat(cell.strip())
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        raise InvalidInput(
            f"The time '{cell[:40]}' is not written as 2024-01-31 14:30. Rewrite it, or remove the column submitted_at."
        ) from None
