"""Changes a running campaign's state and settings."""

from collections.abc import Mapping
from typing import Any

from evalcore.campaigns.assignment import backlog, heartbeat, ledger, unasked
from evalcore.campaigns.assignment.policies import policy_of
from evalcore.campaigns.assignment.reconcile import EVERYTHING, Scope
from evalcore.campaigns.assignment.snapshot import load_tasks
from evalcore.campaigns.assignment.workload import Member, Workload
from evalcore.campaigns.changes.edits import make, refuse, remember, require_plan
from evalcore.campaigns.changes.effects import Effect
from evalcore.campaigns.design import feasibility, samples
from evalcore.campaigns.design.double_judging import keep_twice
from evalcore.campaigns.roster.following import follow
from evalcore.errors import InvalidInput, listing
from evalcore.protocols.settings import Settings
from evalcore.store.database import Store
from evalcore.store.measures import rescore
from evalcore.store.records import Campaign, load_campaign, store_settings
from evalcore.store.session import Session, now

STATES = ("open", "paused", "closed", "archived")

# The shared settings that the plan does not rest on. A protocol names those of its own that it does rest on.
ADJUSTABLE = {
    "label", "title", "summary", "instructions", "wording", "show_source", "show_reference", "text_format",
    "lease_minutes", "can_abandon", "standardise_controls", "disagreement", "resample", "ranking_test", "join_limit",
    "work_limit", "completion_code", "partial_code", "judgments_per_item", "double_share", "bar_protocols", "margin",
    "gate_by", "consent", "questionnaire", "qualification_mark", "screen_out_code",
    "goal", "budget", "budget_hours", "stop_when_settled", "control_variates",
}  # fmt: skip
# Those of them that change how much work there is, or who has it.
WORKLOAD = ("judgments_per_item", "double_share", "work_limit", "goal", "budget", "budget_hours", "stop_when_settled")


def set_state(store: Store, campaign: str, state: str) -> None:
    """Open, pause, close or archive. Any of them can be undone by opening again."""
    if state not in STATES:
        raise InvalidInput(f"A campaign is one of: {listing(STATES)}.")

    def change(db: Session) -> Campaign:
        found = load_campaign(db, campaign)
        if state in ("open", "paused"):
            require_plan(db, found)
        heartbeat.make_up_for_outage(db)
        if state == "open" and (stopped := db.value("SELECT stopped_at FROM campaigns WHERE id = ?", found.id)):
            ledger.postpone_leases(db, found, stopped)
        query = "UPDATE campaigns SET state = $1, stopped_at = if($1 = 'open', NULL, coalesce(stopped_at, $2))"
        db.run(query + " WHERE id = $3", state, now(), found.id)
        if found.state in ("closed", "archived"):
            follow(db, campaign_id=found.id)
            backlog.defer(db, found.id)
        return found

    backlog.catch_up(store, store.write(change).id)


def update_settings(store: Store, campaign: str, changes: Mapping[str, Any]) -> Effect:
    """Change wording, weights or limits. Scores are rebuilt from the judgments, which stay as they are."""

    def update(db: Session, before: Campaign) -> Scope | None:
        scope = replan(db, before, changes)
        after = load_campaign(db, before.id)
        changed = _changed(before, after)
        if old := {name: getattr(before.protocol.settings, name) for name in WORKLOAD if name in changed}:
            remember(db, after, "update_settings", before=old)
        if changed - Settings.model_fields.keys():
            _score_again(db, before, after)
        return scope

    return make(store, campaign, update)


def update_plan(store: Store, campaign: str, changes: Mapping[str, Any]) -> Effect:
    """`update_settings` as a preview needs it, without the scores."""
    return make(store, campaign, lambda db, found: replan(db, found, changes))


def replan(db: Session, before: Campaign, changes: Mapping[str, Any]) -> Scope | None:
    """Store settings that pass a launch's checks, and edit what is wanted to match."""
    after = store_settings(db, before, changes)
    changed = _changed(before, after)
    if "assignment" in changed and after.protocol.settings.is_adaptive:
        raise InvalidInput("Only a round that was launched with a goal or a budget can have one. Start a new round.")
    if fixed := changed & (Settings.model_fields.keys() - ADJUSTABLE | before.protocol.plan_settings):
        raise InvalidInput(f"The plan rests on these settings, so they cannot change now: {listing(sorted(fixed))}.")
    refuse(feasibility.in_settings(after.protocol), feasibility.in_settings(before.protocol))
    if changed & {"show_source", "show_reference"}:
        first = db.column("SELECT segment_id FROM items WHERE campaign_id = ? AND segment_id NOTNULL LIMIT 1", after.id)
        for segment in samples.load_segments(db, "id", first, None):
            refuse(*(feasibility.in_calibration(one.protocol, segment) for one in (after, before)))
    if not changed.intersection(WORKLOAD):
        return None
    require_plan(db, after)
    if changed & {"judgments_per_item", "double_share"}:
        _judge_again(db, before, after)
    if "work_limit" in changed:
        _check_limit(db, after)
    return EVERYTHING


def _changed(before: Campaign, after: Campaign) -> set[str]:
    return {name for name, value in after.protocol.settings if value != getattr(before.protocol.settings, name)}


def _judge_again(db: Session, before: Campaign, after: Campaign) -> None:
    """This is how a round goes on from one level to the next, or is cut short."""
    old, new = (one.protocol.settings.judgments_per_item for one in (before, after))
    if new is None:
        raise InvalidInput(f"Evaluators per item must be a number after the launch. It is {old} now.")
    refuse(feasibility.in_level(after.protocol, new))
    if new > (old or 0) or after.protocol.settings.double_share > before.protocol.settings.double_share:
        # Someone who has left still counts for the items that they judged.
        query = f"""SELECT name FROM evaluators WHERE campaign_id = ? AND id NOT IN {ledger.EXCLUDED_EVALUATORS}
                    AND (status IN ('active', 'candidate')
                         OR status = 'left' AND id IN (SELECT evaluator_id FROM holdings))"""
        team, tests = list(map(Member, db.column(query, after.id))), load_tasks(db, after, None).tests
        refuse(feasibility.in_size(sum(len(task.items) for task in tests), after.protocol))
        refuse(feasibility.in_team(Workload(after.protocol, team, tests), new))
    tasks = "SELECT task_id FROM items WHERE campaign_id = $1 AND purpose = 'test'"
    db.run(f"UPDATE tasks SET wanted = $2 WHERE campaign_id = $1 AND id IN ({tasks})", after.id, new)
    keep_twice(db, after, None)
    unasked.answer_ties(db, after)


def _check_limit(db: Session, campaign: Campaign) -> None:
    settings = campaign.protocol.settings
    if not settings.work_limit or policy_of(settings).on_demand or settings.qualification:
        return
    left, room = db.rows(
        f"""WITH tests AS (SELECT DISTINCT task_id, wanted, done FROM coverage WHERE campaign_id = $id)
            SELECT (SELECT sum(greatest(wanted - done, 0)) FROM tests), sum(greatest($limit - coalesce(done, 0), 0))
            FROM evaluators e
            LEFT JOIN (SELECT evaluator_id, count(*) AS done FROM holdings SEMI JOIN tests USING (task_id)
                       WHERE state = 'done' GROUP BY ALL) ON evaluator_id = e.id
            WHERE campaign_id = $id AND status = 'active' AND e.id NOT IN {ledger.EXCLUDED_EVALUATORS}""",
        id=campaign.id, limit=settings.work_limit,
    )[0]  # fmt: skip
    if (left or 0) > (room or 0):
        refuse([feasibility.over_limit(settings.work_limit)])


def _score_again(db: Session, before: Campaign, after: Campaign) -> None:
    # The tester's answers must not hold a scheme in place: trying the screen is how its faults are found.
    tester = "evaluator_id IN (SELECT id FROM evaluators WHERE campaign_id = ? AND status = 'tester')"
    db.run(f"UPDATE answers SET latest = false WHERE {tester}", before.id)
    ledger.forget_preview(db, before.id)
    query = "SELECT error_type FROM {} WHERE campaign_id = $1"
    used = db.column(" UNION ".join(map(query.format, ("measure_facts", "adjudication_measures"))), before.id)
    if used and (conflict := after.protocol.conflict(before.protocol, used)):
        raise InvalidInput(conflict)
    try:
        rescore(db, after)
    except InvalidInput as error:
        raise InvalidInput(f"Judgments already given do not fit these settings. {error}") from None
