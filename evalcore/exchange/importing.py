"""The ways in. A file is a path, or an `Upload` of a name and bytes."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from evalcore.campaigns.people import clean_name
from evalcore.errors import InvalidInput, listing
from evalcore.exchange import judging, merging
from evalcore.exchange.storing import Imported, prepare_dataset, prepare_judgments, store_bundle
from evalcore.formats import aligned, readers, table_writers
from evalcore.formats.bundle import Bundle, Part, Segment
from evalcore.formats.source import File, Reading, Source, Upload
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
    progress: Progress = quietly,
) -> Imported:
    """Import a table or corpus `file`, or a `source` with a text a line, into a new or existing dataset.

    `references` and `models` (by name) are files with a line for each segment. `columns` gives roles by
    column name, where they are not recognised.
    """
    name = clean_name(name, "dataset")
    reading = Reading(language, format, encoding, sheet, columns or {})
    bundle = read_dataset(store, name, file, source, references, models or {}, reading, progress)
    return store_bundle(store, bundle, partial(prepare_dataset, name=name))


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
        raise InvalidInput("Give either one file with the inputs or a --source file of lines, not both.")
    beside = Reading(reading.language, encoding=reading.encoding)
    reference_files = [Source(one, beside, progress) for one in references]
    model_files = {model: Source(one, beside, progress) for model, one in models.items()}
    main = Source(given, reading, progress) if (given := file or source) else None
    first = main or next(iter([*reference_files, *model_files.values()]), None)
    if first is None:
        raise InvalidInput("Give a file to import, or files of lines (--source, --reference, --model NAME=FILE).")
    with first.blamed():
        if main:
            bundle = readers.read_dataset(main) if file else aligned.read_sources(main)
        else:
            bundle = _continued(store, name, first, bool(references))
    aligned.attach(bundle, reference_files, model_files)
    return bundle


def _stored(store: Store, name: str, part: Part) -> dict[str, Segment]:
    with store.read() as db:
        dataset = merging.match(part, [part], merging.family(db, name))
        return merging.stored_segments(db, dataset, part) if dataset else {}


def _continued(store: Store, name: str, first: Source, has_references: bool) -> Bundle:
    """Files of lines with no source follow the segments of the dataset, if there is one."""
    bundle = Bundle(first, "lines")
    stored = _stored(store, name, bundle.part())
    if not stored and not has_references:
        raise InvalidInput(f"There is no dataset '{name}' to add it to. Give the --source or a --reference too.")
    if not stored:
        return aligned.numbered(first)
    bundle.title = f"the dataset '{name}'"
    for segment in stored.values():
        bundle.segment(segment.name).source = segment.source
    return bundle


def import_frame(store: Store, table: pd.DataFrame, name: str, language: str | None = None) -> Imported:
    """Import a DataFrame with the columns of a plain table."""
    return import_dataset(store, Upload("DataFrame", table_writers.write(table, "parquet")), name, language)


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
    progress: Progress = quietly,
) -> Imported:
    """Import judgments as a campaign, with a dataset of the same name unless `dataset` names another.

    `origin` is "model-labelled" for a model's labels. `evaluator` names whoever made a file that does not
    say. `batches` goes with an Appraise export. With `models`, `file` holds a post-edit on each line.
    """
    campaign = clean_name(campaign, "campaign")
    dataset = clean_name(dataset or campaign, "dataset")
    if origin not in judging.ORIGINS:
        raise InvalidInput(f"The origin '{origin}' is none of: {listing(judging.ORIGINS)}.")
    reading = Reading(language, format, encoding, sheet, columns or {})
    bundle = read_judgments(store, dataset, file, preset, evaluator, batches, source, models or {}, reading, progress)
    target = {"name": campaign, "dataset": dataset, "preset": preset, "origin": origin}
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
            return readers.read_judgments(main, protocol, evaluator, batches or _batches_beside(file), stored)
        outputs = {model: Source(one, beside, progress) for model, one in models.items()}
        sources = Source(source, beside, progress) if source else None
        return aligned.read_post_edits(main, sources, outputs, evaluator or "post-editor")


def _batches_beside(file: File) -> Path | None:
    found = [] if isinstance(file, Upload) else list(Path(file).parent.glob("batches*.json*"))
    return found[0] if len(found) == 1 else None
