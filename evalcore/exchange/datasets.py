"""Datasets in the database."""

import pandas as pd

from evalcore.exchange import attribute_columns
from evalcore.formats.columns import VAGUE
from evalcore.store.database import Store
from evalcore.store.records import dataset_ids


def list_datasets(store: Store) -> pd.DataFrame:
    """Every dataset, newest first."""
    with store.read() as db:
        return db.frame(
            """SELECT d.name AS dataset, d.language, count(DISTINCT s.id) AS segments,
                      coalesce(list(DISTINCT o.model ORDER BY o.model) FILTER (o.model IS NOT NULL), []) AS models
               FROM datasets d
               JOIN segments s ON s.dataset_id = d.id
               LEFT JOIN model_outputs o ON o.segment_id = s.id
               GROUP BY d.id, d.name, d.language ORDER BY d.id DESC"""
        )


def dataset_rows(store: Store, dataset: str, limit: int | None = None) -> pd.DataFrame:
    """A dataset as a long plain table, with a column for each reference and each attribute."""
    with store.read() as db:
        ids = dataset_ids(db, dataset)
        most = db.value("SELECT max(len(refs)) FROM segments WHERE list_contains(?, dataset_id)", ids) or 0
        references = "".join(f"s.refs[{n}] AS reference{n if n > 1 else ''}, " for n in range(1, most + 1))
        table = db.frame(
            f"""SELECT d.name AS dataset, d.language, s.document, s.name AS segment, s.translator, s.source,
                       {references} o.model, o.text AS output
                FROM segments s
                JOIN datasets d ON d.id = s.dataset_id
                LEFT JOIN model_outputs o ON o.segment_id = s.id
                WHERE list_contains(?, d.id) ORDER BY s.id, o.model LIMIT ?""",
            ids,
            limit,
        )
        table = attribute_columns.of_segments(db, table, table["dataset"].unique(), VAGUE)
    return table.dropna(axis=1, how="all")
