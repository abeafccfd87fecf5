"""The list of people, and what is kept about each."""

import math
import re
from collections.abc import Sequence

import pandas as pd

from evalcore import languages as codes
from evalcore.errors import InvalidInput
from evalcore.people import enrolment, links, renaming
from evalcore.people.records import everyone, find_person, labels, person_behind
from evalcore.store.database import Store
from evalcore.store.session import Session
from evalcore.text import fold

_EMAIL = re.compile(r"[^\s@<>,;]{1,64}@[^\s@<>,;]{1,255}")


def people(store: Store) -> pd.DataFrame:
    """Everyone who has not been erased. `person` is what the other operations call them."""
    with store.read() as db:
        known = everyone(db)
        table = db.frame(
            """SELECT v.name, v.status, v.origin, array_to_string(v.languages, ', ') AS languages, p.email, p.pay_rate,
                      len(v.campaigns) AS campaigns, v.campaigns[-1] AS latest_campaign, v.judgments,
                      v.seconds / 3600 AS active_hours, v.last_activity, v.person AS id
               FROM public_people v JOIN people p ON p.id = v.person WHERE v.status <> 'erased' ORDER BY p.id"""
        )
    table.insert(0, "person", pd.Series(labels(known), dtype=str))
    return table.sort_values("name", key=lambda names: names.map(fold), kind="stable", ignore_index=True)


def who_are(store: Store, names: Sequence[str]) -> pd.DataFrame:
    """Whom these names would mean in a campaign: for each, whether they are known, and from which campaign."""
    with store.read() as db:
        found = enrolment.recognise(db, names)
        latest = dict(
            db.rows(
                """SELECT e.person_id, arg_max(c.name, c.id) FROM evaluators e JOIN campaigns c ON c.id = e.campaign_id
                   GROUP BY ALL"""
            )
        )
    rows = [
        (person.name, True, latest.get(person.id)) if person else (name.strip(), False, None)
        for name, person in zip(names, found, strict=True)
    ]
    return pd.DataFrame(rows, columns=["name", "known", "latest_campaign"])


def person_of(store: Store, campaign: str, evaluator: str) -> str:
    """What the operations on people call the person who is this evaluator."""
    with store.read() as db:
        person = person_behind(db, campaign, evaluator)
        known = everyone(db)
    return dict(zip((one.id for one in known), labels(known), strict=True)).get(person.id, person.reference)


def add_person(
    store: Store, person: str, languages: Sequence[str] = (), email: str | None = None, pay_rate: float | None = None
) -> str:
    """Add someone before they have any work, and return their link. Naming them in a campaign adds them too."""

    def add(db: Session) -> str:
        (id_,) = db.new_ids(1)
        db.insert("people", [{"id": id_, "name": renaming.unused_name(db, person), "origin": "named"}])
        store_details(db, id_, languages, email, pay_rate)
        return links.replace(db, id_)

    return store.write(add)


def store_details(
    db: Session, person_id: int, languages: Sequence[str] | None, email: str | None, pay_rate: float | None
) -> None:
    """None leaves a detail as it is. No languages, an empty address and a rate of 0 remove it."""
    if languages is not None:
        listed = [languages] if isinstance(languages, str) else languages
        db.run("UPDATE people SET languages = ? WHERE id = ?", sorted(set(map(codes.normalise, listed))), person_id)
    if email is not None:
        if email.strip() and not _EMAIL.fullmatch(email.strip()):
            raise InvalidInput("Write one email address, such as ana@example.org, or leave it empty.")
        db.run("UPDATE people SET email = ? WHERE id = ?", email.strip() or None, person_id)
    if pay_rate is not None:
        if not (math.isfinite(pay_rate) and pay_rate >= 0):
            raise InvalidInput("The pay rate is the amount for one hour, so it must be a number of 0 or more.")
        db.run("UPDATE people SET pay_rate = ? WHERE id = ?", pay_rate or None, person_id)


def person_link(store: Store, person: str) -> str | None:
    """The one link that opens whatever is waiting for a person. None if it was turned off, or never made."""
    with store.read() as db:
        token = links.person_token(db, find_person(db, person).id)
        return token and links.address(db, token)
