"""An audit's figures as the page and the command show them."""

import pandas as pd

from evalcore.judges.audit.figures import ALL_ERRORS
from evalcore.numbers import fixed
from evalcore.stats.concordance import LARGEST_PANEL

_HEADINGS = {
    "judge": "Judge and a person", "people": "Two people", "difference": "Difference, same outputs",
    "people_penalty": "People's penalty", "judge_penalty": "Judge's penalty",
}  # fmt: skip
_NAMES = {
    "panel": f"One of its judgments is worth this many of a person's (at most {LARGEST_PANEL} is shown)",
    "score": "Gain as a control variate, for a model's score (times the judgments)",
    "comparison": "Gain as a control variate, for comparing models (times the judgments)",
    "length_judge": "Length: correlation with the judge's score",
    "length_people": "Length: correlation with people's score",
    "length_difference": "Length: the judge's leaning beyond people's",
    "first_judge": "Position: win rate of the first output, with the judge (%)",
    "swayed": "Position: pairs whose answer changes with the order (%)",
    "first_people": "Position: win rate of the first output, with people (%)",
}


def _cells(rows: pd.DataFrame) -> list[str]:
    return [
        "" if pd.isna(value) else fixed(value, 2) + ("" if pd.isna(low) else f" ({fixed(low, 2)} to {fixed(high, 2)})")
        for value, low, high in zip(rows["value"], rows["low"], rows["high"], strict=True)
    ]


def agreement(table: pd.DataFrame, *, by_type: bool) -> pd.DataFrame:
    """A row for each language, or for each language and error type."""
    rows = table[(table["topic"] == "agreement") & ((table["subject"] != ALL_ERRORS) == by_type)]
    keys = ["language", "subject"]
    cells = rows.assign(cell=_cells(rows)).set_index([*keys, "figure"])["cell"].unstack(fill_value="")
    wide = rows[rows["figure"] == "judge"][[*keys, "outputs"]].join(cells, on=keys)
    shown = ["language", *["subject"] * by_type, *(name for name in _HEADINGS if name in wide), "outputs"]
    names = {"language": "Language", "subject": "Error type", "outputs": "Outputs"} | _HEADINGS
    return wide[shown].rename(columns=names).reset_index(drop=True)


def listed(table: pd.DataFrame, topic: str) -> pd.DataFrame:
    """The figures of "worth" or "bias", each under its name."""
    rows = table[table["topic"] == topic]
    names = [
        _NAMES.get(name, f"Model: {subject}") for name, subject in zip(rows["figure"], rows["subject"], strict=True)
    ]
    return pd.DataFrame({"Language": rows["language"].tolist(), "Figure": names, "Value (95% CI)": _cells(rows)})
