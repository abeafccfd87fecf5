"""Personal sign-in links. There are no passwords."""

import secrets
from collections.abc import Sequence

from evalcore.people.site import public_url
from evalcore.store.database import Store
from evalcore.store.records import find_evaluator, load_campaign
from evalcore.store.session import Session, now

BROKEN = "This link does not work. Check that you copied all of it, or ask the person who sent it for a new one."


def new_token() -> str:
    # Letters and digits only: chat apps read `_` as emphasis, and leave a last `-` out of a link.
    return secrets.token_hex(20)


def address(db: Session, token: str) -> str:
    return addresses(db, [token])[0]


def addresses(db: Session, tokens: Sequence[str], route: str = "signin") -> list[str]:
    """The token follows `#`, which browsers never send, so it reaches no log and no link preview."""
    base = public_url(db)
    return [f"{base}/{route}#{token}" for token in tokens]


def issue(db: Session, role: str, **owner: object) -> str:
    token = new_token()
    db.insert("links", [{"token": token, "role": role, "created_at": now(), **owner}])
    return token


def issue_to_evaluators(db: Session, evaluator_ids: Sequence[int]) -> None:
    rows = [
        {"token": new_token(), "role": "evaluator", "evaluator_id": id_, "created_at": now()} for id_ in evaluator_ids
    ]
    db.insert("links", rows)


def revoke(db: Session, column: str, value: object) -> None:
    """End some links, and with them every sign-in that they led to. `column` is never user input."""
    db.run(f"UPDATE links SET revoked_at = ? WHERE {column} = ? AND revoked_at IS NULL", now(), value)


def forget_campaign(db: Session, campaign_id: int) -> None:
    """Delete the links and sessions of a campaign that is about to be deleted."""
    theirs = "campaign_id = $id OR evaluator_id IN (SELECT id FROM evaluators WHERE campaign_id = $id)"
    db.run(f"DELETE FROM sessions WHERE token IN (SELECT token FROM links WHERE {theirs})", id=campaign_id)
    db.run(f"DELETE FROM links WHERE {theirs}", id=campaign_id)


def revoke_link(store: Store, campaign: str, evaluator: str) -> None:
    """Sign an evaluator out everywhere, and stop their link. Their judgments stay."""
    store.write(lambda db: revoke(db, "evaluator_id", find_evaluator(db, load_campaign(db, campaign), evaluator)))


def reissue_link(store: Store, campaign: str, evaluator: str) -> str:
    """A new link to the same work. The old one stops working."""

    def replace(db: Session) -> str:
        evaluator_id = find_evaluator(db, load_campaign(db, campaign), evaluator)
        revoke(db, "evaluator_id", evaluator_id)
        return address(db, issue(db, "evaluator", evaluator_id=evaluator_id))

    return store.write(replace)
