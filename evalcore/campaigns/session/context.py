"""The segments around an item in its document, as the same model rendered them."""

from collections import defaultdict
from functools import cache

from evalcore import languages, text
from evalcore.protocols.base import Json
from evalcore.store.session import Session, among

# Any output that this round could show, from a document that the evaluator does not know if there is one.
_LENDER = """
WITH known AS (
    SELECT DISTINCT s.document
    FROM assignments a JOIN items i ON i.task_id = a.task_id JOIN segments s ON s.id = i.segment_id
    WHERE a.evaluator_id = $evaluator AND i.campaign_id = $campaign AND s.document IS NOT NULL
)
SELECT s.id, o.model
FROM segments s JOIN model_outputs o ON o.segment_id = s.id
WHERE s.dataset_id = $dataset AND o.model IN (SELECT model FROM items WHERE campaign_id = $campaign)
ORDER BY coalesce(s.document IN (FROM known), false), hash(s.id, o.model, $item::BIGINT, $evaluator::BIGINT) LIMIT 1
"""
# By counting steps, since comparing each segment with every other would take the square of a document's length.
_AROUND = """
WITH wanted AS (SELECT unnest($1::BIGINT[]) AS item_id, unnest($2::BIGINT[]) AS id, unnest($3::VARCHAR[]) AS model),
numbered AS (
    SELECT id, dataset_id, document, row_number() OVER (PARTITION BY dataset_id, document ORDER BY id) AS place
    FROM segments SEMI JOIN (FROM segments SEMI JOIN wanted USING (id)) USING (dataset_id, document)
), steps AS (
    SELECT item_id, model, dataset_id, document, own, unnest(range(own - $4, own + $4 + 1)) AS place
    FROM wanted JOIN (SELECT * RENAME (place AS own) FROM numbered) USING (id)
)
SELECT item_id, place < own, language, source, text
FROM steps JOIN numbered n USING (dataset_id, document, place)
JOIN segments s USING (id) JOIN datasets d ON d.id = s.dataset_id
LEFT JOIN model_outputs o ON o.segment_id = s.id AND o.model = steps.model
WHERE place <> own ORDER BY item_id, place
"""


def neighbours(db: Session, evaluator_id: int, item_ids: list[int], reach: int) -> dict[int, Json]:
    """By item: `before` and `after`, each a list of a source and an output, in the document's order.

    A calibration pair has no document, and would be the only screen without one, so it borrows a segment's place.
    """
    if not reach or not item_ids:
        return {}
    places = []
    query = f"SELECT id, campaign_id, dataset_id, segment_id, model FROM items WHERE {among('id', item_ids)}"
    for item, campaign, dataset, *place in db.rows(query):
        if place[0] is None:
            lent = db.rows(_LENDER, item=item, campaign=campaign, dataset=dataset, evaluator=evaluator_id)
            place = list(lent[0]) if lent else place
        places.append((item, *place))
    rows = db.rows(_AROUND, *map(list, zip(*places, strict=True)), reach)
    passage = cache(text.passage)  # a segment is next to many others
    found: dict[int, Json] = defaultdict(lambda: {"before": [], "after": []})
    for item_id, earlier, language, source, output in rows:
        found[item_id]["before" if earlier else "after"].append(
            {
                "source": source and passage(source, languages.source(language)),
                "output": output and passage(output, languages.target(language)),
            }
        )
    return found
