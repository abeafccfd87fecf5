"""Every package's operations. Importing this loads all the analysis code, so `Project` puts it off until needed."""

from inspect import getmembers_static
from typing import Any

from evalcore.campaigns.api import CampaignOperations
from evalcore.campaigns.entry.api import EntryOperations
from evalcore.campaigns.roster.api import PeopleOperations
from evalcore.campaigns.session.api import SessionOperations
from evalcore.exchange.api import ExchangeOperations
from evalcore.html_report.api import HtmlReportOperations
from evalcore.judges.api import JudgeOperations
from evalcore.metrics.api import MetricOperations
from evalcore.people.api import AccessOperations
from evalcore.reports.api import ReportOperations
from evalcore.sql.api import SqlOperations
from evalcore.store.operation import operation


class AllOperations(
    ExchangeOperations,
    CampaignOperations,
    EntryOperations,
    PeopleOperations,
    SessionOperations,
    ReportOperations,
    MetricOperations,
    JudgeOperations,
    SqlOperations,
    HtmlReportOperations,
    AccessOperations,
):
    """What `Project` can do."""


OPERATIONS: dict[str, operation[..., Any]] = dict(
    getmembers_static(AllOperations, lambda member: isinstance(member, operation))
)
