"""Automatic metrics against a campaign's human scores, on the outputs that have both."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from evalcore.errors import InvalidInput, NotFound, listing
from evalcore.metrics import counts
from evalcore.metrics.counts import Counts, Slice
from evalcore.metrics.scorers import Scorer
from evalcore.protocols.base import Measure
from evalcore.reports import notes
from evalcore.reports.frames import segment_scores
from evalcore.reports.loading import load
from evalcore.reports.query import Names, Query, Where
from evalcore.reports.result import once
from evalcore.reports.scope import Scope, resolve
from evalcore.stats import correlation
from evalcore.stats.sums import Floats, pool, ratio, tally
from evalcore.store.database import Store
from evalcore.store.operation import Progress, quietly

BY_DATASET = "model and dataset"


@dataclass(frozen=True)
class _Match:
    """One metric and one measure in one language. Both hold zeros for an output that either lacks."""

    language: str
    measure: Measure
    found: Counts
    human: Floats  # (segments, models, 2)
    names: pd.DataFrame  # the dataset and name of each segment, by id

    @property
    def levels(self) -> list[str]:
        return ["model", *[BY_DATASET] * (len(np.unique(self.found.datasets)) > 1), "segment"]

    def scores(self, level: str) -> tuple[Floats, Floats]:
        """The automatic and the human scores by model; or by dataset or segment and model, with NaN where absent."""
        metric, sums = self.found.metric, self.found.sums
        if level == "model":
            return np.array([metric.score(totals) for totals in sums.sum(axis=0)]), ratio(self.human.sum(axis=0))
        if level == BY_DATASET:
            dataset = np.unique(self.found.datasets, return_inverse=True)[1]
            scores = [[metric.score(own) if own.any() else np.nan for own in row] for row in pool(sums, dataset)]
            return np.array(scores), np.round(ratio(pool(self.human, dataset)), 10)
        # Rounded, so that equal scores tie in whatever order their errors were added up.
        return metric.segment_scores(sums), np.round(ratio(self.human), 10)

    def keys(self, level: str) -> dict[str, str]:
        metric = self.found.metric.name
        return {"language": self.language, "measure": self.measure.name, "metric": metric, "level": level}


def metric_correlations(
    store: Store,
    campaign: str,
    measure: Names | None = None,
    metrics: Sequence[str] | None = None,
    *,
    where: Where = None,
    lowercase: bool = False,
    reference_models: Sequence[str] = (),
    progress: Progress = quietly,
) -> pd.DataFrame:
    """Pearson, Spearman, Kendall and pairwise accuracy (a percentage), by model and by segment, in each language.

    A language with several datasets also gets a point for each model and dataset.
    Both sides are turned so that higher is better: a positive value always means agreement.
    `where` keeps some of the judgments, as in a report, and the metrics then score only their outputs.
    """
    matches, remarks = _matches(store, campaign, measure, where, metrics, lowercase, reference_models, progress)
    rows = []
    for done, match in enumerate(matches):
        progress(done / len(matches), f"Comparing {match.found.metric.label} with the judgments")
        for level in match.levels:
            x, y = match.scores(level)
            x = x if match.found.metric.higher_is_better == match.measure.higher_is_better else -x
            if level == "model":
                found = correlation.across_models(x, y)
            else:
                found = correlation.across_segments(x, y, match.found.unit if level == "segment" else None)
            points = {"points": np.count_nonzero(~np.isnan(y))}
            rows += [match.keys(level) | {"statistic": name} | c._asdict() | points for name, c in found.items()]
    table = pd.DataFrame(rows)
    table.attrs["notes"] = list(once([*caveats(store, campaign, measure, where), *remarks]))
    return table


def caveats(store: Store, campaign: str, measure: Names | None, where: Where = None) -> list[str]:
    """What a reader must know of the human side."""
    query = Query.of(campaign, measure, where)
    scope = resolve(store, query)
    return [
        note for one in scope.measures(query.measures) for note in notes.on_sample(load(store, scope, one), ["model"])
    ]


def metric_points(
    store: Store,
    campaign: str,
    measure: Names | None = None,
    metrics: Sequence[str] | None = None,
    *,
    where: Where = None,
    lowercase: bool = False,
    reference_models: Sequence[str] = (),
    progress: Progress = quietly,
) -> pd.DataFrame:
    """The automatic and human scores behind `metric_correlations`, each in its own direction."""
    tables = []
    for match in _matches(store, campaign, measure, where, metrics, lowercase, reference_models, progress)[0]:
        models = np.array(match.found.models, dtype=object)
        x, y = match.scores("model")
        tables.append(pd.DataFrame({**match.keys("model"), "model": models, "automatic": x, "human": y}))
        segments = match.names.loc[match.found.segments]
        datasets = segments[["dataset"]].iloc[np.unique(match.found.datasets, return_index=True)[1]]
        for level in match.levels[1:]:
            x, y = match.scores(level)
            row, column = np.nonzero(match.found.present if level == "segment" else ~np.isnan(x))
            figures = {"model": models[column], "automatic": x[row, column], "human": y[row, column]}
            tables.append(
                (segments if level == "segment" else datasets).iloc[row].assign(**match.keys(level), **figures)
            )
    columns = ["language", "measure", "metric", "level", "dataset", "segment", "model", "automatic", "human"]
    return pd.concat(tables, ignore_index=True)[columns]


def slices(store: Store, scope: Scope, lowercase: bool, reference_models: Sequence[str]) -> list[Slice]:
    """A campaign's outputs, a language at a time."""
    with store.read() as db:
        rows = db.rows(
            f"""SELECT list(id ORDER BY id), language FROM datasets
                WHERE id IN (SELECT dataset_id FROM campaign_datasets WHERE {scope.within}) GROUP BY 2 ORDER BY 2"""
        )
        query = "SELECT DISTINCT model FROM model_outputs JOIN segments ON id = segment_id WHERE dataset_id IN ?"
        models = db.column(query, [dataset for datasets, _ in rows for dataset in datasets])
    if unknown := set(reference_models).difference(models):
        raise NotFound(f"There is no model '{min(unknown)}' here. Models: {listing(sorted(models))}.")
    return [Slice(ids, language, scope.ids[0], {}, reference_models, lowercase) for ids, language in rows]


def _matches(
    store: Store,
    campaign: str,
    measure: Names | None,
    where: Where,
    metrics: Sequence[str] | None,
    lowercase: bool,
    reference_models: Sequence[str],
    progress: Progress,
) -> tuple[list[_Match], list[str]]:
    """With a sentence on each thing that was left out."""
    asked = Query.of(campaign, measure, where)
    scope = resolve(store, asked)
    judged = [(one, segment_scores(store, campaign, one.name, where)) for one in scope.measures(asked.measures)]
    if all(scores.empty for _, scores in judged):
        lacking = "that match these filters" if asked.where else "to compare with yet"
        raise InvalidInput(f"'{campaign}' has no judgments {lacking}.")
    matches: list[_Match] = []
    reasons = []
    for part in slices(store, scope, lowercase, reference_models):
        loaded, left_out = counts.load(store, part, metrics, progress)
        copies = {model for found in loaded for model in _copies_of_the_reference(found)}
        if copies:
            left_out.append(f"Left out of BLEU, chrF and TER, because it is the reference itself: {listing(copies)}.")
            loaded = [
                found.only(found.present & ~np.isin(found.models, _copies_of_the_reference(found))) for found in loaded
            ]
        reasons += left_out
        with store.read() as db:
            query = """SELECT s.id, d.name AS dataset, s.name AS segment FROM segments s
                       JOIN datasets d ON d.id = s.dataset_id WHERE d.id IN ?"""
            names = db.frame(query, part.datasets)
        for one, scores in judged:
            matches += _join(part.language, one, scores.merge(names), loaded, names.set_index("id"))
    if not matches:
        raise InvalidInput(" ".join(["No judged output has an automatic score.", *once(reasons)]))
    return matches, reasons


def _copies_of_the_reference(found: Counts) -> list[str]:
    """A human translation that is both judged and used as the reference would be a perfect point in every plot."""
    if not isinstance(found.metric, Scorer) or len(found.models) <= correlation.FEWEST_POINTS:
        return []
    perfect = np.isclose(found.metric.statistic(found.sums.sum(axis=0)), 100 * found.metric.higher_is_better)
    return [] if perfect.all() else list(compress(found.models, perfect))


def _join(
    language: str, measure: Measure, scores: pd.DataFrame, loaded: list[Counts], names: pd.DataFrame
) -> Iterator[_Match]:
    for found in loaded:
        row = pd.Index(found.segments).get_indexer(pd.Index(scores["id"]))
        column = pd.Index(found.models).get_indexer(pd.Index(scores["model"]))
        # An output of no words has a penalty but no score of its own. It still counts in its model's.
        both = (row >= 0) & (column >= 0) & found.present[row, column]
        if both.any():
            at, shape = (row[both], column[both]), found.present.shape
            human = np.stack([tally(at, scores[c].to_numpy()[both], shape) for c in ("numerator", "denominator")], -1)
            judged = tally(at, None, shape) > 0
            kept = np.ix_(judged.any(axis=1), judged.any(axis=0))
            yield _Match(language, measure, found.only(judged), human[kept], names)
