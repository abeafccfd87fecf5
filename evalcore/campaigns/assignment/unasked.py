"""Completes the stored items that nobody is asked about, so that each model's results read as if it had been judged."""

from collections.abc import Collection
from itertools import groupby

from evalcore.protocols.base import Json, Part
from evalcore.store.measures import store_parts
from evalcore.store.records import Campaign, load_items
from evalcore.store.session import Session, among

STANDING = "(SELECT item_id FROM exclusions WHERE item_id IS NOT NULL AND lifted_at IS NULL)"


def show_alike(db: Session, item_ids: Collection[int]) -> None:
    """Give shared items the very characters that are shown, as a span's offsets differ between Unicode forms."""
    db.run(
        f"""UPDATE items SET texts = json_object('output', found.output)
            FROM (SELECT i.id, shown.output FROM items i JOIN item_texts own ON own.item_id = i.id
                  JOIN item_texts shown ON shown.item_id = i.same_as
                  WHERE {among("i.id", item_ids)} AND own.output <> shown.output) found
            WHERE items.id = found.id"""
    )


def share_repeats(db: Session, campaign_id: int, segment_ids: Collection[int] | None = None) -> None:
    """A repeat counts towards the score of its text, and so must count for every model that gave that text."""
    within = "true" if segment_ids is None else among("segment_id", segment_ids)
    db.run(
        f"""INSERT INTO items BY NAME
            WITH own AS (FROM items WHERE campaign_id = ? AND {within} AND purpose <> 'removed')
            SELECT nextval('ids') AS id, r.campaign_id, r.task_id, r.dataset_id, r.segment_id, twin.model, r.purpose,
                   r.control, twin.texts, 'shared' AS unasked, r.id AS same_as
            FROM own r
            JOIN own test ON test.segment_id = r.segment_id AND test.model = r.model AND test.purpose = 'test'
            JOIN own twin ON coalesce(twin.same_as, twin.id) = coalesce(test.same_as, test.id) AND twin.id <> test.id
            ANTI JOIN own made ON made.same_as = r.id AND made.model = twin.model
            WHERE r.control = 'repeat' AND r.unasked IS NULL AND twin.id NOT IN {STANDING}""",
        campaign_id,
    )


def answer_ties(db: Session, campaign: Campaign, task_ids: Collection[int] | None = None) -> None:
    """Each tie is answered as often as its task would have been, so that it weighs as much as any other comparison."""
    ties = f"campaign_id = {campaign.id:d} AND unasked = 'tie' AND purpose = 'test'"
    ties += "" if task_ids is None else f" AND {among('task_id', task_ids)}"
    rows = db.rows(
        f"""SELECT task_id, greatest(t.wanted, 1), i.id FROM (FROM items WHERE {ties}) i
            JOIN tasks t ON t.id = i.task_id ORDER BY ALL"""
    )
    if not rows:
        return
    forget_answers(db, campaign, [row[2] for row in rows])
    items = load_items(db, [row[2] for row in rows])
    ids = iter(db.new_ids(sum(2 * times for _, times, _ in rows)))
    stored: list[Json] = []
    scored: list[tuple[int, int, list[Part]]] = []
    for (_, times), sides in groupby(rows, lambda row: row[:2]):
        item_ids = [row[2] for row in sides]
        answers = campaign.protocol.tie([items[item_id] for item_id in item_ids])
        for _ in range(times):
            screen = {"campaign_id": campaign.id, "assignment_id": next(ids), "origin": "identical"}
            for item_id, answer, id_ in zip(item_ids, answers, ids, strict=False):
                own = {"id": id_, "original_id": id_, "item_id": item_id, "answer": answer.model_dump_json()}
                stored.append(screen | own)
                scored.append((campaign.id, id_, list(campaign.protocol.score(items[item_id], answer))))
    db.insert("unasked_answers", stored)
    store_parts(db, scored)


def forget_answers(db: Session, campaign: Campaign, item_ids: Collection[int]) -> None:
    """Remove what stood in for these items' judgments. No person's answer is touched."""
    theirs = f"FROM unasked_answers WHERE campaign_id = $1 AND {among('item_id', item_ids)}"
    db.run(f"DELETE FROM measures WHERE campaign_id = $1 AND answer_id IN (SELECT id {theirs})", campaign.id)
    db.run(f"DELETE {theirs}", campaign.id)
