"""This package's part of `Project`."""

from evalcore.sql import queries, saved, snapshots, views
from evalcore.store.operation import Operations, action, confidential


class SqlOperations(Operations):
    sql = confidential(queries.sql)
    sql_schema = confidential(views.schema)
    saved_queries = confidential(saved.saved_queries)
    saved_query = confidential(saved.saved_query)
    save_query = action(saved.save_query)
    delete_query = action(saved.delete_query)

    snapshot = confidential(snapshots.snapshot)
    snapshot_bytes = confidential(snapshots.snapshot_bytes)
