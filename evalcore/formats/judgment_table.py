"""Judgments as a plain table. The columns of each protocol are in its own folder."""

import json
import re
from collections.abc import Callable, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from evalcore import protocols
from evalcore.errors import InvalidInput, listing
from evalcore.formats import attributes, columns, judgment_roles, judgment_rows, label_studio, matching
from evalcore.formats.bundle import Bundle, Judgment, Part, Segment, as_name, as_text
from evalcore.formats.coded import Column, Places, firsts, groups
from evalcore.formats.dataset_table import describe
from evalcore.formats.dates import Dates
from evalcore.formats.judgment_roles import KEPT_ORIGINS
from evalcore.formats.judgment_roles import Stored as Stored
from evalcore.formats.judgment_rows import Screens
from evalcore.formats.occasions import SECONDS, TIME, Occasions
from evalcore.formats.record import strictest
from evalcore.formats.source import Source
from evalcore.formats.table import trimmed
from evalcore.protocols.base import Json
from evalcore.protocols.tables import JudgmentTable, Row, amount, tables
from evalcore.store.bulk import release_memory

PURPOSES = ("test", "practice", "calibration", "control", "qualification")
CONTROLS = ("repeat", "damaged", "reference", "companion", "intact")
# The roles that say what a screen shows, beside the segment's attributes.
_SUBJECT = (
    *judgment_rows.OUTPUT, "purpose", "control", "document", "translator", "source", "reference", "output",
    "adjudication",
)  # fmt: skip


def read(file: Source, protocol: str | None, evaluator: str | None, stored: Stored) -> Bundle:
    bundle = Bundle(file, "table")
    _read_preset(bundle)
    protocol = protocol or (protocols.from_preset(bundle.preset).name if bundle.preset else None)
    bundle.protocol, bundle.roles = judgment_roles.guess(file, protocol, is_own_export=bool(bundle.preset))
    table = _checked(bundle, evaluator)
    roles = judgment_roles.complete(bundle, stored)
    bundle.notes += file.table.left_out(name for name, role in bundle.roles.items() if role == columns.IGNORE)
    screens = judgment_rows.screens(bundle, table, roles)
    names, numbers, examples = screens.first("evaluator"), screens.numbers, _Examples(bundle, table, roles)
    named = file.parsed(names, numbers, lambda name: as_name(name or evaluator, "evaluator"))
    evaluators = names.replaced(chain.from_iterable(named))
    _describe_evaluators(bundle, screens, evaluators, attributes.names(roles, attributes.OF_EVALUATOR))
    bundle.round_status = strictest(screens.first("round_status").distinct())
    origins = screens.first("origin").map(lambda origin: origin if origin in KEPT_ORIGINS else None)
    times, shared = _times(file, screens), screens.first("shared_judgment")
    screens = screens.only((*examples.about, *table.columns))  # without the times, which take most of the memory
    release_memory()
    shown, answered = examples.read(screens, evaluators, stored)
    bundle.occasions = Occasions(numbers, shown, answered, evaluators, *times, origins, shared)
    bundle.sort_numbered()
    return bundle


def _checked(bundle: Bundle, evaluator: str | None) -> JudgmentTable:
    file, roles = bundle.file, bundle.roles
    label_studio.refuse_flattened(file.table, bundle.protocol)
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
    cells = [
        cell for name in roles if roles[name] in ("score", "seconds") for cell in file.table.columns[name].distinct()
    ]
    typed = [cell.strip() for cell in cells if isinstance(cell, str)]
    grouped = next((cell for cell in typed if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", cell)), None)
    if grouped and any("," in cell for cell in typed):
        raise InvalidInput(
            f"Some numbers have a decimal comma, so '{grouped}' may be thousands. Write them all one way."
        )


def _stored_segments(bundle: Bundle, screens: Screens, stored: Stored) -> dict[tuple[Part, str], Segment]:
    """A file may leave the texts to a dataset that is already there. Spans and post-edits need them."""
    texts = screens.table.columns
    if all(role in texts and None not in texts[role].distinct() for role in ("source", "output")):
        return {}
    parts = {bundle.part_of(row) for row, *_ in bundle.file.walk(screens) if not {"source", "output"} <= row.keys()}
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
        presets = {as_text(cell).strip() for cell in table.columns["preset"].distinct() if cell}
        if len(presets) > 1:
            raise InvalidInput(f"The rows have different presets: {listing(sorted(presets))}. Import each by itself.")
        bundle.preset = presets.pop() if presets else None
    if bundle.preset and "settings" in table.header:
        try:
            bundle.settings = dict(json.loads(next(filter(None, table.columns["settings"].distinct()), "{}")))
        except (ValueError, TypeError, RecursionError):
            raise InvalidInput("The column 'settings' was changed. Export the file again, or remove it.") from None


def _describe_evaluators(bundle: Bundle, screens: Screens, evaluators: Column, names: Mapping[str, str]) -> None:
    if not names:
        return
    own = screens.only(f"={column}" for column in names)
    chosen = firsts(groups(evaluators.codes, own.alike()))
    for rows, evaluator in zip(bundle.file.walk(own.take(chosen)), evaluators.take(chosen), strict=True):
        for row in rows:
            values = {name: trimmed(row.get(f"={column}", "")) for column, name in names.items()}
            attributes.add_of_evaluator(bundle.evaluator_attributes.setdefault(evaluator, {}), evaluator, values)


def _times(file: Source, screens: Screens) -> tuple[pa.Array, pa.Array]:
    """How long each judgment took, and when it was made."""

    def read(role: str, parse: Callable[[str | None], object], type: pa.DataType) -> pa.Array:
        column = screens.first(role)
        batches = (pa.array(values, type) for values in file.parsed(column, screens.numbers, parse))
        return pa.chunked_array(batches, type).combine_chunks().take(column.codes)

    dates = Dates(screens.table.columns.get("submitted_at", Column.of([])).distinct())
    return read("seconds", lambda cell: amount(cell, "time"), SECONDS), read("submitted_at", dates.read, TIME)


class _Subject(NamedTuple):
    """What a screen shows. It is worked out once for all the evaluators who judged it."""

    part: Part
    segment: Segment | None
    purpose: str
    control: str | None
    texts: Json | None
    model: str | None
    output: str | None


class _Examples:
    """Reads the first judgment of each different screen, and the first with each different answer."""

    def __init__(self, bundle: Bundle, table: JudgmentTable, roles: dict[str, str]) -> None:
        self.bundle, self.table = bundle, table
        self.baseline = protocols.from_preset(table.preset([])).baseline
        self.known: dict[tuple[Part, str], Segment] = {}
        self.attributes = {f"={c}": name for c, name in attributes.names(roles, attributes.OF_SEGMENT).items()}
        self.about = (*_SUBJECT, *self.attributes)

    def read(self, screens: Screens, evaluators: Column, stored: Stored) -> tuple[Places, Places]:
        """For each screen, the example that shows the same, and the one that answers the same."""
        bundle, table, about = self.bundle, self.table, self.about
        subjects, answers = screens.only(about).alike(), screens.only(table.columns).alike()
        self.known = _stored_segments(bundle, screens.only(about).take(firsts(subjects)), stored)
        kinds = (subjects, answers) if table.answer_stands_alone else (groups(subjects, answers),) * 2
        chosen = np.union1d(*map(firsts, kinds))
        examples = bundle.file.walk(screens.take(chosen), "Checking")
        seen: list[_Subject] = []
        for rows, place, evaluator in zip(examples, subjects[chosen].tolist(), evaluators.take(chosen), strict=True):
            rows = self._with_texts(rows) if self.known else rows
            if place == len(seen):
                seen.append(self._subject(rows))
            part, segment, purpose, control, texts, model, output = seen[place]
            judged = table.read(rows, model, output)
            bundle.judge(Judgment(bundle.file.row, part, segment, evaluator, judged, purpose, control, texts))
            if purpose == "test" and segment and (model := judged[0].model):
                cells = filter(None, (row.get("adjudication", "").strip() for row in rows))
                bundle.adjudications += [(bundle.file.row, segment, model, cell) for cell in cells]
        shown, answered = (np.searchsorted(chosen, firsts(codes)).astype(np.int32)[codes] for codes in kinds)
        return shown, answered

    def _with_texts(self, rows: list[Row]) -> list[Row]:
        if "output" in rows[0] and "source" in rows[0]:
            return rows
        segment = self.known.get((self.bundle.part_of(rows[0]), trimmed(rows[0].get("segment", ""))))
        return [_with_texts(row, segment) for row in rows]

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
                segment.add_attributes({name: each.get(column) for column, name in self.attributes.items()})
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


def _choice(row: Mapping[str, str], role: str, choices: tuple[str, ...]) -> str | None:
    value = row.get(role, "").strip().lower()
    if value and value not in choices:
        raise InvalidInput(
            f"The {role} '{value[:40]}' is none of: {listing(choices)}. Change it, or rename the column."
        )
    return value or None
