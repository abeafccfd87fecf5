"""The columns by which results are broken down and filtered, and the SQL that gives each one's value."""

from collections.abc import Sequence
from typing import NamedTuple

from evalcore.reports.query import as_key
from evalcore.store.session import Session

ERROR_KEYS = ("error_type", "severity")
KEYS = ("model", "dataset", "language", "evaluator", *ERROR_KEYS, "campaign", "document", "segment")
NO_DOCUMENT = "(no document)"
NO_VALUE = "(none)"
NOBODY = "(identical outputs)"  # what `judgment_facts` calls the evaluator of a tie that nobody was asked about

# Columns of the samples and tables, and parameters of the pages' URLs, which an attribute must not displace.
_TAKEN = {
    *KEYS, "purpose", "place", "document_place", "planned_documents", "segment_id", "evaluator_id", "answer_id",
    "numerator", "denominator", "seconds", "origin", "measure", "score", "low", "high", "adjusted", "adjusted_low",
    "adjusted_high", "segments", "judgments", "evaluators", "rank", "cluster", "wins", "note", "other", "difference",
    "with", "by", "and", "tab", "table", "page", "order", "search", "discards", "first", "second", "margin",
    "originals", "each", "attribute", "ranked", "candidate", "baseline", "reference", "metric", "answer", "carried",
    "plan_weight", "paired", "same", "discarded", "gain", "change", "changed", "judged", "outcome", "shown", "p",
    "p_holm", "method", "whole", "slice", "became", "series", "started", "since", "total", "comparable",
}  # fmt: skip


class Attribute(NamedTuple):
    key: str
    name: str  # as it was imported
    owner: str  # segment or evaluator

    @property
    def rows(self) -> str:
        """SQL for its values, with the id that each belongs to."""
        table = f"{self.owner}_attributes"
        return f"SELECT {self.owner}_id AS owner, value FROM {table} WHERE attribute = {literal(self.name)}"

    @property
    def column(self) -> str:
        return f"coalesce((SELECT min(value) FROM ({self.rows}) WHERE owner = {self.owner}_id), '{NO_VALUE}')"


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def find_attributes(db: Session, within: str) -> tuple[Attribute, ...]:
    """Those of the segments and evaluators of some campaigns."""
    rows = db.rows(
        f"""SELECT DISTINCT 'segment' AS owner, attribute FROM segment_attributes JOIN segments ON id = segment_id
            WHERE dataset_id IN (SELECT dataset_id FROM campaign_datasets WHERE {within})
            UNION ALL
            SELECT DISTINCT 'evaluator', attribute FROM evaluator_attributes JOIN evaluators ON id = evaluator_id
            WHERE {within} ORDER BY owner DESC, attribute"""
    )
    found: dict[str, Attribute] = {}
    for owner, name in rows:
        key = as_key(name)
        while key in _TAKEN or key in found:
            key = f"{owner}'s_{key}"
        found[key] = Attribute(key, name, owner)
    return tuple(found.values())


def evaluator_names(campaign_ids: Sequence[int]) -> str:
    """SQL for each evaluator's name in results. One person has one name, and strangers who share one are told apart."""
    return f"""SELECT DISTINCT id AS owner,
                      CASE WHEN count(DISTINCT person) OVER (PARTITION BY called) > 1
                           THEN called || ' (' || met_in || ')' ELSE called END AS value
               FROM (SELECT e.id, coalesce(e.person_id, e.id) AS person, first(e.name) OVER own AS called,
                            first(c.name) OVER own AS met_in
                     FROM (SELECT evaluator_id AS id, evaluator AS name, * FROM evaluator_facts) e
                     JOIN campaigns c ON c.id = e.campaign_id
                     WHERE c.id IN ({", ".join(map(str, campaign_ids))}) AND e.status NOT IN ('tester', 'key')
                     WINDOW own AS (PARTITION BY coalesce(e.person_id, e.id) ORDER BY e.id, c.id))"""
