"""Uploading texts, judgments and outside metrics' scores, each with a preview before anything is stored."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from evalcore import protocols
from evalcore.api.project import Project
from evalcore.errors import InvalidInput
from evalcore.exchange.previews import Preview
from evalcore.formats import file_kinds
from evalcore.formats.source import Reading, Upload
from evalcore.web import upload_files
from evalcore.web import upload_parts as parts
from evalcore.web.widgets import progress_bar

_UNSAID = "If the file does not say"
_FURTHER_OUTPUTS = (
    "A text file with one output on each line, in the dataset's order; or a spreadsheet with each segment's id or "
    "source and a column for the new model."
)


def _options(key: str) -> dict[str, Any]:
    """What the manager has said about how to read the file, as both `Reading` and the imports take it."""
    return {
        "language": parts.chosen_language(key),
        "sheet": st.session_state.get(f"{key}-sheet"),
        "columns": parts.chosen_columns(key),
        "model_name": _typed(f"{key}-model-name"),
    }


def _typed(key: str) -> str | None:
    return (st.session_state.get(key) or "").strip() or None


def _families(project: Project) -> list[str]:
    """Every dataset, and the names that stand for all those of one file."""
    return list(dict.fromkeys(name for one in project.datasets()["dataset"] for name in (one.partition("/")[0], one)))


def _if_stored(name: str, stored: Sequence[str]) -> str | None:
    """One new name gives the same preview as another, so typing it does not read a large file again."""
    return name.strip() if name.strip() in ("", *stored) else None


def _ask_model_name(preview: Preview, key: str) -> None:
    if preview.unnamed_model or "--model-name" in (preview.problem or "") or _typed(f"{key}-model-name"):
        hint = "The file does not say which model wrote these outputs."
        st.text_input("Model name", key=f"{key}-model-name", placeholder=preview.unnamed_model, width=220, help=hint)


def _of_outputs(files: Sequence[Upload]) -> list[str | None]:
    """Where a new model is asked for, a file whose name says nothing else holds its outputs."""
    return [kind or file_kinds.MODEL for kind in file_kinds.of_texts(files)]


def dataset_upload(project: Project, key: str, into: Sequence[str] = ()) -> str | None:
    """Returns the dataset's name in the run that imports it. With `into`, the file adds to one of those datasets."""
    parts.show_result(key)
    form = parts.fresh_key(key)
    files = st.file_uploader(
        _FURTHER_OUTPUTS
        if into
        else "Upload a spreadsheet with a row for each segment (a sentence, or a record of data) and columns for the "
        "source, the human reference and each model's output. Or upload several files at once, one for each of these.",
        accept_multiple_files=True,
        key=form,
        help="Excel, CSV, TSV, JSON or Parquet; XLIFF or TMX; WMT's XML, SGML or an archive of mt-metrics-eval; "
        "E2E, WebNLG, ToTTo, WikiBio and GoURMET's sets.",
    )
    if not files:
        return None
    own, known = f"{form}-{files[0].file_id}", _families(project)
    if targets := [name for name in known if any(f"{one}/".startswith(f"{name}/") for one in into)]:
        st.session_state.setdefault(f"{own}-joined", targets[0])
    with parts.explained():
        chosen = upload_files.choose(files, upload_files.TEXTS, _of_outputs if into else file_kinds.of_texts, key, form)
        if chosen is None:
            return None
        options, offered = _options(own), parts.unused(chosen.stem, known)
        joined = st.session_state.get(f"{own}-joined")
        name: str = joined or st.session_state.get(f"{own}-name", offered)
        preview = parts.remembered(
            f"{key}-preview",
            (chosen.identity, options, _if_stored(name, known)),
            lambda progress: project.preview_dataset(
                name=name, reading=Reading(**options), progress=progress, **chosen.arguments
            ),
        )
        parts.show_preview(preview, is_adding=bool(_if_stored(name, known)))
        parts.column_form(preview, own)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if targets:
                st.selectbox("Add to", targets, key=f"{own}-joined", width=260)
            elif known:
                hint = "Choose a dataset to add models, references or further segments to it."
                st.selectbox(
                    "Add to", known, None, key=f"{own}-joined", placeholder="A new dataset", width=260, help=hint
                )
            if not joined:
                st.text_input("Dataset name", offered, key=f"{own}-name", width=260)
            _ask_model_name(preview, own)
            parts.language_form(preview, own)
            pressed = st.button("Import", type="primary", key=f"{form}-import")
        parts.check_language(own)
        if not pressed or preview.problem:
            return None
        if preview.needs_language and not _if_stored(name, known):
            raise InvalidInput("Choose the languages, so that the texts are shown and scored properly.")
        with progress_bar() as progress:
            result = project.import_dataset(name=name, progress=progress, **chosen.arguments, **options)
        parts.finish(key, result)
        if "screen" in result.added:  # the file was a whole campaign, so there is nothing left to set up
            st.switch_page("pages/manage.py", query_params={"campaign": str(result.campaign)})
        return name.strip()
    return None


def judgment_upload(project: Project, key: str) -> bool:
    """Whether judgments were imported in this run."""
    parts.show_result(key)
    form = parts.fresh_key(key)
    files = st.file_uploader(
        "Upload judgments that were made elsewhere: a spreadsheet of ratings or errors, WMT's files, or an export "
        "from Appraise, Pearmut, factgenie or Label Studio.",
        accept_multiple_files=True,
        key=form,
        help="Upload with it any file that holds its texts, such as Appraise's batches or Pearmut's campaign. "
        "Post-edits with one on each line need the model's outputs, and can have the sources.",
    )
    if not files:
        return False
    own, datasets, campaigns = f"{form}-{files[0].file_id}", _families(project), list(project.campaigns()["campaign"])
    with parts.explained():
        chosen = upload_files.choose(files, upload_files.JUDGMENTS, file_kinds.of_judgments, key, form)
        if chosen is None:
            return False
        if chosen.arguments["file"] is None:
            raise InvalidInput("Mark one of the files as the judgments.")
        options, offered = _options(own), parts.unused(chosen.stem, [*campaigns, *datasets])
        name: str = st.session_state.get(f"{own}-name", offered)
        given: dict[str, Any] = {what: _typed(f"{own}-{what}") for what in ("preset", "evaluator", "dataset")}
        given["origin"] = "model-labelled" if st.session_state.get(f"{form}-origin") else "imported"
        is_adding = bool(given["dataset"] or _if_stored(name, [*campaigns, *datasets]))
        preview = parts.remembered(
            f"{key}-preview",
            (chosen.identity, options, given, name if is_adding else _if_stored(name, [])),
            lambda progress: project.preview_judgments(
                campaign=name, reading=Reading(**options), progress=progress, **chosen.arguments, **given
            ),
        )
        parts.show_preview(preview, is_adding=is_adding)
        parts.column_form(preview, own)
        _judgment_form(preview, own, offered, datasets)
        st.checkbox(
            "A model made these labels, not people",
            key=f"{form}-origin",
            help="They are marked as model-labelled, and a new campaign can offer them as suggestions.",
        )
        parts.check_language(own)
        if not st.button("Import", type="primary", key=f"{form}-import") or preview.problem:
            return False
        with progress_bar() as progress:
            result = project.import_judgments(campaign=name, progress=progress, **chosen.arguments, **given, **options)
        parts.finish(key, result)
        return True
    return False


def _judgment_form(preview: Preview, key: str, offered: str, datasets: Sequence[str]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = "To add to a campaign that was imported, give its name."
        st.text_input("Campaign name", offered, key=f"{key}-name", width=260, help=hint)
        if datasets:
            hint = "Choose the dataset that already holds these texts, if there is one."
            st.selectbox(
                "Dataset", datasets, None, key=f"{key}-dataset", placeholder="A new dataset", width=220, help=hint
            )
        _ask_model_name(preview, key)
        if "--evaluator" in (preview.problem or "") or _typed(f"{key}-evaluator"):
            st.text_input("Evaluator's name", key=f"{key}-evaluator", width=220)
        parts.language_form(preview, key)
        _choose_preset(preview.preset, None if preview.problem else preview.protocol, f"{key}-preset")


def _choose_preset(usual: str | None, protocol: str | None, key: str) -> None:
    found = {name: protocols.from_preset(name) for name in dict.fromkeys([*protocols.preset_names(), usual]) if name}
    labels = {name: f"{one.label}: {one.settings.label}" for name, one in found.items() if protocol in (None, one.name)}
    placeholder = labels.get(usual or "", "Detected from the file")
    st.selectbox("Scoring preset", labels, None, labels.__getitem__, key=key, placeholder=placeholder, width=340)


def score_upload(project: Project, key: str) -> bool:
    """Whether scores were imported in this run."""
    parts.show_result(key)
    form = parts.fresh_key(key)
    datasets = project.datasets()
    if datasets.empty:
        st.info("Import the texts first. You can then add the scores that a metric such as COMET gave each output.")
        return False
    file = st.file_uploader(
        "Upload the output of COMET or MetricX, a file with one score on each line, or a table with columns for the "
        "segment, the model and each metric.",
        key=form,
    )
    if not file:
        return False
    own, upload = f"{form}-{file.file_id}", upload_files.as_upload(file)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        dataset = st.selectbox("Dataset", _families(project), key=f"{form}-dataset", width=260)
        metric = st.text_input("Metric", key=f"{form}-metric", placeholder=_UNSAID, width=220).strip() or None
        listed = datasets[(datasets["dataset"] + "/").str.startswith(f"{dataset}/")]["models"]
        models = sorted({model for names in listed for model in names})
        model = st.selectbox("Model", models, None, key=f"{form}-model", placeholder=_UNSAID, width=220)
    with parts.explained():
        reading = Reading(sheet=st.session_state.get(f"{own}-sheet"), columns=parts.chosen_columns(own))
        preview = parts.remembered(
            f"{key}-preview",
            (file.file_id, dataset, metric, model, reading),
            lambda progress: project.preview_scores(upload, dataset, reading, metric, model, progress=progress),
        )
        parts.show_preview(preview, is_adding=True)
        parts.column_form(preview, own)
        if not st.button("Import", type="primary", key=f"{form}-import") or preview.problem:
            return False
        with progress_bar() as progress:
            result = project.import_scores(
                upload, dataset, metric, model, columns=reading.columns, sheet=reading.sheet, progress=progress
            )
        parts.finish(key, result)
        return True
    return False
