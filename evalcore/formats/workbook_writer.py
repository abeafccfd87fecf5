"""Several tables as one Excel file that is meant to be read. Text stays text."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import Any, NamedTuple

import pandas as pd

from evalcore.errors import InvalidInput
from evalcore.formats.table_writers import SHEET_ROWS, rows

_LONGEST_TEXT = 32_766
_NARROWEST, _WIDEST = 12, 50  # columns, in characters
_LINE_COLUMNS, _LINE_HEIGHT = 10, 15


class Sheet(NamedTuple):
    name: str
    table: pd.DataFrame
    lines: Sequence[str] = ()  # the title and the answer stand above the table, and the others below
    places: Mapping[str, int] = {}  # the decimals shown, by column. The cells keep them all


def workbook(sheets: Sequence[Sheet]) -> bytes:
    import xlsxwriter

    file = BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for sheet in sheets:
            if len(sheet.table) + len(sheet.lines) + 2 > SHEET_ROWS:
                raise InvalidInput(f"Excel holds {SHEET_ROWS:,} rows, and '{sheet.name}' has more. Add a filter.")
            _fill(book, book.add_worksheet(sheet.name), sheet)
    return file.getvalue()


def _fill(book: Any, page: Any, sheet: Sheet) -> None:
    table, above, below = sheet.table, sheet.lines[:2], sheet.lines[2:]
    wrapped = {"text_wrap": True, "valign": "top"}
    top = len(above) + bool(above)
    widths = [
        min(_WIDEST, max([_NARROWEST, *(len(cell) + 2 for cell in column.head(200) if isinstance(cell, str))]))
        for _, column in table.items()
    ]
    looks = []
    for place, (name, width) in enumerate(zip(table.columns, widths, strict=True)):
        digits = {"num_format": "0." + "0" * sheet.places[name]} if name in sheet.places else {}
        looks.append(book.add_format(wrapped | digits))
        page.set_column(place, place, width)
        _write(page, top, place, name, book.add_format(wrapped | {"bold": True, "bottom": 1}))
    for number, row in enumerate(rows(table), top + 1):
        for place, value in enumerate(row):
            _write(page, number, place, value, looks[place])
    end = top + len(table)
    for number, line in (*enumerate(above), *enumerate(below, end + 2)):
        look = book.add_format(wrapped | {"bold": number < top})
        page.merge_range(number, 0, number, _LINE_COLUMNS - 1, "", look)
        page.set_row(number, _LINE_HEIGHT * (1 + len(line) // sum(widths[:_LINE_COLUMNS])))
        _write(page, number, 0, line, look)
    page.autofilter(top, 0, end, len(widths) - 1)
    page.freeze_panes(top + 1, 0)
    page.set_landscape()
    page.fit_to_pages(1, 0)


def _write(page: Any, row: int, column: int, value: object, look: Any) -> None:
    if isinstance(value, int | float):
        page.write_number(row, column, value, look)
    elif text := "" if value is None else str(value):
        text = text[:_LONGEST_TEXT] + "…" * (len(text) > _LONGEST_TEXT)
        # The library would take text that is wrapped in <r> for its own XML.
        page.write_string(row, column, text[: _LONGEST_TEXT - 1] + " " if text.endswith("</r>") else text, look)
