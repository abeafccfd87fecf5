"""Personal sign-in links. There are no passwords."""

import os
import secrets
from collections.abc import Sequence

from evalcore.store.database import Store
from evalcore.store.session import Session, now


def new_token() -> str:
    return secrets.token_urlsafe(24)


def address(db: Session, token: str) -> str:
    """The token follows `#`, which browsers never send, so it reaches no log and no link preview."""
    return f"{os.environ.get('EVALCORE_URL', 'http://127.0.0.1:8501').rstrip('/')}/signin#{token}"


def issue_to_evaluators(db: Session, evaluator_ids: Sequence[int]) -> None:
    rows = [
        {"token": new_token(), "role": "evaluator", "evaluator_id": id_, "created_at": now()} for id_ in evaluator_ids
    ]
    db.insert("links", rows)


def manager_link(store: Store, name: str = "manager") -> str:
    """A manager's link, made on first use."""

    def find_or_issue(db: Session) -> str:
        token = db.value("SELECT token FROM links WHERE role = 'manager' AND name = ? AND revoked_at IS NULL", name)
        if token is None:
            token = new_token()
            db.insert("links", [{"token": token, "role": "manager", "name": name, "created_at": now()}])
        return address(db, token)

    return store.write(find_or_issue)
