"""Uploading texts, judgments and outside metrics' scores, each with a preview before anything is stored."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from evalcore import languages, protocols
from evalcore.api.project import Project
from evalcore.errors import InvalidInput
from evalcore.formats.source import Reading
from evalcore.web import upload_parts as parts
from evalcore.web.widgets import progress_bar

_LINES = {"source": "Sources, one a line", "model": "A model's outputs"}
_DATASET_KINDS = {"file": "A table or corpus", **_LINES, "reference": "References, one a line"}
_JUDGMENT_KINDS = {"file": "Judgments, or post-edits one a line", "batches": "Appraise's batches", **_LINES}
_WHOLE = re.compile(r"\.(csv|tsv|xlsx?|ods|jsonl?|parquet|xml|box)(\.gz)?$", re.IGNORECASE)


def _named(file: UploadedFile, words: str) -> bool:
    return bool(re.search(rf"(?<![a-z])({words})(?![a-z])", file.name.lower()))


def _dataset_kind(file: UploadedFile, files: Sequence[UploadedFile]) -> str:
    whole = [one for one in files if _WHOLE.search(one.name)]
    if whole and file is max(whole, key=lambda one: one.size):
        return "file"
    if _named(file, "src|sources?"):
        return "source"
    return "reference" if _named(file, "refs?|references?|summary") else "model"


def _judgment_kind(file: UploadedFile) -> str:
    guesses = {"batches": "batches", "source": "src|sources?", "model": "mt|hyp"}
    return next((kind for kind, words in guesses.items() if _named(file, words)), "file")


def _arguments(chosen: Sequence[tuple[UploadedFile, str, str]]) -> dict[str, Any]:
    """The files by the names that the import operations give them."""
    arguments: dict[str, Any] = {}
    for file, kind, model in chosen:
        if kind == "reference":
            arguments.setdefault("references", []).append(parts.as_upload(file))
            continue
        holder, name = (arguments.setdefault("models", {}), model) if kind == "model" else (arguments, kind)
        if name in holder:
            raise InvalidInput(f"{holder[name].name} and {file.name} are marked as the same thing. Change one of them.")
        holder[name] = parts.as_upload(file)
    return {"file": None} | arguments


def _reading(key: str) -> Reading:
    sheet = st.session_state.get(f"{key}-sheet")
    return Reading(sheet=sheet, columns=parts.chosen_columns(key), language=parts.chosen_language(key))


def _options(reading: Reading) -> dict[str, Any]:
    return {
        name: value for name, value in asdict(reading).items() if name not in ("has_model_files", "stored_language")
    }


def dataset_upload(project: Project, key: str) -> str | None:
    """Returns the dataset's name in the run that imports it."""
    parts.show_result(key)
    form = parts.fresh_key(key)
    files = st.file_uploader(
        "A spreadsheet with a row for each sentence or record of data, and columns for the original, a human's "
        "version (the reference) and each model's output. Or upload several files at once, one for each of these.",
        accept_multiple_files=True,
        key=form,
        help="Excel, CSV, TSV, JSON, JSON Lines or Parquet; also E2E, WebNLG, ToTTo, WikiBio and GoURMET's sets.",
    )
    if not files:
        return None
    file_key = f"{form}-{files[0].file_id}"
    chosen = [(files[0], "file", "")]
    if len(files) > 1 or not _WHOLE.search(files[0].name):
        chosen = parts.file_kinds(files, _DATASET_KINDS, lambda file: _dataset_kind(file, files), form)
    with parts.explained():
        arguments, reading = _arguments(chosen), _reading(file_key)
        main = min(chosen, key=lambda entry: entry[1] not in ("file", "source"))[0]
        offered = parts.unused(parts.stem(main), list(project.datasets()["dataset"]))
        name = st.session_state.get(f"{file_key}-name", offered)
        preview = parts.remembered(
            f"{key}-preview",
            ([(file.file_id, *rest) for file, *rest in chosen], reading, None if arguments["file"] else name),
            lambda progress: project.preview_dataset(name=name, reading=reading, progress=progress, **arguments),
        )
        parts.show_preview(preview)
        parts.column_form(preview, file_key)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            hint = "To add models or segments to a dataset, give its name."
            name = st.text_input("Dataset name", offered, key=f"{file_key}-name", width=280, help=hint)
            parts.language_form(preview, file_key)
            pressed = st.button("Import", type="primary", key=f"{form}-import", disabled=bool(preview.problem))
        parts.check_language(file_key)
        if not pressed:
            return None
        if languages.UNKNOWN in preview.languages and name.strip() not in set(project.datasets()["dataset"]):
            raise InvalidInput("Choose the languages, so that the texts are shown and scored properly.")
        with progress_bar() as progress:
            result = project.import_dataset(name=name, progress=progress, **arguments, **_options(reading))
        parts.finish(key, result)
        if result.campaign:  # the file was a whole campaign, so there is nothing left to set up
            st.switch_page("pages/manage.py", query_params={"campaign": result.campaign})
        return name.strip()
    return None


def judgment_upload(project: Project, key: str) -> bool:
    """Whether judgments were imported in this run."""
    parts.show_result(key)
    form = parts.fresh_key(key)
    files = st.file_uploader(
        "Judgments made elsewhere: WMT MQM or DA, an Appraise export, or a table with segment, model and evaluator",
        accept_multiple_files=True,
        key=form,
        help="Add the file of batches to an Appraise export, and the outputs and sources to post-edits in lines.",
    )
    if not files:
        return False
    file_key = f"{form}-{files[0].file_id}"
    chosen = parts.file_kinds(files, _JUDGMENT_KINDS, _judgment_kind, form) if files[1:] else [(files[0], "file", "")]
    with parts.explained():
        arguments, reading = _arguments(chosen), _reading(file_key)
        if arguments["file"] is None:
            raise InvalidInput("Mark one of the files as the judgments.")
        preset = st.session_state.get(f"{file_key}-preset")
        arguments["evaluator"] = st.session_state.get(f"{file_key}-evaluator") or None
        arguments["dataset"] = st.session_state.get(f"{file_key}-dataset") or ""
        preview = parts.remembered(
            f"{key}-preview",
            (
                [(f.file_id, *rest) for f, *rest in chosen],
                reading,
                preset,
                arguments["evaluator"],
                arguments["dataset"],
            ),
            lambda progress: project.preview_judgments(
                campaign=" new ", reading=reading, preset=preset, progress=progress, **arguments
            ),
        )
        parts.show_preview(preview)
        parts.column_form(preview, file_key)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            main = next(file for file, kind, _ in chosen if kind == "file")
            taken = [*project.campaigns()["campaign"], *project.datasets()["dataset"]]
            hint = "To add to a campaign that was imported, give its name."
            name = st.text_input(
                "Campaign name", parts.unused(parts.stem(main), taken), key=f"{file_key}-name", width=280, help=hint
            )
            parts.language_form(preview, file_key)
            _choose_preset(preview.preset, None if preview.problem else preview.protocol, f"{file_key}-preset")
            if known := _families(project):
                st.selectbox("Dataset", known, None, key=f"{file_key}-dataset", placeholder="A new one", width=220)
            if preview.roles and "evaluator" not in preview.roles.values():
                st.text_input("Who judged", key=f"{file_key}-evaluator", width=220)
        parts.check_language(file_key)
        by_model = st.checkbox(
            "A model made these labels, not people",
            key=f"{form}-origin",
            help="They are marked as model-labelled, and a new campaign can offer them as suggestions.",
        )
        if not st.button("Import", type="primary", key=f"{form}-import", disabled=bool(preview.problem)):
            return False
        arguments |= _options(reading) | {"origin": "model-labelled" if by_model else "imported"}
        with progress_bar() as progress:
            parts.finish(key, project.import_judgments(campaign=name, preset=preset, progress=progress, **arguments))
        return True
    return False


def _families(project: Project) -> list[str]:
    """Every dataset, and the names that stand for all those of one file."""
    return list(dict.fromkeys(name for one in project.datasets()["dataset"] for name in (one.partition("/")[0], one)))


def _choose_preset(usual: str | None, protocol: str | None, key: str) -> None:
    found = {name: protocols.from_preset(name) for name in protocols.preset_names()}
    labels = {name: f"{one.label}: {one.settings.label}" for name, one in found.items() if protocol in (None, one.name)}
    placeholder = labels.get(usual or "", "As suits the file")
    st.selectbox("Scored as", labels, None, labels.__getitem__, key=key, placeholder=placeholder, width=340)


def score_upload(project: Project, key: str) -> bool:
    """Whether scores were imported in this run."""
    parts.show_result(key)
    form = parts.fresh_key(key)
    datasets = project.datasets()
    if datasets.empty:
        st.info("Import the texts first. Then add here what a metric such as COMET gave each output.")
        return False
    file = st.file_uploader(
        "A table with segment, model and a column for each metric; a score on each line; or COMET's JSON", key=form
    )
    if not file:
        return False
    with st.container(horizontal=True, vertical_alignment="bottom"):
        dataset = st.selectbox("Dataset", _families(project), key=f"{form}-dataset", width=280)
        metric = st.text_input("Metric", key=f"{form}-metric", placeholder="If the file does not say", width=220)
        models = sorted({model for listed in datasets["models"] for model in listed})
        model = st.selectbox(
            "Model", models, None, key=f"{form}-model", placeholder="If the file does not say", width=220
        )
        if not st.button("Import", type="primary", key=f"{form}-import"):
            return False
    with parts.explained(), progress_bar() as progress:
        parts.finish(
            key, project.import_scores(parts.as_upload(file), dataset, metric or None, model, progress=progress)
        )
        return True
    return False
