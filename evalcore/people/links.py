"""Personal sign-in links. There are no passwords."""

import secrets
from collections.abc import Collection, Sequence

import pandas as pd

from evalcore.people.site import public_url
from evalcore.store.database import Store
from evalcore.store.records import load_campaign
from evalcore.store.session import Session, among, now

BROKEN = "This link does not work. Check that you copied all of it, or ask the person who sent it for a new one."
# After a merge a person has several links that all work. The oldest is the one that is shown.
_WORKING = """SELECT person_id, arg_min(token, (created_at, token)) AS token FROM links
              WHERE person_id IS NOT NULL AND revoked_at IS NULL GROUP BY person_id"""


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


def issue_missing(db: Session, person_ids: Collection[int]) -> None:
    """Give a link to those of these people who have no working one."""
    linked = db.column(f"SELECT person_id FROM links WHERE revoked_at IS NULL AND {among('person_id', person_ids)}")
    lacking = sorted(set(person_ids).difference(linked))
    db.insert(
        "links", [{"token": new_token(), "role": "evaluator", "person_id": id_, "created_at": now()} for id_ in lacking]
    )


def person_token(db: Session, person_id: int) -> str | None:
    token: str | None = db.value(f"SELECT token FROM ({_WORKING}) WHERE person_id = ?", person_id)
    return token


def evaluator_token(db: Session, evaluator_id: int) -> str:
    """The link of an evaluator who is known to have a working one."""
    query = f"SELECT token FROM ({_WORKING}) JOIN evaluators e USING (person_id) WHERE e.id = ?"
    token: str = db.value(query, evaluator_id)
    return token


def revoke(db: Session, column: str, value: object) -> None:
    """End some links, and with them every sign-in that they led to. `column` is never user input."""
    db.run(f"UPDATE links SET revoked_at = ? WHERE {column} = ? AND revoked_at IS NULL", now(), value)


def replace(db: Session, person_id: int) -> str:
    """End a person's link, and return the address of their new one."""
    revoke(db, "person_id", person_id)
    return address(db, issue(db, "evaluator", person_id=person_id))


def evaluator_links(store: Store, campaign: str) -> pd.DataFrame:
    """Each evaluator's personal link. A person has the same link in all their campaigns."""
    with store.read() as db:
        rows = db.rows(
            f"""SELECT e.name, l.token FROM evaluators e JOIN ({_WORKING}) l USING (person_id)
                WHERE e.campaign_id = ? AND e.status IN ('active', 'candidate') ORDER BY e.id""",
            load_campaign(db, campaign).id,
        )
        table = pd.DataFrame(rows, columns=["evaluator", "link"])
        return table.assign(link=addresses(db, list(table["link"])))
