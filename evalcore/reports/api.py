"""This package's part of `Project`."""

from evalcore.reports import attributes, drilldown, findings, ranking, report, robustness, scope, stopping
from evalcore.store.operation import Operations, action, operation


class ReportOperations(Operations):
    crosstab = operation(report.crosstab)
    segment_scores = operation(report.segment_scores)
    describe_measure = operation(report.describe_measure)
    report = operation(report.report)
    findings = operation(findings.findings)
    judgments = operation(drilldown.judgments)
    filter_choices = operation(scope.choices)
    compatible_campaigns = operation(scope.compatible_campaigns)

    head_to_head = operation(ranking.head_to_head)
    drivers = operation(ranking.drivers)
    ranking = operation(ranking.ranking)
    robustness = operation(robustness.robustness)
    detectable_difference = operation(stopping.detectable_difference)
    stopping = operation(stopping.stopping)

    set_model_attribute = action(attributes.set_model_attribute)
    model_attributes = operation(attributes.model_attributes)
    score_against = operation(attributes.score_against)
