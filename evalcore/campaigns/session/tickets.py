"""A task's ticket proves that an evaluator was given its items, even to a database restored from before that.

It holds one keyed hash an item, since ids would give away the models and the hidden checks.
"""

from hashlib import sha256

from evalcore.campaigns.assignment import ledger
from evalcore.campaigns.session.evaluator import Evaluator
from evalcore.store.database import Store
from evalcore.store.session import Session

_LENGTH = 12


def _prefixes(secret: str, evaluator: Evaluator, count: int) -> list[str]:
    return [f"{secret} {evaluator.id} {place}/{count} " for place in range(count)]


def _mark(prefix: str, item_id: int) -> str:
    return sha256(f"{prefix}{item_id}".encode()).hexdigest()[:_LENGTH]


def secret(db: Session) -> str:
    return str(db.value("SELECT secret FROM ticket_key"))


def issue(secret: str, evaluator: Evaluator, item_ids: list[int]) -> list[str]:
    return list(map(_mark, _prefixes(secret, evaluator, len(item_ids)), item_ids))


def redeem(store: Store, evaluator: Evaluator, ticket: list[str]) -> int | None:
    """The evaluator's assignment of these items, made again if it was lost. Practice and checks are not."""
    with store.read() as db:
        prefixes = _prefixes(secret(db), evaluator, len(ticket))
        query = f"SELECT task_id FROM items WHERE campaign_id = ? AND left(sha256(? || id), {_LENGTH}) = ?"
        task_id = db.value(query, evaluator.campaign.id, prefixes[0], ticket[0])
        purposes = dict(db.rows("SELECT id, purpose FROM items WHERE task_id = ?", task_id))
    pairs = zip(prefixes, ticket, strict=True)
    item_ids = [id_ for prefix, mark in pairs for id_ in purposes if _mark(prefix, id_) == mark]
    if len(item_ids) != len(ticket) or "test" not in map(purposes.get, item_ids):
        return None
    return store.write(lambda db: ledger.recall(db, evaluator.campaign, evaluator.id, task_id, item_ids))
