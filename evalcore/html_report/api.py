"""This package's part of `Project`."""

from evalcore.html_report import page, summary
from evalcore.metrics.visibility import COMPARISON_VIEWERS
from evalcore.store.operation import Operations, operation
from evalcore.store.permissions import CAMPAIGN_VIEWERS


class HtmlReportOperations(Operations):
    html_report = operation(page.html_report, COMPARISON_VIEWERS)
    summary = operation(summary.summary, CAMPAIGN_VIEWERS)
