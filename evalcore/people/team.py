"""Managers and viewers. A member is a name with a working link."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from evalcore.errors import InvalidInput, NotFound, listing
from evalcore.people import links
from evalcore.people.records import clean_name
from evalcore.store.database import Store
from evalcore.store.records import load_campaign
from evalcore.store.session import Session, now
from evalcore.text import fold

ROLES = ("manager", "viewer")
FIRST_MANAGER = "manager"
_MEMBERS = "FROM links WHERE role IN ('manager', 'viewer') AND revoked_at IS NULL"


class Member(NamedTuple):
    name: str
    role: str
    token: str
    campaign_ids: list[int] | None


def find(db: Session, name: str) -> Member | None:
    members = map(Member._make, db.rows(f"SELECT name, role, token, campaign_ids {_MEMBERS}"))
    return next((member for member in members if fold(member.name) == fold(name)), None)


def _existing(db: Session, name: str) -> Member:
    if member := find(db, name):
        return member
    raise NotFound(f"Nobody in the team is called '{name}'. Members: {listing(db.column(f'SELECT name {_MEMBERS}'))}.")


def _add(db: Session, name: str, role: str, campaign_ids: list[int] | None = None) -> str:
    name = clean_name(name, "member")
    if member := find(db, name):
        raise InvalidInput(f"'{member.name}' is already in the team, as a {member.role}.")
    return links.issue(db, role, name=name, campaign_ids=campaign_ids)


def _limit(db: Session, role: str, campaigns: Sequence[str] | None) -> list[int] | None:
    if campaigns is None:
        return None
    if role != "viewer":
        raise InvalidInput("A manager sees every campaign. Only a viewer can be limited to some.")
    return sorted({load_campaign(db, name).id for name in ([campaigns] if isinstance(campaigns, str) else campaigns)})


def _check_role(role: str) -> None:
    if role not in ROLES:
        raise InvalidInput(f"There is no role '{role}'. Roles: {listing(ROLES)}.")


def _keep_a_manager(db: Session) -> None:
    if not db.value(f"SELECT count(*) {_MEMBERS} AND role = 'manager'"):
        raise InvalidInput("The team needs a manager. Invite another one first.")


def manager_token(db: Session, name: str) -> str:
    member = find(db, name)
    return member.token if member and member.role == "manager" else _add(db, name, "manager")


def manager_link(store: Store, name: str = FIRST_MANAGER) -> str:
    """A manager's link, made on first use."""
    return store.write(lambda db: links.address(db, manager_token(db, name)))


def setup_link(store: Store) -> str | None:
    """While nobody in the team has ever signed in: a manager's link that works once, and so may stand in a log."""

    def find_or_issue(db: Session) -> str | None:
        if db.value("SELECT count(used_at) FROM links WHERE role IN ('manager', 'viewer')"):
            return None
        token = db.value("SELECT token FROM links WHERE role = 'setup' AND revoked_at IS NULL")
        return links.address(db, token or links.issue(db, "setup"))

    return store.write(find_or_issue)


def invite(store: Store, name: str, role: str = "viewer", campaigns: Sequence[str] | None = None) -> str:
    """Add a manager or a viewer, and return their link. With OIDC, the name is their email address.

    A viewer who is given `campaigns` sees only those.
    """
    _check_role(role)
    return store.write(lambda db: links.address(db, _add(db, name, role, _limit(db, role, campaigns))))


def limit_viewer(store: Store, member: str, campaigns: Sequence[str] | None) -> None:
    """Let a viewer see only these campaigns, or with None all of them. It holds at once, also in their open pages."""

    def change(db: Session) -> None:
        found = _existing(db, member)
        db.run("UPDATE links SET campaign_ids = ? WHERE token = ?", _limit(db, found.role, campaigns), found.token)

    store.write(change)


def set_role(store: Store, member: str, role: str) -> None:
    """Make a member a manager or a viewer. It holds at once, also in their open pages."""
    _check_role(role)

    def change(db: Session) -> None:
        before = _existing(db, member)
        limit = before.campaign_ids if role == "viewer" else None
        db.run("UPDATE links SET role = ?, campaign_ids = ? WHERE token = ?", role, limit, before.token)
        if role != "manager":  # for good, so that they do not work again after a promotion
            db.run(
                "UPDATE api_tokens SET revoked_at = coalesce(revoked_at, ?) WHERE maker_link = ?", now(), before.token
            )
        if before.role == "manager":
            _keep_a_manager(db)

    store.write(change)


def reissue_member_link(store: Store, member: str) -> str:
    """A new link for a member, who is signed out everywhere."""

    def replace(db: Session) -> str:
        found = _existing(db, member)
        links.revoke(db, "token", found.token)
        return links.address(db, _add(db, found.name, found.role, found.campaign_ids))

    return store.write(replace)


def remove_member(store: Store, member: str) -> None:
    """Sign a member out everywhere, and stop their link."""

    def remove(db: Session) -> None:
        found = _existing(db, member)
        links.revoke(db, "token", found.token)
        if found.role == "manager":
            _keep_a_manager(db)

    store.write(remove)


def team(store: Store) -> pd.DataFrame:
    """The members, without their links: nobody should be able to act under another's name unnoticed.

    `campaigns` lists all that a limited viewer may see, and is None for everybody else.
    """
    with store.read() as db:
        names = dict(db.rows("SELECT id, name FROM campaigns"))
        query = f"SELECT name, role, used_at AS signed_in, campaign_ids {_MEMBERS} ORDER BY lower(name), token"
        table, limits = db.frame(query).drop(columns="campaign_ids"), [row[-1] for row in db.rows(query)]
    seen = [limit and [names[id_] for id_ in limit if id_ in names] for limit in limits]
    return table.assign(campaigns=pd.Series(seen, dtype=object))
