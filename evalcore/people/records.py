"""Finds a person from what a manager calls them: a name, or `Anna #12` where several bear that name."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from evalcore.errors import InvalidInput, NotFound, listing
from evalcore.store.records import find_evaluator, load_campaign
from evalcore.store.session import Session
from evalcore.text import fold

LONGEST_NAME = 200
TESTER = "tester"
KEY_MAKER = "answer key"
# A manager's preview and a model judge have rows in `people` only so that every evaluator has one.
IS_HUMAN = "origin NOT IN ('preview', 'model')"
_COLUMNS = "id, name, origin, status, languages, email, pay_rate, former_names, former_ids"


@dataclass(frozen=True)
class Person:
    id: int
    name: str
    origin: str
    status: str
    languages: list[str]
    email: str | None
    pay_rate: float | None
    former_names: list[str]
    former_ids: list[int]

    @property
    def reference(self) -> str:
        """Means this person and no namesake."""
        return f"{self.name} #{self.id}"


def clean_name(name: str, what: str) -> str:
    name = name.strip()
    if not name or len(name) > LONGEST_NAME or len(name.splitlines()) > 1:
        raise InvalidInput(f"Give the {what} a name, on one line of at most {LONGEST_NAME} characters.")
    return name


def evaluator_name(name: str) -> str:
    name = clean_name(name, "evaluator")
    if fold(name) in (TESTER, KEY_MAKER):
        raise InvalidInput(f"The name '{name}' is kept for your own preview, which never counts. Choose another.")
    return name


def everyone(db: Session) -> list[Person]:
    """All who have not been erased, oldest first."""
    query = f"SELECT {_COLUMNS} FROM people WHERE {IS_HUMAN} AND status <> 'erased' ORDER BY id"
    return [Person(*row) for row in db.rows(query)]


def load_person(db: Session, person_id: int) -> Person:
    return Person(*db.rows(f"SELECT {_COLUMNS} FROM people WHERE id = ?", person_id)[0])


def labels(people: Sequence[Person]) -> list[str]:
    """The shortest way to call each of them that `find_person` understands."""
    bearers = Counter(fold(person.name) for person in people)
    return [person.name if bearers[fold(person.name)] == 1 else person.reference for person in people]


def find_person(db: Session, called: str) -> Person:
    people, wanted = everyone(db), fold(called)
    found = [person for person in people if fold(person.reference) == wanted]
    found = found or [person for person in people if fold(person.name) == wanted]
    if not found:
        raise NotFound(f"Nobody is called '{called}'. People: {listing(labels(people))}.")
    if len(found) > 1:
        choices = listing(f"'{person.reference}'" for person in found)
        raise InvalidInput(f"{len(found)} people are called '{called}'. Write one of: {choices}.")
    return found[0]


def person_behind(db: Session, campaign: str, evaluator: str) -> Person:
    """The person who is this evaluator."""
    evaluator_id = find_evaluator(db, load_campaign(db, campaign), evaluator)
    person = load_person(db, db.value("SELECT person_id FROM evaluators WHERE id = ?", evaluator_id))
    if person.status == "erased":
        raise InvalidInput(f"'{evaluator}' has been erased, and that cannot be undone.")
    return person
