"""Every two models head to head."""

from typing import Any

import numpy as np
import pandas as pd

from evalcore.reports import notes
from evalcore.reports.estimators import Comparison, Estimator, compare
from evalcore.reports.query import Query
from evalcore.reports.result import Result, once
from evalcore.reports.scope import resolve
from evalcore.store.database import Store

_COLUMNS = ["model", "other", "difference", "low", "high", "segments", "p", "p_holm", "better", "note"]


def head_to_head(store: Store, query: Query) -> Result:
    return pair_result(comparison := compared(store, query), comparison.gather(_tests, _COLUMNS))


def compared(store: Store, query: Query) -> Comparison:
    scope = resolve(store, query)
    return compare(store, scope, scope.measure(query.measure), [], query.adjusted)


def pair_result(comparison: Comparison, table: pd.DataFrame, verdict: str = "") -> Result:
    remarks = once([*notes.on_sample(comparison.sample), *comparison.remarks()])
    method = " ".join(once(part.method for part in comparison.parts))
    return Result(table, comparison.sample.measure, verdict, remarks, method, (*comparison.keys, "model", "other"))


def _tests(estimator: Estimator) -> pd.DataFrame:
    remarks = notes.note(estimator.bounds[0], estimator.units, estimator.outputs.by_document)
    remarks[~estimator.comparable] = notes.NOT_COMPARABLE
    return pair_table(estimator, {"p": estimator.test[0], "p_holm": estimator.p_holm, "note": remarks})


def pair_table(estimator: Estimator, figures: dict[str, Any]) -> pd.DataFrame:
    """The pairs in order of rank, each turned so that its higher ranked model comes first."""
    place, models = np.argsort(estimator.order), np.array(estimator.models, dtype=object)
    first, second, (low, high) = estimator.first, estimator.second, estimator.bounds
    turned, wins = place[first] > place[second], estimator.wins
    above, below = np.where(turned, second, first), np.where(turned, first, second)
    table = pd.DataFrame(
        {
            "model": models[above],
            "other": models[below],
            "difference": np.where(turned, -estimator.differences, estimator.differences) + 0.0,
            "low": np.where(turned, -high, low),
            "high": np.where(turned, -low, high),
            "segments": estimator.segments.round().astype(np.int64),
            "better": np.select(
                [wins[above, below], wins[below, above]], [models[above], models[below]], np.array(None)
            ),
            "neighbours": (place[below] - place[above] == 1) & estimator.ranked[below],
        }
        | figures
    )
    table = table.astype({"model": "str", "other": "str", "better": "str"})
    return table.iloc[np.lexsort([place[below], place[above]])]
