"""What an import would understand and add. A preview runs all its checks, and stores nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from evalcore import languages
from evalcore.errors import InvalidInput
from evalcore.exchange import judging, storing
from evalcore.exchange.importing import read_dataset, read_judgments, stored_name
from evalcore.exchange.scores import read_scores
from evalcore.formats import dataset_roles, judgment_roles, readers
from evalcore.formats.bundle import Bundle, Segment
from evalcore.formats.columns import IGNORE
from evalcore.formats.source import File, Reading, Source, Upload
from evalcore.store.bulk import in_bulk
from evalcore.store.database import Store
from evalcore.store.operation import Progress, quietly
from evalcore.store.session import Session

_SHOWN = 20


@dataclass
class Preview:
    """With a `problem` nothing can be imported, but a table's columns are still there to be mapped."""

    problem: str | None = None
    outcome: str = ""  # what importing would add, as a sentence
    format: str = "table"
    sheets: list[str] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)
    choices: list[str] = field(default_factory=list)  # the roles that a column can have
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    languages: list[str] = field(default_factory=list)
    needs_language: bool = False  # whether neither the file nor the stored dataset gives it
    models: list[str] = field(default_factory=list)
    unnamed_model: str | None = None  # the stand-in, where the file does not name the model
    counts: dict[str, int] = field(default_factory=dict)  # by the singular noun
    is_data: bool = False  # whether the inputs are structured
    protocol: str | None = None
    preset: str | None = None
    notes: list[str] = field(default_factory=list)


@in_bulk()
def preview_dataset(
    store: Store,
    file: Upload | Path | str | None,
    name: str,
    reading: Reading,
    *,
    source: Upload | Path | str | None = None,
    references: Sequence[Upload | Path | str] = (),
    models: Mapping[str, Upload | Path | str] | None = None,
    progress: Progress = quietly,
) -> Preview:
    """What `import_dataset` would understand and add."""

    def roles(main: Source) -> dict[str, str]:
        return {} if readers.dataset_format(main) else dataset_roles.understand(main).roles

    try:
        name = stored_name(store, name, "dataset")
        bundle = read_dataset(store, name, file, source, references, models or {}, reading, progress)
    except InvalidInput as error:
        preview = _refused(error, file, reading, roles)
    else:
        preview = _found(bundle, [*map(_segment_row, islice(bundle.segments.values(), _SHOWN))])
        _check(store, preview, bundle, partial(storing.prepare_dataset, name=name))
    is_bilingual = preview.format in ("xliff", "tmx")
    preview.choices = ["output", "reference"] if is_bilingual else [*dataset_roles.SPELLINGS, IGNORE]
    return preview


@in_bulk()
def preview_judgments(
    store: Store,
    file: Upload | Path | str,
    campaign: str,
    reading: Reading,
    preset: str | None = None,
    *,
    dataset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    origin: str = "imported",
    evaluator: str | None = None,
    batches: Upload | Path | str | None = None,
    source: Upload | Path | str | None = None,
    models: Mapping[str, Upload | Path | str] | None = None,
    progress: Progress = quietly,
) -> Preview:
    """What `import_judgments` would understand and add."""
    protocol = judging.protocol_of(preset)

    def roles(main: Source) -> dict[str, str]:
        nonlocal protocol
        if models or readers.judgment_format(main):
            return {}
        protocol, found = judgment_roles.guess(main, protocol)
        return dict.fromkeys(main.table.header, IGNORE) | found

    try:
        campaign = stored_name(store, campaign, "campaign")
        dataset = stored_name(store, dataset or campaign, "dataset")
        bundle = read_judgments(
            store, dataset, file, preset, evaluator, batches, source, models or {}, reading, progress
        )
    except InvalidInput as error:
        preview = _refused(error, file, reading, roles)
        preview.protocol = protocol
    else:
        preview = _found(bundle, list(_judgment_rows(bundle)))
        target: dict[str, Any] = {"name": campaign, "dataset": dataset, "preset": preset, "origin": origin}
        _check(store, preview, bundle, partial(storing.prepare_judgments, settings=settings or {}, **target))
    preview.choices = [*judgment_roles.spellings(preview.protocol), IGNORE]
    return preview


@in_bulk()
def preview_scores(
    store: Store,
    file: Upload | Path | str,
    dataset: str,
    reading: Reading,
    metric: str | None = None,
    model: str | None = None,
    *,
    progress: Progress = quietly,
) -> Preview:
    """What `import_scores` would understand and add."""
    try:
        dataset = stored_name(store, dataset, "dataset")
        bundle = read_scores(store, file, dataset, metric, model, reading, progress)
    except InvalidInput as error:
        return _refused(error, file, reading, lambda main: {})
    values = defaultdict(list)
    for score in bundle.scores:
        if score.value is not None:
            values[score.metric, score.model].append(score.value)
    rows = [
        {"Metric": name, "Model": scored or "(found by its text)", "Scores": len(own), "Mean": round(fmean(own), 3)}
        for (name, scored), own in values.items()
    ]
    preview = _found(bundle, rows)
    preview.models = list(dict.fromkeys(scored for _, scored in values if scored))
    _check(store, preview, bundle, partial(storing.prepare_scores, name=dataset))
    return preview


def _refused(
    error: InvalidInput, file: File | None, reading: Reading, roles: Callable[[Source], dict[str, str]]
) -> Preview:
    """A table's first rows and its columns' roles show what there is to mend."""
    preview = Preview(str(error))
    with suppress(InvalidInput):
        main = Source(file, reading) if file else None
        try:
            preview.roles = roles(main) if main else {}
        finally:
            preview.sheets = main.sheets if main else []
        if main and preview.roles:
            cells = list(main.table.take(slice(_SHOWN)).rows())
            preview.rows = pd.DataFrame(cells, columns=list(preview.roles)).fillna("").astype(str)
    return preview


def _found(bundle: Bundle, rows: Sequence[Mapping[str, object]]) -> Preview:
    segments = bundle.segments.values()
    counts = {
        "segment": len(segments),
        "reference": sum(len(segment.references) for segment in segments),
        "output": sum(text is not None for segment in segments for text in segment.outputs.values()),
        "judgment": int(
            np.array([len(judgment.judged) for judgment in bundle.judgments])[bundle.occasions.shown].sum()
        ),
        "screen": len(bundle.tasks),
        "evaluator": len(bundle.occasions.evaluators.values) + len(bundle.evaluators),
        "metric score": sum(score.value is not None for score in bundle.scores),
    }
    spoken = list(dict.fromkeys(part.language for part in bundle.parts()))
    return Preview(
        format=bundle.format,
        sheets=bundle.file.sheets,
        roles=bundle.roles,
        rows=pd.DataFrame(rows).dropna(axis=1, how="all").fillna(""),
        languages=spoken,
        needs_language=languages.UNKNOWN in spoken,
        models=list(dict.fromkeys(model for segment in segments for model in segment.outputs)),
        unnamed_model=bundle.unnamed_model,
        counts={noun: count for noun, count in counts.items() if count},
        is_data=any(segment.layout for segment in segments),
        protocol=bundle.protocol,
        notes=bundle.notes,
    )


def _check(
    store: Store, preview: Preview, bundle: Bundle, prepare: Callable[[Session, Bundle], storing.Prepared]
) -> None:
    try:
        with bundle.file.blamed(), store.read() as db:
            result = prepare(db, bundle).result
    except InvalidInput as error:
        preview.problem = str(error)
    else:
        preview.outcome, preview.preset = str(result), result.preset
        preview.needs_language = storing.UNKNOWN_LANGUAGE in result.notes


def _segment_row(segment: Segment) -> dict[str, str | None]:
    row = {"Segment": segment.name, "Document": segment.document, "Source": segment.source}
    row |= {f"Reference {n}" if n > 1 else "Reference": text for n, text in enumerate(segment.references[:2], 1)}
    return row | {f"Output: {model}": text for model, text in segment.outputs.items()} | segment.attributes


def _judgment_rows(bundle: Bundle) -> Iterator[dict[str, str | None]]:
    first = bundle.occasions.take(np.arange(min(_SHOWN, len(bundle.occasions))))
    for shown, answered, evaluator in zip(first.shown, first.answered, first.evaluators, strict=True):
        judgment = bundle.judgments[shown]
        for judged, given in zip(judgment.judged, bundle.judgments[answered].judged, strict=True):
            yield {
                "Segment": judgment.segment.name if judgment.segment else None,
                "Model": judged.model,
                "Evaluator": evaluator,
                "Answer": _in_short(given.answer) or "No error",
                "Not scored": None if judgment.purpose == "test" else judgment.purpose,
                "Output": judged.output,
                "Source": judgment.segment.source if judgment.segment else None,
            }


def _in_short(answer: object) -> str:
    """Any protocol's answer, by its values. An error is given by its severity and type."""
    if isinstance(answer, dict) and "severity" in answer:
        return f"{answer['severity']} {answer.get('type') or 'error'}"
    if isinstance(answer, dict | list | tuple):
        values = answer.values() if isinstance(answer, dict) else answer
        return "; ".join(filter(None, map(_in_short, values)))
    return "" if answer is None else f"{answer:g}" if isinstance(answer, float) else str(answer)
