"""Excel workbooks."""

import re
import zipfile
import zlib
from functools import partial
from io import BytesIO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from evalcore.errors import InvalidInput, listing
from evalcore.formats import columns, limits
from evalcore.formats.grid import Grid
from evalcore.formats.table import as_cell

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]+)(\d+)"[^<>]*(?<!/)>')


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
    rows = [[as_cell(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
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
            height, last = 0, b""
            for cell in _FILLED_CELL.finditer(archive.read(name)):
                height, last = max(height, int(cell[2][:12])), max(last, cell[1][:4].rjust(4))
            width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(last.strip())))
            limits.check(height * width, limits.CELLS, "cells in a sheet, counting empty ones")
