"""Frames on the wire: rows of plain JSON for any client, or Arrow, which is much faster and keeps every type."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

Json = dict[str, Any]
Convert = Callable[[Any], Any]
_COMPRESSED_FROM_ROWS = 200


def pack(frame: pd.DataFrame, encode: Convert, attach: Callable[[memoryview], Json] | None) -> Json:
    """`unpack` must read the fields in the order in which they are encoded here."""
    if attach is None:
        flat = frame if frame.index.names == [None] else frame.reset_index(allow_duplicates=True)
        return {
            "columns": encode(list(flat.columns)),
            "types": [str(dtype) for dtype in flat.dtypes],
            "rows": [list(row) for row in zip(*(_plain(column, encode) for _, column in flat.items()), strict=True)],
            "attrs": encode(frame.attrs),
        }
    return {
        "values": _pack_columns(frame, encode, attach),
        "columns": _pack_labels(frame.columns, encode, attach),
        "index": _pack_labels(frame.index, encode, attach),
        "attrs": encode(frame.attrs),
    }


def unpack(packed: Json, decode: Convert) -> pd.DataFrame:
    if "rows" in packed:
        frame = pd.DataFrame(decode(packed["rows"]), columns=decode(packed["columns"]))
    else:
        frame = _unpack_columns(packed["values"], decode)
        columns, index = _unpack_labels(packed["columns"], decode), _unpack_labels(packed["index"], decode)
        frame = frame.set_axis(index) if len(columns) else pd.DataFrame(index=index)
        frame.columns = columns
    frame.attrs = decode(packed.get("attrs", {}))
    return frame


def _plain(column: "pd.Series[Any]", encode: Convert) -> list[Any]:
    """Missing cells are null, and times are ISO 8601."""
    if column.dtype.kind in "mM":
        return list(json.loads(column.to_json(orient="records", date_format="iso", date_unit="us")))
    cells = column.astype(object).where(column.notna(), None)
    return [encode(cell.tolist() if isinstance(cell, np.ndarray) else cell) for cell in cells]


def _pack_columns(frame: pd.DataFrame, encode: Convert, attach: Callable[[memoryview], Json]) -> Json:
    """Arrow takes the typed columns and the texts. It would change lists, dicts and mixtures, so those go as JSON."""
    typed, texts, cells = {}, [], {}
    for place, (_, column) in enumerate(frame.items()):
        if column.dtype != object:
            typed[str(place)] = column.array
        elif (array := _as_text(column)) is not None:
            typed[str(place)] = pd.arrays.ArrowExtensionArray(array)
            texts.append(str(place))
        else:
            cells[str(place)] = encode(column.tolist())
    table = pa.Table.from_pandas(pd.DataFrame(typed, copy=False), preserve_index=False, nthreads=1)
    options = pa.ipc.IpcWriteOptions(compression="zstd" if len(table) >= _COMPRESSED_FROM_ROWS else None)
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        if len(table) or not table.num_columns:
            writer.write_table(table)
        else:  # an empty table is written without a batch, and only a batch carries a column's categories
            writer.write_batch(pa.record_batch([each.combine_chunks() for each in table.columns], schema=table.schema))
    return {"cells": cells, "texts": texts, "arrow": attach(memoryview(sink.getvalue()))}


def _as_text(column: "pd.Series[Any]") -> Any:
    if not set(map(type, column.to_numpy())) <= {str, type(None)}:
        return None
    try:
        return pa.array(column.to_numpy(), pa.large_string())
    except UnicodeError:  # half of a surrogate pair
        return None


def _unpack_columns(packed: Json, decode: Convert) -> pd.DataFrame:
    columns = {int(place): pd.Series(decode(cells), dtype=object) for place, cells in packed["cells"].items()}
    table = pa.ipc.open_stream(decode(packed["arrow"])).read_all()
    table.validate(full=True)  # Arrow otherwise trusts the offsets that it is sent
    for place in packed["texts"]:
        columns[int(place)] = pd.Series(table[place].to_numpy(), dtype=object)
    # Arrow's own buffers are read-only, and a caller may well change a cell.
    typed = table.drop_columns(packed["texts"]).to_pandas(use_threads=False)
    columns |= {int(place): column.copy() for place, column in typed.items()}
    return pd.DataFrame({place: columns[place] for place in range(len(columns))}, copy=False)


def _pack_labels(labels: "pd.Index[Any]", encode: Convert, attach: Callable[[memoryview], Json]) -> Json:
    names = encode(list(labels.names))
    if isinstance(labels, pd.RangeIndex):
        return {"names": names, "range": [labels.start, labels.stop, labels.step]}
    if not isinstance(labels, pd.MultiIndex) and labels.dtype == "str" and not labels.hasnans:
        return {"names": names, "labels": labels.tolist()}
    levels = [labels.get_level_values(level) for level in range(labels.nlevels)]
    table = pd.DataFrame({place: pd.Series(level, dtype=level.dtype) for place, level in enumerate(levels)})
    return {"names": names, "levels": _pack_columns(table, encode, attach)}


def _unpack_labels(packed: Json, decode: Convert) -> "pd.Index[Any]":
    names = decode(packed["names"])
    if "range" in packed:
        return pd.RangeIndex.from_range(range(*packed["range"]), name=names[0])
    if "labels" in packed:
        return pd.Index(packed["labels"], dtype="str", name=names[0])
    levels = _unpack_columns(packed["levels"], decode)
    if len(names) > 1:
        return pd.MultiIndex.from_frame(levels, names=names)
    labels: pd.Index[Any] = pd.Index(levels[0], dtype=levels[0].dtype)
    return labels.set_names(names)
