"""This package's part of `Project`."""

from evalcore.exchange import datasets, exporting, history, importing, previews, scores
from evalcore.store.operation import Operations, action, confidential, operation


class ExchangeOperations(Operations):
    preview_dataset = confidential(previews.preview_dataset)
    preview_judgments = confidential(previews.preview_judgments)
    import_dataset = action(importing.import_dataset)
    import_frame = action(importing.import_frame)
    import_judgments = action(importing.import_judgments)
    import_scores = action(scores.import_scores)

    imports = operation(history.list_imports)
    undo_effects = confidential(history.undo_effects)
    undo_import = action(history.undo_import)

    dataset_rows = confidential(datasets.dataset_rows)
    datasets = operation(datasets.list_datasets)

    judgment_table = confidential(exporting.judgment_table)
    export = confidential(exporting.export)
