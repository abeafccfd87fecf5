"""This package's part of `Project`."""

from evalcore.sql import pins, queries, saved, snapshots, views
from evalcore.store.operation import Operations, action, operation
from evalcore.store.permissions import MANAGERS


class SqlOperations(Operations):
    sql = operation(queries.sql, MANAGERS)
    sql_schema = operation(views.schema, MANAGERS)
    saved_queries = operation(saved.saved_queries, MANAGERS)
    saved_query = operation(saved.saved_query, MANAGERS)
    save_query = action(saved.save_query, MANAGERS)
    delete_query = action(saved.delete_query, MANAGERS)

    pin_query = action(pins.pin_query, MANAGERS)
    unpin_query = action(pins.unpin_query, MANAGERS)
    pinned_names = operation(pins.pinned_names, pins.PIN_VIEWERS)
    pinned_queries = operation(pins.pinned_queries, pins.PIN_VIEWERS)

    snapshot = operation(snapshots.snapshot, MANAGERS, writes="path")
    snapshot_bytes = operation(snapshots.snapshot_bytes, MANAGERS)
