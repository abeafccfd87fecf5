"""A dataset as a plain table: long, with a model column, or wide, with a column for each model."""

import re
from collections.abc import Mapping

from evalcore import languages
from evalcore.errors import InvalidInput, listing
from evalcore.formats import attributes, columns, dataset_roles, layouts
from evalcore.formats.bundle import Bundle, Segment, as_name, as_text
from evalcore.formats.dataset_roles import SEVERAL
from evalcore.formats.source import Source
from evalcore.formats.table import Cell, trimmed
from evalcore.formats.table_writers import unguarded

# How a dataset starts that Evalcore saved as CSV, with an apostrophe before what looks like a formula.
_DOWNLOAD = ("dataset,language,segment,", "dataset,language,document,segment,")
_PRINTED_LIST = re.compile(r"""\[(['"].*['"])?\]""", re.DOTALL)


def read(file: Source) -> Bundle:
    bundle, table = Bundle(file, "table"), file.table
    if file.head.startswith(_DOWNLOAD):
        table.columns = {name: column.map(unguarded) for name, column in table.columns.items()}
    understood = dataset_roles.understand(file)
    header, roles = table.header, understood.roles
    bundle.roles, bundle.has_ids = roles, understood.names.are_ids
    _check_columns(file, roles)
    many = {role: [name for name in header if roles[name] == role] for role in SEVERAL}
    single = {role: name for name, role in roles.items() if role not in (*SEVERAL, columns.IGNORE)}
    fields = [name for name in header if roles[name] in ("field", "source")]
    described = attributes.names(roles, attributes.OF_SEGMENT)
    left_out = table.left_out(name for name, role in roles.items() if role == columns.IGNORE)
    models = {} if "model" in single else _model_names(bundle, many["output"])
    by_input = dataset_roles.repeats_its_inputs(roles)
    rows = file.named_rows({name: name for name, role in roles.items() if role != columns.IGNORE})
    for cells, name in zip(rows, understood.names.by_row, strict=True):
        row = {"language": understood.language} | {role: cells[column] for role, column in single.items()}
        layout = None
        if many["field"]:
            row["source"] = {field: cells[field] for field in fields}
        if isinstance(row.get("source"), dict | list):
            row["source"], layout = layouts.record(row["source"])
        references = [text for column in many["reference"] for text in _listed(cells[column])]
        part = bundle.part_of(row)
        segment = bundle.segment(name, part)
        describe(segment, row)
        segment.add_attributes({attribute: cells[column] for column, attribute in described.items()})
        segment.layout = segment.layout or layout or (None if languages.is_pair(part.language) else _slots(segment))
        outputs = [column for column in many["output"] if cells[column] is not None]
        model = None
        if "model" in row and (row["model"] or any(cells[column] for column in outputs)):
            model = as_name(row["model"], "model")
        elif "model" in row:  # a segment that has no outputs yet
            outputs = []
        if by_input and not model:
            segment.references += [text for text in references if text and as_text(text).strip()]
        else:
            _add_references(segment, references, again=not model or model in segment.outputs)
        for column in outputs:
            segment.add_output(model or models[column], cells[column])
    bundle.notes += understood.notes + left_out
    return bundle


def _model_names(bundle: Bundle, outputs: list[str]) -> dict[str, str]:
    """Each model is named after its column, unless there is one, under a heading that names no model."""
    file = bundle.file
    names = {column: as_name(column, "model") for column in outputs}
    if len(names) != 1:
        return names
    ((column, name),) = names.items()
    if columns.usual_role(name) == "output" or columns.bare_key(name) in columns.VAGUE or file.reading.model_name:
        # E2E's files are all headed `MR, output`, and named after their models.
        is_named_file = [*map(columns.key, file.table.header)] == ["mr", "output"] and "." in file.name
        bundle.unnamed_model = as_name(file.reading.model_name or (file.stem if is_named_file else name), "model")
    return {column: bundle.unnamed_model or name}


def _check_columns(file: Source, roles: Mapping[str, str]) -> None:
    header, found = file.table.header, set(roles.values())
    unsure = [name for name in header if roles[name] == columns.UNSURE]
    has_texts = found & {"reference", "field"} or {"segment", "output"} <= found
    has_texts = has_texts or bool(file.reading.stored_language and {"segment", attributes.OF_SEGMENT} <= found)
    if not has_texts and not dataset_roles.are_languages(unsure):
        columns.require(header, roles, "source")
    if unsure:
        raise InvalidInput(dataset_roles.question(unsure))
    if "model" in found:
        columns.require(header, roles, "output")
        if len(outputs := [name for name in header if roles[name] == "output"]) > 1:
            raise InvalidInput(
                f"With a model column, only one column can be the output, not all of: {listing(outputs)}."
            )
    for name in (name for name in header if roles[name] == "reference"):
        if all(isinstance(cell, str) and _PRINTED_LIST.fullmatch(cell) for cell in file.table.columns[name].distinct()):
            raise InvalidInput(
                f"Each cell of '{name}' is a list of references written as one text. "
                "Give each reference a column of its own, or save the table as JSON Lines or Parquet."
            )


def describe(segment: Segment, row: Mapping[str, Cell]) -> None:
    document, translator = row.get("document"), row.get("translator")
    segment.describe(
        source=row.get("source"),
        document=document and trimmed(as_text(document)),
        translator=translator and trimmed(as_text(translator)),
    )


def _slots(segment: Segment) -> dict[str, Cell] | None:
    return layouts.slots(segment.source) if segment.source else None


def _listed(cell: Cell) -> list[Cell]:
    if isinstance(cell, dict) and all(isinstance(one, dict) and "ref" in one for one in cell.values()):
        return [one["ref"] for one in cell.values()]  # WMT's JSON Lines have them by name: {"refA": {"ref": …}}
    return cell if isinstance(cell, list) else [cell]


def _add_references(segment: Segment, references: list[Cell], *, again: bool) -> None:
    """A repeated row brings more references. One that differs from model to model is a shifted column."""
    known = len(segment.references)
    segment.add_references(references)
    if 0 < known < len(segment.references) and not again:
        raise segment.conflict("reference", segment.references[0], segment.references[known])
