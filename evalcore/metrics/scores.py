"""Each model's score on a dataset, and whether two models differ."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from evalcore.errors import InvalidInput, NotFound, listing
from evalcore.metrics import counts
from evalcore.metrics.counts import Counts, Remarks, Slice, Where
from evalcore.reports.notes import note
from evalcore.stats.bootstrap import bca
from evalcore.stats.permutation import holm, paired_test
from evalcore.stats.sums import blocks, difference, pool
from evalcore.store.database import Store
from evalcore.store.operation import Progress, quietly
from evalcore.store.precedence import give_way
from evalcore.store.records import dataset_ids, load_campaign

TOKENISED = "looks tokenised"
_PAIRS_AT_ONCE = 7


def metric_scores(
    store: Store,
    dataset: str,
    metrics: Sequence[str] | None = None,
    *,
    lowercase: bool = False,
    where: Where | None = None,
    campaign: str | None = None,
    reference_models: Sequence[str] = (),
    progress: Progress = quietly,
) -> pd.DataFrame:
    """Each model's BLEU, chrF, TER and imported metrics, best first, with 95% intervals.

    `where` narrows by document, segment or model, and `campaign` to the outputs that it judges. The outputs of
    `reference_models` stand in for the references. `attrs["notes"]` says what was left out.
    """
    parts = _slices(store, dataset, campaign, where=where or {}, reference_models=reference_models, lowercase=lowercase)
    return _tabulate(store, parts, metrics, progress, score_rows)


def metric_tests(
    store: Store,
    dataset: str,
    metrics: Sequence[str] | None = None,
    *,
    baseline: str | None = None,
    lowercase: bool = False,
    where: Where | None = None,
    campaign: str | None = None,
    reference_models: Sequence[str] = (),
    progress: Progress = quietly,
) -> pd.DataFrame:
    """Every two models, or each against `baseline`, on their common segments: a paired permutation test.

    `difference` is the model's score less the other's. The other arguments are those of `metric_scores`.
    """
    parts = _slices(store, dataset, campaign, where=where or {}, reference_models=reference_models, lowercase=lowercase)
    return _tabulate(store, parts, metrics, progress, lambda found: _test_rows(found, baseline, progress))


def metric_filters(store: Store, dataset: str) -> dict[str, list[str]]:
    """The documents, models and campaigns by which a dataset's metrics can be narrowed."""
    queries = {
        "document": "SELECT document FROM segments WHERE dataset_id IN $ids GROUP BY 1 ORDER BY min(id)",
        "model": """SELECT DISTINCT model FROM model_outputs o JOIN segments s ON s.id = o.segment_id
                    WHERE dataset_id IN $ids ORDER BY 1""",
        "campaign": """SELECT name FROM campaigns WHERE id IN (
                           SELECT campaign_id FROM campaign_datasets WHERE dataset_id IN $ids) ORDER BY id DESC""",
    }
    with store.read() as db:
        ids = dataset_ids(db, dataset)
        return {key: list(filter(None, db.column(query, ids=ids))) for key, query in queries.items()}


def metric_datasets(store: Store) -> pd.DataFrame:
    """Every dataset: first those that are `scorable`, having references or imported scores, and then the newest."""
    with store.read() as db:
        return db.frame(
            """SELECT d.name AS dataset,
                      bool_or(refs <> [] OR s.id IN (SELECT segment_id FROM outside_scores)) AS scorable
               FROM datasets d JOIN segments s ON s.dataset_id = d.id
               GROUP BY d.id, d.name ORDER BY scorable DESC, d.id DESC"""
        )


def _slices(store: Store, dataset: str, campaign: str | None, **options: Any) -> dict[str, Slice]:
    known = metric_filters(store, dataset)
    for key, given in [*options["where"].items(), ("model", options["reference_models"])]:
        if key in known and (unknown := set([given] if isinstance(given, str) else given).difference(known[key])):
            raise NotFound(f"'{dataset}' has no {key} '{min(unknown)}'. It has: {listing(known[key])}.")
    with store.read() as db:
        campaign_id = None if campaign is None else load_campaign(db, campaign).id
        rows = db.rows("SELECT id, name, language FROM datasets WHERE id IN ? ORDER BY id", dataset_ids(db, dataset))
    return {name: Slice([dataset_id], language, campaign_id, **options) for dataset_id, name, language in rows}


def _tabulate(
    store: Store,
    parts: dict[str, Slice],
    metrics: Sequence[str] | None,
    progress: Progress,
    rows: Callable[[Counts], pd.DataFrame],
) -> pd.DataFrame:
    """A file that was split into datasets gets a `dataset` column: their languages may differ, so none is pooled."""
    tables, notes = [], []
    for name, part in parts.items():
        found, left_out = counts.load(store, part, metrics, progress)
        if any(len(each.models) > 1 and not each.present.all() for each in found):
            left_out.append(
                "The models are not all scored on the same segments. Compare them by the paired tests, "
                "which use only the segments that two models share."
            )
        notes += [f"{name}: {note}" if len(parts) > 1 else note for note in left_out]
        for done, each in enumerate(found):
            progress(done / len(found), f"Resampling {each.metric.label}")
            give_way()
            tables.append(rows(each))
            if len(parts) > 1:
                tables[-1].insert(0, "dataset", name)
    if not tables:
        raise InvalidInput(" ".join(["Nothing can be scored.", *(notes or ["These outputs have no such scores."])]))
    table = pd.concat(tables, ignore_index=True)
    table.attrs["notes"] = notes
    return table


def score_rows(found: Counts) -> pd.DataFrame:
    metric, present, sums = found.metric, found.present, pool(found.sums, found.unit)
    estimate = bca(sums, metric.statistic, found.strata)
    remarks = [found.remarks.get(model, Remarks(0, 0, 0, False)) for model in found.models]
    signatures = (metric.signature(set(np.unique(found.references[has]).tolist())) for has in present.T)
    notes = note(estimate.low, sums.any(axis=2).sum(axis=0), found.by_document)
    table = pd.DataFrame(
        {
            "model": found.models,
            "metric": metric.name,
            "score": [metric.score(totals) for totals in found.sums.sum(axis=0)],
            "low": estimate.low,
            "high": estimate.high,
            # sacreBLEU's own fields, then whatever else it takes to get the same score from the same files.
            "signature": [
                signature + "|unicode:nfc" * bool(own.composed) + f"|without-ref:{own.skipped}" * bool(own.skipped)
                for signature, own in zip(signatures, remarks, strict=True)
            ],
            "segments": present.sum(axis=0),
            "note": [TOKENISED if own.tokenised else said for own, said in zip(remarks, notes, strict=True)],
        }
    )
    return table.sort_values("score", ascending=not metric.higher_is_better, kind="stable")


def _test_rows(found: Counts, baseline: str | None, progress: Progress) -> pd.DataFrame:
    sign = -1 if found.metric.higher_is_better else 1
    best_first = np.argsort(sign * found.metric.statistic(found.sums.sum(axis=0)), kind="stable").tolist()
    if baseline is None:
        pairs = list(combinations(best_first, 2))
    elif baseline in found.models:
        pairs = [(model, found.models.index(baseline)) for model in best_first if found.models[model] != baseline]
    else:
        raise NotFound(f"'{baseline}' has no {found.metric.label} here. Models: {listing(found.models)}.")
    table = pd.DataFrame(
        _compare(found, pairs, progress),
        columns=["model", "other", "metric", "difference", "low", "high", "segments", "p"],
    )
    return table.assign(p_holm=holm(table["p"].to_numpy(float)))


def _compare(found: Counts, pairs: list[tuple[int, int]], progress: Progress) -> Iterator[tuple[Any, ...]]:
    statistic, present = found.metric.statistic, found.present
    for block in blocks(len(pairs), _PAIRS_AT_ONCE):
        progress(block.start / len(pairs), f"Testing differences in {found.metric.label}")
        ones, others = map(list, zip(*pairs[block], strict=True))
        common = present[:, ones] & present[:, others]
        first, second = (pool(found.sums[:, models] * common[..., None], found.unit) for models in (ones, others))
        estimate = bca(np.concatenate([first, second], axis=-1), difference(statistic), found.strata)
        figures = zip(*estimate, common.sum(axis=0), paired_test(first, second, statistic), strict=True)
        for (one, other), row in zip(pairs[block], figures, strict=True):
            yield found.models[one], found.models[other], found.metric.name, *row
