"""This package's part of `Project`."""

from evalcore.reports import attributes, drilldown, findings, ranking, report, robustness, scope, stopping
from evalcore.store.operation import Operations, action, operation
from evalcore.store.permissions import CAMPAIGN_VIEWERS, MANAGERS, ConfinedCall, viewers, viewers_by_row, viewers_of


def _visible_names(call: ConfinedCall) -> list[str]:
    call.check("campaign", "campaign", call.campaigns)
    return [name for name in call.run() if name in call.campaigns]


class ReportOperations(Operations):
    crosstab = operation(report.crosstab, CAMPAIGN_VIEWERS)
    segment_scores = operation(report.segment_scores, CAMPAIGN_VIEWERS)
    describe_measure = operation(report.describe_measure, CAMPAIGN_VIEWERS)
    report = operation(report.report, CAMPAIGN_VIEWERS)
    findings = operation(findings.findings, CAMPAIGN_VIEWERS)
    judgments = operation(drilldown.judgments, CAMPAIGN_VIEWERS)
    filter_choices = operation(scope.choices, CAMPAIGN_VIEWERS)
    compatible_campaigns = operation(scope.compatible_campaigns, viewers(_visible_names, "campaign"))

    head_to_head = operation(ranking.head_to_head, CAMPAIGN_VIEWERS)
    drivers = operation(ranking.drivers, CAMPAIGN_VIEWERS)
    ranking = operation(ranking.ranking, CAMPAIGN_VIEWERS)
    robustness = operation(robustness.robustness, CAMPAIGN_VIEWERS)
    detectable_difference = operation(stopping.detectable_difference, viewers_of("pilot"))
    stopping = operation(stopping.stopping, CAMPAIGN_VIEWERS)

    set_model_attribute = action(attributes.set_model_attribute, MANAGERS)
    model_attributes = operation(attributes.model_attributes, viewers_by_row("model", "models"))
    score_against = operation(attributes.score_against, CAMPAIGN_VIEWERS)
