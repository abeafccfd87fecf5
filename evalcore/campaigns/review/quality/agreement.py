"""How far the evaluators of a campaign agree with one another."""

import pandas as pd

from evalcore.campaigns.review.quality.scores import judgment_scores, raw_measures
from evalcore.stats.agreement import krippendorff_alpha
from evalcore.store.cache import cached
from evalcore.store.database import Store
from evalcore.store.records import load_campaign

# Over every pair of evaluators of an item: twice the characters that both marked, over the characters that each did.
_SPAN_OVERLAP = """
WITH judged AS (
    SELECT answer_id, item_id, evaluator_id FROM judgment_facts WHERE campaign_id = $id AND counted AND purpose = 'test'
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
SELECT sum(markers * (markers - 1)) / sum(markers * (size - 1)), count(DISTINCT item_id)
FROM shared JOIN teams USING (item_id)
"""


@cached
def agreement(store: Store, campaign: str) -> pd.DataFrame:
    """Krippendorff's alpha for each measure, and the overlap of marked spans. Empty if no item was judged twice."""
    rows = []
    with store.read() as db:
        found = load_campaign(db, campaign)
        for measure in raw_measures(found.protocol):
            scores = judgment_scores(db, found, measure)
            tests = scores[scores["counted"] & (scores["purpose"] == "test")]
            own = tests.groupby(["item_id", "evaluator"], as_index=False).agg(score=("score", "mean"))
            if items := int((own["item_id"].value_counts() > 1).sum()):
                alpha = krippendorff_alpha(own["item_id"].to_numpy(), own["score"].to_numpy())
                rows.append((measure.name, "Krippendorff's alpha", alpha, items))
        overlap, items = db.rows(_SPAN_OVERLAP, id=found.id)[0]
    if items:
        rows.append(("marked words", "Span overlap", overlap, items))
    return pd.DataFrame(rows, columns=["measure", "statistic", "value", "items"])
