"""Datasets in the database."""

import pandas as pd

from evalcore import languages
from evalcore.store.database import Store
from evalcore.store.session import Session


def import_frame(store: Store, table: pd.DataFrame, name: str, language: str) -> None:
    """Import a long table: segment, source, reference, model, output; optionally document, translator."""
    table = table.reindex(columns=["segment", "document", "translator", "source", "reference", "model", "output"])
    table = table.astype(object).where(table.notna(), None)
    firsts = table.drop_duplicates("segment").to_dict("records")

    def load(db: Session) -> None:
        dataset_id, *ids = db.new_ids(1 + len(firsts))
        segment_ids = dict(zip((row["segment"] for row in firsts), ids, strict=True))
        db.insert("datasets", [{"id": dataset_id, "name": name, "language": languages.normalise(language)}])
        db.insert(
            "segments",
            [
                {"id": segment_ids[row["segment"]], "dataset_id": dataset_id, "name": str(row["segment"])}
                | {"refs": [row["reference"]] if row["reference"] else []}
                | {column: row[column] for column in ("document", "translator", "source")}
                for row in firsts
            ],
        )
        outputs = table.to_dict("records")
        db.insert(
            "model_outputs",
            [{"segment_id": segment_ids[r["segment"]], "model": r["model"], "text": r["output"]} for r in outputs],
        )

    store.write(load)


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
