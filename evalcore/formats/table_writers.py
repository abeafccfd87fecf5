"""Any table as a file. Text stays text: no cell becomes a formula, markup or a LaTeX command."""

import datetime as dt
import json
import math
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evalcore import numbers
from evalcore.errors import InvalidInput, listing
from evalcore.formats import latex

SHEET_ROWS, _SHEET_TEXT = 1_048_575, 32_767
_BATCH = 10_000  # rows
# An apostrophe keeps a spreadsheet from running these. Text that looks guarded gets another, so it can be undone.
_FORMULA = re.compile(r"(?![-+]?\d+\.?\d*\Z)'*(?:[\t\r]|\s*[-=+@])")
# Where Excel splits at semicolons or tabs, an unquoted one would start a new cell.
_NEEDS_QUOTES = re.compile('[",;\t\r\n]')


def plain(value: Any) -> Any:
    """A cell as a value that JSON has, or a time. Whatever is missing or not finite is None."""
    if type(value) in (str, int, bool) or value is None:
        return value
    if value is pd.NA or value is pd.NaT or value is np.ma.masked:
        return None
    if isinstance(value, float | np.floating):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, np.integer | np.bool_):
        return value.item()
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(inner) for inner in value]
    if isinstance(value, dict):
        return {str(key): plain(inner) for key, inner in value.items()}
    return value if isinstance(value, dt.date) else str(value)


def rows(table: pd.DataFrame) -> Iterator[list[Any]]:
    for start in range(0, len(table), _BATCH):
        columns = (map(plain, column.tolist()) for _, column in table.iloc[start : start + _BATCH].items())
        yield from map(list, zip(*columns, strict=True))


def with_header(table: pd.DataFrame) -> Iterator[list[Any]]:
    return chain([list(map(str, table.columns))], rows(table))


def objects(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    names = list(map(str, table.columns))
    return (dict(zip(names, row, strict=True)) for row in rows(table))


def to_json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent, default=lambda moment: moment.isoformat())


def exact(value: Any) -> str:
    if isinstance(value, bool | list | dict):
        return to_json(value)
    return "" if value is None else str(value)


def rounded(value: Any) -> str:
    """For people: three decimals, but never a small number shown as zero."""
    if isinstance(value, float):
        return f"{value:.1e}" if 0 < abs(value) < 0.0005 else numbers.fixed(value, 3)
    if isinstance(value, dt.datetime):
        return value.isoformat(" ", "seconds")
    return ", ".join(map(rounded, value)) if isinstance(value, list) else exact(value)


def numeric(table: pd.DataFrame) -> list[bool]:
    return [kind.kind in "iuf" for kind in table.dtypes]


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def csv_text(table: pd.DataFrame) -> str:
    return b"".join(_csv(table)).decode()


def _csv(table: pd.DataFrame) -> Iterator[bytes]:
    yield (b",".join(_csv_cell(str(name)) for name in table.columns) or b'""') + b"\n"
    for cells in zip(*(_csv_column(column) for _, column in table.items()), strict=True):
        lines = map(b",".join, zip(*cells, strict=True)) if len(cells) > 1 else (cell or b'""' for cell in cells[0])
        yield b"\n".join(chain(lines, [b""]))


def _csv_column(column: pd.Series) -> Iterator[list[bytes]]:
    """A batch of cells at a time. A name or text that comes again is worked out once."""
    if is_categorical := isinstance(column.dtype, pd.CategoricalDtype):
        known = np.array([*map(_csv_cell, column.cat.categories.tolist()), b""], object)
        column = column.cat.codes
    for start in range(0, len(column), _BATCH):
        part = column.iloc[start : start + _BATCH]
        if is_categorical:
            yield known[part].tolist()
        elif part.dtype in (np.int64, np.float64, "datetime64[us]") and np.isfinite(part.to_numpy()).all():
            yield "\n".join(map(str, part.to_numpy().tolist())).encode().split(b"\n")
        else:
            values = part.tolist()
            places = list(map(id, values))
            cells = {place: _csv_cell(value) for place, value in dict(zip(places, values, strict=True)).items()}
            yield list(map(cells.__getitem__, places))


def _csv_cell(value: Any) -> bytes:
    value = plain(value)
    text = "'" + value if isinstance(value, str) and _FORMULA.match(value) else exact(value)
    return ('"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text).encode()


def _jsonl(table: pd.DataFrame) -> Iterator[bytes]:
    for start in range(0, len(table), _BATCH):
        yield "".join(to_json(row) + "\n" for row in objects(table.iloc[start : start + _BATCH])).encode()


def _parquet(table: pd.DataFrame) -> bytes:
    import pyarrow as pa

    if table.columns.has_duplicates:
        raise InvalidInput("Two columns have the same name, which Parquet cannot hold.")
    # Without Arrow's own schema, a categorical column is read back as plain text.
    schema = "category" not in list(map(str, table.dtypes))
    try:
        return table.rename(columns=str).to_parquet(index=False, store_schema=schema)
    except pa.ArrowException:  # a column of mixed kinds
        mixed = {name: table[name].map(plain).map(exact) for name in table if table[name].dtype == object}
        texts = pd.DataFrame({str(name): mixed.get(name, table[name]) for name in table})
        return texts.to_parquet(index=False, store_schema=schema)


def _xlsx(table: pd.DataFrame) -> bytes:
    import xlsxwriter

    if len(table) > SHEET_ROWS:
        raise InvalidInput(f"Excel holds {SHEET_ROWS:,} rows, and this table has {len(table):,}. Choose CSV.")
    file = BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "remove_timezone": True}) as book:
        sheet = book.add_worksheet()
        bold, moment = book.add_format({"bold": True}), book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, max(0, len(table.columns) - 1), 18)
        for number, row in enumerate(with_header(table)):
            for place, value in enumerate(row):
                if type(value) is float or (type(value) is int and abs(value) < 10**15):
                    sheet.write_number(number, place, value)
                elif isinstance(value, dt.date):
                    sheet.write_datetime(number, place, value, moment)
                elif len(text := exact(value)) > _SHEET_TEXT:
                    raise InvalidInput(f"Row {number} has a text too long for a cell of Excel. Choose CSV.")
                elif text.startswith("<r>") and text.endswith("</r>"):  # the library would take it for its own XML
                    sheet.write_rich_string(number, place, text[:1], bold, text[1:2], text[2:])
                elif text:
                    sheet.write_string(number, place, text, None if number else bold)
    return file.getvalue()


def _typeset(table: pd.DataFrame, escape: Callable[[str], str], minus: str = "-") -> list[list[str]]:
    """`attrs["decimals"]` may give the places of some columns, by name."""
    decimals = [table.attrs.get("decimals", {}).get(name) for name in table.columns]

    def cell(value: Any, places: int | None) -> str:
        if not isinstance(value, int | float):
            return escape(" ".join(rounded(value).split()))
        shown = numbers.fixed(value, places) if isinstance(value, float) and places is not None else rounded(value)
        return minus + shown[1:] if shown.startswith("-") else shown

    return [list(map(cell, row, decimals)) for row in with_header(table)]


def _markdown(table: pd.DataFrame) -> bytes:
    """`attrs["preface"]` may give paragraphs to stand above the table."""
    escape = partial(re.compile(r"[\\`*_\[\]<>|~&$!]").sub, r"\\\g<0>")
    preface = "".join(f"{escape(' '.join(text.split()))}\n\n" for text in table.attrs.get("preface", ()))
    header, *body = _typeset(table, escape)
    rule = ["---:" if right else "---" for right in numeric(table)]
    return (preface + "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *body))).encode()


def _latex(table: pd.DataFrame) -> bytes:
    header, *body = (" & ".join(row) + r" \\" for row in _typeset(table, latex.escape, "$-$"))
    alignment = "".join("r" if right else "l" for right in numeric(table))
    opening = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule"]
    source = "\n".join([*opening, header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""])
    return f"{latex.requirements(source)}\n{source}".encode()


class Format(NamedTuple):
    label: str
    suffix: str
    pieces: Callable[[pd.DataFrame], Iterable[bytes]]


FORMATS = {
    "xlsx": Format("Excel", ".xlsx", lambda table: [_xlsx(table)]),
    # Without the byte-order mark, Excel garbles every letter outside ASCII.
    "csv": Format("CSV", ".csv", lambda table: chain([BOM_UTF8], _csv(table))),
    "jsonl": Format("JSON Lines", ".jsonl", _jsonl),
    "parquet": Format("Parquet", ".parquet", lambda table: [_parquet(table)]),
    "latex": Format("LaTeX", ".tex", lambda table: [_latex(table)]),
    "markdown": Format("Markdown", ".md", lambda table: [_markdown(table)]),
}


def write(table: pd.DataFrame, format: str) -> bytes:
    if format not in FORMATS:
        raise InvalidInput(f"There is no table format '{format}'. Choose from: {listing(FORMATS)}.")
    return joined(FORMATS[format].pieces(table))


def joined(pieces: Iterable[bytes]) -> bytes:
    """Without holding the pieces and the whole at once."""
    file = BytesIO()
    file.writelines(pieces)
    return file.getvalue()


def file_name(name: str) -> str:
    """A user's name for something, as any system can save it."""
    safe = re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*]+', "-", name)
    stem, ending = re.split(r"(?=\.[a-z]{1,8}$)|$", safe, maxsplit=1)
    # File systems allow 255 bytes, not characters, and an Amharic letter takes three.
    return (stem.encode(errors="replace")[:200].decode(errors="ignore").strip(". ") or "table") + ending


def format_of(path: Path) -> str:
    for name, format in FORMATS.items():
        if path.suffix.lower() == format.suffix:
            return name
    endings = listing(format.suffix for format in FORMATS.values())
    raise InvalidInput(f"The ending of '{path.name}' names no format. Use one of: {endings}.")
