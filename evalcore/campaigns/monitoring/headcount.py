"""How many evaluators each organisation, or any other group, gave to each language."""

from collections.abc import Mapping

import pandas as pd

from evalcore.errors import InvalidInput
from evalcore.formats import limits
from evalcore.formats.attributes import OF_EVALUATOR, name_of
from evalcore.reports.keys import NO_VALUE
from evalcore.reports.query import Names, as_names
from evalcore.store.database import Store
from evalcore.store.records import find_evaluator, load_campaign
from evalcore.store.session import Session, among

ORGANISATION = "organisation"
ALL_LANGUAGES, TOTAL = "All languages", "Total"

# What is known of a person in one of the campaigns holds in the others too.
_WORKED = """
WITH known AS (
    SELECT person_id, arg_max(value, evaluator_id) AS value
    FROM evaluator_attributes JOIN evaluators ON id = evaluator_id
    WHERE {within} AND attribute = $attribute GROUP BY person_id
)
SELECT DISTINCT language, coalesce(value, $unknown) AS value, person_id
FROM (SELECT DISTINCT language, evaluator_id FROM judgment_facts WHERE {within} AND counted AND evaluator_id NOTNULL)
JOIN (SELECT id AS evaluator_id, person_id FROM evaluators WHERE {within}) USING (evaluator_id)
LEFT JOIN known USING (person_id)
"""


def headcount(store: Store, campaign: Names, by: str = ORGANISATION) -> pd.DataFrame:
    """The people whose judgments count: a row for each language, and a column for each value of their attribute `by`.

    With several languages, a last row counts each person once.
    """
    with store.read() as db:
        within = among("campaign_id", [load_campaign(db, name).id for name in as_names(campaign)])
        worked = db.frame(_WORKED.format(within=within), attribute=name_of(by, OF_EVALUATOR), unknown=NO_VALUE)
    groups = sorted(worked["value"].unique(), key=lambda value: (value == NO_VALUE, value.casefold()))
    parts = dict(list(worked.groupby("language")))
    if len(parts) > 1:
        parts[ALL_LANGUAGES] = worked.drop_duplicates("person_id")
    rows = [[name, *(int((part["value"] == one).sum()) for one in groups), len(part)] for name, part in parts.items()]
    headers = [f"{group} ({by})" if group in ("language", TOTAL) else group for group in groups]
    return pd.DataFrame(rows, columns=["language", *headers, TOTAL])


def evaluator_attributes(store: Store, campaign: str) -> pd.DataFrame:
    """What is known of each evaluator, such as their organisation: a row for each value."""
    with store.read() as db:
        return db.frame(
            """SELECT e.name AS evaluator, attribute, value
               FROM evaluator_attributes JOIN evaluators e ON id = evaluator_id
               WHERE campaign_id = ? ORDER BY e.id, attribute""",
            load_campaign(db, campaign).id,
        )


def set_evaluator_attribute(store: Store, campaign: str, attribute: str, by_evaluator: Mapping[str, str]) -> None:
    """Record each named evaluator's organisation, or another attribute. An empty value removes theirs."""
    if not attribute.strip() or max(map(len, [attribute, *by_evaluator.values()])) > limits.NAME:
        raise InvalidInput(f"Name the attribute. Its name and each value can have up to {limits.NAME} characters.")
    name = name_of(attribute, OF_EVALUATOR)

    def change(db: Session) -> None:
        found = load_campaign(db, campaign)
        given = {find_evaluator(db, found, evaluator): value.strip() for evaluator, value in by_evaluator.items()}
        db.run(f"DELETE FROM evaluator_attributes WHERE attribute = ? AND {among('evaluator_id', given)}", name)
        rows = [{"evaluator_id": id_, "attribute": name, "value": value} for id_, value in given.items() if value]
        db.insert("evaluator_attributes", rows)

    store.write(change)
