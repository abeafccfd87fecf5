"""Stores each submission once, however often it is sent."""

from collections.abc import Sequence
from dataclasses import replace

from evalcore.campaigns.assignment import ledger
from evalcore.campaigns.changes.skips import replace_skipped
from evalcore.campaigns.session.checking import Checked, refusal
from evalcore.campaigns.session.drafts import forget_drafts
from evalcore.campaigns.session.lateness import why_late
from evalcore.protocols.base import AnyProtocol, Json, Part
from evalcore.store.measures import store_parts
from evalcore.store.records import load_campaign, load_items
from evalcore.store.session import Session, among, from_json


def record(db: Session, group: Sequence[Checked]) -> list[Json]:
    """Runs on the writer, and returns an acknowledgement for each."""
    batch = _Batch(db, group)
    acknowledgements = [batch.add(checked) for checked in group]
    batch.flush()
    for evaluator in {checked.evaluator.id: checked.evaluator for checked in group}.values():
        ledger.renew_leases(db, evaluator.campaign, evaluator.id)
    return acknowledgements


class _Batch:
    """Gathers a group's rows, so that each table is written once."""

    def __init__(self, db: Session, group: Sequence[Checked]) -> None:
        self.db = db
        self.campaigns = {id_: load_campaign(db, id_) for id_ in {checked.evaluator.campaign.id for checked in group}}
        self.ids = iter(db.new_ids(sum(len(checked.item_ids) for checked in group)))
        assignments = among("id", [checked.assignment for checked in group])
        # First answers to open tasks, which is nearly all of them, need no further look-up.
        self.routine = set(
            db.column(f"SELECT id FROM assignments WHERE {assignments} AND state = 'open' AND NOT revisions")
        )
        places = ", ".join("?" * len(group))
        self.known = set(
            db.column(f"SELECT id FROM submissions WHERE id IN ({places})", *(c.submission.id for c in group))
        )
        self.submissions: list[Json] = []
        self.answers: list[Json] = []
        self.parts: list[tuple[int, int, list[Part]]] = []
        self.states: dict[str | None, list[int]] = {}

    def add(self, checked: Checked) -> Json:
        sent, campaign = checked.submission, self.campaigns[checked.evaluator.campaign.id]
        if campaign.protocol is not checked.evaluator.campaign.protocol:
            checked = _rescored(self.db, checked, campaign.protocol)
        if sent.id in self.known:
            return self._again(checked)
        self.known.add(sent.id)
        if checked.assignment in self.routine and campaign.state == "open" and not sent.abandon:
            self.routine.remove(checked.assignment)
            return self._gather(checked, 1, None, 0)
        return self._add_unusual(checked)

    def _again(self, checked: Checked) -> Json:
        self.flush()
        sent = checked.submission
        assignment, late = self.db.rows("SELECT assignment_id, late FROM submissions WHERE id = ?", sent.id)[0]
        if assignment != checked.assignment:
            return refusal(sent.id, "This id was used for another answer. Submit again.")
        return self._acknowledge(checked, late)

    def _add_unusual(self, checked: Checked) -> Json:
        """A correction, a skip, or an answer to a task that has been withdrawn or to a round that is not open."""
        db, sent, campaign = self.db, checked.submission, self.campaigns[checked.evaluator.campaign.id]
        self.flush()
        self.routine.clear()  # what follows may withdraw other tasks
        query = "SELECT count(*), coalesce(sum(seconds), 0) FROM submissions WHERE assignment_id = ?"
        count, spent = db.rows(query, checked.assignment)[0]
        late = why_late(db, campaign, checked)
        if count and not late:
            db.run("UPDATE answers SET latest = false WHERE assignment_id = ? AND latest", checked.assignment)
        acknowledgement = self._gather(checked, count + 1, late, spent)
        self.flush()
        if sent.abandon and not late:
            replace_skipped(db, campaign, checked.assignment, sent.note)
        return acknowledgement

    def _gather(self, checked: Checked, revision: int, late: str | None, spent_before: float) -> Json:
        sent, campaign_id = checked.submission, checked.evaluator.campaign.id
        shared = {
            "campaign_id": campaign_id, "assignment_id": checked.assignment, "revision": revision,
            "evaluator_id": checked.evaluator.id, "submitted_at": checked.made_at,
        }  # fmt: skip
        own = {"id": sent.id, "abandoned": sent.abandon, "note": sent.note, "late": late, "seconds": sent.seconds}
        self.submissions.append(shared | own)
        self.states.setdefault(None if late else "abandoned" if sent.abandon else "done", []).append(checked.assignment)
        for item_id, answer, parts in zip(checked.item_ids, checked.answers, checked.parts, strict=True):
            id_ = next(self.ids)
            seconds = None if sent.seconds is None else (spent_before + sent.seconds) / len(checked.item_ids)
            self.answers.append(
                shared | {"id": id_, "item_id": item_id, "submission_id": sent.id, "latest": not late}
                | {"origin": checked.origin, "answer": answer, "seconds": seconds}
            )  # fmt: skip
            self.parts.append((campaign_id, id_, parts))
            if checked.evaluator.status == "key":
                self.db.run("UPDATE items SET expected = ? WHERE id = ?", answer, item_id)
        return self._acknowledge(checked, late)

    def _acknowledge(self, checked: Checked, late: str | None) -> Json:
        acknowledgement: Json = {"id": checked.submission.id, "assignment": checked.assignment}
        acknowledgement |= {"status": "late" if late else "saved", "reason": late}
        if checked.evaluator.trains:
            query = f"SELECT id, expected FROM items WHERE {among('id', checked.item_ids)} AND purpose = 'practice'"
            keys = dict(self.db.rows(query))
            if keys and all(keys.values()):
                acknowledgement["expected"] = [from_json(keys[item_id]) for item_id in checked.item_ids]
        return acknowledgement

    def flush(self) -> None:
        self.db.insert("submissions", self.submissions)
        self.db.insert("answers", self.answers)
        store_parts(self.db, self.parts)
        for state, ids in self.states.items():
            ledger.record_submissions(self.db, ids, state)
            forget_drafts(self.db, ids)
        self.submissions, self.answers, self.parts, self.states = [], [], [], {}


def _rescored(db: Session, checked: Checked, protocol: AnyProtocol) -> Checked:
    """The weights changed between the check and the commit."""
    items = load_items(db, checked.item_ids)
    read = protocol.answer_type.model_validate_json
    pairs = zip(checked.item_ids, checked.answers, strict=True)
    return replace(checked, parts=[list(protocol.score(items[id_], read(answer))) for id_, answer in pairs])
