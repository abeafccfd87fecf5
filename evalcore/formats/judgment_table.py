"""Judgments as a plain table. The columns of each protocol are in its own folder."""

import json
import re
from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

from evalcore import protocols
from evalcore.errors import InvalidInput, listing
from evalcore.formats import attributes, columns, judgment_roles, limits, matching
from evalcore.formats.bundle import Bundle, Judgment, Part, Segment, as_name, as_text
from evalcore.formats.dataset_table import describe
from evalcore.formats.dates import Dates
from evalcore.formats.judgment_roles import KEPT_ORIGINS
from evalcore.formats.judgment_roles import Stored as Stored
from evalcore.formats.source import Source
from evalcore.formats.table import trimmed
from evalcore.formats.table_writers import unguarded
from evalcore.protocols.base import Json
from evalcore.protocols.mqm.table import CLEAN, NO_ERROR
from evalcore.protocols.tables import JudgmentTable, Row, amount, tables
from evalcore.text import fold

PURPOSES = ("test", "practice", "calibration", "control", "qualification")
CONTROLS = ("repeat", "damaged", "reference", "companion", "intact")
_ATTRIBUTES = (attributes.OF_SEGMENT, attributes.OF_EVALUATOR)
_OUTPUT = ("dataset", "language", "source_language", "target_language", "segment", "model")
_IDENTITY = (*_OUTPUT, "evaluator")
# Every role that `_Screens._subject` reads.
_SUBJECT = (*_OUTPUT, "purpose", "control", "document", "translator", "source", "reference", "output")
_REMEMBERED = 100_000


def read(file: Source, protocol: str | None, evaluator: str | None, stored: Stored) -> Bundle:
    bundle = Bundle(file, "table")
    _read_preset(bundle)
    protocol = protocol or (protocols.from_preset(bundle.preset).name if bundle.preset else None)
    bundle.protocol, bundle.roles = judgment_roles.guess(file, protocol, is_own_export=bool(bundle.preset))
    table = _checked(bundle, evaluator)
    roles = judgment_roles.complete(bundle, stored)
    bundle.notes += file.table.left_out(name for name, role in bundle.roles.items() if role == columns.IGNORE)
    reader = _Screens(bundle, table, roles, evaluator)
    screens = _screens(bundle, table, roles)
    if table.row_per_error:
        bundle.notes += _unmarked(file, table, screens)
    known = _stored_segments(bundle, screens, stored)
    has_adjudications = "adjudication" in roles.values()
    for rows in file.drain(screens, "Checking"):
        if known and ("output" not in rows[0] or "source" not in rows[0]):
            segment = known.get((bundle.part_of(rows[0]), trimmed(rows[0].get("segment", ""))))
            rows = [_with_texts(row, segment) for row in rows]
        bundle.judge(judgment := reader.judgment(rows))
        if (
            has_adjudications
            and judgment.purpose == "test"
            and judgment.segment
            and (model := judgment.judged[0].model)
        ):
            cells = filter(None, (row.get("adjudication", "").strip() for row in rows))
            bundle.adjudications += [(judgment.row, judgment.segment, model, cell) for cell in cells]
    bundle.sort_numbered()
    return bundle


def _checked(bundle: Bundle, evaluator: str | None) -> JudgmentTable:
    file, roles = bundle.file, bundle.roles
    if bundle.protocol is None:
        wanted = "; or ".join(", ".join(table.required) for table in tables().values())
        raise InvalidInput(
            f"These are not judgments in a known format. A table of them has the columns: {wanted}. "
            f"This one has: {listing(file.table.header, 20)}. Say which holds the answer (--column NAME=score)."
        )
    table = tables()[bundle.protocol]
    columns.require(file.table.header, roles, *table.required, *["model"] * table.compares)
    if not evaluator and "evaluator" not in roles.values():
        raise InvalidInput(
            f"No column holds the evaluator. The columns are: {listing(file.table.header, 20)}. Say which it is "
            "(--column NAME=evaluator), or name the one person who judged (--evaluator NAME)."
        )
    if not bundle.preset:
        bundle.notes += file.table.tidy(roles)
        _check_separators(file, roles)
    return table


def _check_separators(file: Source, roles: Mapping[str, str]) -> None:
    cells = [cell for name in roles if roles[name] in ("score", "seconds") for cell in file.table.column(name)]
    typed = [cell.strip() for cell in cells if isinstance(cell, str)]
    grouped = next((cell for cell in typed if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", cell)), None)
    if grouped and any("," in cell for cell in typed):
        raise InvalidInput(
            f"Some numbers have a decimal comma, so '{grouped}' may be thousands. Write them all one way."
        )


def _stored_segments(
    bundle: Bundle, screens: list[tuple[int, list[Row]]], stored: Stored
) -> dict[tuple[Part, str], Segment]:
    """A file may leave the texts to a dataset that is already there. Spans and post-edits need them."""
    parts = {
        bundle.part_of(rows[0]) for rows in bundle.file.walk(screens) if not {"source", "output"} <= rows[0].keys()
    }
    if not any(map(stored, parts)):
        return {}
    for row, *_ in bundle.file.walk(screens):
        if row.get("segment", "").strip():
            describe(segment := bundle.segment(row["segment"], bundle.part_of(row)), row)
            if row.get("model", "").strip() and row.get("output") and not row.get("control", "").strip():
                segment.add_output(as_name(row["model"], "model"), row["output"])
    found = {}
    for part in parts:
        own = {key: segment for key, segment in bundle.segments.items() if segment.part == part}
        pairs = matching.match(bundle, list(own.values()), stored(part))
        for key, segment in own.items():
            if segment in pairs:
                found[key], segment.id = pairs[segment], pairs[segment].id
    return found


def _with_texts(row: Row, segment: Segment | None) -> Row:
    if segment is None or row.get("control", "").strip():
        return row
    texts = {"source": segment.source, "output": segment.outputs.get(trimmed(row.get("model", "")))}
    return {**{role: text for role, text in texts.items() if text is not None}, **row}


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


def _rows(bundle: Bundle, table: JudgmentTable, roles: dict[str, str]) -> Iterator[Row]:
    file = bundle.file
    spread = [name for name, role in roles.items() if role == table.spread]
    if len(spread) == 1 and (table.row_key in roles.values() or columns.key(spread[0]) not in table.spread_names):
        spread = []
    several = (*spread, *(name for name, role in roles.items() if role in _ATTRIBUTES))
    roles = roles | {name: f"={name}" for name in several}
    guarded = bundle.preset is not None and file.container not in ("xlsx", "json", "parquet")
    lacking = {role: "" for role in table.required if role not in roles.values()}
    for row in file.named_rows(roles):
        if not _is_plain(row, guarded):
            row = {role: _text(cell, role, guarded) for role, cell in row.items() if cell is not None}
            row |= {role: "" for role in table.required if role not in row}
        row |= lacking
        if spread:
            each = [row | {str(table.row_key): name, str(table.spread): row.get(f"={name}", "")} for name in spread]
            yield from [one for one in each if not table.is_blank(one)] or [row]
        else:
            yield row


def _is_plain(row: Row, guarded: bool) -> bool:
    """Whether `_text` would leave every cell as it is, which is far quicker to tell of a whole row."""
    try:
        cells = "\0".join(("", *row.values()))
    except TypeError:
        return False
    return len(cells) <= limits.TEXT and not (guarded and "\0'" in cells)


def _text(cell: object, role: str, guarded: bool) -> str:
    if role == "reference" and isinstance(cell, list):
        cell = cell[0] if cell else ""
    return unguarded(as_text(cell)) if guarded else as_text(cell)


def _screens(bundle: Bundle, table: JudgmentTable, roles: dict[str, str]) -> list[tuple[int, list[Row]]]:
    """The rows of each answer, wherever they stand, with the number of the first."""
    varying = ("model", "control") if table.row_per_output else ()
    identity = (*_IDENTITY, "judgment", "purpose", "control", *["opponent"] * table.compares)
    named = [role for role in identity if role in roles.values() and role not in varying]
    main = _main_criterion(bundle, roles)
    screens: list[tuple[int, list[Row]]] = []
    latest: dict[tuple[str, ...], list[Row]] = {}
    blank, again = [], []
    for row in _rows(bundle, table, roles):
        if table.is_blank(row):
            blank.append(bundle.file.row)
            continue
        if table.compares:
            criterion = row.get("criterion", "").strip()
            row = {**row, "criterion": "" if criterion == main else criterion}
        key = tuple([row.get(role, "").strip() for role in named])
        rows = latest.get(key)
        if rows and not table.continues(rows, row):
            again += [bundle.file.row] * (table.row_per_output or not table.compares)
            rows = None
        if rows is None:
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


def _main_criterion(bundle: Bundle, roles: Mapping[str, str]) -> str:
    """The one with no name, or else "overall", or else the first."""
    cells = (cell for name in roles if roles[name] == "criterion" for cell in bundle.file.table.column(name))
    names = list(dict.fromkeys(as_text(cell).strip() if cell else "" for cell in cells))
    main = min(names, key=lambda name: (name != "", fold(name) != "overall"), default="")
    if main and len(names) > 1:
        bundle.notes.append(f"The criterion '{main}' is taken as the main question, which decides the verdict.")
    return main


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


class _Subject(NamedTuple):
    """What a screen shows. It is worked out once for all the evaluators who judged it."""

    part: Part
    segment: Segment | None
    purpose: str
    control: str | None
    texts: Json | None
    model: str | None
    output: str | None


class _Screens:
    """Makes a judgment of each screen's rows."""

    def __init__(self, bundle: Bundle, table: JudgmentTable, roles: dict[str, str], evaluator: str | None) -> None:
        self.bundle, self.table, self.evaluator = bundle, table, evaluator
        self.baseline = protocols.from_preset(table.preset([])).baseline
        self.of_segment, self.of_evaluator = (attributes.names(roles, role) for role in _ATTRIBUTES)
        times = (name for name, role in roles.items() if role == "submitted_at")
        self.dates = Dates(cell for name in times for cell in bundle.file.table.column(name))
        self._about = [role for role in _SUBJECT if role in (*roles.values(), "source", "output")]
        self._subjects: dict[Hashable, _Subject] = {}

    def judgment(self, rows: list[Row]) -> Judgment:
        bundle, table, row = self.bundle, self.table, rows[0]
        if len(self._subjects) > _REMEMBERED:
            self._subjects.clear()
        key = tuple([tuple(map(each.get, self._about)) for each in rows])
        subject = self._subjects.get(key) or self._subjects.setdefault(key, self._subject(rows))
        part, segment, purpose, control, texts, model, output = subject
        evaluator = as_name(row.get("evaluator") or self.evaluator, "evaluator")
        if self.of_segment or self.of_evaluator:
            self._describe(rows, segment, evaluator)
        return Judgment(
            bundle.file.row,
            part,
            segment,
            evaluator,
            table.read(rows, model, output),
            purpose,
            control,
            texts,
            amount(row.get("seconds"), "time"),
            self.dates.read(row.get("submitted_at")),
            row["origin"] if row.get("origin") in KEPT_ORIGINS else None,
            row.get("shared_judgment"),
        )

    def _subject(self, rows: list[Row]) -> _Subject:
        bundle, table, row = self.bundle, self.table, rows[0]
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
        if control in ("damaged", "reference") and not table.compares:
            texts = (texts or {}) | {"output": row.get("output")}
        model: str | None = row.get("model", "").strip()
        if model in ("", self.baseline) and (table.model_optional or purpose != "test"):
            model = None
        else:
            model = as_name(model, "model")
        output = next((each["output"] for each in rows if each.get("output")), row.get("output"))
        if segment and model and not texts and not table.compares:
            for each in rows[1:]:
                segment.add_output(model, each.get("output") or None)
        return _Subject(part, segment, purpose, control, texts, model, output)

    def _describe(self, rows: list[Row], segment: Segment | None, evaluator: str) -> None:
        known = self.bundle.evaluator_attributes.setdefault(evaluator, {})
        for row in rows:
            if segment:
                segment.add_attributes({name: row.get(f"={column}") for column, name in self.of_segment.items()})
            values = {name: trimmed(row.get(f"={column}", "")) for column, name in self.of_evaluator.items()}
            attributes.add_of_evaluator(known, evaluator, values)


def _choice(row: Mapping[str, str], role: str, choices: tuple[str, ...]) -> str | None:
    value = row.get(role, "").strip().lower()
    if value and value not in choices:
        raise InvalidInput(
            f"The {role} '{value[:40]}' is none of: {listing(choices)}. Change it, or rename the column."
        )
    return value or None
