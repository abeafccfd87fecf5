"""A shared pool: tasks are leased a few at a time, and an idle evaluator's go to whoever asks next."""

import sys
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

from evalcore.campaigns.assignment.dealing import units
from evalcore.campaigns.assignment.ledger import EXCLUDED_EVALUATORS, renew_leases, withdraw
from evalcore.campaigns.assignment.snapshot import load_workload, save_workload
from evalcore.campaigns.assignment.workload import Member, Screen, Task, Workload
from evalcore.campaigns.design.order import seat
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session, among, now
from evalcore.text import fold

BATCH = 10
_LOW = 5

# Segments with a task that needs this evaluator. Those already begun come first, so that a round that is
# stopped early has whole segments.
_WANTED = f"""
WITH tests AS (
    SELECT DISTINCT i.task_id, i.segment_id, i.dataset_id,
           CASE WHEN $by_document THEN coalesce(s.document, '#' || s.id) ELSE s.id::VARCHAR END AS unit
    FROM items i JOIN segments s ON s.id = i.segment_id JOIN datasets d ON d.id = i.dataset_id
    WHERE i.campaign_id = $campaign AND i.purpose = 'test'
      AND ($languages::VARCHAR[] IS NULL OR list_contains($languages, d.language))
      AND NOT coalesce(list_contains($spellings::VARCHAR[], s.translator), false)
      AND i.segment_id NOT IN (SELECT segment_id FROM exclusions
                               WHERE campaign_id = $campaign AND segment_id IS NOT NULL AND lifted_at IS NULL)
), held AS (
    SELECT task_id, bool_or(evaluator_id = $evaluator AND ($once OR state <> 'abandoned')) AS mine,
           count(*) FILTER ((state = 'done' OR state = 'open' AND leased_until >= $now)
                            AND evaluator_id NOT IN {EXCLUDED_EVALUATORS}) AS holders
    FROM assignments
    WHERE campaign_id = $campaign AND state <> 'withdrawn' AND leased_until IS NOT NULL GROUP BY task_id
)
SELECT list(task_id) FROM tests LEFT JOIN held USING (task_id)
GROUP BY dataset_id, unit
HAVING bool_or(mine IS NULL OR NOT mine AND holders < $judgments) AND NOT ($once AND coalesce(bool_or(mine), false))
ORDER BY coalesce(sum(holders), 0) DESC, min(task_id) LIMIT $batch
"""


def top_up(store: Store, campaign: Campaign, evaluator_id: int) -> None:
    """Leasing happens on the one writer, so two people are never handed the same place."""
    if campaign.state != "open":
        return
    halfway = now() + timedelta(minutes=campaign.protocol.settings.lease_minutes / 2)
    with store.read() as db:
        stocked = db.value(
            """SELECT count(*) >= ? AND count(*) FILTER (leased_until < ?) = 0
               FROM assignments WHERE evaluator_id = ? AND state = 'open'""",
            _LOW, halfway, evaluator_id,
        )  # fmt: skip
    if not stocked:
        # Grouped, because a lease is no edit that should empty the caches of sign-ins and live results.
        store.write_grouped(_lease_all, (campaign.id, evaluator_id)).result()


def _lease_all(db: Session, asking: Sequence[tuple[int, int]]) -> list[None]:
    for campaign_id, evaluator_id in asking:
        _lease(db, load_campaign(db, campaign_id), evaluator_id)
    return [None] * len(asking)


def _lease(db: Session, campaign: Campaign, evaluator_id: int) -> None:
    settings = campaign.protocol.settings
    renew_leases(db, campaign, evaluator_id)
    name, status, waiting, taken, closed = db.rows(
        """SELECT any_value(e.name), any_value(e.status), count(a.id) FILTER (a.state = 'open'),
                  count(a.leased_until) FILTER (a.state <> 'withdrawn'), count(t.id) > 0
           FROM evaluators e
           LEFT JOIN assignments a ON a.evaluator_id = e.id
           LEFT JOIN tasks t ON t.id = a.task_id AND t.kind = 'feedback'
           WHERE e.id = ?""",
        evaluator_id,
    )[0]
    if status != "active" or waiting >= _LOW:
        return
    room = max(0, (settings.work_limit or sys.maxsize) - taken)
    query = "SELECT DISTINCT translator FROM segments WHERE translator IS NOT NULL"
    translators = db.column(query) if settings.bar_translators else []
    wanted = db.column(
        _WANTED, campaign=campaign.id, evaluator=evaluator_id, now=now(), batch=min(BATCH, room),
        judgments=settings.judgments_per_item, languages=settings.evaluator_languages.get(name),
        once=campaign.protocol.once_per_segment, by_document=bool(settings.context),
        spellings=[translator for translator in translators if fold(translator) == fold(name)],
    )  # fmt: skip
    order = [task_id for unit in wanted for task_id in unit]
    expired = _expired(db, order)
    work = load_workload(db, campaign, only=order)
    person = next(person for person in work.people if person.id == evaluator_id)
    rank = {task_id: index for index, task_id in enumerate(order)}
    work.tests.sort(key=lambda task: rank[task.id or 0])
    for task in work.tests:
        task.holders -= len(expired.get(task.id or 0, ()))
    hand = _choose(work, person, room, _conditions_met(db, evaluator_id)) if person.status == "active" else []
    overtaken = [
        assignment
        for task in hand
        for assignment in expired.get(task.id or 0, [])[max(0, settings.judgments_per_item - task.holders - 1) :][:1]
    ]
    withdraw(db, overtaken, "expired")
    if hand:
        seat(work, person, hand, closing=False)
    elif settings.feedback and taken and not closed:
        person.screens.append(Screen(Task([], kind="feedback"), []))
    ended = not waiting and not person.screens
    db.run("UPDATE evaluators SET reached_end = $1 WHERE id = $2 AND reached_end <> $1", ended, evaluator_id)
    save_workload(db, campaign, work)


def _expired(db: Session, task_ids: list[int]) -> dict[int, list[int]]:
    query = f"""SELECT task_id, list(id ORDER BY id) FROM assignments
               WHERE state = 'open' AND leased_until < ? AND {among("task_id", task_ids)}
                 AND evaluator_id NOT IN {EXCLUDED_EVALUATORS} GROUP BY ALL"""
    return dict(db.rows(query, now()))


def _conditions_met(db: Session, evaluator_id: int) -> Counter[str | None]:
    query = """SELECT i.model, count(*) FROM assignments a JOIN items i ON i.task_id = a.task_id
               WHERE a.evaluator_id = ? AND a.state <> 'withdrawn' AND i.purpose = 'test' GROUP BY ALL"""
    return Counter(dict(db.rows(query, evaluator_id)))


def _choose(work: Workload, person: Member, room: int, met: Counter[str | None]) -> list[Task]:
    settings, held = work.protocol.settings, set(person.held)
    hand: list[Task] = []
    for unit in units(work, work.tests):
        free = [
            t for t in unit if t.holders < settings.judgments_per_item and t not in held and work.may_judge(person, t)
        ]
        free.sort(key=lambda task: (met[task.items[0].model], task.holders))
        if work.protocol.once_per_segment:
            free = [task for task in free if task.condition == free[0].condition]
        # A segment or document is taken whole, unless that would pass the cap on one person's work.
        free = free[: room - len(hand)]
        met.update(item.model for task in free for item in task.items)
        hand += free
        if len(hand) >= min(BATCH, room):
            break
    return hand
