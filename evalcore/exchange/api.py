"""This package's part of `Project`."""

from typing import Any

from evalcore.exchange import datasets, exporting, history, importing, previews, scores
from evalcore.store.operation import Operations, action, operation
from evalcore.store.permissions import MANAGERS, UNLIMITED_VIEWERS, ConfinedCall, viewers


def _visible_datasets(call: ConfinedCall) -> Any:
    table = call.run()
    table = table[table["dataset"].isin(call.datasets)].reset_index(drop=True)
    return table.assign(models=table["dataset"].astype(object).map(lambda name: call.models_by_dataset.get(name, [])))


class ExchangeOperations(Operations):
    preview_dataset = operation(previews.preview_dataset, MANAGERS)
    preview_judgments = operation(previews.preview_judgments, MANAGERS)
    preview_scores = operation(previews.preview_scores, MANAGERS)
    import_dataset = action(importing.import_dataset, MANAGERS)
    import_frame = action(importing.import_frame, MANAGERS)
    import_judgments = action(importing.import_judgments, MANAGERS)
    import_scores = action(scores.import_scores, MANAGERS)

    imports = operation(history.list_imports, UNLIMITED_VIEWERS)
    undo_effects = operation(history.undo_effects, MANAGERS)
    undo_import = action(history.undo_import, MANAGERS)

    dataset_rows = operation(datasets.dataset_rows, MANAGERS)
    datasets = operation(datasets.list_datasets, viewers(_visible_datasets))

    judgment_table = operation(exporting.judgment_table, MANAGERS)
    export = operation(exporting.export, MANAGERS)
    export_to = operation(exporting.export_to, MANAGERS, writes="path")
