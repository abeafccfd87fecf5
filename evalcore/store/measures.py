"""Keeps the derived `measures` table in step with the answers."""

from collections.abc import Iterable

from evalcore.protocols.base import Part
from evalcore.store.adjudications import score_adjudications
from evalcore.store.records import Campaign, load_items
from evalcore.store.session import Session, to_json

_BATCH = 50_000


def store_parts(db: Session, scored: Iterable[tuple[int, int, Iterable[Part]]]) -> None:
    """Store the parts of each (campaign id, answer id, parts)."""
    rows = [
        {"campaign_id": campaign_id, "answer_id": answer_id, **part._asdict(), "detail": to_json(part.detail)}
        for campaign_id, answer_id, parts in scored
        for part in parts
    ]
    db.insert("measures", rows)


def rescore(db: Session, campaign: Campaign) -> None:
    """Rebuild a campaign's measures from its untouched answers, under `campaign.protocol`'s settings."""
    for table in ("measures", "adjudication_measures"):
        db.run(f"DELETE FROM {table} WHERE campaign_id = ?", campaign.id)
    score_adjudications(db, campaign)
    protocol, last = campaign.protocol, 0
    query = """FROM (SELECT id, item_id, answer FROM answers WHERE campaign_id = $1 AND latest
                     UNION ALL SELECT id, item_id, answer FROM unasked_answers WHERE campaign_id = $1)
               WHERE id > $2 ORDER BY id LIMIT $3"""
    while answers := db.rows(query, campaign.id, last, _BATCH):
        items = load_items(db, {item_id for _, item_id, _ in answers})
        read = protocol.answer_type.model_validate_json
        store_parts(
            db, ((campaign.id, id_, protocol.score(items[item], read(answer))) for id_, item, answer in answers)
        )
        last = answers[-1][0]
