"""The Data page's view of what is stored: datasets, exports and the record of imports."""

from functools import partial

import streamlit as st

from evalcore.api.project import Project
from evalcore.exchange.exporting import export_formats
from evalcore.formats import language_names
from evalcore.formats.readers import LABELS
from evalcore.store.files import scratch
from evalcore.web import grid
from evalcore.web.downloads import File, download_file, download_table
from evalcore.web.upload_parts import show_texts
from evalcore.web.widgets import done, explained, pick_campaign, plain

_SHOWN = 200


def show_datasets(project: Project) -> None:
    datasets = project.datasets()
    if datasets.empty:
        st.info("There are no datasets yet. Add one under **Import**.")
        return
    listed = datasets.assign(
        models=datasets["models"].map(", ".join), language=datasets["language"].map(language_names.label)
    )
    grid.show(listed, "datasets")
    st.caption("To remove a dataset, or to correct its language or columns, undo its import under **History**.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name: str = st.selectbox("Show the texts of", list(datasets["dataset"]), width=420)
        download_table(partial(project.dataset_rows, name), name)
    rows = project.dataset_rows(name, _SHOWN)
    show_texts(rows.drop(columns=["dataset", "language"]).rename(columns=str.capitalize), 10)
    if len(rows) == _SHOWN:
        st.caption(f"These are the first {_SHOWN} rows. The download has them all.")


def show_export(project: Project) -> None:
    campaign = pick_campaign(project)
    formats = export_formats(project.protocol(campaign).name)
    format = st.radio("Format", formats, format_func=formats.__getitem__, horizontal=True)
    pseudonyms = st.checkbox("Replace the evaluators' names with pseudonyms")
    counted_only = st.checkbox("Leave out practice and control items", help="If they stay in, a column marks them.")
    st.caption("The file has each evaluator's latest answers. Judgments that you have excluded are not in it.")

    def make() -> File:
        with scratch(project.path) as folder:
            path = project.export_to(campaign, folder, format, pseudonyms=pseudonyms, counted_only=counted_only)
            return File(path.name, path.open("rb"))

    download_file("Download the judgments", make)


def show_imports(project: Project) -> None:
    imports = project.imports()
    if imports.empty:
        st.info("Nothing has been imported yet. Each import is listed here, and can be undone.")
        return
    listed = imports.assign(format=imports["format"].map(lambda name: LABELS.get(name, name))).drop(columns="id")
    grid.show(listed, "imports", labels={"imported_at": "When (UTC)", "into": "Imported into"})
    labels = {row["id"]: f"{row['file']} into {row['into']}" for row in imports.to_dict("records")}
    chosen = st.selectbox("Undo an import", labels, None, labels.__getitem__, placeholder="Choose one", width=420)
    if chosen is None:
        return
    with explained():
        planned = project.undo_effects(chosen)
        removed = f"This removes {imports.set_index('id').loc[chosen, 'added']}."
        also = f" It also removes these campaigns, which nobody has begun, and their links: {', '.join(planned)}."
        st.warning(plain(removed + also * bool(planned)), icon=":material/undo:")
        if st.button("Undo this import", type="primary"):
            project.undo_import(chosen, with_campaigns=bool(planned))
            done("The import was undone.")
