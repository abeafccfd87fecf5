"""The button that downloads a campaign's HTML report."""

import streamlit as st

from evalcore.formats.table_writers import file_name
from evalcore.project import Project
from evalcore.reports.scope import Names, as_list


def report_button(project: Project, campaign: Names) -> None:
    """The report is only written when it is asked for."""
    st.download_button(
        "Download the report",
        lambda: project.html_report(campaign),
        file_name(f"{', '.join(as_list(campaign))} report") + ".html",
        "text/html",
        help="One file to send or print: results, checks and methods for the whole campaign, without filters. "
        "It may name evaluators.",
        icon=":material/description:",
        on_click="ignore",
    )
