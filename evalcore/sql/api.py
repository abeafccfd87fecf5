"""This package's part of `Project`."""

from evalcore.sql import queries, saved, snapshots, views
from evalcore.store.operation import Operations, action, operation
from evalcore.store.permissions import MANAGERS


class SqlOperations(Operations):
    sql = operation(queries.sql, MANAGERS)
    sql_schema = operation(views.schema, MANAGERS)
    saved_queries = operation(saved.saved_queries, MANAGERS)
    saved_query = operation(saved.saved_query, MANAGERS)
    save_query = action(saved.save_query, MANAGERS)
    delete_query = action(saved.delete_query, MANAGERS)

    snapshot = operation(snapshots.snapshot, MANAGERS, writes="path")
    snapshot_bytes = operation(snapshots.snapshot_bytes, MANAGERS)
