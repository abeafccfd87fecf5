"""The checks on one evaluator at a time. Each takes `judgment_scores` and gives a frame indexed by evaluator."""

import numpy as np
import pandas as pd

from evalcore.stats.sums import combine, examples, sum_by

_OUTPUT = ["evaluator", "segment_id", "model"]


def against_others(scores: pd.DataFrame, better: int) -> pd.DataFrame:
    """Harshness and correlation, against the mean of the others who judged the same items.

    `better` is 1 if a higher score is better, else -1, so that positive harshness always means stricter.
    """
    tests = scores.loc[scores["purpose"] == "test", ["evaluator", "item_id", "score", "counted"]]
    people = tests["evaluator"].cat.categories
    who, item = tests["evaluator"].cat.codes.to_numpy(np.int64), combine(tests["item_id"].to_numpy())
    pair = combine(item, who)  # an evaluator's judgments of one item count as one
    rows = examples(pair)
    who, item, score = who[rows], item[rows], sum_by(pair, tests["score"].to_numpy()) / np.bincount(pair)
    counted = (sum_by(pair, tests["counted"].to_numpy()) > 0).astype(float)
    total, number = (sum_by(item, values)[item] - values for values in (score * counted, counted))
    met = number > 0
    who, score, others = who[met], score[met], total[met] / number[met]
    shared = np.bincount(who, minlength=len(people))
    own, theirs = (sum_by(who, values, len(people)) / np.maximum(1, shared) for values in (score, others))
    x, y = score - own[who], others - theirs[who]
    xy, xx, yy = (sum_by(who, values, len(people)) for values in (x * y, x * x, y * y))
    spread = np.sqrt(xx * yy)
    correlation = xy / np.where(spread > 1e-9, spread, np.nan)
    table = pd.DataFrame({"shared": shared, "harshness": better * (theirs - own), "correlation": correlation}, people)
    return table[shared > 0]


def _against_originals(scores: pd.DataFrame, control: str) -> pd.DataFrame:
    beside = scores["control"] == "intact"  # in a comparison, the original is on the copy's own screen
    compared = control == "damaged" and beside.any()
    rows, keys = (beside, ["assignment_id", "model"]) if compared else (scores["purpose"] == "test", _OUTPUT)
    copies = scores[scores["control"] == control]
    originals = scores[rows & (len(copies) > 0)].groupby(keys)["score"].mean().rename("original")
    pairs = copies.merge(originals.reset_index(), on=keys)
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
