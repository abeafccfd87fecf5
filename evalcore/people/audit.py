"""The record of who changed what."""

from collections.abc import Callable, Mapping
from datetime import date
from numbers import Integral
from pathlib import Path

import pandas as pd

from evalcore.protocols.settings import CODES
from evalcore.store.database import Store
from evalcore.store.session import Session, now, to_json

_LONGEST_TEXT = 200
_MOST_VALUES = 20
_SECRETS = (*CODES, "email", "pay_rate", "token", "cookie", "by_evaluator")

# What an id stands for, by the action that takes it. The columns take the id's place in the entry. They are looked up
# before the change, which may delete the row.
_NAMED = {
    "undo_import": ("import_id", "SELECT name AS file FROM imports WHERE id = ?"),
    "keep_item": (
        "item",
        """SELECT d.name AS dataset, s.name AS segment, i.model
           FROM items i JOIN datasets d ON d.id = i.dataset_id LEFT JOIN segments s ON s.id = i.segment_id
           WHERE i.id = ?""",
    ),
    "lift_exclusion": (
        "exclusion",
        """SELECT e.name AS evaluator, s.name AS segment, i.model, x.reason
           FROM exclusions x
           LEFT JOIN evaluators e ON e.id = x.evaluator_id
           LEFT JOIN items i ON i.id = x.item_id
           LEFT JOIN segments s ON s.id = coalesce(x.segment_id, i.segment_id)
           WHERE x.id = ?""",
    ),
    "undo_change": (
        "change",
        """SELECT replace(kind, '_', ' ') AS change, strftime(made_at, '%Y-%m-%d %H:%M') AS made_at
           FROM changes WHERE id = ?""",
    ),
}


def _brief(value: object) -> object:
    """Names and numbers as they are; of a file, a table or a long text, only what it is."""
    if isinstance(value, str):
        return value if len(value) <= _LONGEST_TEXT and "\n" not in value else "(text)"
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, Integral):  # as a table's cell gives it
        return int(value)
    if isinstance(value, Path | date):
        return value.name if isinstance(value, Path) else str(value)
    if isinstance(value, list | tuple | set | Mapping) and len(value) > _MOST_VALUES:
        return f"({len(value):,} values)"
    if isinstance(value, Mapping):
        return {str(key): "(hidden)" if key in _SECRETS else _brief(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple | set):
        return [_brief(inner) for inner in value]
    name = getattr(value, "name", None)
    return _brief(name) if isinstance(name, str) else f"({type(value).__name__})"


def _with_names(db: Session, action: str, given: dict[str, object]) -> dict[str, object]:
    parameter, query = _NAMED.get(action, ("", ""))
    if not isinstance(id_ := given.get(parameter), Integral):
        return given
    cursor = db.run(query, int(id_))
    found = zip((column[0] for column in cursor.description), cursor.fetchone() or (), strict=False)
    others = {name: value for name, value in given.items() if name != parameter}
    return others | {name: value for name, value in found if value is not None}


def entry(actor: str, action: str, arguments: Mapping[str, object]) -> Callable[[Session], None]:
    """The write that records a call."""
    given = {name: value for name, value in arguments.items() if name != "progress" and value is not None}

    def record(db: Session) -> None:
        details = to_json(_brief(_with_names(db, action, given)))
        db.run("INSERT INTO audit VALUES (?, ?, ?, ?)", now(), actor, action, details)

    return record


def audit_log(store: Store, most: int = 10_000) -> pd.DataFrame:
    """Managers' actions, newest first. Times are UTC."""
    with store.read() as db:
        return db.frame(
            'SELECT done_at AS "time", actor AS who, action, details FROM audit ORDER BY 1 DESC LIMIT ?', most
        )
