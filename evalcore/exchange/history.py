"""The record of imports, and taking one back."""

import pandas as pd

from evalcore.campaigns.assignment import ledger
from evalcore.errors import InvalidInput, NotFound, listing
from evalcore.exchange import round_statuses
from evalcore.exchange.merging import FACTS, scored_on_fills
from evalcore.exchange.storing import ONE_AT_A_TIME
from evalcore.languages import UNKNOWN
from evalcore.metrics import counts
from evalcore.people import enrolment
from evalcore.store.database import Store
from evalcore.store.measures import rescore
from evalcore.store.session import Session

_OWN = {table: f"(SELECT id FROM {table} WHERE import_id = $id)" for table in ("datasets", "segments", "campaigns")}
# Items that show a text which the import brought.
_ITEMS = f"""
SELECT * FROM (FROM items WHERE purpose <> 'removed') i
WHERE dataset_id IN {_OWN["datasets"]} OR segment_id IN {_OWN["segments"]}
   OR (segment_id, model) IN (SELECT (segment_id, model) FROM model_outputs WHERE import_id = $id)
   OR i.id > $id AND segment_id IN (SELECT segment_id FROM import_fills WHERE import_id = $id)"""
_LATER = f"""
SELECT name FROM imports WHERE id <> $id AND id IN (
    SELECT import_id FROM ({_ITEMS})
    UNION SELECT import_id FROM campaigns WHERE id IN (SELECT campaign_id FROM ({_ITEMS})) AND import_id > $id
    UNION SELECT import_id FROM segments WHERE dataset_id IN {_OWN["datasets"]}
    UNION SELECT import_id FROM segment_attributes WHERE segment_id IN {_OWN["segments"]}
    UNION SELECT import_id FROM import_fills WHERE field = 'refs' AND import_id > $id
          AND segment_id IN (SELECT segment_id FROM import_fills WHERE import_id = $id AND field = 'refs')
    UNION SELECT import_id FROM model_outputs WHERE segment_id IN {_OWN["segments"]}
    UNION SELECT import_id FROM import_fills WHERE segment_id IN {_OWN["segments"]} OR dataset_id IN {_OWN["datasets"]}
    UNION SELECT import_id FROM (FROM outside_scores UNION ALL BY NAME FROM import_fills)
          SEMI JOIN (SELECT segment_id, model FROM model_outputs WHERE import_id = $id) USING (segment_id, model)
    UNION SELECT import_id FROM adjudications WHERE item_id IN (SELECT item_id FROM answers WHERE import_id = $id)
    UNION SELECT import_id FROM answers
          WHERE campaign_id IN {_OWN["campaigns"]}
             OR evaluator_id IN (SELECT id FROM evaluators WHERE import_id = $id)
             OR item_id IN (SELECT id FROM items WHERE import_id = $id)
) ORDER BY id DESC"""
_ADJUDICATED = """
SELECT DISTINCT c.name FROM adjudications d JOIN campaigns c ON c.id = d.campaign_id
WHERE d.import_id IS NULL AND item_id IN (SELECT item_id FROM answers WHERE import_id = $id)"""
# Campaigns that cannot outlive the import, whether something else made them, and whether anyone has worked on them.
# One that holds imported judgments loses only those that this import added.
_DEPENDENT = f"""
SELECT c.id, c.name, c.import_id IS DISTINCT FROM $id,
       c.id IN (SELECT s.campaign_id FROM submissions s JOIN evaluators e ON e.id = s.evaluator_id
                WHERE e.status <> 'tester')
FROM campaigns c
WHERE c.import_id = $id
   OR c.id IN (SELECT campaign_id FROM ({_ITEMS}) WHERE import_id IS NULL)
   OR c.id IN (SELECT campaign_id FROM campaign_datasets WHERE dataset_id IN {_OWN["datasets"]})
      AND c.id NOT IN (SELECT campaign_id FROM answers WHERE import_id IS NOT NULL)
ORDER BY c.id"""


def list_imports(store: Store) -> pd.DataFrame:
    """Every import, newest first."""
    with store.read() as db:
        return db.frame(
            """SELECT id, name AS file, format, target AS "into", added, imported_at FROM imports ORDER BY id DESC"""
        )


def undo_effects(store: Store, import_id: int) -> list[str]:
    """The campaigns, planned on an import's texts and not yet begun, that would go with it. Raises if it must stay."""
    with store.read() as db:
        return [name for _, name, planned in _campaigns(db, import_id) if planned]


def undo_import(store: Store, import_id: int, *, with_campaigns: bool = False) -> None:
    """Remove what an import added. Campaigns planned on it and not yet begun go too, if `with_campaigns`."""

    def undo(db: Session) -> None:
        campaigns = _campaigns(db, import_id)
        if (planned := [name for _, name, is_planned in campaigns if is_planned]) and not with_campaigns:
            raise InvalidInput(
                f"These campaigns use its texts, though nobody has begun them: {listing(planned)}. "
                "To undo it, have them and their links removed too (--with-campaigns)."
            )
        stale = scored_on_fills(db, import_id)
        _take_back_texts(db, import_id)
        _delete(db, int(import_id), [id_ for id_, _, _ in campaigns])
        enrolment.forget_unused(db)
        for campaign in stale:
            rescore(db, campaign)
        counts.prune(db)

    with ONE_AT_A_TIME:
        store.write(undo)


def _campaigns(db: Session, import_id: int) -> list[tuple[int, str, bool]]:
    if not 0 <= import_id < 2**63 or not db.value("SELECT 1 FROM imports WHERE id = ?", import_id):
        known = listing(db.column("SELECT id || ' (' || name || ')' FROM imports ORDER BY id DESC"))
        raise NotFound(f"There is no import {import_id}. Imports: {known}.")
    found = db.rows(_DEPENDENT, id=import_id)
    if begun := [name for _, name, _, worked_on in found if worked_on]:
        if db.value(f"SELECT 1 FROM answers WHERE item_id IN (SELECT id FROM ({_ITEMS})) LIMIT 1", id=import_id):
            raise InvalidInput(f"This import must stay, as judgments collected in {listing(begun)} depend on it.")
        raise InvalidInput(
            f"Work has begun in {listing(begun)}, which uses this import. Nobody has judged its texts yet, so if it "
            "brought a model, remove that model from the campaign and then undo the import."
        )
    if decided := db.column(_ADJUDICATED, id=import_id):
        raise InvalidInput(
            f"This import must stay, as its judgments in {listing(decided)} were adjudicated here. Undo that first."
        )
    if later := db.column(_LATER, id=import_id):
        raise InvalidInput(f"Later imports build on this one. Undo them first: {listing(later)}.")
    query = f"""SELECT name FROM campaigns WHERE NOT list_contains($gone::BIGINT[], id)
                AND (settings ->> 'suggestions_from') IN (SELECT name FROM campaigns WHERE id IN {_OWN["campaigns"]})"""
    if suggested := db.column(query, id=import_id, gone=[row[0] for row in found]):
        raise InvalidInput(f"This import must stay, as it supplies the suggestions of {listing(suggested)}.")
    query = """SELECT name FROM campaigns WHERE NOT list_contains($gone::BIGINT[], id) AND id IN (
                    SELECT campaign_id FROM unasked_answers
                    WHERE original_id IN (SELECT id FROM answers WHERE import_id = $id))"""
    if carrying := db.column(query, id=import_id, gone=[row[0] for row in found]):
        raise InvalidInput(f"This import must stay, as its judgments are carried over into {listing(carrying)}.")
    return [row[:3] for row in found]


def _take_back_texts(db: Session, import_id: int) -> None:
    filled = "FROM import_fills f WHERE f.import_id = ? AND f.field = ?"
    for column in FACTS:
        empty = "refs[1:coalesce(f.kept, 0)]" if column == "refs" else "NULL"
        db.run(f"UPDATE segments s SET {column} = {empty} {filled} AND f.segment_id = s.id", import_id, column)
    db.run(f"UPDATE datasets d SET language = ? {filled} AND f.dataset_id = d.id", UNKNOWN, import_id, "language")
    same = "f.segment_id = o.segment_id AND f.model = o.model"
    db.run(f"UPDATE model_outputs o SET text = NULL {filled} AND {same}", import_id, "text")


def _delete(db: Session, import_id: int, campaign_ids: list[int]) -> None:
    """Goes by column name, so that a table which is added later is not forgotten."""
    gone = f"SELECT unnest({campaign_ids}::BIGINT[])"
    # In an order in which no step removes rows that a later one looks up.
    doomed = {
        "adjudication_id": f"SELECT id FROM adjudications WHERE import_id = {import_id}",
        "answer_id": f"SELECT id FROM answers WHERE import_id = {import_id}",
        "item_id": f"SELECT id FROM items WHERE import_id = {import_id}",
        "evaluator_id": f"SELECT id FROM evaluators WHERE import_id = {import_id} OR campaign_id IN ({gone})",
        "segment_id": f"SELECT id FROM segments WHERE import_id = {import_id}",
        "campaign_id": gone,
        "import_id": str(import_id),
    }
    query = """SELECT table_name FROM duckdb_columns() JOIN duckdb_tables() t USING (table_oid, table_name)
               WHERE column_name = ? AND t.database_name = current_database()"""
    for column, ids in doomed.items():
        for table in db.column(query, column):
            if table == "assignments":
                ledger.delete(db, f"{column} IN ({ids})")
            else:
                db.run(f"DELETE FROM {table} WHERE {column} IN ({ids})")
    db.run("DELETE FROM campaigns WHERE list_contains(?::BIGINT[], id)", campaign_ids)
    db.run(
        """DELETE FROM campaign_datasets
           WHERE (campaign_id, dataset_id) NOT IN (SELECT DISTINCT (campaign_id, dataset_id) FROM items)
             AND campaign_id IN (SELECT id FROM campaigns WHERE import_id IS NOT NULL)"""
    )
    round_statuses.update(db)
    db.run("DELETE FROM imports WHERE id = ?", import_id)
