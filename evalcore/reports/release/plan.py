"""The segments on which two models are to be compared, judged yet or not, and whether their texts differ."""

from collections.abc import Sequence

import pandas as pd

from evalcore.reports.scope import Scope
from evalcore.store.cache import cached
from evalcore.store.database import Store


@cached
def planned(store: Store, scope: Scope, pair: tuple[str, str], by: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each segment that the filters leave and that either model has.

    The columns are `segment_id`, `dataset`, the text keys among `by`, `paired` (both models have it), `same` (an
    evaluator would be shown the same for both, context included) and `discarded`.
    """
    keys = list(dict.fromkeys(["dataset", *scope.text_keys([*by, *scope.where])]))
    named = "".join(f", any_value({scope.column(key)})" for key in keys)
    context = scope.protocol.settings.context
    with store.read() as db:
        table = db.frame(
            f"""WITH standing AS (SELECT * FROM exclusions WHERE {scope.within} AND lifted_at IS NULL),
                texts AS (
                    SELECT s.id, s.dataset_id, s.document, any_value(text) FILTER (model = $one) AS one,
                           any_value(text) FILTER (model = $other) AS other
                    FROM segments s JOIN model_outputs o ON o.segment_id = s.id AND model IN ($one, $other)
                    WHERE s.dataset_id IN (SELECT dataset_id FROM campaign_datasets WHERE {scope.within}) GROUP BY ALL),
                alike AS (
                    SELECT id AS segment_id, bool_and(coalesce(nfc_normalize(one) = nfc_normalize(other), false)) OVER (
                        PARTITION BY dataset_id, document ORDER BY id
                        ROWS BETWEEN {context:d} PRECEDING AND {context:d} FOLLOWING) AS same
                    FROM texts)
                SELECT segment_id, count(DISTINCT {scope.column("model")}) = 2, coalesce(any_value(same), false),
                       coalesce(bool_or(segment_id IN (SELECT segment_id FROM standing)
                                        OR item_id IN (SELECT item_id FROM standing)), false){named}
                FROM item_facts LEFT JOIN alike USING (segment_id)
                WHERE {scope.within} AND purpose = 'test' AND {scope.column("model")} IN ($one, $other)
                GROUP BY segment_id ORDER BY segment_id""",
            one=pair[0],
            other=pair[1],
        )
    table = table.set_axis(["segment_id", "paired", "same", "discarded", *keys], axis=1)
    for key in scope.text_keys(scope.where):
        table = table[table[key].isin(scope.where[key])]
    return table


@cached
def lacking(store: Store, scope: Scope, pair: tuple[str, str]) -> dict[str, int]:
    """By dataset, the segments that the baseline has an output for and the candidate has not."""
    with store.read() as db:
        rows = db.rows(
            f"""SELECT d.name, count(*) FROM segments s JOIN datasets d ON d.id = s.dataset_id
                WHERE d.id IN (SELECT dataset_id FROM campaign_datasets WHERE {scope.within})
                  AND s.id NOT IN (SELECT segment_id FROM model_outputs WHERE model = ?)
                  AND s.id IN (SELECT segment_id FROM model_outputs WHERE model = ?) GROUP BY 1 ORDER BY 1""",
            *pair,
        )
    return dict(rows)
