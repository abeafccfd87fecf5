"""Turns a lead's decisions on an output's points into the answer that counts."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Literal, NamedTuple

from pydantic import Field

from evalcore.campaigns.review.adjudication.points import Point, is_same, is_score
from evalcore.errors import InvalidInput, listing
from evalcore.protocols.base import AnyProtocol, Item, Json
from evalcore.protocols.settings import Strict, parse
from evalcore.protocols.tables import read_spans


class Decision(Strict):
    """What to do with the error or score of this `number`. To add an error, leave the number out."""

    action: Literal["accept", "reject", "change", "add"]
    number: int | None = None
    reason: str = Field("", max_length=2000)
    type: str | None = None
    severity: str | None = None
    text: str | None = Field(None, description="The words that have the error, quoted exactly")
    start: int | None = Field(None, description="Where those words stand more than once: the offset of the ones meant")
    correction: str | None = None
    score: float | None = None

    @property
    def changes(self) -> Json:
        return self.model_dump(exclude={"action", "number", "reason"}, exclude_none=True)


class Decided(NamedTuple):
    point: Point  # with nothing given, for an added error
    action: str
    result: Json | None
    reason: str


def decide(
    protocol: AnyProtocol, item: Item, points: Sequence[Point], decisions: Sequence[Decision], reason: str = ""
) -> list[Decided]:
    """A point that nobody contests is accepted unless it is named. `reason` serves the decisions that have none."""
    named: dict[int | None, Decision] = {}
    for decision in (one for one in decisions if one.action != "add" or one.number is not None):
        if decision.action == "add":
            raise InvalidInput("An error that you add takes no number.")
        if decision.number not in range(1, len(points) + 1):
            raise InvalidInput(f"There is no number {decision.number} to decide. This output has {len(points)}.")
        if named.setdefault(decision.number, decision) is not decision:
            raise InvalidInput(f"Number {decision.number} is decided twice.")
    if waiting := [n for n, point in enumerate(points, 1) if point.contested and n not in named]:
        raise InvalidInput(f"The evaluators disagree here, so accept, reject or change each of: {listing(waiting)}.")
    pairs = [(point, named.get(n, Decision(action="accept"))) for n, point in enumerate(points, 1)]
    pairs += [(Point(), decision) for decision in decisions if decision.action == "add"]
    decided = []
    for number, (point, decision) in enumerate(pairs, 1):
        try:
            decided.append(_decide(protocol, item, point, decision, reason))
        except InvalidInput as error:
            raise InvalidInput(f"{f'Number {number}' if point.given else 'The added error'}: {error}") from None
    return decided


def _decide(protocol: AnyProtocol, item: Item, point: Point, decision: Decision, usual_reason: str) -> Decided:
    action, changes = decision.action, decision.changes
    if action in ("accept", "reject") and changes:
        raise InvalidInput(f"To give it another {listing(changes)}, change it.")
    if action == "accept":
        return Decided(point, action, point.first, decision.reason.strip())
    if not (reason := decision.reason.strip() or usual_reason.strip()):
        raise InvalidInput("Give a reason. The evaluator will be able to read it.")
    if action == "reject":
        return Decided(point, action, None, reason)
    before = point.first if point.given else {}
    result = _score(protocol, before, changes) if is_score(before) else _error(protocol, item, before, changes)
    if before and all(result.get(key) == before.get(key) for key in {*result, *before} - {"origin"}):
        raise InvalidInput("Nothing is changed. Say what it should be, or accept it.")
    return Decided(point, action, result, reason)


def _score(protocol: AnyProtocol, before: Json, changes: Json) -> Json:
    low, high = next(one.bounds for one in protocol.measures() if one.bounds and one.parts == before["question"])
    if changes.keys() != {"score"} or not low <= changes["score"] <= high:
        raise InvalidInput(f"Give a score from {low} to {high}, and nothing else.")
    return before | changes


def _error(protocol: AnyProtocol, item: Item, before: Json, changes: Json) -> Json:
    """Checked as an evaluator's would be."""
    if "errors" not in protocol.answer_type.model_fields:
        raise InvalidInput("No errors are marked in this campaign.")
    if "score" in changes:
        raise InvalidInput("An error has no score. Give it another severity.")
    types = protocol.form().get("error_types")
    if "type" in changes and not types:
        raise InvalidInput("Errors have no types in this campaign.")
    error = ({"type": ""} if types else {}) | before | {k: v for k, v in changes.items() if k not in ("text", "start")}
    if "severity" not in error:
        raise InvalidInput("Choose a severity.")
    if "text" in changes:
        side = protocol.settings.error_type(error["type"]).side if types and error["type"] else "output"
        error |= _place(item, side, changes["text"], changes.get("start"))
    elif "start" in changes:
        raise InvalidInput("Quote the words that start there.")
    rated = {"score": protocol.settings.question.bounds[0]} if "score" in protocol.answer_type.model_fields else {}
    answer = parse(protocol.answer_type, {"errors": [error], **rated}, "It cannot be used")
    if before and changes.keys() <= {"severity", "correction"}:  # an imported type need not be in the scheme
        named = protocol.settings.severity(error["severity"]).name
        return dict(answer.model_dump()["errors"][0], severity=named)
    return dict(protocol.check([item], [answer])[0].model_dump()["errors"][0])


def _place(item: Item, side: str, words: str, start: int | None) -> Json:
    row = {"span": words, "severity": "", "source": item.source or ""} | ({} if side == "either" else {"side": side})
    row |= {} if start is None else {"start": str(start), "end": str(start + len(words))}
    (span,) = read_spans([row], item.output)
    return {key: span[key] for key in ("side", "start", "end")}


def final_answer(protocol: AnyProtocol, decided: Sequence[Decided]) -> Json:
    """The errors that were kept, each once, and for each question the mean of the evaluators' scores that were."""
    kept: list[tuple[Json, set[int]]] = []
    scores: dict[str, list[float]] = defaultdict(list)
    for point, _, result, _ in decided:
        if point.given and is_score(point.first):
            scores[point.first["question"]] += [result["score"]] * len(point.given) if result else []
        elif result:
            # A change can make one evaluator's error the same as another's. Two things can be missing, though.
            may_repeat = bool(point.given) or result["start"] < result["end"]
            twin = next((by for error, by in kept if by.isdisjoint(point.given) and is_same(error, result)), None)
            if twin is None or not may_repeat:
                kept.append((result, set(point.given)))
            else:
                twin.update(point.given)
    if empty := [question for question, values in scores.items() if not values]:
        raise InvalidInput(f"Every score for {listing(empty)} is rejected. Accept one, or change one to your own.")
    means, fields = {question: fmean(values) for question, values in scores.items()}, protocol.answer_type.model_fields
    shapes = {"errors": [error for error, _ in kept], "scores": means, "score": next(iter(means.values()), None)}
    answer = {name: value for name, value in shapes.items() if name in fields}
    return dict(parse(protocol.answer_type, answer, "The result cannot be used").model_dump())
