"""The Python API. The pages and the command line call nothing else."""

import os
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from evalcore.access.api import AccessOperations
from evalcore.campaigns.api import CampaignOperations
from evalcore.exchange.api import ExchangeOperations
from evalcore.metrics.api import MetricOperations
from evalcore.reports.api import ReportOperations
from evalcore.sql.api import SqlOperations
from evalcore.store.database import Store
from evalcore.store.operation import operation


class Project(
    ExchangeOperations, CampaignOperations, ReportOperations, MetricOperations, SqlOperations, AccessOperations
):
    """One database: `path`, else `EVALCORE_DB`, else `evalcore.duckdb` in the current folder."""

    def __init__(self, path: str | Path | None = None) -> None:
        self.path = Path(path or os.environ.get("EVALCORE_DB") or "evalcore.duckdb").resolve()
        self.store = Store(self.path)

    def perform(self, operation: operation[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        return operation.function(self.store, *args, **kwargs)

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()
