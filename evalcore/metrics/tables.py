"""The metrics' results laid out for reading, on the page and in the report alike."""

from typing import Any

import pandas as pd

from evalcore.numbers import fixed

ABOUT_AGREEMENT = (
    "Pairwise accuracy is how often the metric puts two models in the same order as people do, where chance gives 50%. "
    "Pearson, Spearman and Kendall are correlations: 1 is full agreement, 0 is none and -1 is the opposite order, "
    "whichever way each score runs. Brackets hold 95% confidence intervals. A correlation needs at least three models, "
    "and its interval at least five."
)
ACCURACY = "Pairwise accuracy (%)"
_STATISTICS = {"pairwise_accuracy": ACCURACY, "pearson": "Pearson", "spearman": "Spearman", "kendall": "Kendall"}


def places(scores: pd.DataFrame) -> int:
    """The decimals of a table of metric scores. An imported metric often runs from 0 to 1."""
    return 4 if (scores["signature"] == "imported").any() else 2


def agreement_table(correlations: pd.DataFrame, labels: "pd.Series[str]") -> pd.DataFrame:
    """One language, measure and level of `metric_correlations`, with a row for each metric."""
    rows = []
    for metric, found in correlations.groupby("metric", sort=False):
        cells = {row["statistic"]: _with_interval(row) for row in found.to_dict("records")}
        counted = {"model": "Models", "segment": "Outputs"}.get(found["level"].iloc[0], "Points")
        figures = {title: cells[name] for name, title in _STATISTICS.items()}
        rows.append({"Metric": labels[str(metric)], **figures, counted: found["points"].iloc[0]})
    return pd.DataFrame(rows)


def _with_interval(row: dict[Any, Any]) -> str:
    places = 0 if row["statistic"] == "pairwise_accuracy" else 2
    value, low, high = (fixed(row[key], places) for key in ("value", "low", "high"))
    return "–" if pd.isna(row["value"]) else value if pd.isna(row["low"]) else f"{value} ({low} to {high})"


def _titles(table: pd.DataFrame) -> "pd.Series[str]":
    arrows = table["higher_is_better"].map({True: " ↑", False: " ↓"})
    return (table["campaign"] + ": ").fillna("") + table["label"] + arrows


def side_by_side_table(table: pd.DataFrame) -> pd.DataFrame:
    """One language of `side_by_side`, with a row for each model."""
    titled = table.assign(title=_titles(table))
    wide = titled.pivot_table(index="model", columns="title", values="score", aggfunc="first", sort=False)
    return wide.rename_axis(columns=None).reset_index()


def prediction_table(table: pd.DataFrame) -> pd.DataFrame:
    """One language of `side_by_side`: how well each further measure agrees with the first, the best first."""
    measures = table.groupby(_titles(table).rename("Measure"), sort=False)
    found = measures[["pairwise_accuracy", "pearson"]].first().assign(Models=measures.size()).iloc[1:]
    found = found.sort_values(["pairwise_accuracy", "pearson"], ascending=False, kind="stable")
    return found.rename(columns=_STATISTICS).reset_index()
