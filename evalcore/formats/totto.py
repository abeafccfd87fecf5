"""ToTTo: a Wikipedia table with highlighted cells on each line."""

from pydantic import BaseModel, Field

from evalcore.formats import json_values, layouts
from evalcore.formats.bundle import Bundle, as_text
from evalcore.formats.source import Source
from evalcore.protocols.base import Json
from evalcore.protocols.settings import parse


class _Cell(BaseModel):
    value: str
    is_header: bool = False
    column_span: int = Field(1, ge=0, le=1000)
    row_span: int = Field(1, ge=0, le=65_534)


class _Sentence(BaseModel):
    final_sentence: str


class _Example(BaseModel):
    example_id: str | None = None
    table: list[list[_Cell]]
    highlighted_cells: set[tuple[int, int]]
    table_page_title: str | None = None
    table_section_title: str | None = None
    sentence_annotations: list[_Sentence] = []


def recognises(file: Source) -> bool:
    first = file.values[0][1] if file.values else None
    first = first[0] if isinstance(first, list) and first else first
    return isinstance(first, dict) and {"table", "highlighted_cells"} <= first.keys()


def read(file: Source) -> Bundle:
    bundle = Bundle(file, "totto")
    records = file.values if file.first_object else json_values.records(file.values)
    for place, record in enumerate(file.walk(records), 1):
        example = parse(_Example, record, "This is not a ToTTo example")
        rows = [
            [(cell.value, _marks(cell, (down, across) in example.highlighted_cells)) for across, cell in enumerate(row)]
            for down, row in enumerate(example.table)
        ]
        source, layout = layouts.draw(
            "table", rows, filter(None, [example.table_page_title, example.table_section_title])
        )
        segment = bundle.segment(example.example_id or str(place))
        segment.describe(source=as_text(source))
        segment.layout = layout
        segment.add_references([sentence.final_sentence for sentence in example.sentence_annotations])
    return bundle


def _marks(cell: _Cell, highlighted: bool) -> Json:
    flags = {"header": cell.is_header, "highlight": highlighted}
    spans = {"colspan": cell.column_span, "rowspan": cell.row_span}
    return {name: True for name, on in flags.items() if on} | {name: n for name, n in spans.items() if n > 1}
