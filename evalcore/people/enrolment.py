"""Decides which person an evaluator is. Every new evaluator passes through here."""

import re
from collections.abc import Sequence

from evalcore.people import links
from evalcore.store.session import Session, among
from evalcore.text import fold

# "evaluator-1", "U2", "7" or "Rater B" is a place in one team, and says nothing about who fills it.
_PLACEHOLDER = re.compile(r"[^\W\d_]*[ _#.-]*\d+|[a-z]|(evaluator|annotator|rater)[ _-][a-z]", re.IGNORECASE)


def origin_of(name: str) -> str:
    """What kind of person a name makes, when a manager gives it."""
    return "numbered" if _PLACEHOLDER.fullmatch(name) else "named"


def recognise(db: Session, names: Sequence[str]) -> list[tuple[str, int | None]]:
    """For each name that a manager gave: the known person's own spelling and id, or the name and None.

    `Anna #12` picks exactly that person, even a stranger. Of namesakes, which only an upgrade leaves, the plain
    name means the latest.
    """
    rows = db.rows("SELECT id, name, origin FROM people WHERE status <> 'erased' ORDER BY id")
    known = {fold(name): (name, id_) for id_, name, origin in rows if origin == "named"}
    known |= {fold(f"{name} #{id_}"): (name, id_) for id_, name, origin in rows if origin not in ("preview", "model")}
    return [known.get(fold(name), (name, None)) for name in names]


def enrol(db: Session, evaluator_ids: Sequence[int]) -> None:
    """Give new evaluators a link, and a person unless they were stored with a `person_id`."""
    rows = db.rows(f"SELECT id, name, status FROM evaluators WHERE {among('id', evaluator_ids)} AND person_id IS NULL")
    db.insert(
        "people",
        [
            {"id": id_, "name": name, "origin": "preview" if status in ("tester", "key") else origin_of(name)}
            for id_, name, status in rows
        ],
    )
    if rows:
        db.run(f"UPDATE evaluators SET person_id = id WHERE {among('id', [row[0] for row in rows])}")
    links.issue_to_evaluators(db, evaluator_ids)


def enrol_imported(db: Session, import_id: int) -> None:
    """A name in a file is a stranger, whoever else bears it. Call this once the import's answers are stored."""
    db.run(
        """INSERT INTO people (id, name, origin)
           SELECT id, name, if(id IN (SELECT evaluator_id FROM answers
                                      WHERE import_id = $id AND origin = 'model-labelled'), 'model', 'imported')
           FROM evaluators WHERE import_id = $id AND person_id IS NULL""",
        id=import_id,
    )
    db.run("UPDATE evaluators SET person_id = id WHERE import_id = ? AND person_id IS NULL", import_id)


def mark_strangers(db: Session, evaluator_ids: Sequence[int], origin: str) -> None:
    """These new evaluators' names came from a file or a crowd platform, so no later campaign finds them by name."""
    theirs = f"SELECT person_id FROM evaluators WHERE {among('id', evaluator_ids)}"
    db.run(f"UPDATE people SET origin = ? WHERE id IN ({theirs})", origin)


def forget_unused(db: Session) -> None:
    """Delete the strangers whose only campaign or import has been removed."""
    db.run("DELETE FROM people p WHERE origin <> 'named' AND NOT EXISTS (FROM evaluators WHERE person_id = p.id)")
