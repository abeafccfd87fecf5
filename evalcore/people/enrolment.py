"""Decides which person an evaluator is. Every new evaluator passes through here."""

import re
from collections.abc import Sequence

from evalcore.people import links
from evalcore.people.records import Person, everyone
from evalcore.store.session import Session, among
from evalcore.text import fold

# "evaluator-1", "U2", "7" or "Rater B" is a place in one team, and says nothing about who fills it.
_PLACEHOLDER = re.compile(r"[^\W\d_]*[ _#.-]*\d+|[a-z]|(evaluator|annotator|rater)[ _-]([a-z]|.*-\d+)", re.IGNORECASE)


def origin_of(name: str) -> str:
    """What kind of person a name makes, when a manager gives it."""
    return "numbered" if _PLACEHOLDER.fullmatch(name) else "named"


def recognise(db: Session, names: Sequence[str]) -> list[Person | None]:
    """The known person whom each name means, when a manager gives it for a campaign.

    `Anna #12` picks exactly that person, even a stranger. Of namesakes, which only an upgrade leaves, the plain
    name means the latest.
    """
    people = everyone(db)
    known = {fold(person.name): person for person in people if person.origin == "named"}
    known |= {fold(person.reference): person for person in people}
    return [known.get(fold(name)) for name in names]


def enrol(db: Session, evaluator_ids: Sequence[int]) -> None:
    """Give new evaluators a person, unless they were stored with a `person_id`, and that person a link."""
    if not evaluator_ids:
        return
    new = among("id", evaluator_ids)
    rows = db.rows(f"SELECT id, name, status, person_id FROM evaluators WHERE {new}")
    db.insert(
        "people",
        [
            {"id": id_, "name": name, "origin": "preview" if status in ("tester", "key") else origin_of(name)}
            for id_, name, status, person_id in rows
            if person_id is None
        ],
    )
    db.run(f"UPDATE evaluators SET person_id = id WHERE {new} AND person_id IS NULL")
    links.issue_missing(db, [person_id or id_ for id_, _, _, person_id in rows])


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
    """Once campaigns or imports have been removed: delete their strangers, and the links that now lead nowhere."""
    db.run(
        """DELETE FROM people p
           WHERE origin <> 'named' AND status <> 'erased' AND NOT EXISTS (FROM evaluators WHERE person_id = p.id)"""
    )
    db.run("DELETE FROM links WHERE person_id IS NOT NULL AND person_id NOT IN (SELECT id FROM people)")
