"""What a reader must be told beside a result, in plain sentences."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from evalcore.errors import listing
from evalcore.protocols.base import Measure
from evalcore.reports.contest import AdjustedContest, Contest, lopsided
from evalcore.reports.sample import Sample, combine

_MOST_COMPARED = 1000


def attach(table: pd.DataFrame, notes: Iterable[str]) -> pd.DataFrame:
    table.attrs["notes"] = list(dict.fromkeys(notes))
    return table


def on_sample(sample: Sample, by: Sequence[str] = ()) -> list[str]:
    notes, judgments = [], sample.judgments
    for origin in ("simulated", "model-labelled"):
        if count := int((judgments["origin"] == origin).sum()):
            share = "All" if count == len(judgments) else f"{count:,}"
            notes.append(f"{share} of these judgments are {origin}: no person made them.")
    if sample.unvaried:
        notes.append(f"Left out, because ratings that never vary cannot be standardised: {listing(sample.unvaried)}.")
    for key in by:
        if key in ("model", "dataset", "language", "campaign", "document") and _different_people(sample, key):
            notes.append(
                f"These {key}s were judged by different mixes of people, so a gap between them may be the evaluators' "
                "harshness rather than quality."
            )
    return notes


def _different_people(sample: Sample, key: str) -> bool:
    group = combine(sample.codes(key))
    return 0 < group.max(initial=0) < _MOST_COMPARED and bool(lopsided(sample, group).any())


def on_contests(found: Sequence[Contest], shown: Measure) -> list[str]:
    notes = []
    for contest in found:
        if contest.wmt and contest.sample.measure != shown:
            notes.append("As at WMT, ranks and groups come from the standardised ratings, not from these means.")
        if contest.wmt or isinstance(contest, AdjustedContest):
            continue
        if not contest.present.all():
            notes.append(
                "Not every model has been judged on the same segments. Ranks and tests use the segments that two "
                "models share, so they can differ from the order of the scores."
            )
        if withheld := np.count_nonzero(contest.winner != contest.significant()):
            notes.append(
                f"The models were judged by different mixes of people. {withheld:,} of their {len(contest.first):,} "
                "comparisons could be down to the evaluators' harshness, and so name no winner."
            )
        elif contest.lopsided.any():
            notes.append(
                "The models were judged by different mixes of people, whose harshness is mixed into the scores."
            )
    return notes
