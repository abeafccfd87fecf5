"""The gate's findings in plain sentences."""

import numpy as np
import pandas as pd

from evalcore.errors import listing
from evalcore.formats import language_names
from evalcore.numbers import counted, decimals, fixed
from evalcore.protocols.base import Measure
from evalcore.stats.gate import Outcome

UNFINISHED = (
    "Not all the planned work is done. The changed texts judged so far stand for all of them, and the gate uses a "
    "stricter rule that holds however often you look."
)


def verdict(table: pd.DataFrame, keys: list[str], outcome: Outcome, pair: tuple[str, str], margin: float) -> str:
    (candidate, baseline), deciding = pair, table[table["outcome"] == outcome]
    if table.empty:
        return f"Undecided: no segment has been planned for both {candidate} and {baseline}."
    if outcome == "pass" and not table["changed"].any():
        return f"Pass: {candidate} gave the same text as {baseline} for every segment."
    if outcome == "pass":
        everywhere = f" for any {' and '.join(key.replace('_', ' ') for key in keys)}" * bool(keys)
        if (table["shown"] == "better").all():
            return f"Pass: {candidate} is better than {baseline}{everywhere.replace(' any ', ' every ', 1)}."
        if (table["shown"][table["whole"]] == "better").any():
            return f"Pass: {candidate} is better than {baseline}, and no more than {margin:g} worse{everywhere}."
        return f"Pass: {candidate} is no more than {margin:g} worse than {baseline}{everywhere}."
    place = _place(deciding, keys)
    if outcome == "fail":
        surely = "by" if (deciding["high"] < -margin).all() else "perhaps by"
        return f"Fail: {candidate} is worse than {baseline}{place}, {surely} more than the margin of {margin:g}."
    return (
        f"Undecided: {candidate} has been shown neither to be worse than {baseline} nor within {margin:g} of it{place}."
    )


def _place(rows: pd.DataFrame, keys: list[str]) -> str:
    slices = rows[~rows["whole"]][keys]
    if "language" in keys:
        slices = slices.assign(language=slices["language"].map(language_names.label))
    names = [" · ".join(values) for values in slices.itertuples(index=False)] if keys else []
    return f" in {listing(names, 4)}" if names else ""


def summary(table: pd.DataFrame, measure: Measure, margin: float) -> str:
    """The change as a whole, and what an undecided gate waits for."""
    sentences = []
    for row in table[table["whole"] | (len(table) == 1)].to_dict("records"):
        judged = "all" if row["judged"] == row["changed"] else f"{row['judged']:,}"
        work = f", and {judged} of those have been judged" * bool(row["changed"])
        sentences.append(f"The text changed in {row['changed']:,} of {counted(row['segments'], 'segment')}{work}.")
        if row["changed"] and np.isfinite(row["change"]):
            figures = [row["change"], row["low"], row["high"]]
            change, low, high = (fixed(figure, decimals(figures), "+") for figure in figures)
            interval = f" (95% CI {low} to {high})" * bool(np.isfinite(row["low"]))
            way = "higher" if measure.higher_is_better else "lower"
            sentences.append(f"{measure.label} changed by {change}{interval}; {way} is better.")
    return " ".join([*sentences, _remedy(table[table["outcome"] == "undecided"], margin, table)]).strip()


def _remedy(open_rows: pd.DataFrame, margin: float, table: pd.DataFrame) -> str:
    if open_rows.empty or (table["outcome"] == "fail").any():
        return ""
    if len(lacking := open_rows[open_rows["low"].isna()]):
        return f"There is no interval where the note is “{lacking['note'].iloc[0]}”."
    if (open_rows["judged"] < open_rows["changed"]).any():
        return "The remaining judgments may settle it."
    # An interval narrows with the root of the count, and is settled by clearing either the margin or zero.
    gain, low, high = (open_rows[name].to_numpy(np.float64) for name in ("gain", "low", "high"))
    with np.errstate(divide="ignore", invalid="ignore"):
        to_pass = np.where(gain > -margin, (gain - low) / (gain + margin), np.inf)
        times = np.minimum(to_pass, np.where(gain < 0, (high - gain) / -gain, np.inf)).max() ** 2
    if not times < 100:
        return "It would take a far larger sample, or a wider margin, to settle it."
    return f"If the present gap holds, about {max(1.2, times):.2g} times as many segments would settle it."


def hidden_losses(by_language: pd.DataFrame, pair: tuple[str, str]) -> list[str]:
    """A pass as a whole can hide a language that got worse."""
    failing = by_language[(by_language["outcome"] == "fail") & ~by_language["whole"]]
    mend = "This gate is on the whole. One by language would fail."
    return [f"{pair[0]} is worse than {pair[1]}{_place(failing, ['language'])}. {mend}"] * bool(len(failing))
