"""This package's part of `Project`."""

from evalcore.html_report import page
from evalcore.store.operation import Operations, operation
from evalcore.store.permissions import CAMPAIGN_VIEWERS


class HtmlReportOperations(Operations):
    html_report = operation(page.html_report, CAMPAIGN_VIEWERS)
