"""Parquet files."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from evalcore.errors import InvalidInput
from evalcore.formats import limits, table
from evalcore.formats.coded import TEXT, Column, Growing
from evalcore.formats.content import Content


def read(content: Content) -> table.Table:
    with content.opened() as stream:
        try:
            file = pq.ParquetFile(stream)
            table.check_size(file.metadata.num_rows, file.metadata.num_columns)
            growing, size, rows = [Growing() for _ in file.schema_arrow.names], 0, 0
            for batch in file.iter_batches(1000, use_threads=False):
                size, rows = size + batch.nbytes, rows + len(batch)
                limits.check(size, limits.BYTES, "bytes once unpacked")
                batch.validate(full=True)
                for column, values in zip(growing, batch.columns, strict=True):
                    column.add(_column(values))
        except (pa.ArrowException, OSError):
            raise InvalidInput("The Parquet file is damaged or cut short. Copy it again.") from None
    header = table.header_of(file.schema_arrow.names)
    return table.Table(dict(zip(header, map(Growing.whole, growing), strict=True)), np.arange(1, rows + 1))


def _column(values: pa.Array) -> Column:
    if values.type in (pa.string(), TEXT):
        return Column.of_texts(values.cast(TEXT))
    cells = list(map(table.as_cell, values.to_pylist()))
    is_nested = not {list, dict}.isdisjoint(map(type, cells))
    return Column.of(cells) if is_nested else Column.of_texts(pa.array(cells, TEXT))
