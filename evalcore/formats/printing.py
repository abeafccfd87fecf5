"""A table as the command line prints it."""

import json

import pandas as pd
import pyarrow as pa


def as_json(table: pd.DataFrame) -> str:
    # pandas' own `to_json` rounds.
    rows = pa.Table.from_pandas(table, preserve_index=False).to_pylist()
    return json.dumps(rows, ensure_ascii=False, indent=1, default=str) + "\n"


def as_csv(table: pd.DataFrame) -> str:
    return table.to_csv(index=False, lineterminator="\n")


def as_text(table: pd.DataFrame) -> str:
    if table.empty:
        return "No rows.\n"
    return table.to_string(index=False, na_rep="", float_format="{:.3f}".format) + "\n"
