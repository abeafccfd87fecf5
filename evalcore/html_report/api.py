"""This package's part of `Project`."""

from evalcore.html_report import page
from evalcore.metrics.visibility import COMPARISON_VIEWERS
from evalcore.store.operation import Operations, operation


class HtmlReportOperations(Operations):
    html_report = operation(page.html_report, COMPARISON_VIEWERS)
