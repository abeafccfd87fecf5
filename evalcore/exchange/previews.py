"""What an import would find, without storing anything."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import pandas as pd

from evalcore.errors import InvalidInput
from evalcore.exchange import judging
from evalcore.exchange.importing import read_dataset, read_judgments
from evalcore.formats import columns as column_roles
from evalcore.formats import dataset_table, judgment_table, readers
from evalcore.formats.bundle import Bundle, Segment
from evalcore.formats.source import Reading, Source, Upload
from evalcore.store.bulk import in_bulk
from evalcore.store.database import Store
from evalcore.store.operation import Progress, quietly

_SHOWN = 20


@dataclass
class Preview:
    """With a `problem` nothing can be imported, but a table's columns are still there to be mapped."""

    problem: str | None = None
    format: str = "table"
    sheets: list[str] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)
    choices: list[str] = field(default_factory=list)  # the roles that a column can have
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    languages: list[str] = field(default_factory=list)
    models: list[str] = field(default_factory=list)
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
    try:
        bundle = read_dataset(store, name, file, source, references, models or {}, reading, progress)
    except InvalidInput as error:
        preview = Preview(str(error))
        with suppress(InvalidInput):
            if file and not readers.dataset_format(main := Source(file, reading)):
                _show_columns(preview, main)
                preview.roles = dataset_table.guess_roles(main)
    else:
        preview = _found(bundle, pd.DataFrame(map(_side_by_side, islice(bundle.segments.values(), _SHOWN))))
    preview.choices = [*dataset_table.SPELLINGS, column_roles.IGNORE]
    return preview


@in_bulk()
def preview_judgments(
    store: Store,
    file: Upload | Path | str,
    reading: Reading,
    preset: str | None = None,
    *,
    dataset: str = "",
    evaluator: str | None = None,
    batches: Upload | Path | str | None = None,
    source: Upload | Path | str | None = None,
    models: Mapping[str, Upload | Path | str] | None = None,
    progress: Progress = quietly,
) -> Preview:
    try:
        bundle = read_judgments(
            store, dataset, file, preset, evaluator, batches, source, models or {}, reading, progress
        )
        rows = [
            {"Segment": j.segment and j.segment.name, "Model": one.model, "Evaluator": j.evaluator}
            | {"Not scored": None if j.purpose == "test" else j.purpose, "Output": one.output}
            for j in bundle.judgments[:_SHOWN]
            for one in j.judged
        ]
        preview = _found(bundle, pd.DataFrame(rows))
        with bundle.file.blamed():
            preview.preset = bundle.preset if bundle.tasks else judging.choose_protocol(bundle, preset, {})[0]
    except InvalidInput as error:
        preview = Preview(str(error))
        with suppress(InvalidInput):
            if not models and not readers.judgment_format(main := Source(file, reading)):
                _show_columns(preview, main)
                preview.protocol = judging.protocol_of(preset) or judgment_table.protocol_of(main)
                preview.roles |= judgment_table.guess_roles(main, preview.protocol)
    preview.choices = [*judgment_table.spellings(preview.protocol), column_roles.IGNORE]
    return preview


def _show_columns(preview: Preview, file: Source) -> None:
    table = file.table
    preview.sheets, preview.roles = file.sheets, dict.fromkeys(table.header, column_roles.IGNORE)
    preview.rows = (
        pd.DataFrame([cells for _, cells in table.rows[:_SHOWN]], columns=table.header).fillna("").astype(str)
    )


def _found(bundle: Bundle, rows: pd.DataFrame) -> Preview:
    segments, file = bundle.segments.values(), bundle.file
    counts = {
        "segment": len(segments),
        "reference": sum(len(segment.references) for segment in segments),
        "judgment": sum(len(judgment.judged) for judgment in bundle.judgments),
        "screen": len(bundle.tasks),
        "evaluator": len({judgment.evaluator for judgment in bundle.judgments}) + len(bundle.evaluators),
    }
    return Preview(
        format=bundle.format,
        sheets=file.sheets,
        roles=dict.fromkeys(file.table.header, column_roles.IGNORE) | bundle.roles if bundle.roles else {},
        rows=rows.dropna(axis=1, how="all").fillna(""),
        languages=list(dict.fromkeys(part.language for part in bundle.parts())),
        models=list(dict.fromkeys(model for segment in segments for model in segment.outputs)),
        counts={noun: count for noun, count in counts.items() if count},
        is_data=any(segment.layout for segment in segments),
        protocol=bundle.protocol,
        notes=bundle.notes,
    )


def _side_by_side(segment: Segment) -> dict[str, str | None]:
    row = {"Segment": segment.name, "Document": segment.document, "Source": segment.source}
    row["Reference"] = next(iter(segment.references), None)
    return row | {f"Output: {model}": text for model, text in segment.outputs.items()}
