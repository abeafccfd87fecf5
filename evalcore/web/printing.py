"""A table as it goes into a paper."""

from collections.abc import Mapping

import pandas as pd

from evalcore.web import grid


def printed(table: pd.DataFrame, labels: Mapping[str, str], decimals: int | Mapping[str, int]) -> pd.DataFrame:
    """With the headers and the decimals that `grid.show` gives it."""
    headed = grid.headed(table, labels)
    places = grid.places_of(table, decimals)
    headed.attrs = {
        "decimals": {new: places[old] for old, new in zip(table.columns, headed.columns, strict=True) if old in places}
    }
    return headed
