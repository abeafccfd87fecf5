"""The segments around an item in its document, as the same model rendered them."""

from collections import defaultdict

from evalcore import languages, text
from evalcore.protocols.base import Json
from evalcore.store.session import Session, among


def neighbours(db: Session, item_ids: list[int], reach: int) -> dict[int, Json]:
    """By item: `before` and `after`, each a list of a source and an output, in the document's order."""
    if not reach:
        return {}
    rows = db.rows(
        f"""SELECT i.id, n.id < s.id AS earlier, d.language, n.source, o.text
           FROM items i
           JOIN datasets d ON d.id = i.dataset_id
           JOIN segments s ON s.id = i.segment_id
           JOIN segments n ON n.dataset_id = s.dataset_id AND n.document = s.document AND n.id <> s.id
           LEFT JOIN model_outputs o ON o.segment_id = n.id AND o.model = i.model
           WHERE {among("i.id", item_ids)}
           QUALIFY row_number() OVER (PARTITION BY i.id, earlier ORDER BY abs(n.id - s.id)) <= ?
           ORDER BY i.id, n.id""",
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
