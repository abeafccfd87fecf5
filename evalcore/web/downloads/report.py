"""The button that downloads a campaign's HTML report."""

from evalcore.api.project import Project
from evalcore.formats.table_writers import file_name
from evalcore.reports.scope import Names, as_list
from evalcore.web.downloads import File, download_file


def report_button(project: Project, campaign: Names) -> None:
    name = file_name(f"{', '.join(as_list(campaign))} report") + ".html"
    meaning = "One file to send or print, with the results, the checks and the methods. It may name evaluators."
    download_file("Download the report", lambda: File(name, project.html_report(campaign).encode()), help=meaning)
