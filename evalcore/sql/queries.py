"""Runs a query in the sandbox, on a copy of the views that it names."""

import json
import re
import subprocess
import sys
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from threading import BoundedSemaphore
from typing import Any

import pandas as pd
import pyarrow as pa

from evalcore.errors import InvalidInput, StorageFailure
from evalcore.sql import sandbox, views
from evalcore.sql.memory import ALLOWED
from evalcore.store.database import Store
from evalcore.store.files import scratch

CHARACTERS = 100_000
LIMITS = (
    f"A query may take {sandbox.SECONDS} seconds and {ALLOWED.memory_mb:,} MB of memory, and return "
    f"{sandbox.ROWS:,} rows or {ALLOWED.result_mb} MB. They run {ALLOWED.at_once} at a time."
)
_turns = BoundedSemaphore(ALLOWED.at_once)


def check_length(query: str) -> None:
    if len(query) > CHARACTERS:
        raise InvalidInput(f"The query is longer than {CHARACTERS:,} characters.")


def sql(store: Store, query: str) -> pd.DataFrame:
    """Run one read-only query over the public views, as they are now. A result is whole or refused, never cut.

    Columns of DuckDB's JSON type hold text, and `attrs["json"]` names them.
    """
    check_length(query)
    if not _turns.acquire(timeout=sandbox.SECONDS):
        raise StorageFailure("The server is still busy with other queries. Try again in a moment.")
    try:
        with scratch(store.path) as folder:
            result = folder / "result.parquet"
            reply = _ask(_job(store, query, folder) | {"result": str(result)})
            return _frame(result, reply["names"], reply["kinds"])
    finally:
        _turns.release()


def _job(store: Store, query: str, folder: Path) -> dict[str, Any]:
    named = views.VIEWS.keys() & set(re.findall(r"\w+", query.lower()))
    columns = {
        view: ", ".join(f'NULL::{kind} AS "{column}"' for _, column, kind in rows.to_numpy())
        for view, rows in views.schema(store).groupby("view")
    }
    limits = {"memory_mb": ALLOWED.memory_mb, "result_mb": ALLOWED.result_mb}
    return {"query": query, "columns": columns, "files": views.export(store, named, folder), **limits}


def _ask(job: dict[str, Any]) -> dict[str, Any]:
    command = [sys.executable, "-P", "-m", sandbox.__name__]
    try:
        done = subprocess.run(command, input=json.dumps(job).encode(), capture_output=True, timeout=sandbox.SECONDS)
    except subprocess.TimeoutExpired:
        raise InvalidInput(sandbox.TOO_SLOW) from None
    if done.returncode:
        raise InvalidInput(f"The query crashed, most likely by needing more than {ALLOWED.memory_mb:,} MB of memory.")
    reply: dict[str, Any] = json.loads(done.stdout)
    if "error" in reply:
        raise InvalidInput(reply["error"])
    return reply


def _frame(result: Path, names: list[str], kinds: list[str]) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(result) as file:
        columns = file.read().columns
    names = _distinct(names)
    series = {}
    for name, values, kind in zip(names, columns, kinds, strict=True):
        try:
            series[name] = _column(values, kind)
        except (ValueError, OverflowError, RecursionError):
            raise InvalidInput(f"'{name}' holds a value that Python cannot. Cast the column to VARCHAR.") from None
    frame = pd.DataFrame(series, copy=False)
    frame.attrs["json"] = [name for name, kind in zip(names, kinds, strict=True) if kind == "json"]
    return frame


def _column(values: pa.ChunkedArray, kind: str) -> "pd.Series[Any]":
    readers: dict[str, Callable[[str], Any]] = {"nested": json.loads, "decimal": _decimal}
    if read := int if kind in ("hugeint", "uhugeint", "bignum") else readers.get(kind):
        cells = [None if cell is None else read(cell) for cell in values.to_pylist()]
        # A sum of integers is a HUGEINT, but nearly always fits an ordinary column.
        if read is json.loads or any(isinstance(c, Decimal) or (isinstance(c, int) and abs(c) >> 63) for c in cells):
            return pd.Series(cells, dtype=object)
        values = pa.chunked_array([cells], pa.int64() if read is int else pa.float64())
    if values.null_count and (pa.types.is_integer(values.type) or pa.types.is_boolean(values.type)):
        return pd.Series(values.to_pandas(types_mapper=pd.ArrowDtype))  # NumPy would turn these into floats
    return pd.Series(values.to_pandas())


def _decimal(digits: str) -> float | Decimal:
    """A float, unless that would change its digits."""
    number, exact = float(digits), Decimal(digits)
    return number if Decimal(repr(number)) == exact else exact


def _distinct(names: list[str]) -> list[str]:
    """A join can give two columns one name, and in JSON the second would replace the first."""
    found: dict[str, None] = {}
    for name in names:
        free, number = name, 0
        while free in found or (number and free in names):
            number += 1
            free = f"{name}_{number}"
        found[free] = None
    return list(found)
