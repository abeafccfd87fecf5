"""This package's part of `Project`."""

from dataclasses import replace
from typing import Any

from evalcore.reports import drilldown, findings, frames, power, scope, tables
from evalcore.reports import model_attributes as attributes
from evalcore.reports.release import frames as releases
from evalcore.reports.release.gate import release
from evalcore.reports.release.rounds import contenders
from evalcore.reports.release.trend import trend
from evalcore.reports.replay import replay, replay_summary
from evalcore.reports.result import Result
from evalcore.reports.scorecard import figures, workbook
from evalcore.store.operation import Operations, action, operation
from evalcore.store.permissions import CAMPAIGN_VIEWERS, MANAGERS, ConfinedCall, viewers, viewers_by_row, viewers_of


def _visible_names(call: ConfinedCall) -> list[str]:
    call.check("campaign", "campaign", call.campaigns)
    return [name for name in call.run() if name in call.campaigns]


def _visible_query(call: ConfinedCall) -> Result:
    for name in call.arguments["query"].campaigns:
        replace(call, arguments={"campaign": name}).check("campaign", "campaign", call.campaigns)
    found: Result = call.run()
    return found


def _visible_rounds(call: ConfinedCall) -> Any:
    """A trend over the viewer's own campaigns, as if there were no others."""
    for parameter in ("campaign", "like"):
        call.check(parameter, "campaign", call.campaigns)
    call.check("dataset", "dataset", [*dict.fromkeys(name.partition("/")[0] for name in call.datasets), *call.datasets])
    if call.arguments["campaign"] is None:
        call.arguments["campaign"] = call.campaigns
    return call.run()


class ReportOperations(Operations):
    result = operation(tables.result, viewers(_visible_query, "query"))
    attribute_keys = operation(scope.attribute_keys, CAMPAIGN_VIEWERS)
    has_adjudications = operation(scope.has_adjudications, CAMPAIGN_VIEWERS)
    scorecard = operation(figures.scorecard, CAMPAIGN_VIEWERS)
    scorecard_file = operation(workbook.scorecard_file, CAMPAIGN_VIEWERS)
    crosstab = operation(frames.crosstab, CAMPAIGN_VIEWERS)
    segment_scores = operation(frames.segment_scores, CAMPAIGN_VIEWERS)
    describe_measure = operation(frames.describe_measure, CAMPAIGN_VIEWERS)
    report = operation(frames.report, CAMPAIGN_VIEWERS)
    findings = operation(findings.findings, CAMPAIGN_VIEWERS)
    judgments = operation(drilldown.judgments, CAMPAIGN_VIEWERS)
    filter_choices = operation(scope.choices, CAMPAIGN_VIEWERS)
    compatible_campaigns = operation(scope.compatible_campaigns, viewers(_visible_names, "campaign"))

    head_to_head = operation(frames.head_to_head, CAMPAIGN_VIEWERS)
    drivers = operation(frames.drivers, CAMPAIGN_VIEWERS)
    ranking = operation(frames.ranking, CAMPAIGN_VIEWERS)
    robustness = operation(frames.robustness, CAMPAIGN_VIEWERS)
    detectable_difference = operation(power.detectable_difference, viewers_of("pilot"))
    stopping = operation(frames.stopping, CAMPAIGN_VIEWERS)
    replay = operation(replay, CAMPAIGN_VIEWERS)
    replay_summary = operation(replay_summary, CAMPAIGN_VIEWERS)

    release = operation(release, viewers(_visible_query, "query"))
    contenders = operation(contenders, CAMPAIGN_VIEWERS)
    gate = operation(releases.gate, CAMPAIGN_VIEWERS)
    changed_segments = operation(releases.changed_segments, CAMPAIGN_VIEWERS)
    changed_errors = operation(releases.changed_errors, CAMPAIGN_VIEWERS)
    trend = operation(trend, viewers(_visible_rounds, "campaign", "like", "dataset"))

    set_model_attribute = action(attributes.set_model_attribute, MANAGERS)
    model_attributes = operation(attributes.model_attributes, viewers_by_row("model", "models"))
    score_against = operation(attributes.score_against, CAMPAIGN_VIEWERS)
