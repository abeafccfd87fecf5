"""The stored metric and model-judge scores of a campaign's outputs, judged by people or not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalcore.reports.keys import ERROR_KEYS
from evalcore.reports.scope import Scope, is_model_labelled
from evalcore.stats.sums import Floats, Integers, combine, one_thread, pool
from evalcore.store.cache import lasting
from evalcore.store.database import Store
from evalcore.store.records import Campaign
from evalcore.store.session import Session

_LEAST_COVERAGE = 0.9  # of each model's outputs, that a metric must have scored
_FARTHEST = 6  # beyond the middle 80% of a metric's scores, in multiples of their range
_MOST_METRICS = 4  # more are condensed to this many principal components
# What a sample may be filtered or split by and still be a random part of its datasets.
_WHOLE_DATASETS = {"model", "dataset", "language", "campaign", "evaluator", *ERROR_KEYS}
# Of a round and those whose segments it took over, the ones that came from a file.
_IMPORTED = """
WITH RECURSIVE line(id) AS (SELECT ?::BIGINT UNION SELECT follows FROM campaigns JOIN line USING (id))
SELECT DISTINCT campaign_id FROM answers WHERE import_id IS NOT NULL AND campaign_id IN (FROM line)"""


@dataclass(frozen=True)
class Covariates:
    """The segments of which people judge a random part. Matrices are by segment and model."""

    names: tuple[str, ...]
    segments: pd.Index  # ids
    stratum: Integers  # the dataset, from 0
    document: Integers  # from 0. A segment without one is its own
    models: pd.Index
    present: NDArray[np.bool_]  # whether there is an output
    values: Floats  # with a further axis, for the metric. NaN where there is no score

    def of(self, rows: NDArray[np.bool_]) -> "Covariates":
        return replace(
            self, segments=self.segments[rows], stratum=combine(self.stratum[rows]), document=self.document[rows],
            present=self.present[rows], values=self.values[rows],
        )  # fmt: skip

    def of_models(self, models: Sequence[str]) -> "Covariates | None":
        """With the metrics that cover each of these. One that lacks a model would pass it off as average."""
        column = self.models.get_indexer(pd.Index(models))
        present, values = self.present[:, column], self.values[:, column]
        covers = ((~np.isnan(values)).sum(axis=0) >= _LEAST_COVERAGE * present.sum(axis=0)[:, None]).all(axis=0)
        if (column < 0).any() or not covers.any():
            return None
        names = tuple(name for name, is_kept in zip(self.names, covers, strict=True) if is_kept)
        return _condensed(
            replace(self, names=names, models=pd.Index(models), present=present, values=values[..., covers])
        )

    def means(self) -> Floats:
        """For each output, its model's mean in its dataset."""
        known = ~np.isnan(self.values)
        sums, counts = (pool(x, self.stratum) for x in (np.where(known, self.values, 0), known.astype(np.float64)))
        return np.asarray((sums / np.maximum(1, counts))[self.stratum])

    def filled(self) -> Floats:
        """A missing score says nothing, so it takes that mean."""
        return np.where(np.isnan(self.values), self.means(), self.values)


def for_results(store: Store, scope: Scope, within: Sequence[str]) -> Covariates | None:
    """None unless these judgments are a random part of what the metrics cover."""
    if len(scope.campaigns) > 1 or {*scope.where, *within} - _WHOLE_DATASETS:
        return None
    if scope.protocol.settings.goal == "gate":  # it passes over identical texts
        return None
    return None if _carries(store, scope.within) else usable(store, scope.campaigns[0])


@lasting
def _carries(store: Store, within: str) -> bool:
    """What was carried over is no random part, and nor is the rest."""
    with store.read() as db:
        return bool(db.value(f"SELECT 1 FROM unasked_answers WHERE {within} LIMIT 1"))


@lasting
def usable(store: Store, campaign: Campaign) -> Covariates | None:
    """The campaign's metrics, if it has any and its settings allow them."""
    protocol = campaign.protocol
    if protocol.settings.control_variates is False or protocol.once_per_segment or not protocol.rates_outputs_singly:
        return None
    with store.read() as db:
        if not db.value("SELECT 1 FROM outside_scores LIMIT 1") or is_model_labelled(db, campaign):
            return None
        # Nothing says that imported judgments were drawn at random, unless the manager does.
        imported = [] if protocol.settings.control_variates else db.column(_IMPORTED, campaign.id)
        if campaign.id in imported:
            return None
        whole = None if imported else stored(db, campaign, planned=False)
        # A model judge may have been shown only the round's own sample.
        return whole if whole and whole.of_models(list(whole.models)) else stored(db, campaign, planned=True)


def stored(db: Session, campaign: Campaign, *, planned: bool) -> Covariates | None:
    """The metrics' scores in the campaign's datasets or, with `planned`, in its own segments."""
    own = "FROM items WHERE campaign_id = $id AND purpose = 'test'"
    outputs = f"""SELECT o.segment_id, o.model, s.dataset_id, s.document
                  FROM model_outputs o JOIN segments s ON s.id = o.segment_id
                  WHERE (s.dataset_id, o.model) IN (SELECT (dataset_id, model) {own})
                    AND {f"s.id IN (SELECT segment_id {own})" if planned else "true"}
                    AND s.id NOT IN (SELECT segment_id FROM exclusions
                                     WHERE campaign_id = $id AND segment_id IS NOT NULL AND lifted_at IS NULL)
                    AND NOT EXISTS (FROM exclusions x JOIN items i ON i.id = x.item_id
                                    WHERE x.campaign_id = $id AND lifted_at IS NULL
                                      AND i.segment_id = s.id AND i.model = o.model)"""
    table = db.frame(
        f"""WITH outputs AS ({outputs}), models AS (SELECT list(DISTINCT model ORDER BY model) AS names FROM outputs),
            scored AS (SELECT segment_id, model, lower(metric) AS metric, min(metric) AS label, avg(score) AS score
                       FROM outside_scores SEMI JOIN outputs USING (segment_id, model) WHERE isfinite(score)
                       GROUP BY ALL)
            SELECT any_value(label) AS label, list(segment_id) AS segments,
                   list(list_position(names, model) - 1) AS models, list(score) AS scores
            FROM scored, models GROUP BY metric
            HAVING min(score) < max(score)
            ORDER BY metric""",
        id=campaign.id,
    )
    if table.empty:
        return None
    found = db.frame(
        f"""SELECT segment_id, dataset_id, dense_rank() OVER (ORDER BY model) - 1 AS model,
                   if(document IS NULL, segment_id, min(segment_id) OVER (PARTITION BY dataset_id, document))
                       AS document
            FROM ({outputs})""",
        id=campaign.id,
    )
    models = pd.Index(db.column(f"SELECT DISTINCT model FROM ({outputs}) ORDER BY model", id=campaign.id))
    ids, first, row = np.unique(found["segment_id"], return_index=True, return_inverse=True)
    present, values = np.zeros((len(ids), len(models)), bool), np.full((len(ids), len(models), len(table)), np.nan)
    present[row, found["model"]] = True
    for index, (_, segments, places, scores) in enumerate(table.itertuples(index=False)):
        values[np.searchsorted(ids, segments), places, index] = _standardised(np.asarray(scores))
    stratum, document = (combine(found[key].to_numpy(np.int64)[first]) for key in ("dataset_id", "document"))
    return Covariates(tuple(table["label"]), pd.Index(ids), stratum, document, models, present, values)


def _standardised(scores: Floats) -> Floats:
    """NaN for a score far from all others, such as -999 for a failed call. Unjudged, it would drag a model along."""
    low, high = np.quantile(scores, [0.1, 0.9], method="nearest")
    if low == high:  # nearly all are equal, so a score can only be below or above them
        scores = (scores > high).astype(np.float64) - (scores < low)
    else:
        with np.errstate(over="ignore"):
            scores = np.where(np.abs(scores - np.clip(scores, low, high)) <= _FARTHEST * (high - low), scores, np.nan)
    scaled = scores / np.nanmax(np.abs(scores))
    return np.asarray((scaled - np.nanmean(scaled)) / np.nanstd(scaled))


def _condensed(covariates: Covariates) -> Covariates:
    """Many metrics mostly repeat each other, and a few judgments could not tell their slopes apart."""
    if len(covariates.names) <= _MOST_METRICS:
        return covariates
    values = covariates.filled()
    with one_thread():
        axes = np.linalg.eigh(np.cov(values[covariates.present].T))[1][:, -_MOST_METRICS:]
        return replace(covariates, values=np.where(covariates.present[..., None], values @ axes, np.nan))
