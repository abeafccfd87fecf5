"""The process that runs one query. It is given copies of the public views, and can reach nothing else.

A job arrives as JSON on standard input; the rows go to a Parquet file, and their types or an error to standard
output. It imports only DuckDB, because every query waits for it to start.
"""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb

SECONDS = 30
ROWS = 2_000_000
# What the process may hold besides DuckDB's memory limit: Python, and the allocations that this limit misses.
BEYOND_DUCKDB_MB = 192
_PYTHON_MB = 64

TOO_SLOW = f"The query was stopped after {SECONDS} seconds. Narrow it, or run it on a snapshot."
TOO_HUNGRY = "The query needs more than {memory_mb:,} MB of memory. Narrow it, or run it on a snapshot."
TOO_LARGE = "The result is over {rows:,} rows or {result_mb} MB. Add a LIMIT, or run the query on a snapshot."

# A PIVOT parses to MULTI. A write hidden in one, or in EXPLAIN ANALYZE, meets the read-only transaction.
_READS = {"SELECT", "MULTI", "EXPLAIN"}
_NESTED = {"list", "array", "struct", "map", "tuple", "union", "variant"}
_SURVIVE_PARQUET = {
    *(sign + size for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint")),
    *("boolean", "float", "double", "date", "timestamp", "timestamp with time zone"),
    *("timestamp_s", "timestamp_ms", "timestamp_ns"),
}


def _confine_process(memory_mb: int, result_mb: int) -> None:
    if sys.platform != "win32":
        import resource

        os.nice(10)  # about a tenth of a busy core; any lower, and a busy machine would time every query out
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (result_mb << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (2 * SECONDS,) * 2)  # ends it even if its parent has been killed
    if sys.platform == "linux":
        # Counted from what is reserved already, most of which is never used and depends on the number of cores.
        reserved = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_DATA, (reserved + (memory_mb + BEYOND_DUCKDB_MB - _PYTHON_MB << 20),) * 2)
        with suppress(OSError):  # if the machine runs out all the same, the kernel ends this and not the server
            Path("/proc/self/oom_score_adj").write_text("1000")


def _connect(job: dict[str, Any]) -> duckdb.DuckDBPyConnection:
    db = duckdb.connect(
        config={
            "threads": 1,
            "memory_limit": f"{job['memory_mb']}MiB",
            "temp_directory": "",
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
        }
    )
    for view, columns in job["columns"].items():
        if view in job["files"]:
            db.read_parquet(job["files"][view], hive_partitioning=False).create_view(view)
        else:  # SHOW TABLES lists it, but reading it must not pass for an empty table
            db.execute(f"CREATE VIEW {view} AS SELECT {columns} WHERE error('Write {view} out in the query.')")
    allowed = ", ".join(str(duckdb.ConstantExpression(path)) for path in [*job["files"].values(), job["result"]])
    db.execute(
        f"""SET TimeZone = 'UTC'; SET enable_progress_bar = false; SET allowed_paths = [{allowed}];
            SET enable_external_access = false; SET lock_configuration = true; BEGIN TRANSACTION READ ONLY"""
    )
    return db


def _carried(position: int, kind: str) -> str:
    """A column in a form that loses nothing on the way. Parquet would round a HUGEINT, for one."""
    if kind in _SURVIVE_PARQUET:
        return f"#{position} AS c{position}"
    return f"{'to_json' if kind in _NESTED else ''}(#{position})::VARCHAR AS c{position}"


def _run(job: dict[str, Any]) -> dict[str, Any]:
    db = _connect(job)
    statements = db.extract_statements(job["query"])
    if len(statements) != 1:
        return {"error": "Write one query: " + ("this holds several." if statements else "this holds none.")}
    result = db.sql(job["query"]) if statements[0].type.name in _READS else None
    if result is None:
        return {"error": "Only a query that reads can be run, such as SELECT, DESCRIBE, SUMMARIZE or PIVOT."}
    carried = ", ".join(_carried(position, kind.id) for position, kind in enumerate(result.types, 1))
    result.project(carried).limit(ROWS + 1).write_parquet(job["result"], use_tmp_file=False)
    if _too_large(db.read_parquet(job["result"], hive_partitioning=False), job["result_mb"]):
        return {"error": TOO_LARGE.format(rows=ROWS, **job)}
    kinds = ["nested" if kind.id in _NESTED else "json" if str(kind) == "JSON" else kind.id for kind in result.types]
    return {"names": result.columns, "kinds": kinds}


def _too_large(rows: duckdb.DuckDBPyRelation, result_mb: int) -> bool:
    """By the memory that the reader will need, which compression hides."""
    texts = (f"coalesce(sum(strlen(c{n})), 0)" for n, kind in enumerate(rows.types, 1) if kind.id == "varchar")
    [(count, *lengths)] = rows.aggregate(", ".join(["count(*)", *texts])).fetchall()
    return bool(count > ROWS or 8 * count * len(rows.columns) + sum(lengths) > result_mb << 20)


def main() -> None:
    job = json.load(sys.stdin)
    _confine_process(job["memory_mb"], job["result_mb"])
    try:
        reply = _run(job)
    except (duckdb.OutOfMemoryException, MemoryError):
        reply = {"error": TOO_HUNGRY.format(**job)}
    except duckdb.PermissionException:
        reply = {"error": "A query cannot reach files, the network or extensions."}
    except duckdb.Error as error:
        reply = {"error": TOO_LARGE.format(rows=ROWS, **job) if "File too large" in str(error) else str(error)[:2000]}
    json.dump(reply, sys.stdout)


if __name__ == "__main__":
    main()
