"""A link is exchanged for a cookie, of which only the hash is stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from hashlib import sha256

from evalcore.errors import NotAllowed
from evalcore.people import links, team
from evalcore.people.rounds import Round, rounds_of
from evalcore.store.database import Store
from evalcore.store.session import Session, now

LIFETIME = timedelta(days=90)
NO_ROUND = "No work is waiting for you yet. Keep this link: it will open your work when there is some."
STOOD_DOWN = "The organiser has paused your access. Your answers are saved. Ask them if you have questions."


@dataclass(frozen=True)
class Identity:
    role: str
    name: str
    evaluator_id: int | None = None
    campaign_id: int | None = None
    # The campaigns to which a viewer is limited. None stands for all of them.
    campaign_ids: frozenset[int] | None = None
    person_id: int | None = None
    preview: bool = False  # a manager who is trying the evaluators' screen


@dataclass(frozen=True)
class Invitation:
    """Whose a link is. Reading it signs nobody in."""

    role: str
    name: str
    person_id: int | None
    rounds: list[Round]

    def round(self, campaign_id: int | None) -> Round | None:
        """The one asked for, else the likeliest. A manager's or viewer's link has none."""
        chosen = (one for one in self.rounds if campaign_id in (None, one.campaign_id))
        found = next(chosen, None)
        if found is None and self.role == "evaluator":
            raise NotAllowed(NO_ROUND)
        return found


def _digest(cookie: str) -> str:
    return sha256(cookie.encode()).hexdigest()


def _start(db: Session, token: str, evaluator_id: int | None = None) -> tuple[str, Identity]:
    cookie = links.new_token()
    row = {"sha256": _digest(cookie), "token": token, "created_at": now(), "evaluator_id": evaluator_id}
    db.insert("sessions", [row])
    db.run("UPDATE links SET used_at = ? WHERE token = ?", now(), token)
    found = _session(db, _digest(cookie))
    if found is None:
        raise NotAllowed("Your access has ended. Ask the organiser for a new link.")
    if found[0].role in team.ROLES:
        links.revoke(db, "role", "setup")
    return cookie, found[0]


def _invitation(db: Session, token: str) -> Invitation:
    found = db.rows(
        """SELECT l.role, coalesce(p.name, l.name), p.id, p.status FROM links l LEFT JOIN people p ON p.id = l.person_id
           WHERE l.token = ? AND l.revoked_at IS NULL AND l.role IN ('manager', 'viewer', 'evaluator', 'setup')""",
        token,
    )
    if not found:
        raise NotAllowed(links.BROKEN)
    role, name, person_id, status = found[0]
    if status == "stood down":
        raise NotAllowed(STOOD_DOWN)
    return Invitation(role, name or team.FIRST_MANAGER, person_id, rounds_of(db, person_id) if person_id else [])


def invitation(store: Store, token: str) -> Invitation:
    with store.read() as db:
        return _invitation(db, token)


def sign_in(store: Store, token: str, campaign_id: int | None = None) -> tuple[str, Identity]:
    """A new cookie, and whose it is. An evaluator's is for one campaign: this one, else the latest that has work."""
    chosen = invitation(store, token).round(campaign_id)  # a wrong guess never reaches the writer

    def start(db: Session) -> tuple[str, Identity]:
        role = db.value("SELECT role FROM links WHERE token = ? AND revoked_at IS NULL", token)
        own = team.manager_token(db, team.FIRST_MANAGER) if role == "setup" else token
        return _start(db, own, chosen.evaluator_id if chosen else None)

    return store.write(start)


def sign_in_member(store: Store, email: str) -> tuple[str, Identity]:
    """The same, for a member whose address an identity provider has vouched for."""

    def start(db: Session) -> tuple[str, Identity]:
        member = team.find(db, email)
        # Unicode's case folding would let straße@ stand for strasse@.
        if not member or "@" not in email or member.name.encode().lower() != email.encode().lower():
            raise NotAllowed(f"{email} is not in this team. Ask a manager to invite that address.")
        return _start(db, member.token)

    return store.write(start)


def link_behind(store: Store, cookie: str) -> str | None:
    """The link that a working session came from, with which its person goes on to another campaign."""
    with store.read() as db:
        token: str | None = db.value("SELECT token FROM sessions WHERE sha256 = ?", _digest(cookie))
    return token if identify(store, cookie) else None


def remember_worker(db: Session, evaluator_id: int, keys: Sequence[str]) -> None:
    """Let these secrets find a crowd worker again, in place of whomever they found before."""
    token = links.evaluator_token(db, evaluator_id)
    for key in keys:
        db.run("INSERT OR REPLACE INTO crowd_keys VALUES (?, ?, ?)", _digest(key), token, evaluator_id)
    db.run("UPDATE crowd_keys SET token = ? WHERE evaluator_id = ? AND token IS NULL", token, evaluator_id)


def lost_worker(db: Session, keys: Sequence[str]) -> int | None:
    """The id that the worker with one of these secrets had, until a backup from before they joined was restored."""
    query = "SELECT max(evaluator_id) FROM crowd_keys WHERE token IS NULL AND list_contains(?::VARCHAR[], sha256)"
    found: int | None = db.value(query, list(map(_digest, keys)))
    return found


def returning_worker(store: Store, keys: Sequence[str]) -> str | None:
    """The personal link of the crowd worker whom one of these secrets belongs to, even if it has been revoked."""
    with store.read() as db:
        found = (db.value("SELECT token FROM crowd_keys WHERE sha256 = ?", _digest(key)) for key in keys)
        return next(filter(None, found), None)


def sign_out(store: Store, cookie: str | None) -> None:
    def end(db: Session) -> None:
        for (digest,) in db.rows("DELETE FROM sessions WHERE sha256 = ? RETURNING sha256", _digest(cookie or "")):
            db.run("INSERT INTO sign_outs VALUES (?)", digest)  # so that a restore cannot sign them in again

    if identify(store, cookie):
        store.write(end)


def identify(store: Store, cookie: str | None) -> Identity | None:
    found = _remembered(store, store.access, _digest(cookie)) if cookie else None
    return found[0] if found and now() < found[1] + LIFETIME else None


@lru_cache(maxsize=4096)
def _remembered(store: Store, access: int, digest: str) -> tuple[Identity, datetime] | None:
    """Every request asks. A revocation moves the store's `access`, so it holds from the next request on."""
    with store.read() as db:
        return _session(db, digest)


def _session(db: Session, digest: str) -> tuple[Identity, datetime] | None:
    found = db.rows(
        """SELECT l.role, coalesce(e.name, l.name), e.id, e.campaign_id, l.campaign_ids, p.id,
                  coalesce(p.origin = 'preview', false), s.created_at
           FROM sessions s
           JOIN links l ON l.token = s.token AND l.revoked_at IS NULL
           LEFT JOIN evaluators e ON e.id = s.evaluator_id AND e.person_id = l.person_id
           LEFT JOIN people p ON p.id = e.person_id AND p.status = 'active'
           WHERE s.sha256 = ? AND (l.role <> 'evaluator' OR p.id IS NOT NULL)""",
        digest,
    )
    if not found:
        return None
    role, name, evaluator_id, campaign_id, limit, person_id, preview, started = found[0]
    visible = None if limit is None else frozenset(limit)
    return Identity(role, name, evaluator_id, campaign_id, visible, person_id, preview), started
