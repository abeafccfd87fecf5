"""The button that downloads the HTML report of the view on the page."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from evalcore.api.project import Project
from evalcore.formats.table_writers import file_name
from evalcore.reports.query import Query
from evalcore.web.downloads import File, download_file


def remember_scoring(campaign: str, options: Mapping[str, Any]) -> None:
    """The references and case that were chosen for a campaign's metrics, which its report then uses too."""
    st.session_state[f"scoring {campaign}"] = {name: options[name] for name in ("lowercase", "reference_models")}


def report_button(project: Project, query: Query) -> None:
    scoring = st.session_state.get(f"scoring {query.campaigns[0]}", {})

    def make() -> File:
        page = project.html_report(
            query.campaigns,
            query.measure,
            dict(query.where),
            discards=query.discards,
            originals=query.originals,
            **scoring,
        )
        return File(file_name(f"{', '.join(query.campaigns)} report") + ".html", page.encode())

    meaning = "One file to send or print, with this measure and these filters. It may name evaluators."
    download_file("Download the report", make, help=meaning)
