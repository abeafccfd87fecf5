"""The tables that a query can ask for. Each is a function of the store and the query."""

from collections.abc import Callable
from typing import Literal

from evalcore.reports.query import Query
from evalcore.reports.result import Result
from evalcore.reports.tables import crosstab, drivers, pairs, robustness, scores, stopping
from evalcore.store.cache import cached
from evalcore.store.database import Store

Table = Literal["report", "ranking", "segment_scores", "crosstab", "head_to_head", "drivers", "stopping", "robustness"]
_TABLES: dict[Table, Callable[[Store, Query], Result]] = {
    "report": scores.report,
    "ranking": scores.ranking,
    "segment_scores": scores.segment_scores,
    "crosstab": crosstab.crosstab,
    "head_to_head": pairs.head_to_head,
    "drivers": drivers.drivers,
    "stopping": stopping.stopping,
    "robustness": robustness.robustness,
}


@cached
def result(store: Store, table: Table, query: Query) -> Result:
    """A table with its verdict and notes. The methods of the same names return it as a frame."""
    return _TABLES[table](store, query)
