"""How much memory queries may take, so that they and the server fit in the machine together."""

from typing import NamedTuple

from evalcore.sql.sandbox import BEYOND_DUCKDB_MB
from evalcore.store.memory import database_bytes, machine_bytes

_PYTHON_AND_SYSTEM_MB = 640
_LEAST_MB, _MOST_MB = 256, 1024


class Allowance(NamedTuple):
    memory_mb: int  # DuckDB's limit in one query's process
    at_once: int

    @property
    def result_mb(self) -> int:
        """The server holds a result twice while it turns it into a frame."""
        return self.memory_mb // 2


def allowance(machine_mb: int, database_mb: int) -> Allowance:
    spare = machine_mb - database_mb - _PYTHON_AND_SYSTEM_MB
    memory = min(max(spare - BEYOND_DUCKDB_MB, _LEAST_MB), _MOST_MB)
    return Allowance(memory, 2 if spare >= 2 * (memory + BEYOND_DUCKDB_MB) else 1)


ALLOWED = allowance(machine_bytes() >> 20, database_bytes() >> 20)
