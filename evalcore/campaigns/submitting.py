"""Checks a submission, then stores it once, however often it is sent."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from pydantic import Field

from evalcore.campaigns import pool
from evalcore.campaigns.discarding import discard
from evalcore.campaigns.lateness import why_late
from evalcore.campaigns.work import Evaluator, load_evaluator
from evalcore.errors import InvalidInput, NotAllowed
from evalcore.protocols.base import AnyProtocol, Json, Part
from evalcore.protocols.settings import Strict, parse
from evalcore.store.database import Store
from evalcore.store.measures import store_parts
from evalcore.store.records import load_campaign, load_items
from evalcore.store.session import Session, from_json, now

_DAY = 86_400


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


def submit(store: Store, evaluator_id: int, submissions: Sequence[Any], origin: str = "collected") -> list[Json]:
    """Acknowledge each submission after its commit, as `saved`, `late` (kept, not counted) or `refused`."""
    received = now()
    pending: list[Json | Future[Json]] = []
    with store.read() as db:
        evaluator = load_evaluator(db, evaluator_id)
        for sent in submissions:
            try:
                pending.append(store.write_grouped(_record, _check(db, evaluator, sent, received, origin)))
            except (InvalidInput, NotAllowed) as refusal:
                id_ = sent.get("id") if isinstance(sent, dict) else None
                pending.append({"id": id_, "status": "refused", "reason": str(refusal)})
    return [entry.result() if isinstance(entry, Future) else entry for entry in pending]


def _check(db: Session, evaluator: Evaluator, sent: Any, received: datetime, origin: str) -> Checked:
    submission = parse(Submission, sent, "This answer cannot be saved")
    protocol = evaluator.campaign.protocol
    item_ids = db.value(
        "SELECT item_ids FROM assignments WHERE id = ? AND evaluator_id = ?", submission.assignment, evaluator.id
    )
    if item_ids is None:
        raise NotAllowed("This task is not yours.")
    if submission.abandon:
        if not protocol.settings.can_abandon:
            raise NotAllowed("Tasks in this campaign cannot be skipped.")
        item_ids = []
    if len(submission.answers) != len(item_ids):
        raise InvalidInput(f"This screen takes {len(item_ids)} answers, and {len(submission.answers)} came.")
    by_id = load_items(db, item_ids) if item_ids else {}
    items = [by_id[item_id] for item_id in item_ids]
    answers = [parse(protocol.answer_type, answer, "This answer cannot be saved") for answer in submission.answers]
    if items:
        answers = list(protocol.check(items, answers))
    parts = [list(protocol.score(item, answer)) for item, answer in zip(items, answers, strict=True)]
    made_at = received - timedelta(seconds=submission.age)
    return Checked(submission, evaluator, item_ids, [a.model_dump_json() for a in answers], parts, made_at, origin)


def _record(db: Session, group: Sequence[Checked]) -> list[Json]:
    batch = _Batch(db, group)
    acknowledgements = [batch.add(checked) for checked in group]
    batch.flush()
    return acknowledgements


class _Batch:
    """Gathers a group's rows, so that each table is written once."""

    def __init__(self, db: Session, group: Sequence[Checked]) -> None:
        self.db = db
        self.campaigns = {id_: load_campaign(db, id_) for id_ in {checked.evaluator.campaign.id for checked in group}}
        self.ids = iter(db.new_ids(sum(len(checked.item_ids) for checked in group)))
        self.waiting: dict[int, Json] = {}
        self.answers: list[Json] = []
        self.parts: list[tuple[int, int, list[Part]]] = []
        self.states: dict[int, str] = {}

    def add(self, checked: Checked) -> Json:
        db, sent, evaluator = self.db, checked.submission, checked.evaluator
        campaign = self.campaigns[evaluator.campaign.id]
        if sent.assignment in self.waiting:
            self.flush()
        state = db.value("SELECT state FROM assignments WHERE id = ?", sent.assignment)
        earlier = db.rows("SELECT id, late, submitted_at FROM submissions WHERE assignment_id = ?", sent.assignment)
        if known := [late for id_, late, _ in earlier if id_ == sent.id]:
            return self._acknowledge(checked, known[0])
        late = None
        if state != "open" or campaign.state != "open":
            self.flush()
            newer = any(at > checked.made_at and not was_late for _, was_late, at in earlier)
            late = why_late(db, campaign, evaluator, sent.assignment, state, superseded=newer)
        if earlier and not late:
            db.run("UPDATE answers SET latest = false WHERE assignment_id = ? AND latest", sent.assignment)
        if campaign.protocol is not evaluator.campaign.protocol:
            checked = _rescored(db, checked, campaign.protocol)
        self._gather(checked, len(earlier) + 1, late)
        if not late:
            self._follow_up(checked)
        return self._acknowledge(checked, late)

    def _gather(self, checked: Checked, revision: int, late: str | None) -> None:
        sent, campaign_id = checked.submission, checked.evaluator.campaign.id
        shared = {
            "campaign_id": campaign_id, "assignment_id": sent.assignment, "revision": revision,
            "evaluator_id": checked.evaluator.id, "submitted_at": checked.made_at,
        }  # fmt: skip
        own = {"id": sent.id, "abandoned": sent.abandon, "note": sent.note, "late": late, "seconds": sent.seconds}
        self.waiting[sent.assignment] = shared | own
        if not late:
            self.states[sent.assignment] = "abandoned" if sent.abandon else "done"
        for item_id, answer, parts in zip(checked.item_ids, checked.answers, checked.parts, strict=True):
            id_ = next(self.ids)
            seconds = None if sent.seconds is None else sent.seconds / len(checked.item_ids)
            self.answers.append(
                shared | {"id": id_, "item_id": item_id, "submission_id": sent.id, "latest": not late}
                | {"origin": checked.origin, "answer": answer, "seconds": seconds}
            )  # fmt: skip
            self.parts.append((campaign_id, id_, parts))

    def _follow_up(self, checked: Checked) -> None:
        db, evaluator = self.db, checked.evaluator
        campaign = self.campaigns[evaluator.campaign.id]
        if evaluator.status == "key":
            for item_id, answer in zip(checked.item_ids, checked.answers, strict=True):
                db.run("UPDATE items SET expected = ? WHERE id = ?", answer, item_id)
        if campaign.protocol.settings.assignment == "pool":
            pool.renew(db, campaign, evaluator.id)
        if checked.submission.abandon and evaluator.status == "active":
            self.flush()
            query = """SELECT DISTINCT i.segment_id FROM assignments a JOIN items i ON i.task_id = a.task_id
                       WHERE a.id = ? AND i.purpose = 'test'"""
            for segment_id in db.column(query, checked.submission.assignment):
                discard(db, campaign, segment_id, f"Abandoned: {checked.submission.note or 'no reason given'}")

    def _acknowledge(self, checked: Checked, late: str | None) -> Json:
        acknowledgement: Json = {"id": checked.submission.id, "status": "late" if late else "saved", "reason": late}
        evaluator = checked.evaluator
        if evaluator.campaign.protocol.settings.qualification and evaluator.status != "key":
            query = "SELECT id, expected FROM items WHERE purpose = 'practice' AND id IN (SELECT unnest(?::BIGINT[]))"
            keys = dict(self.db.rows(query, checked.item_ids))
            if keys and all(keys.values()):
                acknowledgement["expected"] = [from_json(keys[item_id]) for item_id in checked.item_ids]
        return acknowledgement

    def flush(self) -> None:
        self.db.insert("submissions", list(self.waiting.values()))
        self.db.insert("answers", self.answers)
        store_parts(self.db, self.parts)
        for state in set(self.states.values()):
            ids = [id_ for id_, wanted in self.states.items() if wanted == state]
            self.db.run("UPDATE assignments SET state = ? WHERE id IN (SELECT unnest(?::BIGINT[]))", state, ids)
        self.waiting, self.answers, self.parts, self.states = {}, [], [], {}


def _rescored(db: Session, checked: Checked, protocol: AnyProtocol) -> Checked:
    """The weights changed between the check and the commit."""
    items = load_items(db, checked.item_ids)
    read = protocol.answer_type.model_validate_json
    pairs = zip(checked.item_ids, checked.answers, strict=True)
    return replace(checked, parts=[list(protocol.score(items[id_], read(answer))) for id_, answer in pairs])
