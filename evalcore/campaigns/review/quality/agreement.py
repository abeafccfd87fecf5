"""How far the evaluators of a campaign agree with one another."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from evalcore.campaigns.review.quality.scores import judgment_scores, raw_measures
from evalcore.protocols.base import Measure
from evalcore.protocols.resampling import units
from evalcore.reports.query import Names, as_names
from evalcore.stats import resampling
from evalcore.stats.agreement import Additive, Level, krippendorff_alpha
from evalcore.stats.sums import combine, examples, pool, ratio
from evalcore.store.cache import cached
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session

ALPHA_NAME = "Krippendorff's alpha"
_COLUMNS = ["measure", "statistic", "value", "low", "high", "items"]

# Over every pair of evaluators of an item: twice the characters that both marked, and the characters that each did.
_SPAN_OVERLAP = """
WITH judged AS (
    SELECT answer_id, item_id, evaluator_id FROM judgment_facts
    WHERE campaign_id = $id AND own AND counted AND purpose = 'test'
), teams AS (
    SELECT item_id, count(DISTINCT evaluator_id) AS size FROM judged GROUP BY item_id HAVING size > 1
), marked AS (
    SELECT item_id, evaluator_id, detail ->> 'side' AS side,
           unnest(range((detail ->> 'start')::INTEGER, (detail ->> 'end')::INTEGER)) AS place
    FROM measures JOIN judged USING (answer_id) SEMI JOIN teams USING (item_id)
    WHERE campaign_id = $id AND kind = 'error'
), shared AS (
    SELECT item_id, count(DISTINCT evaluator_id) AS markers FROM marked GROUP BY item_id, side, place
)
SELECT item_id, dataset_id, document, segment_id,
       sum(markers * (markers - 1))::DOUBLE AS by_both, sum(markers * (size - 1))::DOUBLE AS by_each
FROM shared JOIN teams USING (item_id) JOIN item_facts USING (item_id) GROUP BY ALL ORDER BY item_id
"""
_GAPS = """
SELECT dense_rank() OVER (ORDER BY item_id, detail ->> 'gap') AS item_id, dataset_id, document, segment_id, evaluator,
       (numerator > 0)::DOUBLE AS score
FROM measure_facts WHERE campaign_id = $id AND counted AND purpose = 'test' AND kind = 'gap' ORDER BY ALL
"""
_CHOICES = """
SELECT measure, item_id, dataset_id, document, segment_id, evaluator,
       (dense_rank() OVER (ORDER BY detail ->> 'answer'))::DOUBLE AS score
FROM measure_facts WHERE campaign_id = $id AND own AND counted AND purpose = 'test' AND kind = 'choice' ORDER BY ALL
"""


class Figure(NamedTuple):
    measure: str
    statistic: str
    additive: Additive
    items: pd.DataFrame  # a row for each row of the sums, with its dataset, document and segment

    @property
    def value(self) -> float:
        return float(self.additive.statistic(self.additive.sums.sum(axis=0)[None])[0, 0])


def agreement(store: Store, campaign: Names) -> pd.DataFrame:
    """Krippendorff's alpha for each measure, and the overlap of marked spans, with 95% intervals.

    Empty if no item was judged twice. Several campaigns each get their own rows, after a `campaign` column.
    """
    tables = {name: _agreement(store, name) for name in as_names(campaign)}
    if len(tables) < 2:
        return next(iter(tables.values()), pd.DataFrame(columns=_COLUMNS))
    return pd.concat(tables, names=["campaign"]).reset_index(level="campaign").reset_index(drop=True)


@cached
def _agreement(store: Store, campaign: str) -> pd.DataFrame:
    with store.read() as db:
        found = load_campaign(db, campaign)
        figures = [*alphas(store, found), *_of_parts(db, found)]
    rows = []
    for figure in figures:
        sums = pool(figure.additive.sums, units(figure.items, found.protocol.settings)[0])
        estimate = resampling.from_sums(sums, figure.additive.statistic)
        rows.append((figure.measure, figure.statistic, *np.ravel(estimate), len(figure.items)))
    return pd.DataFrame(rows, columns=_COLUMNS)


def alphas(store: Store, campaign: Campaign) -> Iterator[Figure]:
    """For each measure, alpha for interval data, and also at the measure's own level where that is another."""
    for measure in raw_measures(campaign.protocol):
        levels: tuple[Level, ...] = ("interval", measure.level)
        for level in dict.fromkeys(levels):
            yield from _of_measure(store, campaign, measure, level)


@cached
def _of_measure(store: Store, campaign: Campaign, measure: Measure, level: Level) -> list[Figure]:
    scores = judgment_scores(store, campaign, measure)
    return list(_alpha(measure.name, scores[scores["counted"] & (scores["purpose"] == "test")], level))


def _alpha(measure: str, scores: pd.DataFrame, level: Level) -> Iterator[Figure]:
    item, evaluator = combine(scores["item_id"].to_numpy(np.int64)), pd.factorize(scores["evaluator"])[0]
    last = examples(combine(item, evaluator))  # of an evaluator's judgments of an item
    own = scores.iloc[last[np.bincount(item[last])[item[last]] > 1]]
    if len(own):
        item = combine(own["item_id"].to_numpy())
        name = ALPHA_NAME if level == "interval" else f"{ALPHA_NAME} ({level})"
        yield Figure(measure, name, krippendorff_alpha(item, own["score"].to_numpy(), level), own.iloc[examples(item)])


def _of_parts(db: Session, campaign: Campaign) -> Iterator[Figure]:
    kinds = db.column("SELECT DISTINCT kind FROM measures WHERE campaign_id = ?", campaign.id)
    if "gap" in kinds:
        yield from _alpha("single gaps", db.frame(_GAPS, id=campaign.id), "nominal")
    for question, chosen in db.frame(_CHOICES, id=campaign.id).groupby("measure") if "choice" in kinds else ():
        yield from _alpha(str(question), chosen, "nominal")
    if "error" in kinds and len(spans := db.frame(_SPAN_OVERLAP, id=campaign.id)):
        overlap = Additive(spans[["by_both", "by_each"]].to_numpy(), lambda totals: ratio(totals)[:, None])
        yield Figure("marked words", "Span overlap", overlap, spans)
