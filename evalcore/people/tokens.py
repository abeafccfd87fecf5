"""API tokens, with which scripts and commands call a hosted server. Only their hashes are stored.

A token works only while the manager who made it is still a manager with the same link. One that was made with
another token ends when that one does. Removing someone, or replacing what has leaked, must not leave a way in behind.
"""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from hashlib import sha256

import pandas as pd

from evalcore.errors import InvalidInput, NotAllowed, NotFound, StorageFailure, listing
from evalcore.people import team
from evalcore.store.database import Store
from evalcore.store.operation import current_caller
from evalcore.store.permissions import Caller
from evalcore.store.records import load_campaign
from evalcore.store.session import Session, now
from evalcore.text import fold

PREFIX = "evalcore_"  # so that a scanner for leaked secrets can know one
MOST_TOKENS, MOST_DAYS, _LONGEST_NAME = 200, 3650, 100
_USE_NOTED_EVERY = timedelta(hours=1)
_WORKING = """FROM api_tokens t LEFT JOIN links maker ON maker.token = t.maker_link
              WHERE t.revoked_at IS NULL AND (t.expires_at IS NULL OR t.expires_at > $now)
                AND (t.maker_link IS NULL OR (maker.role = 'manager' AND maker.revoked_at IS NULL))"""


@dataclass(frozen=True)
class Bearer:
    """Whoever presents a token."""

    role: str
    name: str
    campaign_ids: frozenset[int] | None
    digest: str
    maker_link: str | None
    used_at: datetime | None
    expires_at: datetime | None
    evaluator_id: None = None


def create_token(
    store: Store, name: str, role: str = "viewer", campaigns: Sequence[str] | None = None, days: int | None = None
) -> str:
    """Make an API token and return it. It cannot be shown again.

    A viewer's token can be limited to some `campaigns`. With `days`, the token expires after so many.
    """
    name, caller, token = name.strip(), current_caller.get(), PREFIX + secrets.token_hex(20)
    if not name or len(name) > _LONGEST_NAME or not name.isprintable():
        raise InvalidInput(f"Give the token a name of at most {_LONGEST_NAME} characters that says what will use it.")
    if role not in team.ROLES:
        raise InvalidInput(f"There is no role '{role}'. Roles: {listing(team.ROLES)}.")
    if campaigns is not None and role != "viewer":
        raise InvalidInput("Only a viewer's token can be limited to campaigns. A manager's token can do everything.")
    if days is not None and not 1 <= days <= MOST_DAYS:
        raise InvalidInput(f"A token can last from 1 to {MOST_DAYS:,} days, or until it is revoked.")

    def add(db: Session) -> None:
        working = _working(db)
        if fold(name) in map(fold, working):
            raise InvalidInput(f"There is already a token called '{name}'. Revoke it, or choose another name.")
        if len(working) >= MOST_TOKENS:
            raise InvalidInput(f"There can be at most {MOST_TOKENS} tokens. Revoke those that are no longer used.")
        chosen = [campaigns] if isinstance(campaigns, str) else campaigns
        parent = caller if isinstance(caller, Bearer) else None
        ends = (now() + timedelta(days) if days else None, parent.expires_at if parent else None)
        row = {
            "sha256": _digest(token),
            "name": name,
            "role": role,
            "campaign_ids": None if chosen is None else sorted({load_campaign(db, each).id for each in chosen}),
            "maker_link": parent.maker_link if parent else _link_of(db, caller),
            "made_with": parent.digest if parent else None,
            "created_at": now(),
            "expires_at": min(filter(None, ends), default=None),
        }
        db.insert("api_tokens", [row])

    store.write(add)
    return token


def _link_of(db: Session, caller: Caller) -> str | None:
    if caller.role == "owner":
        return None
    if member := team.find(db, caller.name):
        return member.token
    raise NotAllowed("You are no longer in the team.")


def revoke_token(store: Store, name: str) -> None:
    """Stop an API token from its next call on, and any token that was made with it."""

    def revoke(db: Session) -> None:
        working = _working(db)
        digest = next((digest for known, digest in working.items() if fold(known) == fold(name)), None)
        if digest is None:
            raise NotFound(f"There is no token called '{name}'. Tokens: {listing(working)}.")
        db.run(
            """UPDATE api_tokens SET revoked_at = $now WHERE revoked_at IS NULL AND sha256 IN (
                   WITH RECURSIVE family(sha256) AS (
                       SELECT $digest UNION SELECT t.sha256 FROM api_tokens t JOIN family f ON t.made_with = f.sha256)
                   FROM family)""",
            now=now(),
            digest=digest,
        )

    store.write(revoke)


def tokens(store: Store) -> pd.DataFrame:
    """The API tokens that work, without the tokens themselves. Times are UTC, and `last_used` is to the hour."""
    with store.read() as db:
        return db.frame(
            f"""SELECT t.name, t.role,
                       CASE WHEN t.campaign_ids IS NULL THEN 'all' ELSE coalesce((
                           SELECT string_agg(c.name, ', ' ORDER BY c.id) FROM campaigns c
                           WHERE list_contains(t.campaign_ids, c.id)), 'none') END AS campaigns,
                       coalesce(maker.name, 'command line or Python') AS made_by,
                       t.created_at AS made, t.used_at AS last_used, t.expires_at AS expires
                {_WORKING} ORDER BY lower(t.name)""",
            now=now(),
        )


def bearer(store: Store, token: str) -> Bearer:
    found = _remembered(store, store.access, _digest(token))
    if found is None or (found.expires_at and found.expires_at <= now()):
        raise NotAllowed(
            "The API token is missing or wrong, has expired or has been revoked. "
            "A manager makes a new one under Team and backups."
        )
    return found


def admit(store: Store, token: str) -> Bearer:
    """As `bearer`, and notes the use. It does so seldom, because each note is a commit."""
    found = bearer(store, token)
    if found.used_at is None or now() - found.used_at > _USE_NOTED_EVERY:
        with suppress(StorageFailure):  # a full disk must not keep anyone from downloading a backup
            store.write(lambda db: db.run("UPDATE api_tokens SET used_at = ? WHERE sha256 = ?", now(), _digest(token)))
    return found


def _digest(token: str) -> str:
    return sha256(token.encode()).hexdigest()


def _working(db: Session) -> dict[str, str]:
    return dict(db.rows(f"SELECT t.name, t.sha256 {_WORKING} ORDER BY 1", now=now()))


@lru_cache(maxsize=1024)
def _remembered(store: Store, access: int, digest: str) -> Bearer | None:
    """A revocation moves the store's `access`, so it holds from the next request on."""
    query = f"""SELECT t.role, t.name, t.campaign_ids, t.maker_link, t.used_at, t.expires_at
                {_WORKING} AND t.sha256 = $digest"""
    with store.read() as db:
        for role, name, ids, *rest in db.rows(query, now=now(), digest=digest):
            return Bearer(role, f"{name} (API token)", None if ids is None else frozenset(ids), digest, *rest)
    return None
