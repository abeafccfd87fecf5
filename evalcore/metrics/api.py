"""This package's part of `Project`."""

from evalcore.store.operation import Operations


class MetricOperations(Operations):
    pass
