"""This package's part of `Project`."""

from evalcore.metrics import human, imported, scores, side_by_side
from evalcore.store.operation import Operations, action, operation


class MetricOperations(Operations):
    metric_list = operation(imported.metric_list)
    set_metric_direction = action(imported.set_metric_direction)

    metric_filters = operation(scores.metric_filters)
    metric_scores = operation(scores.metric_scores)
    metric_tests = operation(scores.metric_tests)

    metric_correlations = operation(human.metric_correlations)
    metric_points = operation(human.metric_points)
    side_by_side = operation(side_by_side.side_by_side)
