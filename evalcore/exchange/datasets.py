"""Datasets in the database."""

import pandas as pd

from evalcore.store.database import Store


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
