"""Brings what evaluators hold in line with what a campaign wants. A change only edits the latter, and calls this."""

from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

from evalcore.campaigns.assignment import budget, ledger
from evalcore.campaigns.assignment.policies import Deal, Request, policy_of
from evalcore.campaigns.assignment.snapshot import load_tasks, load_workload, save_workload
from evalcore.campaigns.assignment.workload import Task
from evalcore.campaigns.design.order import hand_out, trim_to_team
from evalcore.campaigns.design.samples import seeded
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session, among, now

Write = Callable[[Session], object]
_DONORS = 20  # segments that lend words to damaged copies
UNIT = "(s.dataset_id, coalesce(if($context, s.document, NULL), '#' || s.id))"


class Scope(NamedTuple):
    segments: Collection[int] | None = None  # all that the edit touched, if that is known
    rebalance: bool = False


EVERYTHING = Scope()


def reconcile(db: Session, campaign: Campaign, scope: Scope = EVERYTHING) -> None:
    """Call this in the transaction of any edit to who may work, or to what is wanted."""
    campaign = load_campaign(db, campaign.id)
    for step in _STEPS if ledger.has_plan(db, campaign) else ():
        if write := step(db, campaign, scope):
            write(db)


def reconcile_aside(store: Store, campaign_id: int, scope: Scope = EVERYTHING) -> None:
    """The same, but worked out away from the writer, which has answers to save and is left only the storing."""

    def store_unless_stale(db: Session, mark: object, write: Write) -> bool:
        if is_fresh := mark == _fingerprint(db, campaign_id):
            write(db)
        return is_fresh

    for step in _STEPS:
        with store.read() as db:
            campaign = load_campaign(db, campaign_id)
            write = step(db, campaign, scope) if ledger.has_plan(db, campaign) else None
            mark = write and _fingerprint(db, campaign_id)
        if write and not store.write(partial(store_unless_stale, mark=mark, write=write)):
            store.write(partial(reconcile, campaign=campaign, scope=scope))
            return


def _fingerprint(db: Session, campaign_id: int) -> object:
    """Changes with all that could outdate a decision. Most answers do not; `record` sees to those that do."""
    return db.rows(
        """SELECT count(*), sum(id) FILTER (state IN ('withdrawn', 'abandoned')),
                  (SELECT hash(settings, state) FROM campaigns WHERE id = $1),
                  (SELECT sum(hash(id, status)) FROM evaluators WHERE campaign_id = $1),
                  (SELECT sum(hash(id, lifted_at)) FROM exclusions WHERE campaign_id = $1),
                  (SELECT sum(hash(task_id, purpose, unasked)) FROM items WHERE campaign_id = $1)
           FROM assignments WHERE campaign_id = $1""",
        campaign_id,
    )


def _fit_budget(db: Session, campaign: Campaign, scope: Scope) -> Write | None:
    return partial(budget.fit, campaign=campaign) if campaign.protocol.settings.is_adaptive else None


def _review_carried(db: Session, campaign: Campaign, scope: Scope) -> Write | None:
    """A text that has lost its carried judgments is judged again, or the changed texts would weigh too much."""
    if campaign.follows is None or scope.segments is not None or campaign.state in ("closed", "archived"):
        return None
    barred = ledger.EXCLUDED_EVALUATORS
    turning = db.column(
        f"""SELECT id FROM items
            JOIN (SELECT item_id AS id, bool_or(author_id NOT IN {barred} AND evaluator_id NOT IN {barred}) AS stands
                  FROM unasked_answers WHERE campaign_id = $1 AND author_id IS NOT NULL GROUP BY ALL) USING (id)
            WHERE campaign_id = $1 AND stands = (unasked IS NULL)
              AND id NOT IN (SELECT item_id FROM answers WHERE campaign_id = $1 AND latest)""",
        campaign.id,
    )
    query = f"UPDATE items SET unasked = if(unasked IS NULL, 'carried', NULL) WHERE {among('id', turning)}"
    return (lambda db: db.run(query)) if turning else None


def reconcile_followers(db: Session, campaign: Campaign) -> None:
    """After a change to who is excluded, for the later rounds that carry this one's judgments."""
    query = """SELECT DISTINCT campaign_id FROM unasked_answers
               WHERE author_id IN (SELECT id FROM evaluators WHERE campaign_id = ?) ORDER BY 1"""
    for follower in db.column(query, campaign.id):
        reconcile(db, load_campaign(db, follower))


def _return_work(db: Session, campaign: Campaign, scope: Scope) -> Write | None:
    """Someone who is back gets the very screens that they had. The next step relieves whoever stood in."""
    query = f"""SELECT a.id FROM assignments a JOIN evaluators e ON e.id = a.evaluator_id
                WHERE a.campaign_id = ? AND a.state = 'withdrawn' AND withdrawn_for IN ('left', 'excluded')
                  AND e.status IN ('active', 'candidate') AND e.id NOT IN {ledger.EXCLUDED_EVALUATORS}"""
    ids = db.column(query, campaign.id) if scope.segments is None else []
    return partial(ledger.reopen, assignment_ids=ids) if ids else None


def _release_work(db: Session, campaign: Campaign, scope: Scope) -> Write | None:
    """Withdraw the open screens that should not be judged, or not by this person."""
    settings, tasks, within = campaign.protocol.settings, "SELECT id FROM tasks WHERE kind = 'judge'", "true"
    if scope.segments is not None:
        within = among("segment_id", scope.segments)
        tasks = f"SELECT task_id FROM items WHERE {within}"
    dead = f"""{tasks} AND campaign_id = $id EXCEPT SELECT task_id FROM live_items
               WHERE campaign_id = $id AND {within} AND control IS DISTINCT FROM 'companion'"""
    due = "FROM assignments WHERE campaign_id = $id AND state = 'open'"
    found = [("unwanted", db.column(f"SELECT id {due} AND task_id IN ({dead})", id=campaign.id))]
    if scope.segments is None:
        gone = "(SELECT id FROM evaluators WHERE campaign_id = $id AND status IN ('left', 'turned_down'))"
        for reason, who in (("left", gone), ("excluded", ledger.EXCLUDED_EVALUATORS)):
            found.append((reason, db.column(f"SELECT id {due} AND evaluator_id IN {who}", id=campaign.id)))
        held = """SELECT h.id FROM holdings h JOIN (SELECT DISTINCT task_id, language, wanted, done + due AS held
                  FROM coverage WHERE campaign_id = $id) c USING (task_id) WHERE h.campaign_id = $id"""
        beyond = "QUALIFY state = 'open' AND row_number() OVER (PARTITION BY {} ORDER BY state = 'open', {}) > {}"
        if ledger.is_capped(db, campaign):
            surplus = beyond.format("task_id", "leased_until < $now, h.id", "wanted")
            found.append(("moved", db.column(f"{held} AND held > wanted {surplus}", id=campaign.id, now=now())))
        if settings.work_limit:
            overload = beyond.format("evaluator_id", "position", settings.work_limit)
            found.append(("moved", db.column(f"{held} {overload}", id=campaign.id)))
        if spoken := settings.evaluator_languages:
            foreign = """AND state = 'open' AND EXISTS (
                FROM (SELECT unnest($names::VARCHAR[]) AS name, unnest($spoken::VARCHAR[][]) AS codes)
                JOIN evaluators e USING (name) WHERE e.id = evaluator_id AND NOT list_contains(codes, c.language))"""
            listed = {"names": list(spoken), "spoken": list(spoken.values())}
            found.append(("moved", db.column(f"{held} {foreign}", id=campaign.id, **listed)))

    def withdraw(db: Session) -> None:
        for reason, ids in found:
            ledger.withdraw(db, campaign, ids, reason)

    return withdraw if any(ids for _, ids in found) else None


def _deal_work(db: Session, campaign: Campaign, scope: Scope) -> Write | None:
    """A round that has ended deals nothing until it is opened again, so those who finished it stay finished."""
    settings, segments = campaign.protocol.settings, scope.segments
    if policy_of(settings).on_demand or campaign.state in ("closed", "archived"):
        return None
    if segments is None and not scope.rebalance and not campaign.protocol.once_per_segment:
        segments = db.column("SELECT DISTINCT segment_id FROM coverage WHERE campaign_id = ? AND missing", campaign.id)
        segments = [id_ for id_ in segments if id_]
    if segments is not None and not segments:
        return None
    if segments and settings.context:
        query = f"""SELECT id FROM segments s WHERE {UNIT} IN (SELECT {UNIT} FROM segments s
                    WHERE {among("id", segments)})"""
        segments = db.column(query, context=True)
    work = load_workload(db, campaign, segments)
    members = [member for member in work.people if member.status == "active"]
    rng = seeded(settings, "deal", sum(member.position for member in work.people))
    deal = hand_out(work, Request(members, rng, scope.rebalance), donors(db, campaign))
    return partial(record, campaign=campaign, deal=deal, reason="moved", scope=scope)


_STEPS = (_review_carried, _fit_budget, _return_work, _release_work, _deal_work)


def donors(db: Session, campaign: Campaign) -> list[Task]:
    """A few segments of each language, as those that are being dealt may be too few to damage each other."""
    query = f"""SELECT segment_id FROM (SELECT DISTINCT language, segment_id FROM item_facts
                                        WHERE campaign_id = ? AND purpose = 'test' AND segment_id IS NOT NULL)
                QUALIFY row_number() OVER (PARTITION BY language ORDER BY segment_id) <= {_DONORS}"""
    is_needed = campaign.protocol.settings.damaged_share
    return load_tasks(db, campaign, db.column(query, campaign.id)).tests if is_needed else []


def record(db: Session, campaign: Campaign, deal: Deal, reason: str, scope: Scope = EVERYTHING) -> None:
    taken = {(member.id, task.id) for member, tasks in deal.taken.items() for task in tasks}
    query = f"""SELECT evaluator_id, task_id, id FROM assignments WHERE state = 'open' AND NOT (? AND sent)
                AND {among("task_id", {task_id for _, task_id in taken if task_id})}"""
    swaps = campaign.protocol.once_per_segment and reason == "moved"
    ids = [id_ for *place, id_ in (db.rows(query, swaps) if taken else ()) if tuple(place) in taken]
    if len(ids) < len(taken):  # one of them was answered, or shown, while the deal was being worked out
        reconcile(db, campaign, scope)
        return
    ledger.withdraw(db, campaign, ids, reason)
    for wanted, tasks in trim_to_team(deal).items():
        db.run(f"UPDATE tasks SET wanted = ? WHERE {among('id', [task.id for task in tasks if task.id])}", wanted)
    save_workload(db, campaign, deal.work)
