"""The relations that may leave the database. Whatever is not listed here, such as links and sessions, never does."""

from collections.abc import Iterable
from pathlib import Path

import duckdb
import pandas as pd

from evalcore.errors import StorageFailure
from evalcore.sql.computed import COMPUTED
from evalcore.store.cache import cached
from evalcore.store.database import Store
from evalcore.store.operation import Progress, quietly

_STORED = {
    "judgments": "One evaluator's latest answer for one item. Scores use the rows where counted is true.",
    "workload": "Every item given to an evaluator, in the order that they see them. Excluded work is left out.",
    "outputs": "Each model's text for each segment, with the source and references.",
    "errors": "Every marked error, with its type, severity, penalty and words.",
    "ratings": "Every rating, one row for each question.",
    "choices": "Every answer to a question that is a choice among options.",
    "rankings": "Each output's rank in a ranking or a pairwise comparison, one row for each question.",
    "adjudications": "Every decision of a manager on an evaluator's error or score, with what was given and why.",
    "gaps": "Every filled gap, with its key and whether the answer was right.",
    "edits": "Every post-edit, with its edit rate, time and keystrokes.",
    "progress": "Test items assigned and done, and time spent, for each evaluator and dataset; and those unassigned.",
    "people": "Everyone who evaluates, with their campaigns and their work across them.",
    "segment_attributes": "What imported files say about each segment, such as its domain. One row for each value.",
    "evaluator_attributes": "What files, managers or a questionnaire say about each evaluator.",
    "admissions": "Each consent, questionnaire and marked qualification test, with its wording and time.",
    "model_attributes": "The numbers that describe each model, such as its parameter count.",
    "campaigns": "Every campaign, with its protocol, state, deadline, datasets, models and progress.",
    "comparisons": "Every two outputs that were compared or ranked together, once from each side: win, tie or loss.",
    "comments": "What evaluators wrote: on an output, at the end of a series, or when they skipped an input.",
    "exclusions": "The evaluators, segments and outputs that are left out of the scores, with the reasons.",
    "parts": "What each judgment adds to each measure. The errors, ratings, gaps and edits are rows of this view.",
}
VIEWS = _STORED | {name: view.purpose for name, view in COMPUTED.items()}
# These names are taken by tables, which hold ids, or email addresses and pay rates.
_STORED_AS = {
    view: f"public_{view}"
    for view in (
        "adjudications",
        "people",
        "segment_attributes",
        "evaluator_attributes",
        "campaigns",
        "exclusions",
        "comments",
    )
}


@cached
def schema(store: Store) -> pd.DataFrame:
    """The columns and types of every view that a query can read."""
    with store.read() as db:
        columns = [
            (view, column, str(kind))
            for view in _STORED
            for column, kind, *_ in db.run(f"FROM {_STORED_AS.get(view, view)} LIMIT 0").description
        ]
    columns += [(name, *column) for name, view in COMPUTED.items() for column in view.columns.items()]
    return pd.DataFrame(columns, columns=["view", "column", "type"])


def export(store: Store, views: Iterable[str], folder: Path, progress: Progress = quietly) -> dict[str, str]:
    """Copy views, and return each one's file. The stored ones are of one moment, and the computed ones of just after.

    To Parquet, since a full disk under an attached DuckDB file could take the live database down with it.
    """
    files = {view: str(folder / f"{view}.parquet") for view in views}
    try:
        with store.read() as db:
            for view in files.keys() - COMPUTED.keys():
                db.run(f"COPY (FROM {_STORED_AS.get(view, view)}) TO ?", files[view])
        for view in files.keys() & COMPUTED.keys():
            COMPUTED[view].write(store, Path(files[view]), progress)
    except (duckdb.IOException, OSError) as error:
        raise StorageFailure(f"A temporary copy of the data could not be written: {error}") from None
    return files
