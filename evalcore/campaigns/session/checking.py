"""Checks and scores submissions before they reach the writer, which is then only left to store them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Any

from pydantic import BaseModel, Field

from evalcore.campaigns.session.evaluator import Evaluator
from evalcore.campaigns.session.screens import Screen, Shown, digests
from evalcore.errors import InvalidInput
from evalcore.protocols.base import AnyProtocol, Item, Json, Part
from evalcore.protocols.settings import Strict, parse
from evalcore.store.session import now

_DAY = 86_400
_REFUSED = "This answer cannot be saved"

SubmissionId = Annotated[str, Field(pattern=r"^[\w-]+$", min_length=8, max_length=64)]


class HeldTask(Strict):
    """A task as Evalcore 0.1 left it in a browser. It stands in for `shown` and `based_on`, which it lacks."""

    kind: str
    content: Json | None = None
    answers: list[Json] | None = Field(None, max_length=1000, description="Those that were being corrected")


class Submission(Strict):
    """Without `shown` and `based_on`, as a script may send it, it replaces whatever its assignment holds."""

    id: SubmissionId
    assignment: int = Field(ge=0, lt=2**63)
    shown: Shown | None = Field(None, max_length=100, description="The task's own, which names its texts")
    based_on: list[SubmissionId] | None = Field(None, max_length=100, description="The submissions that it corrects")
    ticket: list[Annotated[str, Field(max_length=64)]] = Field([], max_length=1000, description="The task's own")
    held: HeldTask | None = None
    answers: list[Json] = Field([], max_length=1000, description="One for each item, in the order shown")
    note: str | None = Field(None, max_length=20_000, description="Feedback, or the reason for abandoning")
    abandon: bool = False
    seconds: float | None = Field(None, ge=0, le=7 * _DAY, description="Active time on the screen")
    age: float = Field(0, ge=0, le=3650 * _DAY, description="Seconds since Submit was pressed. It decides nothing")

    @property
    def texts(self) -> Shown | None:
        return digests(self.held.kind, self.held.content) if self.held else self.shown


@dataclass(frozen=True)
class Checked:
    submission: Submission
    evaluator: Evaluator
    assignment: int  # where it is stored, which after a restore need not be the one that it names
    item_ids: list[int]
    answers: list[str]
    parts: list[list[Part]]
    corrects: Sequence[BaseModel] | None  # the answers of `submission.held`
    made_at: datetime
    origin: str


def refusal(id_: object, reason: object, status: str = "refused") -> Json:
    return {"id": id_, "status": status, "reason": str(reason)}


def read(sent: Any) -> Submission | Json:
    """A submission, or its refusal."""
    try:
        return parse(Submission, sent, _REFUSED)
    except InvalidInput as error:
        return refusal(sent.get("id") if isinstance(sent, dict) else None, error)


def check(evaluator: Evaluator, submission: Submission, screen: Screen, origin: str) -> Checked:
    """Raises InvalidInput unless the answers fit the screen."""
    protocol = evaluator.campaign.protocol
    if submission.abandon and not protocol.settings.can_abandon:
        raise InvalidInput("Tasks in this campaign cannot be skipped.")
    item_ids = [] if submission.abandon else list(screen.items)
    items = [screen.items[id_] for id_ in item_ids]
    answers = _fitted(protocol, items, submission.answers)
    try:
        stored = [answer.model_dump_json() for answer in answers]
        (submission.note or "").encode()
    except ValueError:  # half of a surrogate pair, which JSON can carry and UTF-8 cannot
        raise InvalidInput("Your text holds a broken character. Retype its last emoji or symbol.") from None
    parts = [list(protocol.score(item, answer)) for item, answer in zip(items, answers, strict=True)]
    corrects = None
    if submission.held and submission.held.answers:
        with suppress(InvalidInput):  # what was never valid was never stored
            corrects = _fitted(protocol, items, submission.held.answers)
    made_at = now() - timedelta(seconds=submission.age)
    return Checked(submission, evaluator, screen.assignment, item_ids, stored, parts, corrects, made_at, origin)


def _fitted(protocol: AnyProtocol, items: list[Item], answers: list[Json]) -> Sequence[BaseModel]:
    if len(answers) != len(items):
        raise InvalidInput(f"This screen takes {len(items)} answers, and {len(answers)} came.")
    return protocol.check(items, [parse(protocol.answer_type, answer, _REFUSED) for answer in answers]) if items else []
