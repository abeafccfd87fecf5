"""Which steps an evaluator has still to take before any work."""

from functools import lru_cache
from typing import Literal, NamedTuple

from evalcore.campaigns.session.evaluator import Evaluator
from evalcore.errors import NotAllowed
from evalcore.store.database import Store
from evalcore.store.records import Campaign
from evalcore.store.session import Session

Step = Literal["consent", "questionnaire"]


class Entry(NamedTuple):
    due: Step | None = None
    # Someone who agreed to an earlier wording is asked again, but the answers that they have in hand still count.
    may_answer: bool = True


def entry_of(store: Store, evaluator: Evaluator) -> Entry:
    settings = evaluator.campaign.protocol.settings
    if evaluator.status in ("tester", "key") or not (settings.consent or settings.questionnaire):
        return Entry()
    return _remembered(
        store, store.edition, evaluator.id, evaluator.status, settings.consent, bool(settings.questionnaire)
    )


@lru_cache(maxsize=4096)
def _remembered(store: Store, edition: int, evaluator_id: int, status: str, consent: str, asks: bool) -> Entry:
    with store.read() as db:
        return _read(db, evaluator_id, status, consent, asks)


def read_entry(db: Session, campaign: Campaign, evaluator_id: int, status: str) -> Entry:
    settings = campaign.protocol.settings
    return _read(db, evaluator_id, status, settings.consent, bool(settings.questionnaire))


def _read(db: Session, evaluator_id: int, status: str, consent: str, asks: bool) -> Entry:
    query = "SELECT step, passed, wording FROM entry_steps WHERE evaluator_id = ? ORDER BY id"
    last = {step: (passed, wording) for step, passed, wording in db.rows(query, evaluator_id)}
    agreed, wording = last.get("consent", (False, None)) if consent else (True, consent)
    answered = not asks or "questionnaire" in last
    # A manager can let in someone whom the questionnaire screened out, but cannot consent for anyone.
    screened_out = status == "turned_down" and not last.get("questionnaire", (True,))[0]
    due: Step | None = "consent" if not agreed or wording != consent else None if answered else "questionnaire"
    return Entry(due, agreed and answered and not screened_out)


def require_entry(store: Store, evaluator: Evaluator) -> None:
    """A browser that is refused in this way keeps its answers, and sends them once the link has been opened again."""
    if not entry_of(store, evaluator).may_answer:
        raise NotAllowed("Open your link again: this study asks for your consent, or some answers, before any work.")
