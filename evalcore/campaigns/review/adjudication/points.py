"""Lays several answers for one output side by side, as the errors and scores that there are to decide."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from evalcore.protocols.base import AnyProtocol, Item, Json
from evalcore.store.adjudications import decidable


@dataclass
class Point:
    """An error, or a `question` with its `score`, as each of the evaluators who agree on it gave it."""

    given: dict[int, Json] = field(default_factory=dict)  # by the answer's id
    contested: bool = False  # whether accepting it unread could count one fault twice, or pick a side

    @property
    def first(self) -> Json:
        return next(iter(self.given.values()))


def is_score(given: Json) -> bool:
    return "question" in given


def points_of(protocol: AnyProtocol, item: Item, answers: Mapping[int, Json]) -> list[Point]:
    """Errors in reading order, then scores. Evaluators who marked the same words in the same way share a point."""
    points: list[Point] = []
    for id_, answer in answers.items():
        for given in _given(protocol, item, answer):
            open_ones = [point for point in points if id_ not in point.given and is_same(point.first, given)]
            point = max(open_ones, key=lambda one: _shared(one.first, given), default=None)
            if point is None:
                points.append(point := Point())
            point.given[id_] = given
    for point in points:
        rivals = (other for other in points if point.given.keys().isdisjoint(other.given))
        point.contested = any(_meet(point.first, other.first) for other in rivals)
    questions = list(dict.fromkeys(point.first.get("question") for point in points))

    def place(given: Json) -> tuple[object, ...]:
        if is_score(given):
            return 1, questions.index(given["question"]), given["score"]
        return 0, given["side"], given["start"]

    return sorted(points, key=lambda point: place(point.first))


def _given(protocol: AnyProtocol, item: Item, answer: Json) -> list[Json]:
    """With types and severities as the scheme now calls them, as some may have been renamed or merged."""
    read = protocol.answer_type.model_validate(answer)
    parts = [part for part in protocol.score(item, read) if part.measure in decidable(protocol)]
    marked = zip(read.model_dump().get("errors", ()), (part for part in parts if part.kind == "error"), strict=True)
    errors = [
        error | {"severity": part.severity} | ({"type": part.error_type} if "type" in error else {})
        for error, part in marked
    ]
    return errors + [{"question": part.measure, "score": part.numerator} for part in parts if part.kind == "rating"]


def is_same(one: Json, other: Json) -> bool:
    return _meet(one, other) and all(one.get(key) == other.get(key) for key in ("type", "severity", "score"))


def _meet(one: Json, other: Json) -> bool:
    """Whether two are about the same question, or the same words."""
    if is_score(one) or is_score(other):
        return one.get("question") == other.get("question")
    unplaced = [error["start"] == error["end"] for error in (one, other)]
    if any(unplaced):  # an omission need not point at anything
        return one["type"] == other["type"] if "type" in one else all(unplaced)
    return one["side"] == other["side"] and _shared(one, other) > 0


def _shared(one: Json, other: Json) -> int:
    return 0 if is_score(one) else int(min(one["end"], other["end"]) - max(one["start"], other["start"]))
