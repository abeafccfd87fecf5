"""The record of who changed what."""

from collections.abc import Callable, Mapping
from pathlib import Path

import pandas as pd

from evalcore.store.database import Store
from evalcore.store.session import Session, now, to_json

_LONGEST_TEXT = 200
_MOST_VALUES = 20
_SECRETS = ("completion_code", "partial_code", "email", "pay_rate", "token", "cookie")


def _brief(value: object) -> object:
    """Names and numbers as they are; of a file, a table or a long text, only what it is."""
    if isinstance(value, str):
        return value if len(value) <= _LONGEST_TEXT and "\n" not in value else "(text)"
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, Path):
        return value.name
    if isinstance(value, list | tuple | set | Mapping) and len(value) > _MOST_VALUES:
        return f"({len(value):,} values)"
    if isinstance(value, Mapping):
        return {str(key): "(hidden)" if key in _SECRETS else _brief(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple | set):
        return [_brief(inner) for inner in value]
    name = getattr(value, "name", None)
    return _brief(name) if isinstance(name, str) else f"({type(value).__name__})"


def entry(actor: str, action: str, arguments: Mapping[str, object]) -> Callable[[Session], None]:
    """The write that records a call."""
    given = arguments.items()
    details = to_json(_brief({name: value for name, value in given if name != "progress" and value is not None}))

    def record(db: Session) -> None:
        db.run("INSERT INTO audit VALUES (?, ?, ?, ?)", now(), actor, action, details)

    return record


def audit_log(store: Store, most: int = 10_000) -> pd.DataFrame:
    """Managers' actions, newest first. Times are UTC."""
    with store.read() as db:
        return db.frame(
            'SELECT done_at AS "time", actor AS who, action, details FROM audit ORDER BY 1 DESC LIMIT ?', most
        )
