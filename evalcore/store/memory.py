"""How much memory the machine has, how much of it DuckDB may use, and on how many threads."""

import os
from functools import cache

import duckdb
from pydantic import ByteSize, TypeAdapter

from evalcore.errors import InvalidInput

_BYTES_A_THREAD = 125 * 10**6  # the least that DuckDB's documentation allows
_DEFAULT_SHARE = 0.8  # of the machine, which DuckDB takes when it is given no limit


def _limit() -> str:
    # Larger work spills to disk. The default leaves room for Python within 1.5 GB.
    return os.environ.get("EVALCORE_MEMORY") or "768MiB"


@cache
def _as_duckdb_sees(limit: str | None) -> tuple[int, int]:
    """Its memory limit in bytes, and the number of cores. It knows of a container's limits on both."""
    try:
        with duckdb.connect(config={"memory_limit": limit} if limit else {}) as db:
            [(memory, cores)] = db.sql("SELECT current_setting('memory_limit'), current_setting('threads')").fetchall()
        return TypeAdapter(ByteSize).validate_python(memory), cores
    except (duckdb.Error, ValueError):
        raise InvalidInput(f"EVALCORE_MEMORY is '{limit}'. Give an amount of memory, such as 2GB or 768MiB.") from None


def machine_bytes() -> int:
    return int(_as_duckdb_sees(None)[0] / _DEFAULT_SHARE)


def database_bytes() -> int:
    return _as_duckdb_sees(_limit())[0]


def duckdb_settings() -> dict[str, str]:
    """Left to itself, DuckDB starts a thread for each core, however little memory they have to share."""
    memory, cores = _as_duckdb_sees(_limit())
    threads = max(1, min(memory // _BYTES_A_THREAD, cores))
    # It would also hold five row groups of a large insertion before it wrote any.
    return {"memory_limit": _limit(), "threads": str(threads), "write_buffer_row_group_count": "1"}
