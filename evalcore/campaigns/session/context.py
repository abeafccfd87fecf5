"""The segments around an item in its document, as the same model rendered them."""

from collections import defaultdict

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
    rows = db.rows(
        """SELECT i.id, n.id < s.id AS earlier, d.language, n.source, o.text
           FROM (SELECT unnest(?::BIGINT[]) AS id, unnest(?::BIGINT[]) AS segment_id, unnest(?::VARCHAR[]) AS model) i
           JOIN segments s ON s.id = i.segment_id
           JOIN datasets d ON d.id = s.dataset_id
           JOIN segments n ON n.dataset_id = s.dataset_id AND n.document = s.document AND n.id <> s.id
           LEFT JOIN model_outputs o ON o.segment_id = n.id AND o.model = i.model
           QUALIFY row_number() OVER (PARTITION BY i.id, earlier ORDER BY abs(n.id - s.id)) <= ?
           ORDER BY i.id, n.id""",
        *map(list, zip(*places, strict=True)),
        reach,
    )
    found: dict[int, Json] = defaultdict(lambda: {"before": [], "after": []})
    for item_id, earlier, language, source, output in rows:
        found[item_id]["before" if earlier else "after"].append(
            {
                "source": source and text.passage(source, languages.source(language)),
                "output": output and text.passage(output, languages.target(language)),
            }
        )
    return found
