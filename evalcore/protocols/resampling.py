"""What findings and agreement need in order to give intervals."""

import pandas as pd

from evalcore.protocols.settings import Settings
from evalcore.stats.sums import Integers, examples
from evalcore.stats.units import resampled


def units(rows: pd.DataFrame, settings: Settings) -> tuple[Integers, Integers]:
    """Each row's resampling unit, numbered from 0, and each unit's dataset."""
    document = rows.groupby(["dataset_id", "document"]).ngroup().fillna(-1).to_numpy(int)
    unit = resampled(settings.resample, rows["segment_id"].to_numpy(int), document)
    return unit, rows["dataset_id"].to_numpy()[examples(unit)]
