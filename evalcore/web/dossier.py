"""The button that downloads a campaign's HTML report."""

import streamlit as st

from evalcore.api.project import Project
from evalcore.formats.table_writers import file_name
from evalcore.reports.scope import Names, as_list
from evalcore.web.widgets import explained, progress_bar


def report_button(project: Project, campaign: Names) -> None:
    """The report takes seconds to write, so one button makes it and another saves it."""
    meaning = (
        "One file to send or print: results, checks and methods for the whole campaign, without filters. "
        "It may name evaluators."
    )
    if st.button("Make a report", icon=":material/description:", help=meaning):
        with explained(), progress_bar() as progress:
            report = project.html_report(campaign, progress=progress)
            name = file_name(f"{', '.join(as_list(campaign))} report") + ".html"
            st.download_button("Download the report", report, name, "text/html", type="primary", on_click="ignore")
