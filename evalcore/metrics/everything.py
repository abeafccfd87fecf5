"""Every dataset's automatic scores, for SQL and snapshots."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from evalcore.metrics import counts
from evalcore.metrics.counts import Counts, Slice
from evalcore.metrics.imported import metric_list
from evalcore.metrics.scores import score_rows
from evalcore.store.database import Store
from evalcore.store.operation import Progress


def by_model(store: Store, progress: Progress) -> Iterator[pd.DataFrame]:
    for about, found in _loaded(store, progress):
        yield score_rows(found).assign(**about)


def by_output(store: Store, progress: Progress) -> Iterator[pd.DataFrame]:
    with store.read() as db:
        names = db.frame("SELECT id, document, name AS segment FROM segments").set_index("id")
    for about, found in _loaded(store, progress):
        row, column = np.nonzero(found.present)
        figures = {
            "model": np.array(found.models)[column],
            "score": found.metric.segment_scores(found.sums)[row, column],
        }
        yield names.reindex(found.segments[row]).assign(**about, **figures)


def _loaded(store: Store, progress: Progress) -> Iterator[tuple[dict[str, Any], Counts]]:
    """TER is slow, so a dataset has it only where all of it has been computed already."""
    with store.read() as db:
        datasets = db.rows("SELECT id, name, language FROM datasets ORDER BY id")
    names = [name for name in metric_list(store)["metric"] if name != "ter"]
    for id_, dataset, language in datasets:
        part = Slice([id_], language)
        loaded = counts.load(store, part, names, progress)[0] + counts.load(store, part, ["ter"], None)[0]
        for found in loaded:
            metric = {"metric": found.metric.name, "higher_is_better": found.metric.higher_is_better}
            yield {"dataset": dataset, "language": language} | metric, found
