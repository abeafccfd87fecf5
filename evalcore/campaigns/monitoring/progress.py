"""How far each campaign, language and evaluator has come."""

from datetime import datetime, timedelta
from typing import Any

import pandas as pd

from evalcore.campaigns.assignment.ledger import EXCLUDED_EVALUATORS
from evalcore.campaigns.assignment.refilling import has_plan
from evalcore.errors import InvalidInput
from evalcore.store.cache import cached
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session, now

_RECENT = timedelta(minutes=30)

# Every test item that is still wanted, with its counted judgments and the evaluators still due to give one.
COVERAGE = """
WITH standing AS (SELECT * FROM exclusions WHERE campaign_id = $id AND lifted_at IS NULL),
held AS (
    SELECT task_id, count(*) FILTER (state = 'done') AS done, count(*) FILTER (state = 'open') AS due
    FROM assignments a JOIN evaluators e ON e.id = a.evaluator_id ANTI JOIN standing USING (evaluator_id)
    WHERE a.campaign_id = $id AND e.status NOT IN ('tester', 'key') GROUP BY task_id
), coverage AS (
    SELECT d.language, i.model, coalesce(done, 0) AS done, coalesce(due, 0) AS due
    FROM items i JOIN datasets d ON d.id = i.dataset_id LEFT JOIN held USING (task_id)
    ANTI JOIN standing x ON x.segment_id = i.segment_id ANTI JOIN standing y ON y.item_id = i.id
    WHERE i.campaign_id = $id AND i.purpose = 'test'
)
"""

_ACTIVITY = """
SELECT {key}, median(a.seconds) FILTER (a.seconds > 0) AS pace, count(a.submitted_at) AS timed,
       min(a.submitted_at) AS first_activity, max(a.submitted_at) AS last_activity,
       count(*) FILTER (a.submitted_at > $since) AS recent,
       min(a.submitted_at) FILTER (a.submitted_at > $since) AS first_recent
FROM answers a JOIN evaluators e ON e.id = a.evaluator_id {joins}
WHERE a.campaign_id = $id AND a.latest AND e.status NOT IN ('tester', 'key') GROUP BY ALL
"""
# Of an evaluator `e` who has begun, over their assignments `a`. A pool takes a drop-out's open tasks away.
_FINISHED = """NOT coalesce(bool_or(a.state = 'open'), false)
               AND any_value(e.status = 'active' AND (e.reached_end OR NOT $pooled))"""
_LANGUAGE = "JOIN items i ON i.id = a.item_id JOIN datasets d ON d.id = i.dataset_id"


def progress(store: Store, campaign: str, by: str = "language") -> pd.DataFrame:
    """Judgments done of the total, `pace` in seconds each, last activity and expected finish (UTC).

    By `language` it counts test judgments, and `unassigned` of them have no evaluator yet. By `evaluator` it counts
    all of each person's work, practice and checks too.
    """
    if by not in ("language", "evaluator"):
        raise InvalidInput("Progress is by language or by evaluator.")
    table = _by_evaluator(store, campaign) if by == "evaluator" else _by_language(store, campaign)
    table["expected_finish"] = _finish(table, now())
    if by != "evaluator" and len(table) == 1 and not table["unassigned"].any():
        # With everything dealt, the round ends when its slowest evaluator does.
        slowest = _finish(_by_evaluator(store, campaign), now()).max()
        table["expected_finish"] = table["expected_finish"].mask(table["expected_finish"] < slowest, slowest)
    return table.drop(columns=["timed", "first_activity", "recent", "first_recent"])


def _finish(table: pd.DataFrame, moment: datetime) -> Any:
    """At the rate of the last half hour or, after a pause, at the rate since the start."""
    lately = (moment - table["first_recent"]) / table["recent"].where(table["recent"] >= 3)
    overall = (moment - table["first_activity"]) / table["timed"].where(table["timed"] >= 3)
    left = (table["total"] - table["done"]).where(lambda count: count > 0)
    seconds = (lately.fillna(overall).dt.total_seconds() * left).clip(upper=10 * 365 * 86_400)
    return pd.to_timedelta(seconds.round(), unit="s") + pd.Timestamp(moment).floor("s")


def _wanted(db: Session, campaign: Campaign) -> int:
    """Judgments of each item, below which some are missing."""
    settings = campaign.protocol.settings
    if not has_plan(db, campaign):
        return 0
    # Where everyone meets every segment once, a small team has done all that was planned, so long as it stays whole
    # and no model was added too late for it.
    if campaign.protocol.once_per_segment and settings.assignment == "fixed" and not settings.level:
        gone = f"SELECT 1 FROM evaluators WHERE campaign_id = ? AND (status = 'left' OR id IN {EXCLUDED_EVALUATORS})"
        unseen = COVERAGE + "SELECT 1 FROM coverage GROUP BY language, model HAVING sum(done + due) = 0"
        if not db.value(gone, campaign.id) and not db.value(unseen, id=campaign.id):
            return 0
    return int(settings.judgments_per_item)


def _activity(db: Session, campaign: Campaign, key: str, joins: str = "") -> pd.DataFrame:
    return db.frame(_ACTIVITY.format(key=key, joins=joins), id=campaign.id, since=now() - _RECENT)


@cached
def _by_language(store: Store, campaign: str) -> pd.DataFrame:
    with store.read() as db:
        found = load_campaign(db, campaign)
        counts = db.frame(
            COVERAGE
            + """SELECT language, sum(done)::BIGINT AS done, sum(greatest(done + due, $wanted))::BIGINT AS total,
                        sum(greatest($wanted - done - due, 0))::BIGINT AS unassigned
                 FROM coverage GROUP BY language ORDER BY language""",
            id=found.id,
            wanted=_wanted(db, found),
        )
        return counts.merge(_activity(db, found, "d.language", _LANGUAGE), how="left")


@cached
def _by_evaluator(store: Store, campaign: str) -> pd.DataFrame:
    with store.read() as db:
        found = load_campaign(db, campaign)
        counts = db.frame(
            f"""SELECT e.name AS evaluator, e.status,
                      coalesce(sum(len(item_ids)) FILTER (state = 'done'), 0)::BIGINT AS done,
                      coalesce(sum(len(item_ids)) FILTER (state IN ('done', 'open')), 0)::BIGINT AS total,
                      done > 0 AND {_FINISHED} AS finished
               FROM evaluators e LEFT JOIN assignments a ON a.evaluator_id = e.id
               WHERE e.campaign_id = $id AND e.status NOT IN ('tester', 'key')
               GROUP BY e.id, e.name, e.status ORDER BY e.id""",
            id=found.id,
            pooled=found.protocol.settings.assignment == "pool",
        )
        return counts.merge(_activity(db, found, "e.name AS evaluator"), how="left")


def timesheet(store: Store, campaign: str) -> pd.DataFrame:
    """For payment: everything each person did, with practice, corrections and answers that came too late."""
    with store.read() as db:
        found = load_campaign(db, campaign)
        return db.frame(
            f"""WITH sent AS (
                   SELECT evaluator_id, assignment_id, bool_and(abandoned) AS skipped, sum(seconds) AS seconds,
                          min(submitted_at) AS first, max(submitted_at) AS last
                   FROM submissions WHERE campaign_id = $id GROUP BY ALL
               )
               SELECT e.name AS evaluator, count(s.first) FILTER (len(a.item_ids) > 0) AS screens,
                      coalesce(sum(len(a.item_ids)) FILTER (NOT s.skipped), 0)::BIGINT AS items,
                      coalesce(sum(s.seconds), 0) / 60 AS active_minutes,
                      count(s.first) > 0 AND {_FINISHED} AS finished,
                      min(s.first) AS first_activity, max(s.last) AS last_activity
               FROM evaluators e
               LEFT JOIN assignments a ON a.evaluator_id = e.id
               LEFT JOIN sent s ON s.assignment_id = a.id
               WHERE e.campaign_id = $id AND e.status NOT IN ('tester', 'key')
               GROUP BY e.id, e.name ORDER BY e.id""",
            id=found.id,
            pooled=found.protocol.settings.assignment == "pool",
        )
