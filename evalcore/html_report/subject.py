"""What a report is about."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from evalcore.protocols.base import Measure
from evalcore.reports import tables
from evalcore.reports.query import Query
from evalcore.reports.result import Result
from evalcore.reports.scope import Scope
from evalcore.store.database import Store


@dataclass(frozen=True)
class Subject:
    store: Store
    query: Query
    scope: Scope
    measure: Measure
    lowercase: bool
    reference_models: Sequence[str]

    def result(self, table: tables.Table, **changes: Any) -> Result:
        """The very result that the pages show for this query."""
        return tables.result(self.store, table, replace(self.query, **changes))
