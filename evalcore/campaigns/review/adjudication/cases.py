"""One output before a lead: what its evaluators gave, and what has been decided."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from evalcore.campaigns.review.adjudication.decisions import Decision, decide, final_answer
from evalcore.campaigns.review.adjudication.points import Point, is_score, points_of
from evalcore.campaigns.review.exclusions import find_segment
from evalcore.campaigns.review.quality.scores import raw_measures
from evalcore.errors import InvalidInput, NotFound, listing
from evalcore.protocols.base import Item, Json
from evalcore.protocols.settings import parse
from evalcore.protocols.spans import MOST_ERRORS
from evalcore.reports.scope import is_model_labelled
from evalcore.store.adjudications import Adjudication, Ruling, decidable, delete_adjudications, store_adjudications
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign, load_items
from evalcore.store.session import Session, among, from_json, now

_COLUMNS = [
    "number", "evaluators", "question", "score", "type", "severity", "side", "start", "text", "correction", "comment",
    "contested",
]  # fmt: skip
Decisions = Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Case:
    """`points` has a row for each error and score. `decisions` are those that stand, as `adjudicate` takes them."""

    language: str
    source: str | None
    reference: str | None
    output: str | None
    marks: dict[str, list[tuple[str, int, int, int]]]  # by evaluator: each error's side, start, end and number
    points: pd.DataFrame
    adjudicated: bool
    decisions: list[Json]
    version: str  # changes with the answers, and so with the numbers of the points


class _Output(NamedTuple):
    campaign: Campaign
    item_id: int
    item: Item
    authors: dict[int, tuple[int, str]]  # by answer: its evaluator's id and name
    points: list[Point]
    adjudications: list[int]

    @property
    def version(self) -> str:
        return hashlib.sha256(repr([point.given for point in self.points] + [*self.authors]).encode()).hexdigest()[:12]


def adjudication_case(
    store: Store, campaign: str, segment: str, model: str | None = None, dataset: str | None = None
) -> Case:
    """The numbered errors and scores that evaluators gave one output. `model` is needed where there are several."""
    with store.read() as db:
        found = _find(db, campaign, segment, model, dataset)
        decisions = _standing_decisions(db, found)
    rows = [
        point.first
        | {"number": number, "contested": point.contested, "text": marked_words(found.item, point.first)}
        | {"evaluators": list(dict.fromkeys(found.authors[id_][1] for id_ in point.given))}
        | {"comment": " ".join(dict.fromkeys(filter(None, (one.get("reason") for one in point.given.values()))))}
        for number, point in enumerate(found.points, 1)
    ]
    points = pd.DataFrame(rows, columns=_COLUMNS).astype({"start": "Int64"})
    marks: dict[str, list[tuple[str, int, int, int]]] = {name: [] for _, name in found.authors.values()}
    for number, point in enumerate(found.points, 1):
        for id_, error in () if is_score(point.first) else point.given.items():
            marks[found.authors[id_][1]].append((error["side"], error["start"], error["end"], number))
    item = found.item
    texts = item.language, item.source, next(iter(item.references), None), item.output
    return Case(*texts, marks, points, bool(found.adjudications), decisions, found.version)


def adjudicate(
    store: Store, campaign: str, segment: str, decisions: Decisions = (), model: str | None = None,
    dataset: str | None = None, *, reason: str = "", version: str | None = None,
) -> dict[str, float]:  # fmt: skip
    """Decide an output's errors and scores, in place of any earlier adjudication. Returns its scores as they now count.

    Each decision has an `action` (accept, reject, change or add), the `number` that `adjudication_case` shows, a
    `reason`, and for a change or an addition a `type`, `severity`, `text`, `correction` or `score`. What is not named
    is accepted, unless the evaluators disagree on it. Pass the case's `version` to be refused if an answer has come
    since you read it.
    """
    if len(decisions) > 10 * MOST_ERRORS:
        raise InvalidInput(f"One output takes up to {10 * MOST_ERRORS:,} decisions.")
    chosen = [parse(Decision, decision, "This decision cannot be used") for decision in decisions]
    usual = parse(Decision, {"action": "accept", "reason": reason}, "This cannot be used").reason

    def record(db: Session) -> dict[str, float]:
        found = _find(db, campaign, segment, model, dataset)
        protocol = found.campaign.protocol
        if version not in (None, found.version):
            raise InvalidInput("An answer for this output has arrived or changed meanwhile. Read them again.")
        decided = decide(protocol, found.item, found.points, chosen, usual)
        answer = final_answer(protocol, decided)
        rulings = [
            Ruling(number, found.authors[id_][0] if id_ else None, action, point.given.get(id_), result, why)
            for number, (point, action, result, why) in enumerate(decided, 1)
            for id_ in point.given or [0]
        ]
        evaluators = sorted({id_ for id_, _ in found.authors.values()})
        delete_adjudications(db, found.adjudications)
        store_adjudications(db, found.campaign.id, [Adjudication(found.item_id, evaluators, answer, rulings, now())])
        parts = list(protocol.score(found.item, protocol.answer_type.model_validate(answer)))
        scores = {measure.name: measure.of(parts) for measure in raw_measures(protocol)}
        return {name: score for name, score in scores.items() if score is not None}

    return store.write(record)


def undo_adjudication(
    store: Store, campaign: str, segment: str, model: str | None = None, dataset: str | None = None
) -> None:
    """Delete an output's adjudication, so that the evaluators' own answers count again."""

    def undo(db: Session) -> None:
        found = load_campaign(db, campaign)
        ids = _adjudications(db, _answered_items(db, found, segment, model, dataset))
        if not ids:
            raise NotFound("This output has not been adjudicated.")
        delete_adjudications(db, ids)

    store.write(undo)


def marked_words(item: Item, given: Json) -> str | None:
    if is_score(given):
        return None
    return ((item.source if given["side"] == "source" else item.output) or "")[given["start"] : given["end"]]


def require_decidable(db: Session, campaign: Campaign) -> None:
    if not decidable(campaign.protocol):
        raise InvalidInput(f"Only marked errors and ratings can be adjudicated, and '{campaign.name}' has neither.")
    if is_model_labelled(db, campaign):
        raise InvalidInput(
            "A model made these labels, and they are never mixed with a person's. To have them corrected, start a "
            "campaign from the errors marked in this one."
        )


def _answered_items(db: Session, campaign: Campaign, segment: str, model: str | None, dataset: str | None) -> list[int]:
    """Those under which an output's answers are stored, which for a shared text may be another model's."""
    require_decidable(db, campaign)
    rows = db.rows(
        """SELECT DISTINCT model, if(carried, NULL, judged_item_id) FROM judgment_facts
           WHERE campaign_id = ? AND segment_id = ? AND purpose = 'test' AND NOT tester ORDER BY ALL""",
        campaign.id,
        find_segment(db, campaign, segment, dataset),
    )
    models = list(dict.fromkeys(name for name, _ in rows))
    if not models or model not in (None, *models):
        whose = f" from '{model}'. Judged: {listing(models)}" if models else ""
        raise NotFound(f"Nobody has judged an output of segment '{segment}'{whose}.")
    if model is None and len(models) > 1:
        raise InvalidInput(f"Say which model's output you mean: {listing(models)}.")
    if not (items := [item_id for name, item_id in rows if model in (None, name) and item_id]):
        raise InvalidInput("This output was judged in an earlier round. Adjudicate it there, and it counts here too.")
    return items


def _adjudications(db: Session, items: list[int]) -> list[int]:
    return db.column(f"SELECT id FROM adjudications WHERE {among('item_id', items)}")


def _find(db: Session, campaign: str, segment: str, model: str | None, dataset: str | None) -> _Output:
    found = load_campaign(db, campaign)
    items = _answered_items(db, found, segment, model, dataset)
    rows = db.rows(
        f"""SELECT DISTINCT evaluator_id, answer_id, evaluator, answer FROM judgment_facts
            WHERE campaign_id = ? AND counted AND {among("judged_item_id", items)} ORDER BY 1, 2""",
        found.id,
    )
    if not rows:
        raise InvalidInput("This output's judgments are excluded, so there is nothing to adjudicate.")
    item = load_items(db, items[:1])[items[0]]
    points = points_of(found.protocol, item, {id_: from_json(answer) for _, id_, _, answer in rows})
    authors = {id_: (evaluator_id, name) for evaluator_id, id_, name, _ in rows}
    return _Output(found, items[0], item, authors, points, _adjudications(db, items))


def _standing_decisions(db: Session, found: _Output) -> list[Json]:
    """Under today's numbers, which move when another evaluator's answer arrives."""
    rows = db.rows(
        """SELECT evaluator_id, action, given, result, reason FROM adjudication_decisions
           WHERE list_contains(?::BIGINT[], adjudication_id) ORDER BY number""",
        found.adjudications,
    )
    free = [
        (found.authors[id_][0], _identity(given), number)
        for number, point in enumerate(found.points, 1)
        for id_, given in point.given.items()
    ]
    numbered: dict[int, Json] = {}
    added = []
    for evaluator_id, action, stored, result, reason in rows:
        given, decision = from_json(stored) or {}, {"action": action, "reason": reason}
        if action in ("change", "add"):
            decision |= _as_changes(found.item, given, from_json(result))
        if action == "add":
            added.append(decision)
        elif place := next((one for one in free if one[:2] == (evaluator_id, _identity(given))), None):
            free.remove(place)
            numbered.setdefault(place[2], decision | {"number": place[2]})
    return [*(numbered[number] for number in sorted(numbered)), *added]


def _identity(given: Json) -> list[object]:
    """Without its type, which may have been renamed since."""
    return [given.get(key) for key in ("side", "start", "end", "severity", "question", "score")]


def _as_changes(item: Item, given: Json, result: Json) -> Json:
    changes: Json = {key: result[key] for key in ("type", "severity", "correction", "score") if key in result}
    changes |= {"correction": ""} if "correction" in given.keys() - result.keys() else {}
    if any(result.get(key) != given.get(key) for key in ("side", "start", "end")):
        changes |= {"text": marked_words(item, result), "start": result["start"]}
    return changes
