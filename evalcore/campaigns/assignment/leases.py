"""Hands an evaluator work as they ask for it, under a policy that does not deal in advance."""

from collections.abc import Sequence
from datetime import timedelta

from evalcore.campaigns.assignment import heartbeat, ledger
from evalcore.campaigns.assignment.policies import Request, policy_of
from evalcore.campaigns.assignment.reconcile import UNIT, donors, record
from evalcore.campaigns.assignment.snapshot import load_workload
from evalcore.campaigns.assignment.steering import Steering, steering_of
from evalcore.campaigns.assignment.workload import Screen, Task
from evalcore.campaigns.design.order import hand_out
from evalcore.campaigns.design.samples import seeded
from evalcore.campaigns.outcomes import outcome
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session, now
from evalcore.text import fold

_LOW = 5  # open screens, below which a lease is topped up
_OFFERED = 10  # segments or documents that an on-demand policy chooses among

# The segments with a task that this evaluator could take. Those already begun come first, so that a round that is
# stopped early has whole segments.
_OPEN_TO = f"""
WITH mine AS (
    SELECT task_id FROM assignments WHERE evaluator_id = $evaluator
      AND if($once, state <> 'withdrawn' OR sent OR revisions > 0, state IN ('open', 'done'))
), idle AS (
    SELECT task_id, count(*) AS expired FROM holdings
    WHERE campaign_id = $id AND state = 'open' AND leased_until < $now GROUP BY ALL
), barred AS (
    SELECT {UNIT} AS unit FROM items i JOIN segments s ON s.id = i.segment_id SEMI JOIN mine USING (task_id)
    WHERE $once AND i.campaign_id = $id
), by_segment AS (
    SELECT segment_id, sum(done + due - coalesce(expired, 0)) AS held, min(task_id) AS place,
           bool_or(done + due - coalesce(expired, 0) < wanted AND task_id NOT IN (FROM mine)) AS is_open
    FROM coverage LEFT JOIN idle USING (task_id)
    WHERE campaign_id = $id AND wanted > 0 AND coalesce(list_contains($languages::VARCHAR[], language), true)
    GROUP BY segment_id HAVING is_open OR $context
)
SELECT list(segment_id) FROM by_segment JOIN segments s ON s.id = segment_id
WHERE {UNIT} NOT IN (FROM barred) AND NOT coalesce(list_contains($spellings::VARCHAR[], s.translator), false)
GROUP BY {UNIT} HAVING bool_or(is_open) ORDER BY sum(held) DESC, min(place) LIMIT {_OFFERED}
"""


def top_up(store: Store, campaign: Campaign, evaluator_id: int) -> None:
    """Lease an evaluator more work as they ask for it, if the campaign hands it out that way."""
    settings = campaign.protocol.settings
    if campaign.state != "open" or not policy_of(settings).on_demand:
        return
    query = """SELECT count(*) >= ? AND count(*) FILTER (leased_until < ?) = 0
               FROM assignments WHERE evaluator_id = ? AND state = 'open'"""
    with store.read() as db:
        stocked = db.value(query, _LOW, now() + timedelta(minutes=settings.lease_minutes / 2), evaluator_id)
    if not stocked:
        # On the one writer, so two people are never handed the same place. Grouped, because a lease is no edit
        # that should empty the caches of sign-ins and live results.
        store.write_grouped(_lease_all, (campaign.id, evaluator_id, steering_of(store, campaign)), campaign.id).result()


def _lease_all(db: Session, asking: Sequence[tuple[int, int, Steering | None]]) -> list[None]:
    heartbeat.make_up_for_outage(db)
    for campaign_id, evaluator_id, steering in asking:
        _lease(db, load_campaign(db, campaign_id), evaluator_id, steering)
    return [None] * len(asking)


def _lease(db: Session, campaign: Campaign, evaluator_id: int, steering: Steering | None) -> None:
    settings, guide = campaign.protocol.settings, steering.guide(db, campaign) if steering else None
    ledger.renew_leases(db, campaign, evaluator_id)
    name, may_work, may_have_gone, waiting, has_closed = db.rows(
        f"""SELECT name, status = 'active' AND e.id NOT IN {ledger.EXCLUDED_EVALUATORS}, joined AND reached_end, a.*
            FROM evaluators e, (SELECT count(*) FILTER (state = 'open'), count(*) FILTER (len(item_ids) = 0)
                                FROM assignments WHERE evaluator_id = $1) a WHERE e.id = $1""",
        evaluator_id,
    )[0]
    # A crowd worker who has finished has left with their code, and would never do what was leased to them.
    if not may_work or waiting >= _LOW or (may_have_gone and outcome(db, campaign, evaluator_id).state == "finished"):
        return
    query = "SELECT DISTINCT translator FROM segments WHERE translator IS NOT NULL"
    translators = db.column(query) if settings.bar_translators else []
    units = db.column(
        _OPEN_TO, id=campaign.id, evaluator=evaluator_id, now=now(), languages=settings.evaluator_languages.get(name),
        once=campaign.protocol.once_per_segment, context=bool(settings.context),
        spellings=[translator for translator in translators if fold(translator) == fold(name)],
    )  # fmt: skip
    rank: dict[int | None, int] = {segment: index for index, unit in enumerate(units) for segment in unit}
    work = load_workload(db, campaign, [segment for unit in units for segment in unit], only=evaluator_id)
    work.tests.sort(key=lambda task: rank[task.items[0].segment_id])
    member = next(member for member in work.people if member.id == evaluator_id)
    request = Request([member], seeded(settings, "lease", name, member.position), guide=guide)
    deal = hand_out(work, request, donors(db, campaign) if units else [])
    if not member.screens and settings.feedback and member.held and not has_closed:
        member.screens.append(Screen(Task([], kind="feedback"), []))
    ended = not waiting and not member.screens
    db.run("UPDATE evaluators SET reached_end = $1 WHERE id = $2 AND reached_end <> $1", ended, evaluator_id)
    record(db, campaign, deal, "expired")
    if steering:
        steering.record(db, campaign, deal)
