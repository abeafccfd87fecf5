"""Checks and scores submissions before they reach the writer, which is then only left to store them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from pydantic import Field

from evalcore.campaigns.session import handed
from evalcore.campaigns.session.work import Evaluator
from evalcore.errors import InvalidInput
from evalcore.protocols.base import Item, Json, Part
from evalcore.protocols.settings import Strict, parse
from evalcore.store.database import Store
from evalcore.store.session import now

_DAY = 86_400
_REFUSED = "This answer cannot be saved"


class Submission(Strict):
    id: str = Field(pattern=r"^[\w-]{8,64}$")
    assignment: int = Field(ge=0, lt=2**63)
    answers: list[Json] = Field([], max_length=1000, description="One for each item, in the order shown")
    note: str | None = Field(None, max_length=20_000, description="Feedback, or the reason for abandoning")
    abandon: bool = False
    seconds: float | None = Field(None, ge=0, le=7 * _DAY, description="Active time on the screen")
    age: float = Field(0, ge=0, le=3650 * _DAY, description="Seconds since Submit was pressed")


@dataclass(frozen=True)
class Checked:
    submission: Submission
    evaluator: Evaluator
    item_ids: list[int]
    answers: list[str]
    parts: list[list[Part]]
    made_at: datetime
    origin: str


def refusal(id_: object, reason: object) -> Json:
    return {"id": id_, "status": "refused", "reason": str(reason)}


def check_all(store: Store, evaluator: Evaluator, sent: Sequence[Any], origin: str) -> list[Checked | Json]:
    """For each thing sent, what to store or its refusal."""
    received = now()
    named = [entry.get("assignment") for entry in sent if isinstance(entry, dict)]
    shown = handed.screens(store, evaluator.id, [id_ for id_ in named if isinstance(id_, int) and 0 <= id_ < 2**63])
    results: list[Checked | Json] = []
    for entry in sent:
        try:
            submission = parse(Submission, entry, _REFUSED)
            items = _answered(evaluator, submission, shown)
            answers, parts = _scored(evaluator, submission, list(items.values()))
            made_at = received - timedelta(seconds=submission.age)
            results.append(Checked(submission, evaluator, list(items), answers, parts, made_at, origin))
        except InvalidInput as error:
            results.append(refusal(entry.get("id") if isinstance(entry, dict) else None, error))
    return results


def _answered(evaluator: Evaluator, submission: Submission, shown: Mapping[int, handed.Screen]) -> handed.Screen:
    if submission.assignment not in shown:
        raise InvalidInput("This task is not yours.")
    if submission.abandon and not evaluator.campaign.protocol.settings.can_abandon:
        raise InvalidInput("Tasks in this campaign cannot be skipped.")
    items = {} if submission.abandon else shown[submission.assignment]
    if len(submission.answers) != len(items):
        raise InvalidInput(f"This screen takes {len(items)} answers, and {len(submission.answers)} came.")
    return items


def _scored(evaluator: Evaluator, submission: Submission, items: list[Item]) -> tuple[list[str], list[list[Part]]]:
    protocol = evaluator.campaign.protocol
    answers = (
        protocol.check(items, [parse(protocol.answer_type, a, _REFUSED) for a in submission.answers]) if items else []
    )
    try:
        stored = [answer.model_dump_json() for answer in answers]
        (submission.note or "").encode()
    except ValueError:  # half of a surrogate pair, which JSON can carry and UTF-8 cannot
        raise InvalidInput("Your text holds a broken character. Retype its last emoji or symbol.") from None
    return stored, [list(protocol.score(item, answer)) for item, answer in zip(items, answers, strict=True)]
