"""What the findings of several protocols need in order to give intervals."""

import pandas as pd

from evalcore.protocols.settings import Settings
from evalcore.stats.sums import Integers


def units(rows: pd.DataFrame, settings: Settings) -> tuple[Integers, Integers]:
    """Each row's resampling unit, numbered from 0, and each unit's dataset."""
    keys = rows[["dataset_id", "segment_id"]]
    if settings.resample == "document":
        # A segment with no document is a document of its own.
        keys = keys.assign(document=rows["document"], segment_id=rows["segment_id"].where(rows["document"].isna()))
    grouped = keys.groupby(list(keys), dropna=False)
    return grouped.ngroup().to_numpy(), grouped["dataset_id"].first().to_numpy()
