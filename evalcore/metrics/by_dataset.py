"""One metric by model and dataset, as papers print it."""

from collections.abc import Sequence

import pandas as pd

from evalcore.errors import InvalidInput
from evalcore.metrics.scores import metric_scores
from evalcore.metrics.visibility import DATASET_VIEWERS
from evalcore.reports.query import Names, as_names
from evalcore.store.database import Store
from evalcore.store.operation import Progress, current_caller, operation, quietly
from evalcore.store.permissions import viewers

# Each dataset is asked for in the caller's own name, which confines a limited viewer.
_scores = operation(metric_scores, DATASET_VIEWERS)
TABLE_VIEWERS = viewers(lambda call: call.run())


def metric_table(
    store: Store,
    datasets: Names,
    metric: str = "bleu",
    *,
    lowercase: bool = False,
    campaign: str | None = None,
    reference_models: Sequence[str] = (),
    progress: Progress = quietly,
) -> pd.DataFrame:
    """A row for each model and a column for each dataset, with the scores of `metric_scores`.

    `attrs["signatures"]` has each dataset's, and `attrs["notes"]` says what was left out.
    """
    options = {"lowercase": lowercase, "campaign": campaign, "reference_models": reference_models, "progress": progress}
    tables = []
    concerned: dict[str, list[str]] = {}  # the datasets, by what is said of them
    for name in as_names(datasets):
        try:
            found: pd.DataFrame = _scores.call(store, current_caller.get(), (name, [metric]), options)
        except InvalidInput as reason:  # the others are still worth a table
            concerned.setdefault(str(reason), []).append(name)
            continue
        is_family = "dataset" in found  # whose notes name their datasets already
        for note in found.attrs["notes"]:
            concerned.setdefault(note, []).extend([name] * (not is_family))
        tables.append(found if is_family else found.assign(dataset=name))
    notes = [f"{'; '.join(names)}: {note}" if names else note for note, names in concerned.items()]
    if not tables:
        raise InvalidInput(" ".join(notes) or "Name at least one dataset.")
    scores = pd.concat(tables).drop_duplicates(["dataset", "model"])
    wide = scores.pivot(index="model", columns="dataset", values="score")[scores["dataset"].unique()]
    table: pd.DataFrame = wide.rename(columns={"model": "model (dataset)"}).rename_axis(columns=None).reset_index()
    signatures = scores.groupby("dataset", sort=False)["signature"].unique().map("; ".join)
    table.attrs = {"notes": notes, "signatures": signatures.to_dict()}
    return table
