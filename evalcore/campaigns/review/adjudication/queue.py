"""The outputs that a lead could adjudicate, the most pressing first, and what has been decided."""

from typing import Literal, get_args

import pandas as pd

from evalcore.campaigns.review.adjudication.cases import require_decidable
from evalcore.campaigns.review.quality.scores import raw_measures
from evalcore.errors import InvalidInput, listing
from evalcore.store.adjudications import decidable
from evalcore.store.cache import cached
from evalcore.store.database import Store
from evalcore.store.records import load_campaign

Queue = Literal["disagreements", "errors", "all", "adjudicated"]
MOST_ROWS = 10_000
_WAITING = "state IN ('waiting', 'answered again')"
_CHOSEN: dict[Queue, tuple[str, str]] = {
    "disagreements": (f"{_WAITING} AND (differ OR state = 'answered again')", "difference DESC"),
    "errors": (f"{_WAITING} AND (errors > 0 OR state = 'answered again')", "penalty DESC"),
    "all": ("true", "segment_id"),
    "adjudicated": ("adjudicated_at IS NOT NULL OR state IN ('adjudicated', 'answered again')", "adjudicated_at DESC"),
}
_OUTPUTS = """
WITH sums AS (
    SELECT answer_id, count(*) FILTER (kind = 'error') AS errors, sum(numerator) FILTER (kind = 'error') AS penalty,
           sum(numerator) FILTER (measure = $parts) / nullif(sum(denominator) FILTER (measure = $parts), 0) AS score
    FROM measures WHERE campaign_id = $id GROUP BY answer_id
), outputs AS (
    SELECT min(j.item_id) AS item, dataset, segment_id, segment, j.model, count(DISTINCT j.evaluator_id) AS evaluators,
           max(errors) AS errors, coalesce(max(penalty), 0) AS penalty,
           round($scale * (max(score) - min(score)), 9) AS difference, max(d.adjudicated_at) AS adjudicated_at,
           CASE WHEN bool_or(NOT list_contains(d.evaluator_ids, j.evaluator_id)) THEN 'answered again'
                WHEN count(d.id) > 0 THEN 'adjudicated'
                WHEN min(j.item_id) IN (SELECT item_id FROM kept_items) THEN 'kept' ELSE 'waiting' END AS state
    FROM judgment_facts j JOIN sums USING (answer_id)
    LEFT JOIN (SELECT answer_id, adjudication_id FROM adjudicated_answers WHERE campaign_id = $id) USING (answer_id)
    LEFT JOIN (SELECT id, evaluator_ids, adjudicated_at FROM adjudications) d ON d.id = adjudication_id
    WHERE j.campaign_id = $id AND counted AND unasked IS NULL AND NOT carried AND purpose = 'test'
      AND ($segment = '' OR segment = $segment)
    GROUP BY dataset, segment_id, segment, j.model
)
SELECT item, dataset, segment, model, evaluators, errors, penalty, difference, state, count(*) OVER () AS outputs
FROM (SELECT *, difference > $threshold AS differ FROM outputs)"""


@cached
def adjudication_queue(
    store: Store, campaign: str, show: Queue = "disagreements", *, segment: str = "", most: int = 200
) -> pd.DataFrame:
    """Up to `most` outputs, and in `attrs["outputs"]` how many there are.

    `disagreements` and `errors` hold those that wait for a decision. `errors` and `penalty` are the strictest
    evaluator's, and `difference` is between the highest score and the lowest. An output in the state `answered again`
    has an answer that came after its adjudication.
    """
    if show not in _CHOSEN or not 1 <= most <= MOST_ROWS:
        raise InvalidInput(f"Show 1 to {MOST_ROWS:,} outputs, of one of these kinds: {listing(get_args(Queue))}.")
    condition, order = _CHOSEN[show]
    with store.read() as db:
        found = load_campaign(db, campaign)
        require_decidable(db, found)
        measure = next(one for one in raw_measures(found.protocol) if one.parts in decidable(found.protocol))
        table = db.frame(
            f"{_OUTPUTS} WHERE {condition} ORDER BY state <> 'answered again', {order}, item LIMIT {most:d}",
            id=found.id, parts=measure.parts, scale=abs(measure.scale), segment=segment.strip(),
            threshold=found.protocol.settings.disagreement or 0,
        )  # fmt: skip
    counts = table.pop("outputs")
    table.attrs["outputs"] = int(counts.iloc[0]) if len(table) else 0
    return table


def adjudications(store: Store, campaign: str) -> pd.DataFrame:
    """Every decision: what an evaluator gave, what counts in its place, and the reason."""
    with store.read() as db:
        return db.frame(
            """SELECT * EXCLUDE (adjudication, campaign, language) FROM public_adjudications WHERE campaign = ?
               ORDER BY adjudication, number, evaluator""",
            load_campaign(db, campaign).name,
        )
