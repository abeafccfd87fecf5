"""Each model's measures across campaigns: do cheap ones, such as BLEU, predict a costly one, such as editing effort?"""

from collections.abc import Iterator, Sequence

import pandas as pd

from evalcore.errors import InvalidInput
from evalcore.metrics import counts
from evalcore.metrics.counts import Slice
from evalcore.metrics.human import caveats, slices
from evalcore.metrics.scorers import Metric
from evalcore.metrics.scores import score_rows
from evalcore.protocols.base import Measure
from evalcore.reports.cells import breakdown
from evalcore.reports.loading import load
from evalcore.reports.query import Query
from evalcore.reports.scope import choices, resolve
from evalcore.stats.correlation import across_models
from evalcore.store.cache import cached
from evalcore.store.database import Store
from evalcore.store.operation import Progress, quietly

_FIGURES = ["model", "score", "low", "high", "segments"]


def side_by_side(
    store: Store,
    campaign: str,
    measure: str | None = None,
    metrics: Sequence[str] | None = None,
    *,
    lowercase: bool = False,
    reference_models: Sequence[str] = (),
    progress: Progress = quietly,
) -> pd.DataFrame:
    """A campaign's measure for each model, then the automatic metrics and the other campaigns in the same language.

    `campaign` is missing in a metric's rows. `pearson` and `pairwise_accuracy` say how well a row's measure agrees
    with the first, across the models that have both.
    """
    scope, tables = resolve(store, Query.of(campaign)), []
    own = scope.measure(measure)
    for part in slices(store, scope, lowercase, reference_models):
        target = _judged(store, campaign, own.name, part.language)
        if target.empty:
            continue
        tables.append(_rows(part.language, campaign, own, target))
        for source, each, scores in _others(store, part, metrics, progress):
            both = target[["model", "score"]].merge(scores, on="model", suffixes=("_own", ""))
            if len(both):
                sign = 1 if each.higher_is_better == own.higher_is_better else -1
                found = across_models(sign * both["score"].to_numpy(), both["score_own"].to_numpy(), intervals=False)
                agreement = {name: found[name].value for name in ("pearson", "pairwise_accuracy")}
                tables.append(_rows(part.language, source, each, both).assign(**agreement))
    if not any("pearson" in table for table in tables):
        raise InvalidInput(
            f"There is nothing to set beside '{campaign}' yet. That takes judgments in it, and either references or "
            "another campaign on the same models and language."
        )
    table = pd.concat(tables, ignore_index=True).astype({"campaign": "str"})
    table.attrs["notes"] = caveats(store, campaign, measure)
    return table


def _rows(language: str, campaign: str | None, measure: Measure | Metric, scores: pd.DataFrame) -> pd.DataFrame:
    about = {"language": language, "campaign": campaign, "measure": measure.name, "label": measure.label}
    return pd.DataFrame({**about, "higher_is_better": measure.higher_is_better, **{c: scores[c] for c in _FIGURES}})


@cached
def _judged(store: Store, campaign: str, measure: str, language: str) -> pd.DataFrame:
    """Best first, and without the condition that shows no model's output."""
    if language not in choices(store, campaign, "language"):
        return pd.DataFrame(columns=_FIGURES)
    scope = resolve(store, Query.of(campaign, None, {"language": language}))
    table = breakdown(load(store, scope, scope.measure(measure)), ["model"]).table.dropna(subset="score")
    table = table[table["model"] != scope.protocol.baseline]
    return table.sort_values("score", ascending=not scope.measure(measure).higher_is_better, kind="stable")


def _others(
    store: Store, part: Slice, metrics: Sequence[str] | None, progress: Progress
) -> Iterator[tuple[str | None, Measure | Metric, pd.DataFrame]]:
    for found in counts.load(store, part, metrics, progress)[0]:
        yield None, found.metric, score_rows(found)
    with store.read() as db:
        campaigns = db.column(
            """SELECT name FROM campaigns WHERE id <> ? AND state <> 'archived' AND id IN (
                   SELECT campaign_id FROM campaign_datasets JOIN datasets ON id = dataset_id WHERE language = ?)
               ORDER BY id""",
            part.campaign_id,
            part.language,
        )
    for done, campaign in enumerate(campaigns):
        progress(done / len(campaigns), f"Scoring {campaign}")
        for measure in resolve(store, Query.of(campaign)).protocol.measures():
            if not measure.standardised and not measure.error_group:
                yield campaign, measure, _judged(store, campaign, measure.name, part.language)
