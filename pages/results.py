"""Scores by any columns, live."""

from dataclasses import replace

from evalcore.reports.findings import has_findings
from evalcore.web import auth
from evalcore.web.downloads.report import report_button
from evalcore.web.results import scores, studies
from evalcore.web.results.view import choose, tabs, warn_of_flags
from evalcore.web.widgets import heading, live

project = auth.require("manager", "viewer")
heading("Results", "How each model scored, and where it loses points. This page keeps itself up to date.")
chosen = choose(project)


def show() -> None:
    view = replace(chosen, project=auth.require("manager", "viewer"))
    warn_of_flags(view)
    sections = {
        "Scores": scores.show,
        "Tables for a paper": studies.show_tables,
        "Evaluators' spread": studies.show_spread,
    }
    if has_findings(view.protocol):
        sections["More findings"] = studies.show_findings
    tabs(view, sections | {"Model size": studies.show_attributes})


live(show)
report_button(project, chosen.query)
