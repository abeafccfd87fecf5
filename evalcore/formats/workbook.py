"""Excel workbooks."""

import re
import zipfile
import zlib
from functools import partial
from io import BytesIO
from operator import itemgetter

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from evalcore.errors import InvalidInput, listing
from evalcore.formats import columns, limits
from evalcore.formats.grid import Grid
from evalcore.formats.table import Cell, as_cell

# The place of a cell that has content. A pattern that starts with plain text is found several times faster.
_FILLED_CELL = re.compile(rb'r="(?<=\sr=")([A-Z]{1,4})[A-Z]*+(\d{1,12})\d*+"[^<>]*+(?<!/)>')
_BLOCK = 1 << 20


def read(data: bytes, wanted: str | None) -> tuple[Grid, list[str]]:
    """One sheet's cells, and the names of the sheets not seen to be empty, with that one first."""
    try:
        if zipfile.is_zipfile(BytesIO(data)):
            _check_size(zipfile.ZipFile(BytesIO(data)))
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        if wanted is not None and wanted not in names:
            raise InvalidInput(f"There is no sheet '{wanted}'. The sheets are: {listing(names)}.")
        is_excel = b"opendocument" not in data[:200]  # only there can merged cells be asked for
        sheet = partial(book.get_sheet_by_name, load_merged_cells=is_excel)
        grids = {name: _cells(sheet(name)) for name in ([wanted] if wanted else names)}
    except (CalamineError, zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError):
        raise InvalidInput("This is not a workbook that can be opened. Save it as .xlsx, with no password.") from None
    best = max(grids, key=lambda name: _promise(grids[name]), default="")
    filled = [name for name in names if name == best or grids.get(name, True)]
    return grids.get(best, Grid()), sorted(filled, key=lambda name: name != best)


def _promise(grid: Grid) -> tuple[bool, int]:
    return any(columns.known(cells) >= 2 for cells in grid.top), len(grid)


def _cells(sheet: CalamineSheet) -> Grid:
    if sheet.start is None:
        return Grid()
    rows: list[list[Cell]] = sheet.to_python(skip_empty_area=False)
    for row in rows:
        row[:] = map(as_cell, row)
    # A cell merged downwards stands for each of its rows.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return Grid(rows)


def _check_size(archive: zipfile.ZipFile) -> None:
    limits.check(sum(entry.file_size for entry in archive.infolist()), limits.BYTES, "bytes once unpacked")
    # The reader fills the whole rectangle, so one far-off cell in a tiny file could take all memory.
    for name in archive.namelist():
        if "worksheets/" in name:
            limits.check(_area(archive.read(name)), limits.CELLS, "cells in a sheet, counting empty ones")


def _area(xml: bytes) -> int:
    height, names, start = 0, {b""}, 0
    while start < len(xml):
        end = max(xml.find(b"<", start + _BLOCK), 0) or len(xml)
        places = _FILLED_CELL.findall(xml, start, end)
        names.update(map(itemgetter(0), places))
        height, start = max([height, *map(int, set(map(itemgetter(1), places)))]), end
    return height * max(sum((letter - 64) * 26**power for power, letter in enumerate(name[::-1])) for name in names)
