"""Scores candidates' test answers against the manager's key."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

import pandas as pd

from evalcore.campaigns.review.quality.scores import raw_measures
from evalcore.protocols.base import Measure, Part
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign, load_items
from evalcore.store.session import Session


class Sat(NamedTuple):
    candidate: str
    segment: str
    given: list[Part]
    key: list[Part]


def candidates(store: Store, campaign: str) -> pd.DataFrame:
    """Candidates, best first.

    Where errors are marked, `position`, `type` and `severity` are F1 percentages against the key. Where a number is
    given, a candidate also gets 100 minus their mean distance from the key's, as a percentage of the scale. `score` is
    the mean of all these.
    """
    with store.read() as db:
        found = load_campaign(db, campaign)
        table = db.frame(
            """SELECT e.name AS evaluator, e.status, count(*) FILTER (a.state = 'done') AS answered, count(*) AS screens
               FROM evaluators e JOIN assignments a ON a.evaluator_id = e.id
               WHERE e.campaign_id = $id AND e.status NOT IN ('tester', 'key')
                 AND a.task_id IN (SELECT task_id FROM items WHERE campaign_id = $id AND purpose = 'qualification')
               GROUP BY ALL ORDER BY evaluator""",
            id=found.id,
        )
        by_candidate = defaultdict(list)
        for sat in _answers(db, found):
            by_candidate[sat.candidate].append(sat)
    marks = {name: mark(answers, raw_measures(found.protocol)) for name, answers in by_candidate.items()}
    columns = ["score", "position", "type", "severity"]
    table = table.join(pd.DataFrame.from_dict(marks, orient="index").reindex(columns=columns), on="evaluator")
    # An unfinished test ranks last, however well it began.
    table["finished"] = table["answered"] == table["screens"]
    return table.sort_values(["finished", "score"], ascending=False, ignore_index=True).drop(columns="finished")


def candidate_score(db: Session, campaign: Campaign, evaluator_id: int) -> float:
    """The `score` of one candidate who has finished. A skipped screen earns nothing, or skipping would pay."""
    query = """SELECT avg((state = 'done')::INTEGER) FROM assignments
               WHERE evaluator_id = ? AND state IN ('done', 'abandoned')
                 AND task_id IN (SELECT task_id FROM items WHERE campaign_id = ? AND purpose = 'qualification')"""
    answered: float = db.value(query, evaluator_id, campaign.id) or 0
    return answered * mark(list(_answers(db, campaign, evaluator_id)), raw_measures(campaign.protocol))["score"]


def candidate_errors(store: Store, campaign: str) -> pd.DataFrame:
    """Every error that candidates marked in the test, with their written reason and what the key has there."""
    rows = []
    with store.read() as db:
        for sat in _answers(db, load_campaign(db, campaign)):
            for given, key in _paired(sat):
                detail = (given or key or Part("", 0, 0)).detail or {}
                reason = detail.get("reason") if given else None
                rows.append((sat.candidate, sat.segment, detail.get("text"), _named(given), _named(key), reason))
    return pd.DataFrame(rows, columns=["evaluator", "segment", "text", "marked", "key", "reason"])


def _named(error: Part | None) -> str | None:
    return error and ", ".join(filter(None, (error.error_type, error.severity)))


def _answers(db: Session, campaign: Campaign, only: int | None = None) -> Iterator[Sat]:
    rows = db.rows(
        """SELECT evaluator, segment, item_id, answer, expected FROM judgment_facts
           WHERE campaign_id = ? AND purpose = 'qualification' AND NOT tester AND expected IS NOT NULL
             AND coalesce(evaluator_id = ?, true)
           ORDER BY evaluator, item_id""",
        campaign.id,
        only,
    )
    items, protocol = load_items(db, {row[2] for row in rows}), campaign.protocol
    for name, segment, item_id, *answers in rows:
        given, key = (
            list(protocol.score(items[item_id], protocol.answer_type.model_validate_json(a))) for a in answers
        )
        yield Sat(name, segment, given, key)


def mark(answers: list[Sat], measures: list[Measure]) -> dict[str, float]:
    marks = {}
    if any(measure.has_errors for measure in measures):
        pairs = [pair for sat in answers for pair in _paired(sat)]
        hits: Counter[str] = Counter()
        for given, key in pairs:
            if given and key:
                hits.update(
                    position=1, type=given.error_type == key.error_type, severity=given.severity == key.severity
                )
        errors = sum(error is not None for pair in pairs for error in pair)
        marks = {aspect: 200 * hits[aspect] / errors if errors else 100 for aspect in ("position", "type", "severity")}
    if not measures[0].has_errors:
        asked = [measure for measure in measures if measure.bounds] or measures[:1]
        scores = [(measure.of(sat.given), measure.of(sat.key), measure.point) for sat in answers for measure in asked]
        misses = [abs(given - key) / point for given, key, point in scores if given is not None and key is not None]
        marks["closeness"] = 100 - fmean(misses or [0])
    return marks | {"score": fmean(marks.values())}


def _paired(sat: Sat) -> list[tuple[Part | None, Part | None]]:
    """Each marked error with at most one of the key's, the closest first; then those left over on either side."""
    given, key = ([part for part in parts if part.kind == "error"] for parts in (sat.given, sat.key))
    ranked = sorted(((_closeness(g, k), i, j) for i, g in enumerate(given) for j, k in enumerate(key)), reverse=True)
    matched: dict[int, int] = {}
    for (overlap, _), i, j in ranked:
        if overlap > 0 and i not in matched and j not in matched.values():
            matched[i] = j
    found: list[tuple[Part | None, Part | None]] = [
        (g, key[matched[i]] if i in matched else None) for i, g in enumerate(given)
    ]
    return found + [(None, k) for j, k in enumerate(key) if j not in matched.values()]


def _closeness(given: Part, key: Part) -> tuple[float, bool]:
    a, b = given.detail or {}, key.detail or {}
    same_type = given.error_type == key.error_type
    if a["start"] == a["end"] or b["start"] == b["end"]:  # an omission need not point at anything
        return float(same_type), same_type
    shared = min(a["end"], b["end"]) - max(a["start"], b["start"])
    spanned = max(a["end"], b["end"]) - min(a["start"], b["start"])
    return (a["side"] == b["side"]) * shared / spanned, same_type
