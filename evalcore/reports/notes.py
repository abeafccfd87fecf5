"""What a reader must be told beside a result, in plain sentences."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evalcore.errors import listing
from evalcore.numbers import counted
from evalcore.reports.sample import Sample
from evalcore.reports.scope import Scope
from evalcore.stats import harshness
from evalcore.stats.bootstrap import APPROXIMATE_BELOW, FEWEST_UNITS
from evalcore.stats.sums import Floats, Integers, combine, tally
from evalcore.stats.two_way import FEWEST_EVALUATORS

NOT_COMPARABLE = "not comparable: judged by different people"
_MOST_COMPARED = 1000


def note(low: Floats, units: Integers | Floats, by_document: ArrayLike) -> NDArray[np.object_]:
    """For each row: why it has no interval, or that its interval is approximate."""

    def about(name: str) -> NDArray[np.str_]:
        reasons = [f"too few {name}", "no variation", f"approximate: fewer than {APPROXIMATE_BELOW} {name}"]
        return np.select([units < FEWEST_UNITS, np.isnan(low), units < APPROXIMATE_BELOW], reasons, "")

    return np.where(by_document, about("documents"), about("segments")).astype(object)


def interval_method(by_document: NDArray[np.bool_], sampled: NDArray[np.bool_]) -> str:
    """What the intervals of some rows allow for. `sampled` says of each whether its evaluators are a sample too."""
    texts = "documents" if by_document.all() else "segments"
    if by_document.any() and not by_document.all():
        texts = "documents, or of segments where there are few documents"
    people = "They hold for these evaluators: other people might judge differently."
    if sampled.all():
        people = "They also allow for other evaluators having been hired."
    elif sampled.any():
        people = (
            f"Those that rest on {FEWEST_EVALUATORS} evaluators or more also allow for others having been hired, "
            "and the rest hold for these evaluators."
        )
    return f"The 95% confidence intervals (CI) allow for chance in the choice of {texts}. {people}"


def on_sample(sample: Sample, by: Sequence[str] = ()) -> list[str]:
    notes, judgments = [], sample.judgments
    for origin in ("simulated", "model-labelled"):
        if count := int((judgments["origin"] == origin).sum()):
            share = "All" if count == (judgments["origin"] != "identical").sum() else f"{count:,}"
            notes.append(f"{share} of these judgments are {origin}: no person made them.")
    notes += on_adjudication(sample.scope)
    if sample.scope.protocol.settings.goal == "gate" and not sample.carried.any():
        notes.append(
            "Where all models gave the same text, nobody is asked about it. Scores and head-to-head differences leave "
            "those segments out, and the gate's change counts them as ties."
        )
    if sample.lost:
        notes.append(
            f"Excluding an evaluator has left {counted(sample.lost, 'unchanged segment')} without a judgment, so the "
            "changed texts weigh more in the scores. In a difference, a dataset's other unchanged segments stand for "
            "the lost ones, if it has any. Open the round again to have them judged."
        )
    if sample.unvaried:
        notes.append(f"Left out, because ratings that never vary cannot be standardised: {listing(sample.unvaried)}.")
    for key in by:
        if key != "segment" and (key == "model" or sample.scope.text_keys([key])) and _different_people(sample, key):
            notes.append(
                f"The evaluators differ from one {key.replace('_', ' ')} to another, so a gap between their scores may "
                "be the evaluators' harshness rather than quality."
            )
    return notes


def on_adjudication(scope: Scope) -> list[str]:
    if not scope.adjudicated:
        return ["These are the evaluators' own answers, before adjudication."] * scope.originals
    late = f" For {scope.outdated:,}, an answer has arrived since: check it under Review." * bool(scope.outdated)
    return [f"For {counted(scope.adjudications, 'output')}, an adjudication replaces the evaluators' answers.{late}"]


def _different_people(sample: Sample, key: str) -> bool:
    group, evaluator = sample.cells([key]), sample.cells(["evaluator"])
    if (ties := (sample.judgments["origin"] == "identical").to_numpy()).any():  # which nobody judged
        group, evaluator = combine(group[~ties]), evaluator[~ties]
    if not 0 < group.max(initial=0) < _MOST_COMPARED:
        return False
    return bool(harshness.mixes_differ(tally((group, evaluator), None, (group.max() + 1, evaluator.max() + 1))).any())
