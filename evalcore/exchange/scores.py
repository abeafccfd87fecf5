"""Outside metrics' scores for the outputs of a dataset."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from evalcore.errors import InvalidInput, listing
from evalcore.exchange import merging
from evalcore.exchange.staging import Staging
from evalcore.exchange.storing import ONE_AT_A_TIME, Imported, commit
from evalcore.formats import score_files
from evalcore.formats.bundle import Bundle, Part, Segment, excerpt
from evalcore.formats.score_files import Score
from evalcore.formats.source import Reading, Source, Upload
from evalcore.store.bulk import in_bulk
from evalcore.store.database import Store
from evalcore.store.operation import Progress, quietly
from evalcore.store.records import dataset_ids
from evalcore.store.session import Session
from evalcore.text import fold


@in_bulk()
def import_scores(
    store: Store,
    file: Upload | Path | str,
    dataset: str,
    metric: str | None = None,
    model: str | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    progress: Progress = quietly,
) -> Imported:
    """Import per-segment scores, such as COMET's. `metric` and `model` name what the file does not."""
    bundle = Bundle(Source(file, Reading(None, None, encoding, sheet, columns or {}), progress), "table")
    staging = Staging()
    with ONE_AT_A_TIME:
        with store.read() as db:
            dataset_ids(db, dataset)
            with bundle.file.blamed():
                scores = score_files.read(bundle, metric, model)
                names = _stage(db, bundle, scores, dataset, staging)
        return commit(store, bundle, staging, dataset, Imported(bundle.file.name, bundle.format, names, bundle.notes))


def _stage(db: Session, bundle: Bundle, scores: list[Score], name: str, staging: Staging) -> list[str]:
    parts, existing = {score.part for score in scores}, merging.family(db, name)
    datasets = {part: found for part in parts if (found := merging.match(part, parts, existing))}
    segments: dict[Part, dict[str | int, Segment]] = {}
    for part, dataset in datasets.items():
        stored = merging.stored_segments(db, dataset, part)
        merging.check_numbering({score.segment for score in scores if score.part == part}, stored, dataset)
        segments[part] = {**stored, **dict(enumerate(stored.values()))}  # type: ignore[dict-item]
        for model, count in Counter(s.model for s in scores if isinstance(s.segment, int)).items():
            if count != len(stored):
                raise InvalidInput(
                    f"It has {count} scores for '{model}', but '{dataset.name}' has {len(stored)} segments. "
                    "Give one for each, in order, or use a table with a segment column."
                )
    query = """SELECT segment_id, model, metric, score FROM outside_scores
               WHERE segment_id IN (SELECT id FROM segments WHERE list_contains(?::BIGINT[], dataset_id))"""
    rows = db.rows(query, [dataset.id for dataset in datasets.values()])
    known = {(id_, model, fold(metric)): value for id_, model, metric, value in rows}
    given = [(score.row, score) for score in scores if score.value is not None]
    texts = {text.strip() for found in segments.values() for s in found.values() for text in s.outputs.values() if text}
    strays = []
    for score in bundle.file.walk(given, "Matching"):
        segment = segments.get(score.part, {}).get(score.segment)
        if segment is None or score.model not in segment.outputs:
            strays.append(score)
        elif score.output in texts and score.output != (segment.outputs[score.model] or score.output).strip():
            raise InvalidInput(
                f"This score is for {excerpt(score.output)}, which is not the output of '{score.model}' for segment "
                f"'{segment.name}' but another. Check the order of the rows, and the model's name."
            )
        elif (key := (segment.id, score.model, fold(score.metric))) not in known:
            known[key] = score.value
            staging.add("outside_scores", segment.id, score.model, score.metric, score.value)
        elif known[key] != score.value:
            raise InvalidInput(
                f"Segment '{segment.name}' of '{score.model}' already has the {score.metric} score {known[key]:g}. "
                "Give this metric another name, or undo the import that brought it."
            )
    if len(strays) == len(given):
        models = {model for found in segments.values() for segment in found.values() for model in segment.outputs}
        raise InvalidInput(
            f"None of its scores is for a segment and model of '{name}', whose models are: {listing(sorted(models))}."
        )
    if strays:
        bundle.notes.append(
            f"Left out: {len(strays):,} scores of outputs that '{name}' lacks, "
            f"such as that of '{strays[0].model}' in row {strays[0].row}."
        )
    return sorted(dataset.name for dataset in datasets.values())
