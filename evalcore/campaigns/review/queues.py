"""The manager's queues: evaluators who disagree, gap answers that may be synonyms, and written comments."""

from collections.abc import Iterable

import pandas as pd

from evalcore.campaigns.review.quality.scores import judgment_scores, raw_measures
from evalcore.errors import InvalidInput
from evalcore.store.database import Store
from evalcore.store.measures import rescore
from evalcore.store.records import load_campaign, store_settings
from evalcore.store.session import Session, among, now
from evalcore.text import fold


def disagreements(store: Store, campaign: str) -> pd.DataFrame:
    """Undecided outputs whose evaluators' scores differ by more than the setting `disagreement`, widest first."""
    with store.read() as db:
        found = load_campaign(db, campaign)
        scores = judgment_scores(store, found, raw_measures(found.protocol)[0])
        by_item = scores[scores["counted"] & (scores["purpose"] == "test")].groupby("item_id")["score"]
        spread = (by_item.max() - by_item.min()).rename("difference")
        wide = spread[spread > (found.protocol.settings.disagreement or float("inf"))]
        items = db.frame(
            f"""SELECT item_id AS item, dataset, segment, model FROM item_facts
               WHERE {among("item_id", wide.index.tolist())}
                 AND item_id NOT IN (SELECT item_id FROM kept_items UNION ALL SELECT item_id FROM adjudications)"""
        )
    return items.join(wide, on="item").sort_values(["difference", "item"], ascending=[False, True], ignore_index=True)


def keep_item(store: Store, campaign: str, item: int) -> None:
    """Take a disagreement off the queue, with both judgments still counting."""
    store.write(
        lambda db: db.run("INSERT INTO kept_items VALUES (?, ?, ?)", load_campaign(db, campaign).id, item, now())
    )


def gap_answers(store: Store, campaign: str) -> pd.DataFrame:
    """Each distinct wrong answer once, commonest first. It shows neither hint nor evaluator, so review is blind."""
    with store.read() as db:
        found = load_campaign(db, campaign)
        wrong = db.frame(
            """SELECT detail ->> 'key' AS "key", detail ->> 'answer' AS answer, min(t.refs[1]) AS sentence,
                      count(*) AS times
               FROM measure_facts m JOIN item_texts t USING (item_id)
               WHERE m.campaign_id = ? AND counted AND kind = 'gap' AND numerator = 0 GROUP BY ALL ORDER BY ALL""",
            found.id,
        )
    wrong = wrong.assign(key=wrong["key"].map(fold), answer=wrong["answer"].map(fold))
    table = (
        wrong[wrong["answer"] != ""]
        .groupby(["key", "answer"], as_index=False)
        .agg(times=("times", "sum"), sentence=("sentence", "first"))
    )
    decided = getattr(found.protocol.settings, "reviewed", {})
    decisions = [decided.get(key, {}).get(answer) for key, answer in zip(table["key"], table["answer"], strict=True)]
    return table.assign(accepted=pd.array(decisions, "boolean")).sort_values(
        "times", ascending=False, kind="stable", ignore_index=True
    )


def decide_gap_answers(store: Store, campaign: str, decisions: Iterable[tuple[str, str, bool]]) -> None:
    """Accept or reject each (missing word, answer). Only the measure `success_reviewed` changes."""

    def decide(db: Session) -> None:
        found = load_campaign(db, campaign)
        reviewed = found.protocol.settings.model_dump().get("reviewed")
        if reviewed is None:
            raise InvalidInput(f"'{campaign}' has no gaps.")
        for key, answer, accepted in decisions:
            reviewed.setdefault(fold(key), {})[fold(answer)] = bool(accepted)
        rescore(db, store_settings(db, found, {"reviewed": reviewed}))

    store.write(decide)


def comments(store: Store, campaign: str) -> pd.DataFrame:
    """What evaluators wrote at the end of a series, or when they skipped an input; newest first."""
    with store.read() as db:
        return db.frame(
            """SELECT e.name AS evaluator, CASE WHEN s.abandoned THEN 'skipped' ELSE 'feedback' END AS occasion,
                      s.note AS comment, s.submitted_at
               FROM submissions s JOIN evaluators e ON e.id = s.evaluator_id
               WHERE s.campaign_id = ? AND trim(s.note) <> '' AND e.status NOT IN ('tester', 'key')
               ORDER BY s.submitted_at DESC""",
            load_campaign(db, campaign).id,
        )
