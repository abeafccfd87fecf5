"""This package's part of `Project`."""

from evalcore.exchange import datasets, importing
from evalcore.store.operation import Operations, action, operation


class ExchangeOperations(Operations):
    import_dataset = action(importing.import_dataset)
    import_frame = action(importing.import_frame)
    import_judgments = action(importing.import_judgments)
    datasets = operation(datasets.list_datasets)
