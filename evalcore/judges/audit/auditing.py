"""Answers "can we trust this judge here?"."""

from dataclasses import dataclass

import pandas as pd

from evalcore.errors import InvalidInput
from evalcore.judges.audit import verdict
from evalcore.judges.audit.figures import Figure, Language
from evalcore.judges.audit.matching import Matched, match
from evalcore.judges.audit.sources import Source, choose
from evalcore.numbers import counted
from evalcore.reports.query import Query
from evalcore.reports.scope import resolve
from evalcore.store.cache import cached
from evalcore.store.database import Store


@dataclass(frozen=True)
class Audit:
    """`trust` is "no", "unknown", "as_an_aid" or "as_an_evaluator".

    `table` has a row for each figure: `language`, `topic`, `figure`, `subject`, `value`, `low`, `high` and `outputs`.
    """

    judge: str
    trust: str
    verdict: str
    table: pd.DataFrame
    reasons: dict[str, str]  # by language
    notes: list[str]
    same_scale: bool


@cached
def audit_judge(store: Store, campaign: str, judge: str | None = None, measure: str | None = None) -> Audit:
    """A judge's agreement with people beside theirs with each other, its biases and its worth, with 95% intervals.

    `judge` is one of `judges(campaign)`: a model that was run here, imported labels or imported scores.
    """
    scope = resolve(store, Query.of(campaign, originals=True))  # an adjudication would make two people one
    with store.read() as db:
        source = choose(db, scope.campaigns[0], judge)
    matched = match(store, scope, scope.measure(measure), source)
    if matched.cases.empty:
        raise InvalidInput(f"People have not yet judged any output that '{source.name}' has scored.")
    languages = [Language(matched, name) for name in sorted(set(matched.cases["language"]))]
    figures = {language.name: list(language.figures()) for language in languages}
    weighed = {language.name: verdict.weigh(language, figures[language.name]) for language in languages}
    notes = _notes(store, source, matched)
    if any(one.model.max() == 1 and not one.matched.same_scale for one in languages):
        notes.append("Bias by model takes three models or more, as the judge's scale is not people's.")
    if scope.protocol.settings.suggestions_from == (source.labels or ""):
        doubt = "People started from this judge's suggestions, so their agreement with it proves little."
        weighed = {
            name: (min(trust, verdict.Trust.UNKNOWN), f"{doubt} {reasons}")
            for name, (trust, reasons) in weighed.items()
        }
    trust, answer = verdict.conclude(weighed)
    table = pd.DataFrame(
        [(name, *row) for name, rows in figures.items() for row in rows], None, ["language", *Figure._fields]
    )
    reasons = {name: reasons for name, (_, reasons) in weighed.items()}
    return Audit(source.name, trust.name.lower(), answer, table, reasons, notes, matched.same_scale)


def _notes(store: Store, source: Source, matched: Matched) -> list[str]:
    notes = ["The people's judgments are simulated."] * (matched.sample.judgments["origin"] == "simulated").any().item()
    with store.read() as db:
        unusable = db.value(
            """SELECT count(*) FROM judge_problems JOIN judges j USING (campaign_id, signature)
               JOIN evaluators e ON e.import_id = j.import_id WHERE e.id = ?""",
            source.evaluator_id,
        )
    if unusable:
        notes.append(
            f"The judge gave no usable reply for {counted(unusable, 'item')}. They are left out, so it may look "
            "better than it is."
        )
    return notes
