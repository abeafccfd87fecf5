"""How far each campaign, language and evaluator has come."""

from datetime import datetime, timedelta
from typing import Any

import pandas as pd

from evalcore.campaigns.outcomes import outcomes
from evalcore.errors import InvalidInput
from evalcore.store.cache import cached_by_round
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session, now

_RECENT = timedelta(minutes=30)

_ACTIVITY = """
SELECT {key}, median(a.seconds) FILTER (a.seconds > 0) AS pace, count(a.submitted_at) AS timed,
       min(a.submitted_at) AS first_activity, max(a.submitted_at) AS last_activity,
       count(*) FILTER (a.submitted_at > $since) AS recent,
       min(a.submitted_at) FILTER (a.submitted_at > $since) AS first_recent
FROM answers a JOIN evaluators e ON e.id = a.evaluator_id {joins}
WHERE a.campaign_id = $id AND a.latest AND e.status NOT IN ('tester', 'key') GROUP BY ALL
"""
_LANGUAGE = "JOIN items i ON i.id = a.item_id JOIN datasets d ON d.id = i.dataset_id"


def progress(store: Store, campaign: str, by: str = "language") -> pd.DataFrame:
    """Judgments done of the total, `pace` in seconds each, last activity and expected finish (UTC).

    Only judgments that count are counted: no practice, checks or excluded work. By `language`, `unassigned` of the
    total have no evaluator yet, and the evaluators' totals add up to the rest. By `evaluator`, `state` says where each
    one stands. A campaign that is not open has no expected finish.
    """
    if by not in ("language", "evaluator"):
        raise InvalidInput("Progress is by language or by evaluator.")
    table = _by_evaluator(store, campaign) if by == "evaluator" else _by_language(store, campaign)
    with store.read() as db:
        is_open = load_campaign(db, campaign).state == "open"
    table["expected_finish"] = _finish(table, now()) if is_open else pd.NaT
    if is_open and by != "evaluator" and len(table) == 1 and not table["unassigned"].any():
        # With everything dealt, the round ends when its slowest evaluator does.
        slowest = _finish(_by_evaluator(store, campaign), now()).max()
        table["expected_finish"] = table["expected_finish"].mask(table["expected_finish"] < slowest, slowest)
    return table.drop(columns=["timed", "first_activity", "recent", "first_recent"])


def _finish(table: pd.DataFrame, moment: datetime) -> Any:
    """At the rate of the last half hour or, after a pause, at the rate since the start."""
    is_busy = (table["recent"] >= 3) & (table["last_activity"] > moment - _RECENT)  # the table may have been kept
    lately = (moment - table["first_recent"]) / table["recent"].where(is_busy)
    overall = (moment - table["first_activity"]) / table["timed"].where(table["timed"] >= 3)
    left = (table["total"] - table["done"]).where(lambda count: count > 0)
    seconds = (lately.fillna(overall).dt.total_seconds() * left).clip(upper=10 * 365 * 86_400)
    return pd.to_timedelta(seconds.round(), unit="s") + pd.Timestamp(moment).floor("s")


def _activity(db: Session, campaign: Campaign, key: str, joins: str = "") -> pd.DataFrame:
    return db.frame(_ACTIVITY.format(key=key, joins=joins), id=campaign.id, since=now() - _RECENT)


@cached_by_round
def _by_language(store: Store, campaign: str) -> pd.DataFrame:
    with store.read() as db:
        found = load_campaign(db, campaign)
        counts = db.frame(
            """SELECT language, sum(done)::BIGINT AS done, sum(total)::BIGINT AS total,
                      sum(missing)::BIGINT AS unassigned
               FROM coverage WHERE campaign_id = ? GROUP BY language ORDER BY language""",
            found.id,
        )
        return counts.merge(_activity(db, found, "d.language", _LANGUAGE), how="left")


@cached_by_round
def _by_evaluator(store: Store, campaign: str) -> pd.DataFrame:
    with store.read() as db:
        found = load_campaign(db, campaign)
        counts = db.frame(
            """SELECT e.id, e.name AS evaluator, e.status, coalesce(done, 0) AS done, coalesce(total, 0) AS total
               FROM evaluators e
               LEFT JOIN (SELECT evaluator_id, count(*) FILTER (state = 'done') AS done, count(*) AS total
                          FROM holdings JOIN live_items USING (campaign_id, task_id)
                          WHERE campaign_id = $id AND purpose = 'test' GROUP BY ALL) ON evaluator_id = e.id
               WHERE e.campaign_id = $id AND e.status NOT IN ('tester', 'key') ORDER BY e.id""",
            id=found.id,
        )
        stands = outcomes(db, found)
        states = pd.Series([stands[id_].state for id_ in counts.pop("id")], dtype=str)
        counts = counts.assign(finished=states == "finished", state=states)
        return counts.merge(_activity(db, found, "e.name AS evaluator"), how="left")
