"""Files in and out."""

from collections.abc import Callable

import streamlit as st

from evalcore.api.project import Project
from evalcore.web import auth, library, upload, url
from evalcore.web.widgets import heading

FORMS: dict[str, Callable[[Project, str], object]] = {
    "Texts": upload.dataset_upload,
    "Judgments": upload.judgment_upload,
    "Metric scores": upload.score_upload,
}


def show_import(project: Project) -> None:
    kind = st.segmented_control("What do you want to import?", FORMS, default="Texts", required=True)
    if FORMS[kind](project, kind.replace(" ", "-")):
        st.rerun()


project = auth.require("manager")
heading("Data", "Import texts, judgments and metric scores, and export judgments for other tools.")
url.tabs(
    {
        "Import": show_import,
        "Datasets": library.show_datasets,
        "Export": library.show_export,
        "History": library.show_imports,
    },
    project,
)
