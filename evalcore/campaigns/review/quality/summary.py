"""What the quality checks found, in a sentence. There is no all-clear from a check that had too little data to run."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from evalcore.campaigns.review.quality import flags
from evalcore.campaigns.review.quality.agreement import alphas
from evalcore.campaigns.review.quality.evaluators import evaluator_quality
from evalcore.errors import listing
from evalcore.numbers import counted, fixed
from evalcore.store.cache import cached
from evalcore.store.database import Store
from evalcore.store.records import load_campaign

LOW_AGREEMENT = 0.2


@dataclass(frozen=True)
class QualitySummary:
    state: Literal["warning", "unchecked", "clear"]
    sentence: str


@cached
def quality_summary(store: Store, campaign: str) -> QualitySummary:
    """Who is flagged, whether the evaluators agree, and who could not be checked."""
    table = evaluator_quality(store, campaign)
    table = table[table["status"] != "excluded"]
    working = table[table["judgments"] > 0]
    if warnings := [sentence for sentence in (_flagged(table), _disagreement(store, campaign, working)) if sentence]:
        return QualitySummary("warning", " ".join(warnings))
    if working.empty:
        return QualitySummary("unchecked", "Nobody's work can be checked yet.")
    if len(unchecked := working[~flags.checked(working)]):
        who = listing(unchecked["evaluator"]) if len(unchecked) <= 4 else f"{len(unchecked):,} evaluators"
        return QualitySummary(
            "unchecked",
            f"Nobody is flagged, but the answers of {who} could not be checked. A check "
            f"needs {flags.ENOUGH_SHARED} outputs that colleagues also judged and agree on, or else damaged copies or "
            "calibration pairs.",
        )
    return QualitySummary("clear", "Every evaluator's answers have been checked, and nobody is flagged.")


def _flagged(table: pd.DataFrame) -> str:
    flagged = table[table["flags"] != ""]
    if flagged.empty:
        return ""
    reasons = [f"{flag}: {listing(names, 4)}." for flag, names in flagged.groupby("flags")["evaluator"]]
    count = "One evaluator is" if len(flagged) == 1 else f"{len(flagged):,} evaluators are"
    return " ".join([f"{count} flagged, and their judgments still count.", *reasons[:4]])


def _disagreement(store: Store, campaign: str, working: pd.DataFrame) -> str:
    with store.read() as db:
        found = load_campaign(db, campaign)
    main = next(alphas(store, found), None)
    if main is None or len(main.items) < flags.ENOUGH_SHARED or not main.value < LOW_AGREEMENT:
        return ""
    figure = f"Krippendorff's alpha is {fixed(main.value, 2)} on {counted(len(main.items), 'item')}, where 0 is chance"
    if flags.usual_correlation(working) > 2 * LOW_AGREEMENT:
        return f"The evaluators do not agree on scores ({figure}), mainly because some are much stricter than others."
    return f"The evaluators do not agree with each other: {figure}. Someone may be careless, or the task unclear."
