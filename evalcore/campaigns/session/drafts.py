"""Unfinished answers. The server keeps the latest of each open task, unchecked, and gives it only to its author."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from pydantic import Field

from evalcore.campaigns.session import screens
from evalcore.campaigns.session.evaluator import Evaluator, load_evaluator
from evalcore.campaigns.session.screens import Screen, Shown
from evalcore.protocols.base import Json
from evalcore.protocols.settings import Strict
from evalcore.store.database import Store
from evalcore.store.session import Session, among, from_json, to_json


class Draft(Strict):
    version: dict[str, int] = Field({}, max_length=1000, description="How many edits each tab has contributed")
    answers: list[Any] = Field([], max_length=1000)
    note: str | None = Field(None, max_length=20_000)
    seconds: float = Field(0, ge=0)

    def covers(self, version: dict[str, int]) -> bool:
        """Whether this draft holds every edit of another version."""
        return all(self.version.get(tab, 0) >= edits for tab, edits in version.items())


class _Offered(NamedTuple):
    evaluator: Evaluator
    screen: Screen
    draft: Draft


def save_draft(store: Store, evaluator_id: int, assignment: int, shown: Shown, draft: Draft) -> Json | None:
    """Store a draft unless that would lose edits made elsewhere, and return the draft that is then stored.

    Returns None if the task has been answered, or no longer shows these texts.
    """
    evaluator = load_evaluator(store, evaluator_id)
    screen = screens.find(store, evaluator.campaign.protocol, evaluator_id, [assignment]).get(assignment)
    if screen is None or not screen.matches(shown):
        return None
    return store.write_grouped(_store_all, _Offered(evaluator, screen, draft), None).result()


def _store_all(db: Session, offers: Sequence[_Offered]) -> list[Json | None]:
    return [_store(db, *offer) for offer in offers]


def _store(db: Session, evaluator: Evaluator, screen: Screen, draft: Draft) -> Json | None:
    # A withdrawn task's answer may still count, so its draft is worth keeping.
    if db.value("SELECT state FROM assignments WHERE id = ?", screen.assignment) not in ("open", "withdrawn"):
        return None
    stored = load_drafts(db, [screen]).get(screen.assignment)
    if stored and not draft.covers(stored["version"]):
        return stored
    forget_drafts(db, [screen.assignment])
    owner = {"campaign_id": evaluator.campaign.id, "evaluator_id": evaluator.id, "assignment_id": screen.assignment}
    db.insert("drafts", [owner | {"shown": to_json(screen.shown), "draft": draft.model_dump_json()}])
    return draft.model_dump()


def load_drafts(db: Session, wanted: Collection[Screen]) -> dict[int, Json]:
    """By assignment."""
    by_id = {screen.assignment: screen for screen in wanted}
    rows = db.rows(f"SELECT assignment_id, shown, draft FROM drafts WHERE {among('assignment_id', by_id)}")
    return {id_: from_json(draft) for id_, shown, draft in rows if by_id[id_].matches(from_json(shown))}


def forget_drafts(db: Session, assignment_ids: Collection[int]) -> None:
    db.run(f"DELETE FROM drafts WHERE {among('assignment_id', assignment_ids)}")
