"""What an evaluator's browser receives. It holds no model, no purpose but practice, and no unearned key."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from evalcore.campaigns.assignment import ledger
from evalcore.campaigns.assignment.reconcile import top_up
from evalcore.campaigns.outcomes import outcome
from evalcore.campaigns.session import handed
from evalcore.campaigns.session.context import neighbours
from evalcore.campaigns.session.skipping import MAY_SKIP
from evalcore.errors import NotAllowed
from evalcore.people.rounds import others_waiting
from evalcore.protocols.base import Json
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign, load_items
from evalcore.store.session import Session, among, from_json

AHEAD = 20


@dataclass(frozen=True)
class Evaluator:
    id: int
    name: str
    status: str
    campaign: Campaign
    excluded: bool

    @property
    def key(self) -> str:
        """Unique across databases: what a browser keeps may outlive the database served at this address."""
        return f"{self.id}-{self.campaign.created_at:%Y%m%d%H%M%S%f}"

    @property
    def trains(self) -> bool:
        """Whether each practice answer is followed by the key."""
        return bool(self.campaign.protocol.settings.qualification) and self.status != "key"


def load_evaluator(store: Store, evaluator_id: int) -> Evaluator:
    return _remembered(store, store.edition, evaluator_id)


@lru_cache(maxsize=4096)
def _remembered(store: Store, edition: int, evaluator_id: int) -> Evaluator:
    """Every request needs this, and only a manager's change, which makes a new edition, alters it."""
    with store.read() as db:
        found = db.rows(
            """SELECT name, status, campaign_id,
                      EXISTS (FROM exclusions WHERE evaluator_id = e.id AND lifted_at IS NULL)
               FROM evaluators e WHERE id = ?""",
            evaluator_id,
        )
        if not found:
            raise NotAllowed("This link no longer belongs to anyone.")
        name, status, campaign_id, excluded = found[0]
        return Evaluator(evaluator_id, name, status, load_campaign(db, campaign_id), excluded)


def next_tasks(store: Store, evaluator_id: int, after: int = 0) -> Json:
    """An evaluator's standing, and their next open tasks past position `after`."""
    evaluator = load_evaluator(store, evaluator_id)
    top_up(store, evaluator.campaign, evaluator_id)
    with store.read() as db:
        campaign, settings = evaluator.campaign, evaluator.campaign.protocol.settings
        total, done, left, may_skip = db.rows(
            f"""SELECT count(*) FILTER (state <> 'withdrawn' AND len(item_ids) > 0),
                      count(*) FILTER (state IN ('done', 'abandoned') AND len(item_ids) > 0),
                      count(*) FILTER (state = 'open'), {MAY_SKIP}
               FROM assignments WHERE evaluator_id = ?""",
            evaluator_id,
        )[0]
        # Nearly every request is from someone at work, who needs no closer look.
        is_at_work = left and campaign.state == "open" and evaluator.status == "active" and not evaluator.excluded
        end = None if is_at_work else outcome(db, campaign, evaluator_id)
        state = end.state if end else "working"
        ahead = f"state = 'open' AND position > ? ORDER BY position LIMIT {AHEAD}"
        standing: Json = {
            "evaluator": {
                "id": evaluator_id,
                "key": evaluator.key,
                "name": evaluator.name,
                "preview": evaluator.status == "tester",
            },
            "campaign": {
                "protocol": campaign.protocol.name,
                "form": campaign.protocol.form(),
                "training": evaluator.trains,
                **settings.model_dump(include={"title", "instructions", "wording"}),
                # Candidates need the whole key.
                "can_abandon": settings.can_abandon and may_skip and evaluator.status != "key",
            },
            "state": state,
            "total": total,
            "done": done,
            "completion_code": end and end.code(campaign),
            "crowd": bool(end and end.crowd),
            "other_work": others_waiting(db, evaluator_id) if end else 0,
            "tasks": _tasks(store, db, evaluator, ahead, after) if state == "working" else [],
        }
    ledger.record_sent(store, campaign, [task["assignment"] for task in standing["tasks"]])
    return standing


def earlier_tasks(store: Store, evaluator_id: int, before: int) -> list[Json]:
    """The last answered tasks before a position, latest first, with their answers."""
    with store.read() as db:
        behind = "state = 'done' AND len(item_ids) > 0 AND position < ? ORDER BY position DESC LIMIT 5"
        return _tasks(store, db, load_evaluator(store, evaluator_id), behind, before)


def _tasks(store: Store, db: Session, evaluator: Evaluator, clause: str, position: int) -> list[Json]:
    rows = db.rows(
        f"SELECT id, position, task_id, item_ids, state FROM assignments WHERE evaluator_id = ? AND {clause}",
        evaluator.id,
        position,
    )
    if not rows:
        return []
    protocol = evaluator.campaign.protocol
    item_ids = [item_id for row in rows for item_id in row[3]]
    items = load_items(db, item_ids)
    kinds = dict(db.rows(f"SELECT id, kind FROM tasks WHERE {among('id', [row[2] for row in rows])}"))
    practice = set(db.column(f"SELECT task_id FROM items WHERE {among('id', item_ids)} AND purpose = 'practice'"))
    answers = _answers(db, [row[0] for row in rows if row[4] == "done"])
    handed.remember(store, evaluator.id, {row[0]: {item: items[item] for item in row[3]} for row in rows})
    context = neighbours(db, item_ids, protocol.settings.context)
    return [
        {
            "assignment": id_,
            "position": place,
            "kind": kinds[task_id],
            "practice": task_id in practice,
            "content": protocol.show([items[item] for item in shown]) if shown else None,
            "context": [context[item] for item in shown if item in context] or None,
            "suggested": [items[item].setup.get("suggested") for item in shown]
            if protocol.settings.suggestions_from
            else None,
            "answers": [answers[id_, item] for item in shown] if state == "done" else None,
        }
        for id_, place, task_id, shown, state in rows
    ]


def _answers(db: Session, assignment_ids: list[int]) -> dict[tuple[int, int], Any]:
    query = "SELECT assignment_id, item_id, answer FROM answers WHERE latest AND "
    rows = db.rows(query + among("assignment_id", assignment_ids)) if assignment_ids else []
    return {(assignment, item): from_json(answer) for assignment, item, answer in rows}
