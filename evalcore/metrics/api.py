"""This package's part of `Project`."""

from evalcore.metrics import by_dataset, human, imported, scores, side_by_side
from evalcore.metrics.visibility import (
    COMPARISON_VIEWERS,
    DATASET_VIEWERS,
    FILTER_VIEWERS,
    LIST_VIEWERS,
    SIDE_BY_SIDE_VIEWERS,
)
from evalcore.store.operation import Operations, action, operation
from evalcore.store.permissions import MANAGERS, viewers_by_row


class MetricOperations(Operations):
    metric_list = operation(imported.metric_list, LIST_VIEWERS)
    set_metric_direction = action(imported.set_metric_direction, MANAGERS)

    metric_datasets = operation(scores.metric_datasets, viewers_by_row("dataset", "datasets"))
    metric_filters = operation(scores.metric_filters, FILTER_VIEWERS)
    metric_scores = operation(scores.metric_scores, DATASET_VIEWERS)
    metric_table = operation(by_dataset.metric_table, by_dataset.TABLE_VIEWERS)
    metric_tests = operation(scores.metric_tests, DATASET_VIEWERS)

    metric_correlations = operation(human.metric_correlations, COMPARISON_VIEWERS)
    metric_points = operation(human.metric_points, COMPARISON_VIEWERS)
    side_by_side = operation(side_by_side.side_by_side, SIDE_BY_SIDE_VIEWERS)
