"""Outside metrics' scores for the outputs of a dataset."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from evalcore.exchange.importing import stored_name
from evalcore.exchange.storing import Imported, prepare_scores, store_bundle
from evalcore.formats import score_files
from evalcore.formats.bundle import Bundle
from evalcore.formats.source import File, Reading, Source, Upload
from evalcore.store.bulk import in_bulk
from evalcore.store.database import Store
from evalcore.store.operation import Progress, quietly
from evalcore.store.records import dataset_ids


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
    dataset = stored_name(store, dataset, "dataset")
    reading = Reading(None, None, encoding, sheet, columns or {})
    bundle = read_scores(store, file, dataset, metric, model, reading, progress)
    return store_bundle(store, bundle, partial(prepare_scores, name=dataset))


def read_scores(
    store: Store, file: File, dataset: str, metric: str | None, model: str | None, reading: Reading, progress: Progress
) -> Bundle:
    with store.read() as db:
        dataset_ids(db, dataset)
    bundle = Bundle(Source(file, reading, progress), "table")
    with bundle.file.blamed():
        bundle.scores = score_files.read(bundle, metric, model)
    return bundle
