"""A link is exchanged for a cookie, of which only the hash is stored."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from hashlib import sha256

from evalcore.errors import NotAllowed
from evalcore.people import links, team
from evalcore.store.database import Store
from evalcore.store.session import Session, now

LIFETIME = timedelta(days=90)


@dataclass(frozen=True)
class Identity:
    role: str
    name: str
    evaluator_id: int | None = None
    campaign_id: int | None = None
    # The campaigns to which a viewer is limited. None stands for all of them.
    campaign_ids: frozenset[int] | None = None


def _digest(cookie: str) -> str:
    return sha256(cookie.encode()).hexdigest()


def _start(db: Session, token: str, cookie: str) -> tuple[str, Identity]:
    db.run("INSERT INTO sessions VALUES (?, ?, ?)", _digest(cookie), token, now())
    db.run("UPDATE links SET used_at = ? WHERE token = ?", now(), token)
    found = _session(db, _digest(cookie))
    if found is None:  # revoked a moment ago
        raise NotAllowed(links.BROKEN)
    if found[0].role in team.ROLES:
        links.revoke(db, "role", "setup")
    return cookie, found[0]


def _role(db: Session, token: str) -> str:
    role: str | None = db.value("SELECT role FROM links WHERE token = ? AND revoked_at IS NULL", token)
    if role is None or role == "crowd":
        raise NotAllowed(links.BROKEN)
    return role


def sign_in(store: Store, token: str) -> tuple[str, Identity]:
    """A new cookie, and whose it is."""
    with store.read() as db:
        _role(db, token)  # a wrong guess never reaches the writer

    def start(db: Session) -> tuple[str, Identity]:
        own = team.manager_token(db, team.FIRST_MANAGER) if _role(db, token) == "setup" else token
        return _start(db, own, links.new_token())

    return store.write(start)


def sign_in_member(store: Store, email: str) -> tuple[str, Identity]:
    """The same, for a member whose address an identity provider has vouched for."""

    def start(db: Session) -> tuple[str, Identity]:
        member = team.find(db, email)
        # Unicode's case folding would let straße@ stand for strasse@.
        if not member or "@" not in email or member.name.encode().lower() != email.encode().lower():
            raise NotAllowed(f"{email} is not in this team. Ask a manager to invite that address.")
        return _start(db, member.token, links.new_token())

    return store.write(start)


def sign_in_newcomer(store: Store, evaluator_id: int, cookie: str) -> tuple[str, Identity]:
    """The same, for someone who has just joined, with a cookie that their browser can earn again."""
    query = "SELECT token FROM links WHERE evaluator_id = ? AND revoked_at IS NULL"
    return store.write(lambda db: _start(db, db.value(query, evaluator_id), cookie))


def was_signed_in(store: Store, cookie: str) -> bool:
    """True also for a cookie that has since expired or been revoked."""
    with store.read() as db:
        return bool(db.value("SELECT 1 FROM sessions WHERE sha256 = ?", _digest(cookie)))


def sign_out(store: Store, cookie: str | None) -> None:
    if cookie and identify(store, cookie):
        store.write(lambda db: db.run("DELETE FROM sessions WHERE sha256 = ?", _digest(cookie)))


def identify(store: Store, cookie: str | None) -> Identity | None:
    found = _remembered(store, store.edition, _digest(cookie)) if cookie else None
    return found[0] if found and now() < found[1] + LIFETIME else None


@lru_cache(maxsize=4096)
def _remembered(store: Store, edition: int, digest: str) -> tuple[Identity, datetime] | None:
    """Every request asks. A revocation makes a new edition, so it holds from the next request on."""
    with store.read() as db:
        return _session(db, digest)


def _session(db: Session, digest: str) -> tuple[Identity, datetime] | None:
    found = db.rows(
        """SELECT l.role, coalesce(e.name, l.name), e.id, e.campaign_id, s.created_at
           FROM sessions s
           JOIN links l ON l.token = s.token AND l.revoked_at IS NULL
           LEFT JOIN evaluators e ON e.id = l.evaluator_id
           WHERE s.sha256 = ? AND (l.role <> 'evaluator' OR e.id IS NOT NULL)""",
        digest,
    )
    return (Identity(*found[0][:4]), found[0][4]) if found else None
