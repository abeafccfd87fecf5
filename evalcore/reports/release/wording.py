"""The gate's findings in plain sentences."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from evalcore.errors import listing
from evalcore.formats import language_names
from evalcore.numbers import counted, decimals, fixed
from evalcore.protocols.base import Measure
from evalcore.reports.release.change import SAME
from evalcore.stats.gate import Outcome
from evalcore.stats.sums import ALPHA

UNFINISHED = (
    "Not all the planned work is done. The changed texts judged so far stand for all of them, and the gate uses a "
    "stricter rule that holds however often you look."
)


def verdict(table: pd.DataFrame, keys: list[str], outcome: Outcome, pair: tuple[str, str], margin: float) -> str:
    (candidate, baseline), deciding = pair, table[table["outcome"] == outcome]
    if table.empty:
        return f"Undecided: no segment has been planned for both {candidate} and {baseline}."
    if (table["note"] == SAME).all():
        return f"Pass: {candidate} gave the same text as {baseline} for every segment."
    if outcome == "pass":
        everywhere = f" for any {' and '.join(key.replace('_', ' ') for key in keys)}" * bool(keys)
        if (table["shown"] == "better").all():
            return f"Pass: {candidate} is better than {baseline}{everywhere.replace(' any ', ' every ', 1)}."
        if (table["shown"][table["whole"]] == "better").any() and not (table["shown"] == "worse").any():
            return f"Pass: {candidate} is better than {baseline}, and no more than {margin:g} worse{everywhere}."
        if len(worse := table[table["shown"] == "worse"]):
            return f"Pass: {candidate} is worse than {baseline}{_place(worse, keys)}, but by no more than {margin:g}."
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


def summary(table: pd.DataFrame, measure: Measure) -> str:
    """The change as a whole, from a table in the measure's own direction."""
    sentences = []
    for row in table[table["whole"] | (len(table) == 1)].to_dict("records"):
        judged = "all" if row["judged"] == row["changed"] else f"{row['judged']:,}" if row["judged"] else "none"
        work = f", and evaluators have compared {judged} of those" * bool(row["changed"])
        sentences.append(f"The text changed in {row['changed']:,} of {counted(row['segments'], 'segment')}{work}.")
        if row["changed"] and np.isfinite(row["change"]):
            figures = [row["change"], row["low"], row["high"]]
            change, low, high = (fixed(figure, decimals(figures), "+") for figure in figures)
            interval = f" (95% CI {low} to {high})" * bool(np.isfinite(row["low"]))
            way = "higher" if measure.higher_is_better else "lower"
            whole = " as a whole" * (len(table) > 1)
            sentences.append(f"{measure.label}{whole} changed by {change}{interval}; {way} is better.")
    return " ".join(sentences)


def remedy(table: pd.DataFrame, keys: list[str], margin: float) -> str:
    """What an undecided gate waits for, from a table of gains."""
    open_rows = table[table["outcome"] == "undecided"]
    if open_rows.empty or (table["outcome"] == "fail").any():
        return ""
    if len(lacking := open_rows[open_rows["low"].isna()]):
        alike = lacking[lacking["note"] == (note := lacking["note"].iloc[-1])]
        return f"There is no interval{_place(alike, keys)}: {note or 'the judgments do not vary'}."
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


def unlike_head_to_head(table: pd.DataFrame, winners: set[str], pair: tuple[str, str], *, is_wmt: bool) -> list[str]:
    """Why the gate shows another winner, or none, from a table of gains. `winners` are those of Head to head."""
    whole = table[table["whole"] | (len(table) == 1)]
    own = {pair[shown == "worse"] for shown in (whole if len(whole) else table)["shown"] if shown}
    if winners != own:
        if is_wmt:
            why = "That uses WMT's rank-sum test, and the gate a paired test."
        elif whole.empty or (len(table) > 1 and not own and (whole["p"] < ALPHA).all()):
            why = "The gate is stricter, because it also allows for testing every slice."
        elif not own and (whole["p"] < ALPHA).all():
            why = (
                "The gate is stricter, because it also allows for rare serious faults that the sample may have missed."
            )
        else:
            why = "That weighs the segments judged for both, and the gate all that were planned, in every dataset."
    elif pair[0] in winners and (table["outcome"] == "fail").any():
        why = "That is over all the texts, and the gate needs every slice to pass."
    else:
        return []
    found = f"{min(winners)} to be the better" if len(winners) == 1 else "no one winner"
    return [f"Head to head shows {found}. {why}"]


def limits(where: Mapping[str, Sequence[str]], lacking: Mapping[str, int], pair: tuple[str, str]) -> list[str]:
    """What the verdict does not cover."""
    filters = "; ".join(f"{key.replace('_', ' ')} {listing(values, 4)}" for key, values in where.items())
    missing = f"{counted(sum(lacking.values()), 'segment')} that {pair[1]} has, in {listing(lacking, 4)}"
    return [
        *[f"This covers only {filters}."] * bool(where),
        *[f"{pair[0]} has no output for {missing}. The gate says nothing about those."] * bool(lacking),
    ]
