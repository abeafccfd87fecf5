"""The ways in. A file is a path, or an `Upload` of a name and bytes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from evalcore import languages
from evalcore.errors import InvalidInput, listing
from evalcore.exchange import judging, merging
from evalcore.exchange.storing import Imported, prepare_dataset, prepare_judgments, store_bundle
from evalcore.formats import aligned, readers, table_writers
from evalcore.formats.bundle import Bundle, Part, Segment
from evalcore.formats.source import File, Reading, Source, Upload
from evalcore.formats.table import trimmed
from evalcore.people.records import clean_name
from evalcore.store.bulk import in_bulk
from evalcore.store.database import Store
from evalcore.store.operation import Progress, quietly


@in_bulk()
def import_dataset(
    store: Store,
    file: Upload | Path | str | None,
    name: str,
    language: str | None = None,
    *,
    source: Upload | Path | str | None = None,
    references: Sequence[Upload | Path | str] = (),
    models: Mapping[str, Upload | Path | str] | None = None,
    columns: Mapping[str, str] | None = None,
    format: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    model_name: str | None = None,
    progress: Progress = quietly,
) -> Imported:
    """Import a table or corpus `file`, or a `source` with a text a line, into a new or existing dataset.

    `references` and `models` (by name) are files with a line for each segment. `columns` gives roles by
    column name, where they are not recognised. `model_name` names the model of a file that does not.
    """
    name = stored_name(store, name, "dataset")
    reading = Reading(language, format, encoding, sheet, columns or {}, model_name)
    bundle = read_dataset(store, name, file, source, references, models or {}, reading, progress)
    return store_bundle(store, bundle, partial(prepare_dataset, name=name))


def stored_name(store: Store, name: str, what: Literal["dataset", "campaign"]) -> str:
    """The name as the project has it. An accent may be one character on one system, and two on another."""
    name = clean_name(name, what)
    query = f"""SELECT DISTINCT own FROM (SELECT unnest([name, split_part(name, '/', 1)]) AS own FROM {what}s)
                WHERE nfc_normalize(own) = nfc_normalize($name) ORDER BY own <> $name"""
    with store.read() as db:
        return next(iter(db.column(query, name=name)), trimmed(name))


def read_dataset(
    store: Store,
    name: str,
    file: File | None,
    source: File | None,
    references: Sequence[File],
    models: Mapping[str, File],
    reading: Reading,
    progress: Progress,
) -> Bundle:
    if file and source:
        raise InvalidInput("The inputs are either in a table or in a file of lines (--source). Give only one of them.")
    beside = Reading(reading.language, encoding=reading.encoding)
    reference_files = [Source(one, beside, progress) for one in references]
    model_files = {model: Source(one, beside, progress) for model, one in models.items()}
    reading = replace(reading, has_model_files=bool(models), stored_language=_stored_language(store, name))
    main = Source(given, reading, progress) if (given := file or source) else None
    first = main or next(iter([*reference_files, *model_files.values()]), None)
    if first is None:
        raise InvalidInput("Give a file to import, or files with a text on each line (--source, --reference, --model).")
    with first.blamed():
        if main:
            bundle = _read_table(main) if file else aligned.read_sources(main)
        else:
            bundle = _continued(store, name, first, bool(references))
    aligned.attach(bundle, reference_files, model_files)
    return bundle


def _read_table(file: Source) -> Bundle:
    try:
        return readers.read_dataset(file)
    except InvalidInput as error:
        if not file.name.lower().endswith(".txt") or "--" in str(error):
            raise
        lines = "If it is no table but has a text on each line, say whose texts they are (--model NAME=FILE)."
        raise type(error)(f"{error} {lines}") from None


def _stored_language(store: Store, name: str) -> str | None:
    """A table that joins a dataset is in its languages, which tell what columns such as `de-CH` hold."""
    with store.read() as db:
        found = {dataset.language for dataset in merging.family(db, name)}
    return found.pop() if len(found) == 1 and languages.UNKNOWN not in found else None


def _stored(store: Store, name: str, part: Part) -> dict[str, Segment]:
    with store.read() as db:
        dataset = merging.match(part, [part], merging.family(db, name))
        return merging.stored_segments(db, dataset, part) if dataset else {}


def _continued(store: Store, name: str, first: Source, has_references: bool) -> Bundle:
    """Files of lines with no source follow the segments of the dataset, if there is one."""
    bundle = Bundle(first, "lines")
    stored = _stored(store, name, bundle.part())
    if not stored and not has_references:
        raise InvalidInput(
            f"There is no dataset '{name}' to add these outputs to. Choose one that exists, "
            "or add a file of the sources or the references (--source, --reference)."
        )
    if not stored:
        return aligned.without_sources(first)
    bundle.title = f"the dataset '{name}'"
    for segment in stored.values():
        bundle.segment(segment.name).describe(source=segment.source, document=segment.document)
    return bundle


def import_frame(
    store: Store,
    table: pd.DataFrame,
    name: str,
    language: str | None = None,
    *,
    columns: Mapping[str, str] | None = None,
) -> Imported:
    """Import a DataFrame with the columns of a plain table."""
    file = Upload("DataFrame", table_writers.write(table, "parquet"))
    return import_dataset(store, file, name, language, columns=columns)


@in_bulk()
def import_judgments(
    store: Store,
    file: Upload | Path | str,
    campaign: str,
    preset: str | None = None,
    language: str | None = None,
    *,
    dataset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    origin: str = "imported",
    evaluator: str | None = None,
    batches: Upload | Path | str | None = None,
    source: Upload | Path | str | None = None,
    models: Mapping[str, Upload | Path | str] | None = None,
    columns: Mapping[str, str] | None = None,
    format: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    model_name: str | None = None,
    progress: Progress = quietly,
) -> Imported:
    """Import judgments as a campaign, with a dataset of the same name unless `dataset` names another.

    `origin` is "model-labelled" for a model's labels. `evaluator` names whoever made a file that does not
    say. `batches` is Appraise's batches, Pearmut's campaign or factgenie's configuration.
    With `models`, `file` holds a post-edit on each line.
    """
    campaign = stored_name(store, campaign, "campaign")
    dataset = stored_name(store, dataset or campaign, "dataset")
    if origin not in judging.ORIGINS:
        raise InvalidInput(f"The origin '{origin}' is none of: {listing(judging.ORIGINS)}.")
    reading = Reading(language, format, encoding, sheet, columns or {}, model_name)
    bundle = read_judgments(store, dataset, file, preset, evaluator, batches, source, models or {}, reading, progress)
    target: dict[str, Any] = {"name": campaign, "dataset": dataset, "preset": preset, "origin": origin}
    return store_bundle(store, bundle, partial(prepare_judgments, settings=settings or {}, **target))


def read_judgments(
    store: Store,
    dataset: str,
    file: File,
    preset: str | None,
    evaluator: str | None,
    batches: File | None,
    source: File | None,
    models: Mapping[str, File],
    reading: Reading,
    progress: Progress,
) -> Bundle:
    main, protocol = Source(file, reading, progress), judging.protocol_of(preset)
    beside = Reading(reading.language, encoding=reading.encoding)
    stored = cache(partial(_stored, store, dataset))
    with main.blamed():
        if not models and not source:
            return readers.read_judgments(main, protocol, evaluator, batches, stored)
        outputs = {model: Source(one, beside, progress) for model, one in models.items()}
        sources = Source(source, beside, progress) if source else None
        return aligned.read_post_edits(main, sources, outputs, evaluator or "post-editor")
