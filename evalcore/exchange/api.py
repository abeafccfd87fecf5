"""This package's part of `Project`."""

from evalcore.exchange import datasets
from evalcore.store.operation import Operations, action, operation


class ExchangeOperations(Operations):
    import_frame = action(datasets.import_frame)
    datasets = operation(datasets.list_datasets)
