"""A link is exchanged for a cookie, of which only the hash is stored."""

from dataclasses import dataclass
from hashlib import sha256

from evalcore.access.links import new_token
from evalcore.errors import NotAllowed
from evalcore.store.database import Store
from evalcore.store.session import now


@dataclass(frozen=True)
class Identity:
    role: str
    name: str
    evaluator_id: int | None = None
    campaign_id: int | None = None


def _digest(cookie: str) -> str:
    return sha256(cookie.encode()).hexdigest()


def sign_in(store: Store, token: str) -> tuple[str, Identity]:
    """A new cookie, and whose it is."""
    with store.read() as db:
        if not db.value("SELECT 1 FROM links WHERE token = ? AND revoked_at IS NULL", token):
            raise NotAllowed("This link does not work. Ask the person who sent it for a new one.")
    cookie = new_token()
    store.write(lambda db: db.insert("sessions", [{"sha256": _digest(cookie), "token": token, "created_at": now()}]))
    identity = identify(store, cookie)
    assert identity
    return cookie, identity


def identify(store: Store, cookie: str | None) -> Identity | None:
    if not cookie:
        return None
    with store.read() as db:
        found = db.rows(
            """SELECT l.role, coalesce(e.name, l.name), e.id, e.campaign_id
               FROM sessions s
               JOIN links l ON l.token = s.token AND l.revoked_at IS NULL
               LEFT JOIN evaluators e ON e.id = l.evaluator_id
               WHERE s.sha256 = ?""",
            _digest(cookie),
        )
    return Identity(*found[0]) if found else None
