"""What a round of comparisons shows beyond win rates: strengths, and any lean towards one side."""

import json

import numpy as np
import pandas as pd

from evalcore.protocols.base import Finding
from evalcore.protocols.resampling import units
from evalcore.protocols.settings import Settings
from evalcore.stats import bradley_terry
from evalcore.stats.bootstrap import APPROXIMATE_BELOW, FEWEST_UNITS
from evalcore.stats.permutation import holm
from evalcore.stats.ranking import linked_groups
from evalcore.stats.sums import ALPHA

_POSITIONS = {"first": 1, "second": 2}


def implied_pairs(parts: pd.DataFrame) -> pd.DataFrame:
    """One row for each two outputs on a screen: a model's part, its `opponent`, and the `points` that it took.

    A screen of k outputs gives each pair the `weight` 1 / (k - 1), so an output counts once however many it met.
    """
    details = {detail: json.loads(detail) for detail in parts["detail"].unique()}
    positions = {key: one.get("position") or _POSITIONS.get(one.get("side")) for key, one in details.items()}
    own = parts[["assignment_id", "dataset_id", "document", "segment_id", "evaluator", "model", "numerator"]].assign(
        position=parts["detail"].map(positions).astype(float),
        weight=parts["detail"].map({key: 1 / (one.get("among", 2) - 1) for key, one in details.items()}),
        code=parts["model"].factorize(sort=True)[0],
    )
    # One answer counts for every pair of models that gave those texts, each of which has a task of its own.
    own["screen"] = parts.groupby(["assignment_id", "task_id"]).ngroup()
    own["last"] = own.groupby("screen")["position"].transform("max")
    rivals = own[["screen", "model", "numerator", "position", "code"]]
    pairs = own.merge(rivals, on="screen", suffixes=("", "_rival")).rename(columns={"model_rival": "opponent"})
    pairs = pairs[pairs["code"] < pairs["code_rival"]].sort_values(["screen", "code", "code_rival"])
    return pairs.assign(points=(1 + np.sign(pairs["numerator"] - pairs["numerator_rival"])) / 2)


def strengths(screens: pd.DataFrame, settings: Settings) -> Finding:
    first, second, models = _numbered(screens)
    compared = np.zeros((len(models), len(models)), dtype=bool)
    compared[first, second] = True
    linked = linked_groups(compared)
    fitted = [_fit(rows, settings) for _, rows in screens.groupby(linked[first])]
    table = pd.concat([table.assign(group=number) for number, (table, _) in enumerate(fitted, 1)], ignore_index=True)
    notes = [
        "Each model's strength, allowing for how strong its opponents were. 0 is average, and a model that leads "
        "another by 1 wins 73% of their comparisons. The range is a 95% interval, for these evaluators."
    ]
    if len(fitted) > 1:
        notes.append(f"The models form {len(fitted)} groups that never met. Compare strengths only within a group.")
    if not all(bounded for _, bounded in fitted):
        notes.append(
            "Some models never lost to the rest, so the true gap may be any amount larger than the one shown, "
            "which assumes one extra tie."
        )
    if table["low"].isna().any():
        notes.append(
            f"An interval takes {FEWEST_UNITS} documents or segments, results that vary, "
            f"and at most {bradley_terry.MOST_MODELS_WITH_INTERVALS} models."
        )
    if (table["low"].notna() & (table["segments"] < APPROXIMATE_BELOW)).any():
        notes.append(f"Intervals from under {APPROXIMATE_BELOW} segments are approximate.")
    shown = table if len(fitted) > 1 else table.drop(columns="group")
    return Finding("bradley_terry", "Strength (Bradley-Terry)", " ".join(notes), shown)


def _numbered(screens: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, pd.Index]:
    codes, models = pd.concat([screens["model"], screens["opponent"]]).factorize(sort=True)
    return codes[: len(screens)], codes[len(screens) :], models


def _fit(screens: pd.DataFrame, settings: Settings) -> tuple[pd.DataFrame, bool]:
    """One linked group's table, and whether its strengths needed no imagined tie."""
    first, second, models = _numbered(screens)
    points = screens["points"].to_numpy(dtype=float)
    unit, strata = units(screens, settings)
    found = bradley_terry.estimate(unit, first, second, points, strata, screens["weight"].to_numpy(dtype=float))
    sides = pd.DataFrame(
        {"model": np.r_[first, second], "opponent": np.r_[second, first], "points": np.r_[points, 1 - points]}
        | {"segment": np.tile(screens["segment_id"], 2), "unit": np.tile(unit, 2)}
    )
    counts = sides.groupby("model").agg(
        segments=("segment", "nunique"), comparisons=("points", "size"), units=("unit", "nunique")
    )
    table = pd.DataFrame({"model": models, "strength": found.score, "low": found.low, "high": found.high}).join(counts)
    table.loc[table.pop("units") < FEWEST_UNITS, ["low", "high"]] = np.nan
    wins = sides.pivot_table("points", "model", "opponent", "sum", fill_value=0).to_numpy()
    return table.sort_values("strength", ascending=False, kind="stable"), bool(bradley_terry.has_maximum(wins))


def position_bias(screens: pd.DataFrame) -> Finding | None:
    """Places are dealt evenly, so without bias the first text beats the last in half of the decided screens."""
    from scipy.stats import binom

    sides = screens[["position", "position_rival"]]
    ends = (sides.min(axis=1) == 1) & (sides.max(axis=1) == screens["last"]) & (screens["last"] > 1)
    screens = screens[ends].drop_duplicates("assignment_id")
    points = screens["points"].where(screens["position"] == 1, 1 - screens["points"])
    chosen = pd.DataFrame({"chose_first": points == 1, "chose_second": points == 0, "ties": points == 0.5})
    each = chosen.groupby(screens["evaluator"]).sum()
    if each.empty:
        return None
    table = pd.concat([each.sum().to_frame("(everyone)").T, each]).rename_axis("evaluator").reset_index()
    decided = (table["chose_first"] + table["chose_second"]).replace(0, np.nan)
    table["percent_first"] = 100 * table["chose_first"] / decided
    table["p"] = np.minimum(1, 2 * binom.cdf(np.minimum(table["chose_first"], table["chose_second"]), decided, 0.5))
    table["p_holm"] = np.r_[table["p"].iloc[0], holm(table["p"].to_numpy()[1:])]
    table["leans"] = np.select([~(table["p_holm"] < ALPHA), table["percent_first"] > 50], ["", "first"], "second")
    verdict = "Some choices lean to one side." if table["leans"].any() else "There is no sign of a lean to either side."
    explanation = (
        f"{verdict} Each model is shown first as often as last, so fair evaluators prefer the first text to the last "
        "about half the time. The p-value is from an exact binomial test, and Holm's adjustment allows for testing "
        "many people."
    )
    return Finding("position_bias", "Does the order of the texts matter?", explanation, table)
