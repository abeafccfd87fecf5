"""The time that editing a model's output saves against translating from scratch."""

import numpy as np
import pandas as pd

from evalcore.protocols.base import Finding
from evalcore.protocols.resampling import units
from evalcore.protocols.settings import Settings
from evalcore.stats.bootstrap import APPROXIMATE_BELOW, FEWEST_UNITS, bca


def time_saved(parts: pd.DataFrame, settings: Settings) -> Finding | None:
    """On the segments done both ways, so that a model is not credited with having had the easy ones."""
    timed = parts[parts["measure"] == "seconds"]
    scratch = timed[timed["model"].isna()].groupby("segment_id")["numerator"].mean()
    edited = timed[timed["model"].notna() & timed["segment_id"].isin(scratch.index)]
    if edited.empty:
        return None
    rows = edited.groupby(["model", "segment_id"], as_index=False).agg(
        dataset_id=("dataset_id", "first"), document=("document", "first"),
        editing=("numerator", "mean"), words=("denominator", "first"),
    )  # fmt: skip
    rows["scratch"] = rows["segment_id"].map(scratch)
    totals = rows.groupby("model")[["editing", "scratch", "words"]].sum()
    unit, strata = units(rows, settings)
    sums = np.zeros((len(strata), len(totals), 2))
    saving = np.c_[100 * (rows["scratch"] - rows["editing"]), rows["scratch"]]
    np.add.at(sums, (unit, totals.index.get_indexer(pd.Index(rows["model"]))), saving)
    saved = bca(sums, strata=strata)
    table = pd.DataFrame(
        {
            "percent_saved": saved.score,
            "low": saved.low,
            "high": saved.high,
            "seconds_per_word_editing": totals["editing"] / totals["words"],
            "seconds_per_word_from_scratch": totals["scratch"] / totals["words"],
            "segments": rows.groupby("model").size(),
        }
    )
    explanation = (
        "How much less time it took to edit a model's output than to translate the same segments from scratch. "
        f"Below 0, editing was slower. The range is a 95% interval for these translators; it takes "
        f"{FEWEST_UNITS} documents or segments, and is approximate under {APPROXIMATE_BELOW}."
    )
    if _unevenly_shared(timed):
        explanation += " Not everyone worked in every way, so differences in people's speed are mixed into this."
    ranked = table.sort_values("percent_saved", ascending=False, kind="stable").reset_index()
    return Finding("time_saved", "Time saved", explanation, ranked)


def _unevenly_shared(timed: pd.DataFrame) -> bool:
    return timed.groupby("model", dropna=False)["evaluator"].nunique().min() < timed["evaluator"].nunique()
