"""Turns the checks into flags. Harshness alone is never one: a strict evaluator can be a careful one."""

from collections.abc import Iterator
from math import atanh, sqrt
from typing import Any

import pandas as pd

from evalcore.campaigns.session.skipping import ANSWERS_PER_SKIP, FIRST_SKIPS

FEWEST_PAIRS = 4
ENOUGH_PAIRS = 10  # to fail someone who is still working
ENOUGH_JUDGMENTS = 20
ENOUGH_SHARED = 30
SAME_ANSWER_SHARE = 0.95
FASTEST_SECONDS = 1.5
FASTEST_SHARE = 0.25  # of the others' median time
CALIBRATION_MISS = 25
_LEAST_USUAL_CORRELATION = 0.2  # in a team that agrees less, a careless person does not stand out


def damage_verdict(row: Any) -> str:
    if row.damaged_pairs >= FEWEST_PAIRS and row.damage_p <= 0.05:
        return "passed"
    return "failed" if row.damaged_pairs >= (ENOUGH_PAIRS if row.due else FEWEST_PAIRS) else "untested"


def flags(table: pd.DataFrame) -> list[list[str]]:
    """For each row of the evaluators' table, its flags in plain words."""
    usual_seconds = table.loc[table["judgments"] >= ENOUGH_JUDGMENTS, "seconds"].median()
    usual = usual_correlation(table)
    return [list(_flags(row, usual_seconds, usual)) for row in table.itertuples()]


def usual_correlation(table: pd.DataFrame) -> float:
    return float(table.loc[table["shared"] >= ENOUGH_SHARED, "correlation"].median())


def checked(table: pd.DataFrame) -> "pd.Series[bool]":
    """Whether any check on the content of each evaluator's answers had enough data to run."""
    compared = (table["shared"] >= ENOUGH_SHARED) & (usual_correlation(table) > _LEAST_USUAL_CORRELATION)
    return compared | (table["damage_test"] != "untested") | table["calibration_distance"].notna()


def _flags(row: Any, usual_seconds: float, usual_correlation: float) -> Iterator[str]:
    if row.damage_test == "failed":
        yield "Did not rate damaged copies worse"
    if row.calibration_distance > CALIBRATION_MISS:
        yield "Far from the calibration scores"
    if row.skipped >= max(FIRST_SKIPS, row.answered / ANSWERS_PER_SKIP):
        yield "Skips many inputs"
    if row.judgments >= ENOUGH_JUDGMENTS:
        if row.seconds < FASTEST_SECONDS or row.seconds < FASTEST_SHARE * usual_seconds:
            yield "Rushing"
        if row.same_answer >= SAME_ANSWER_SHARE:
            yield "Gives the same answer every time"
    if row.shared >= ENOUGH_SHARED and usual_correlation > _LEAST_USUAL_CORRELATION:
        # Indistinguishable from chance, and clearly below the team: both on Fisher's scale.
        own, usual = (atanh(max(-0.999, min(0.999, r))) for r in (row.correlation, usual_correlation))
        margin = 2.33 / sqrt(row.shared - 3)
        if own < margin and own < usual - margin:
            yield "Unrelated to the others' answers"
