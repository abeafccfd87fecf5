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
        for _, cells in table.rows:
            cells[:] = map(unguarded, cells)
    understood = dataset_roles.understand(file)
    header, roles = table.header, understood.roles
    bundle.roles, bundle.has_ids = roles, understood.names.are_ids
    _check_columns(file, roles)
    many = {role: [index for index, name in enumerate(header) if roles[name] == role] for role in SEVERAL}
    single = {role: header.index(name) for name, role in roles.items() if role not in (*SEVERAL, columns.IGNORE)}
    described = {header.index(c): name for c, name in attributes.names(roles, attributes.OF_SEGMENT).items()}
    models = {} if "model" in single else _model_names(bundle, many["output"])
    by_input = dataset_roles.repeats_its_inputs(roles)
    for cells, name in zip(file.walk(table.rows), understood.names.by_row, strict=True):
        row = {"language": understood.language} | {role: cells[index] for role, index in single.items()}
        layout = None
        if many["field"]:
            fields = [*many["field"], *([single["source"]] if "source" in single else [])]
            row["source"] = {header[index]: cells[index] for index in sorted(fields)}
        if isinstance(row.get("source"), dict | list):
            row["source"], layout = layouts.record(row["source"])
        references = [text for index in many["reference"] for text in _listed(cells[index])]
        part = bundle.part_of(row)
        segment = bundle.segment(name, part)
        describe(segment, row)
        segment.add_attributes({attribute: cells[index] for index, attribute in described.items()})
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
            segment.add_output(model or models[index], cells[index])
    bundle.notes += understood.notes + table.left_out(name for name, role in roles.items() if role == columns.IGNORE)
    return bundle


def _model_names(bundle: Bundle, outputs: list[int]) -> dict[int, str]:
    """Each model is named after its column, unless there is one, under a heading that names no model."""
    file = bundle.file
    names = {index: as_name(file.table.header[index], "model") for index in outputs}
    if len(names) != 1:
        return names
    ((index, name),) = names.items()
    if columns.usual_role(name) == "output" or columns.bare_key(name) in columns.VAGUE or file.reading.model_name:
        # E2E's files are all headed `MR, output`, and named after their models.
        is_named_file = [*map(columns.key, file.table.header)] == ["mr", "output"] and "." in file.name
        bundle.unnamed_model = as_name(file.reading.model_name or (file.stem if is_named_file else name), "model")
    return {index: bundle.unnamed_model or name}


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
        if all(isinstance(cell, str) and _PRINTED_LIST.fullmatch(cell) for cell in file.table.column(name)):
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
