"""A dataset as a plain table: long, with a model column, or wide, with a column for each model."""

import re
from collections import Counter
from collections.abc import Mapping

from evalcore import languages
from evalcore.errors import InvalidInput, listing
from evalcore.formats import columns, language_names, layouts
from evalcore.formats.bundle import Bundle, Segment, as_name, as_text
from evalcore.formats.source import Source
from evalcore.formats.table import Cell
from evalcore.formats.table_writers import unguarded
from evalcore.text import fold

SPELLINGS = {role: names for role, names in columns.USUAL.items() if role != "evaluator"} | {"field": ""}
# How a dataset starts that Evalcore saved as CSV, with an apostrophe before what looks like a formula.
_DOWNLOAD = ("dataset,language,segment,", "dataset,language,document,segment,")
_SIDES = ("source", "reference")
_SEVERAL = ("reference", "output", "field")
# What these hold depends on the other columns. The later in this list, the likelier it is the output.
_VAGUE = ("text", "target", "tgt", "trg", "targettext", "translation")
_IN_WORDS = {
    "source": r"(original|source)( text| sentence| version)?( in)?",
    "reference": r"((human|professional|reference)( reference| translation| version)?|our translation)( in| into)?",
}
_NO_MODEL = re.compile(
    r"\(column \d+\)|unnamed.*|__index.*|(notes?|comments?|remarks?|url|link|date|domain|genre|topic|category|status"
    r"|split|author|section|title|orig_mr|gem_id)",
    re.IGNORECASE,
)
_PRINTED_LIST = re.compile(r"""\[(['"].*['"])?\]""", re.DOTALL)
_NUMBER_OR_DATE = re.compile(r"[-+\d.,:/%T\s]*|true|false|https?://\S+", re.IGNORECASE)


def guess_roles(file: Source) -> dict[str, str]:
    """A role for every column."""
    table = file.table
    roles = columns.assign(table.header, SPELLINGS, file.reading.columns, _SEVERAL)
    roles |= _vague_roles(file, [name for name in table.header if name not in roles], set(roles.values()))
    for name in table.header:
        if name not in roles and (side := _side_in_words(name)) and side not in roles.values():
            roles[name] = side
    if missing := [side for side in _SIDES if side not in roles.values()]:  # as in English, Swahili, Google
        spoken = [name for name in table.header if name not in roles and language_names.is_common(name)]
        roles |= dict(zip(spoken, missing, strict=False)) if len(spoken) <= len(missing) else {}
    found = set(roles.values())
    is_record = file.container == "json" and "source" not in found and not _is_translation(file, found)
    for name in table.header:
        if name not in roles:
            roles[name] = "field" if is_record else "output" if _is_model(file, name, found) else columns.IGNORE
    return {name: roles[name] for name in table.header}


def _vague_roles(file: Source, free: list[str], found: set[str]) -> dict[str, str]:
    vague = [name for spelling in _VAGUE for name in free if columns.key(name) == spelling]
    roles = {}
    for name in vague:
        is_needed = "model" in found and "output" not in found and name == vague[-1]
        if columns.key(name) == "text" and "source" not in found and _is_translation(file, found) and not is_needed:
            roles[name] = "source"
        elif is_needed or ("reference" in found and "output" not in found):
            roles[name] = "output"
        else:
            roles[name] = "reference"
        found = found | {roles[name]}
    return roles


def _side_in_words(name: str) -> str | None:
    """For a header such as `Original (Chinese)` or `Arabic (human)`. Any other word in it may name a model."""
    words = " ".join(word for word in re.findall(r"\w+", fold(name)) if not language_names.is_common(word))
    return next((side for side, phrases in _IN_WORDS.items() if re.fullmatch(phrases, words)), None)


def _is_translation(file: Source, found: set[str]) -> bool:
    return "source_language" in found or languages.is_pair(file.reading.language or "")


def _is_model(file: Source, name: str, found: set[str]) -> bool:
    if "model" in found or _NO_MODEL.fullmatch(name) or columns.known([name]):
        return False
    cells = file.table.column(name)
    return not all(cell is None or not isinstance(cell, str) or _NUMBER_OR_DATE.fullmatch(cell) for cell in cells)


def read(file: Source) -> Bundle:
    bundle = Bundle(file, "table")
    header, roles = file.table.header, guess_roles(file)
    bundle.roles = roles
    bundle.notes += file.table.tidy(roles)
    many = {role: [index for index, name in enumerate(header) if roles[name] == role] for role in _SEVERAL}
    single = {role: header.index(name) for name, role in roles.items() if role not in (*_SEVERAL, columns.IGNORE)}
    _check_columns(file, roles)
    # E2E gives an input again for each of its references.
    by_input = "source" in single and columns.key(header[single["source"]]) == "mr"
    numbering, is_guarded = _Numbering(by_input), file.head.startswith(_DOWNLOAD)
    for cells in file.walk(file.table.rows):
        cells[:] = map(unguarded, cells) if is_guarded else cells
        row = {role: cells[index] for role, index in single.items()}
        layout = None
        if many["field"]:
            names = [*many["field"], *([single["source"]] if "source" in single else [])]
            row["source"] = {header[index]: cells[index] for index in sorted(names)}
        if isinstance(row.get("source"), dict | list):
            row["source"], layout = layouts.record(row["source"])
        references = [text for index in many["reference"] for text in _listed(cells[index])]
        part = bundle.part_of(row)
        segment = bundle.segment(row["segment"] if "segment" in row else numbering.name(part, row, references), part)
        describe(segment, row)
        segment.layout = segment.layout or layout or (None if languages.is_pair(part.language) else _slots(segment))
        outputs = [index for index in many["output"] if cells[index] is not None]
        model = None
        if "model" in row and (row["model"] or any(cells[index] for index in outputs)):
            model = as_name(row["model"], "model")
        elif "model" in row:  # a segment that has no outputs yet
            outputs = []
        if by_input and not model:
            segment.references += [text for text in references if text and as_text(text).strip()]
        else:
            _add_references(segment, references, again=not model or model in segment.outputs)
        for index in outputs:
            segment.add_output(model or as_name(header[index], "model"), cells[index])
    bundle.notes += _guesses(file, {name: role for name, role in roles.items() if name not in file.reading.columns})
    return bundle


def _check_columns(file: Source, roles: Mapping[str, str]) -> None:
    header, found = file.table.header, set(roles.values())
    if found.isdisjoint(("reference", "field")) and not {"segment", "output"} <= found:
        columns.require(header, roles, "source")
    if "model" in found:
        columns.require(header, roles, "output")
        if len(outputs := [name for name in header if roles[name] == "output"]) > 1:
            raise InvalidInput(
                f"With a model column, only one column can be the output, not all of: {listing(outputs)}."
            )
    for name in (name for name in header if roles[name] == "reference"):
        if all(isinstance(cell, str) and _PRINTED_LIST.fullmatch(cell) for cell in file.table.column(name)):
            raise InvalidInput(
                f"Each cell of '{name}' is a list of references written as one text. "
                "Give each reference a column of its own, or save the table as JSON Lines or Parquet."
            )


def _guesses(file: Source, roles: Mapping[str, str]) -> list[str]:
    notes = file.table.left_out(name for name, role in roles.items() if role == columns.IGNORE)
    unusual = (name for name, role in roles.items() if role in _SIDES and not columns.known([name]))
    guessed = (name for name in unusual if language_names.is_common(name) or _side_in_words(name))
    if sides := [f"{name} as the {roles[name]}" for name in guessed]:
        notes.append(f"Going by the columns' names and order, took {' and '.join(sides)}.")
    return notes


def describe(segment: Segment, row: Mapping[str, Cell]) -> None:
    document, translator = row.get("document"), row.get("translator")
    segment.describe(
        source=row.get("source"),
        document=document and as_text(document).strip(),
        translator=translator and as_text(translator).strip(),
    )


def _slots(segment: Segment) -> dict[str, Cell] | None:
    return layouts.slots(segment.source) if segment.source else None


def _listed(cell: Cell) -> list[Cell]:
    return cell if isinstance(cell, list) else [cell]


def _add_references(segment: Segment, references: list[Cell], *, again: bool) -> None:
    """A repeated row brings more references. One that differs from model to model is a shifted column."""
    known = len(segment.references)
    segment.add_references(references)
    if 0 < known < len(segment.references) and not again:
        raise segment.conflict("reference", segment.references[0], segment.references[known])


class _Numbering:
    """Names segments 1, 2, 3 where there are no ids. A model's nth row with one input is its nth such segment."""

    def __init__(self, by_input: bool) -> None:
        self.by_input = by_input
        self.seen: Counter[object] = Counter()
        self.names: dict[object, str] = {}
        self.counts: Counter[object] = Counter()

    def name(self, part: object, row: Mapping[str, Cell], references: list[Cell]) -> str:
        key = (part, str(row.get("document")), as_text(row.get("source") or "").strip() or str(references))
        turn = (key, str(row.get("model")).strip())
        self.seen[turn] += not self.by_input
        if (key, self.seen[turn]) not in self.names:
            self.counts[part] += 1
            self.names[key, self.seen[turn]] = str(self.counts[part])
        return self.names[key, self.seen[turn]]
