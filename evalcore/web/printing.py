"""A table as it goes into a paper."""

from collections.abc import Mapping

import pandas as pd

from evalcore.web import grid


def printed(table: pd.DataFrame, labels: Mapping[str, str], decimals: int | Mapping[str, int]) -> pd.DataFrame:
    """With the headers and the decimals that `grid.show` gives it."""
    headed = grid.headed(table, labels)
    # Without fixed decimals, a p-value that they would show as zero gets an exponent.
    places = {
        name: count
        for name, count in grid.places_of(table, decimals).items()
        if not (name in grid.P_VALUES and name in table and (table[name] < 10**-count / 2).any())
    }
    headed.attrs = {
        "decimals": {new: places[old] for old, new in zip(table.columns, headed.columns, strict=True) if old in places}
    }
    return headed
