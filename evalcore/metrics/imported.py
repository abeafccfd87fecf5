"""Metrics that were computed elsewhere, such as COMET, and which way each is better."""

import re

import pandas as pd

from evalcore.errors import NotFound, listing
from evalcore.metrics.scorers import LABELS, Metric
from evalcore.store.database import Store
from evalcore.store.session import Session

_COUNTS_FAULTS = re.compile(r"metric.?x|(?<![a-z])(h?ter|wer|cer|errors?|loss|penalty|perplexity|ppl)(?![a-z])")
# An imported BLEU must not be taken for the one that is computed here.
LABEL = f"metric || CASE WHEN lower(metric) IN {tuple(LABELS)} THEN ' (imported)' ELSE '' END"


def load(db: Session, datasets: list[int] | None = None) -> dict[str, Metric]:
    """By name in lower case: those with scores in these datasets, or in any."""
    rows = db.rows(
        f"""SELECT name, label, coalesce(d.higher_is_better, stated)
            FROM (SELECT lower({LABEL}) AS name, min({LABEL}) AS label, bool_and(higher_is_better) AS stated
                  FROM outside_scores o JOIN segments s ON s.id = o.segment_id
                  WHERE $datasets::BIGINT[] IS NULL OR s.dataset_id IN $datasets::BIGINT[] GROUP BY 1)
            LEFT JOIN metric_directions d ON d.metric = name ORDER BY name""",
        datasets=datasets,
    )
    return {name: Metric(name, label, not counts_faults(name) if told is None else told) for name, label, told in rows}


def counts_faults(name: str) -> bool:
    """Whether a metric's name says that lower is better."""
    return bool(_COUNTS_FAULTS.search(name.lower()))


def metric_list(store: Store) -> pd.DataFrame:
    """The metrics that can be asked for, built-in and imported, and which way each is better."""
    with store.read() as db:
        rows = [(name, label, name != "ter", False) for name, label in LABELS.items()]
        rows += [(metric.name, metric.label, metric.higher_is_better, True) for metric in load(db).values()]
    return pd.DataFrame(rows, columns=["metric", "label", "higher_is_better", "imported"])


def set_metric_direction(store: Store, metric: str, *, higher_is_better: bool) -> None:
    """Say which way an imported metric is better. Until then its file's format decides, or its name and sign."""

    def change(db: Session) -> None:
        if metric.lower() not in (known := load(db)):
            raise NotFound(f"There is no imported metric '{metric}'. Imported metrics: {listing(known)}.")
        db.run("INSERT OR REPLACE INTO metric_directions VALUES (?, ?)", metric.lower(), higher_is_better)

    store.write(change)
