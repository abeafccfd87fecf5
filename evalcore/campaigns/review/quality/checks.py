"""The checks on one evaluator at a time. Each takes `judgment_scores` and gives a frame indexed by evaluator."""

import numpy as np
import pandas as pd

_OUTPUT = ["evaluator", "segment_id", "model"]


def against_others(scores: pd.DataFrame, better: int) -> pd.DataFrame:
    """Harshness and correlation, against the mean of the others who judged the same items.

    `better` is 1 if a higher score is better, else -1, so that positive harshness always means stricter.
    """
    own = (
        scores[scores["purpose"] == "test"]
        .groupby(["evaluator", "item_id"], as_index=False)
        .agg(score=("score", "mean"), counted=("counted", "max"))
    )
    counted = own["counted"].astype(float)
    total = (own["score"] * counted).groupby(own["item_id"]).transform("sum") - own["score"] * counted
    number = counted.groupby(own["item_id"]).transform("sum") - counted
    own = own.assign(others=total / number.where(number > 0)).dropna(subset="others")
    by = own.groupby("evaluator")
    x, y = (own[column] - by[column].transform("mean") for column in ("score", "others"))
    sums = pd.DataFrame({"xy": x * y, "xx": x * x, "yy": y * y}).groupby(own["evaluator"]).sum()
    spread = (sums["xx"] * sums["yy"]) ** 0.5
    return pd.DataFrame(
        {
            "shared": by.size(),
            "harshness": better * (by["others"].mean() - by["score"].mean()),
            "correlation": sums["xy"] / spread.where(spread > 1e-9),
        }
    )


def _against_originals(scores: pd.DataFrame, control: str) -> pd.DataFrame:
    beside = scores["control"] == "intact"  # in a comparison, the original is on the copy's own screen
    compared = control == "damaged" and beside.any()
    rows, keys = (beside, ["assignment_id", "model"]) if compared else (scores["purpose"] == "test", _OUTPUT)
    originals = scores[rows].groupby(keys)["score"].mean().rename("original")
    pairs = scores[scores["control"] == control].merge(originals.reset_index(), on=keys)
    return pairs.assign(change=pairs["score"] - pairs["original"])


def damage_test(scores: pd.DataFrame, better: int) -> pd.DataFrame:
    """WMT's one-sided paired t-test that damaged copies are rated worse than their originals."""
    from scipy.special import stdtr

    by = _against_originals(scores, "damaged").groupby("evaluator")["change"]
    pairs, mean = by.size(), better * by.mean()
    with np.errstate(divide="ignore", invalid="ignore"):
        t = (mean / by.sem()).where(mean != 0, 0.0)
    return pd.DataFrame({"damaged_pairs": pairs, "damage_drop": -mean, "damage_p": stdtr(pairs - 1, t)})


def self_consistency(scores: pd.DataFrame) -> pd.DataFrame:
    """The mean distance between two showings of the same item: repeats, and calibration across series."""
    repeats = _against_originals(scores, "repeat")
    shown = scores[scores["purpose"] == "calibration"]
    again = shown.assign(change=shown.groupby(["evaluator", "item_id"])["score"].diff())
    changes = pd.concat([repeats[["evaluator", "change"]], again[["evaluator", "change"]]]).dropna()
    by = changes["change"].abs().groupby(changes["evaluator"].to_numpy())
    return pd.DataFrame({"repeats": by.size(), "repeat_distance": by.mean()})


def calibration(scores: pd.DataFrame) -> pd.DataFrame:
    """`distance` is the mean absolute miss; `drift` is the later showing minus the earlier."""
    shown = scores[scores["purpose"] == "calibration"]
    shown = shown.assign(
        distance=(shown["score"] - shown["expected"]).abs(),
        drift=shown.groupby(["evaluator", "item_id"])["score"].diff(),
    )
    return (
        shown.rename(columns={"score": "mean"}).groupby("evaluator")[["mean", "expected", "distance", "drift"]].mean()
    )
