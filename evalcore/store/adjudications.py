"""Stores adjudications, and keeps their derived measures in step with them."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from evalcore.protocols.base import AnyProtocol, Json
from evalcore.store.records import Campaign, load_campaign, load_items
from evalcore.store.session import Session, among, to_json


class Ruling(NamedTuple):
    """What became of one evaluator's error or score."""

    number: int
    evaluator_id: int | None
    action: str
    given: Json | None
    result: Json | None
    reason: str


class Adjudication(NamedTuple):
    item_id: int
    evaluator_ids: list[int]
    answer: Json
    rulings: Sequence[Ruling]
    adjudicated_at: datetime | None


def decidable(protocol: AnyProtocol) -> set[str]:
    """The parts that a lead can decide: marked errors, and scores on a scale."""
    singly = protocol.rates_outputs_singly
    return {measure.parts for measure in protocol.measures() if singly and (measure.has_errors or measure.bounds)}


def store_adjudications(
    db: Session, campaign_id: int, adjudications: Sequence[Adjudication], import_id: int | None = None
) -> None:
    """For outputs that have none."""
    ids, rows, rulings = db.new_ids(len(adjudications)), [], []
    for id_, one in zip(ids, adjudications, strict=True):
        shared = {"campaign_id": campaign_id, "item_id": one.item_id, "import_id": import_id}
        own = {"id": id_, "evaluator_ids": one.evaluator_ids, "adjudicated_at": one.adjudicated_at}
        rows.append(shared | own | {"answer": to_json(one.answer)})
        for ruling in one.rulings:
            sides = {"given": to_json(ruling.given), "result": to_json(ruling.result)}
            rulings.append(shared | {"adjudication_id": id_} | ruling._asdict() | sides)
    db.insert("adjudications", rows)
    db.insert("adjudication_decisions", rulings)
    for user in db.column(
        f"SELECT DISTINCT campaign_id FROM adjudicated_answers WHERE {among('adjudication_id', ids)}"
    ):
        score_adjudications(db, load_campaign(db, user))


def count_adjudications(db: Session, within: str) -> tuple[int, int]:
    """Those that stand in some campaigns, and those of them that replace an answer which the lead never saw."""
    if not db.value(f"SELECT 1 FROM adjudication_measures WHERE {within} LIMIT 1"):
        return 0, 0
    standing, outdated = db.rows(
        f"""SELECT count(DISTINCT adjudication_id), count(DISTINCT adjudication_id) FILTER (is_unseen)
            FROM adjudicated_answers WHERE {within} AND stands"""
    )[0]
    return standing, outdated


def delete_adjudications(db: Session, ids: Collection[int]) -> None:
    for table in ("adjudication_measures", "adjudication_decisions"):
        db.run(f"DELETE FROM {table} WHERE {among('adjudication_id', ids)}")
    db.run(f"DELETE FROM adjudications WHERE {among('id', ids)}")


def score_adjudications(db: Session, campaign: Campaign) -> None:
    """Score those that count in this campaign and have no measures there yet."""
    unscored = db.rows(
        """SELECT id, item_id, answer FROM adjudications
           WHERE id IN (SELECT adjudication_id FROM adjudicated_answers WHERE campaign_id = $1)
             AND id NOT IN (SELECT adjudication_id FROM adjudication_measures WHERE campaign_id = $1)""",
        campaign.id,
    )
    protocol, items = campaign.protocol, load_items(db, {item_id for _, item_id, _ in unscored})
    wanted = decidable(protocol)
    rows = [
        {"campaign_id": campaign.id, "adjudication_id": id_, **part._asdict(), "detail": to_json(part.detail)}
        for id_, item_id, answer in unscored
        for part in protocol.score(items[item_id], protocol.answer_type.model_validate_json(answer))
        if part.measure in wanted
    ]
    db.insert("adjudication_measures", rows)
