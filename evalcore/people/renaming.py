"""Changes what a person is called, and tells when two people are one, or one is two."""

from collections.abc import Collection

from evalcore.errors import InvalidInput, listing
from evalcore.people.enrolment import origin_of
from evalcore.people.records import Person, evaluator_name, everyone, load_person
from evalcore.store.session import Session, from_json, to_json
from evalcore.text import fold


def unused_name(db: Session, name: str, own_id: int | None = None) -> str:
    """A name for a person whom later campaigns will find by it, so no other such person may have it."""
    name = evaluator_name(name)
    for other in everyone(db):
        if other.origin == "named" and other.id != own_id and fold(other.name) == fold(name):
            raise InvalidInput(
                f"Someone is already called '{other.name}'. If that is the same person, merge the two. "
                "Otherwise add an initial or a surname to tell them apart."
            )
    return name


def rename(db: Session, person: Person, name: str) -> None:
    """Give a person another name in all their campaigns. Their link, work and judgments stay theirs."""
    name = unused_name(db, name, person.id)
    _rename_evaluators(db, person, name)
    db.run(
        "UPDATE people SET name = ?, origin = ?, former_names = ? WHERE id = ?",
        name,
        "named" if origin_of(name) == "named" else person.origin,
        _others([*person.former_names, person.name], name),
        person.id,
    )


def merge(db: Session, person: Person, into: Person) -> None:
    """Make two people one, under the second's name. Links sent to either keep working."""
    if person.id == into.id:
        raise InvalidInput("Choose two different people.")
    shared = db.column(
        """SELECT c.name FROM evaluators e JOIN campaigns c ON c.id = e.campaign_id
           WHERE e.person_id IN (?, ?) GROUP BY c.name HAVING count(*) > 1 ORDER BY 1""",
        person.id,
        into.id,
    )
    if shared:
        raise InvalidInput(
            f"{person.name} and {into.name} both took part in {listing(shared)}, where they count as two opinions, "
            "so they cannot be merged. If one person did both shares, exclude one of the two from that campaign."
        )
    _rename_evaluators(db, person, into.name)
    for table in ("evaluators", "links"):
        db.run(f"UPDATE {table} SET person_id = ? WHERE person_id = ?", into.id, person.id)
    db.run("DELETE FROM people WHERE id = ?", person.id)
    db.run(
        "UPDATE people SET languages = ?, email = ?, pay_rate = ?, former_names = ?, former_ids = ? WHERE id = ?",
        sorted({*into.languages, *person.languages}),
        into.email or person.email,
        person.pay_rate if into.pay_rate is None else into.pay_rate,
        _others([*into.former_names, *person.former_names, person.name], into.name),
        [*into.former_ids, *person.former_ids, person.id],
        into.id,
    )


def detach(db: Session, person: Person, evaluator_id: int) -> Person:
    """Give one of a person's evaluators a person of their own, of the same name and with no link."""
    (new_id,) = db.new_ids(1)
    row = {"id": new_id, "name": person.name, "origin": person.origin, "former_names": person.former_names}
    db.insert("people", [row])
    db.run("UPDATE evaluators SET person_id = ? WHERE id = ?", new_id, evaluator_id)
    return load_person(db, new_id)


def _others(names: Collection[str], present: str) -> list[str]:
    return [name for name in dict.fromkeys(names) if name != present]


def _rename_evaluators(db: Session, person: Person, name: str) -> None:
    """Within a campaign, settings and datasets know an evaluator by name, so they must follow."""
    rows = db.rows(
        """SELECT e.id, e.name, c.id, c.name, c.settings FROM evaluators e JOIN campaigns c ON c.id = e.campaign_id
           WHERE e.person_id = ? AND e.name <> ?""",
        person.id,
        name,
    )
    for evaluator_id, old, campaign_id, campaign, stored in rows:
        colleagues = db.column(
            "SELECT name FROM evaluators WHERE campaign_id = ? AND id <> ?", campaign_id, evaluator_id
        )
        if fold(name) in map(fold, colleagues):
            raise InvalidInput(f"'{campaign}' already has another evaluator called '{name}'. Choose another name.")
        db.run(
            """UPDATE evaluators
               SET name = ?, outside_name = coalesce(outside_name, if(joined OR import_id IS NOT NULL, name, NULL))
               WHERE id = ?""",
            name,
            evaluator_id,
        )
        settings = from_json(stored)
        if old in (spoken := settings.get("evaluator_languages", {})):
            spoken[name] = spoken.pop(old)
            db.run("UPDATE campaigns SET settings = ? WHERE id = ?", to_json(settings), campaign_id)
        theirs = "dataset_id IN (SELECT dataset_id FROM campaign_datasets WHERE campaign_id = ?)"
        for translator in db.column(f"SELECT DISTINCT translator FROM segments WHERE {theirs}", campaign_id):
            if translator and fold(translator) == fold(old):
                query = f"UPDATE segments SET translator = ? WHERE translator = ? AND {theirs}"
                db.run(query, name, translator, campaign_id)
