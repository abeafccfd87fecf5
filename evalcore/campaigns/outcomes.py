"""Where each evaluator stands, and which code they have earned. The screen and the time sheet both ask here."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from evalcore.store.records import Campaign
from evalcore.store.session import Session, now

State = Literal[
    "working",
    "waiting",  # a candidate, for the answer key or for the manager's decision
    "held",  # all the remaining work is with other people, whose leases may yet run out
    "paused",
    "finished",
    "no_work",  # there was none for them, and none can come
    "closed",
    "dropped_out",  # their idle work went to others, and they have done none since
    "excluded",
    "removed",
    "turned_down",  # after the qualification test
    "screened_out",  # by the questionnaire
    "declined",  # to consent
]
Earned = Literal["completion", "partial", "screen_out"]
# Those who will be given nothing more, as things stand.
ENDED = (
    "finished", "no_work", "closed", "dropped_out", "excluded", "removed", "turned_down", "screened_out", "declined",
)  # fmt: skip
_BY_FAILED_STEP: dict[str | None, State] = {"consent": "declined", "questionnaire": "screened_out"}


@dataclass(frozen=True)
class Outcome:
    state: State
    earned: Earned | None
    excluded: bool  # also true of someone who finished first
    crowd: bool
    last_seen: datetime

    def code(self, campaign: Campaign) -> str | None:
        return self.earned and getattr(campaign.protocol.settings, f"{self.earned}_code")


class _Facts(NamedTuple):
    id: int
    status: str
    crowd: bool
    reached_end: bool  # they asked a pool for work and were given none
    excluded: bool
    has_work: bool
    has_answered: bool
    cut_short: bool  # a manager took unfinished work from them
    lapsed: bool
    last_seen: datetime  # while the campaign was open
    failed_step: str | None  # their last on the way in, unless they passed it


_FACTS = """
WITH own AS (SELECT * FROM assignments WHERE campaign_id = $campaign AND {chosen}),
given AS (
    SELECT evaluator_id, bool_or(state = 'open') AS has_work,
           bool_or(len(item_ids) > 0 AND (revisions > 0 OR state = 'done')) AS has_answered,
           bool_or(state = 'withdrawn' AND coalesce(withdrawn_for, 'left') IN ('left', 'excluded')) AS cut_short,
           -- A screen that they answered too late is work done all the same.
           max(withdrawn_at) FILTER (state = 'withdrawn' AND withdrawn_for = 'expired' AND revisions = 0) AS lost_at,
           -- Unlike the time of an answer, this moves on with a pause or an outage.
           max(leased_until - $lease) FILTER (state = 'open' AND leased_until - $lease <= $stopped) AS renewed_at
    FROM own GROUP BY evaluator_id
), sent AS (
    SELECT s.evaluator_id, max(submitted_at) FILTER (submitted_at <= $stopped) AS seen_at,
           max(submitted_at) FILTER (late IS NULL AND leased_until IS NOT NULL) AS worked_at
    FROM (FROM submissions WHERE campaign_id = $campaign AND {chosen}) s JOIN own ON own.id = s.assignment_id
    GROUP BY s.evaluator_id
), entered AS (
    SELECT evaluator_id, max(taken_at) AS entered_at, last(if(passed, NULL, step) ORDER BY id) AS failed_step
    FROM entry_steps WHERE campaign_id = $campaign AND {chosen} GROUP BY evaluator_id
)
SELECT evaluator_id, e.status, e.joined, e.reached_end,
       evaluator_id IN (SELECT evaluator_id FROM exclusions WHERE evaluator_id IS NOT NULL AND lifted_at IS NULL),
       coalesce(has_work, false), coalesce(has_answered, false), coalesce(cut_short, false),
       coalesce(lost_at > coalesce(worked_at, '-infinity'), false),
       greatest(seen_at, renewed_at, entered_at, p.created_at), failed_step
FROM (SELECT id AS evaluator_id, * FROM evaluators WHERE campaign_id = $campaign) e
JOIN people p ON p.id = e.person_id
LEFT JOIN given USING (evaluator_id) LEFT JOIN sent USING (evaluator_id) LEFT JOIN entered USING (evaluator_id)
WHERE {chosen}
"""


def outcome(db: Session, campaign: Campaign, evaluator_id: int) -> Outcome:
    return outcomes(db, campaign, evaluator_id)[evaluator_id]


def outcomes(db: Session, campaign: Campaign, only: int | None = None) -> dict[int, Outcome]:
    """By evaluator's id."""
    stopped: datetime | None = db.value("SELECT stopped_at FROM campaigns WHERE id = ?", campaign.id)
    chosen = "true" if only is None else f"evaluator_id = {only:d}"
    lease = timedelta(minutes=campaign.protocol.settings.lease_minutes)
    rows = db.rows(_FACTS.format(chosen=chosen), campaign=campaign.id, stopped=stopped or now(), lease=lease)
    everyone = list(map(_Facts._make, rows))
    has_key = any(one.status == "candidate" for one in everyone) and key_is_ready(db, campaign.id)
    is_held = any(one.reached_end and not one.has_answered for one in everyone) and _is_leased(db, campaign)
    idle_since = stopped and stopped - lease

    def of(one: _Facts) -> Outcome:
        state = _state(one, campaign, has_key=has_key, is_held=is_held)
        # It is not their doing if the campaign closed while they were at work.
        interrupted = state == "closed" and one.status == "active" and idle_since and one.last_seen >= idle_since
        earned: Earned | None = None
        if state in ("screened_out", "turned_down") and campaign.protocol.settings.screen_out_code:
            earned = "screen_out"
        elif one.has_answered and state in ENDED:
            earned = "completion" if state == "finished" or interrupted else "partial"
        return Outcome(state, earned, one.excluded, one.crowd, one.last_seen)

    return {one.id: of(one) for one in everyone}


def _state(one: _Facts, campaign: Campaign, *, has_key: bool, is_held: bool) -> State:
    if one.status in ("tester", "key"):
        return "working" if one.has_work else "finished"
    if one.status == "turned_down":
        return _BY_FAILED_STEP.get(one.failed_step, "turned_down")
    at_end = not one.has_work and (one.reached_end or campaign.protocol.settings.assignment == "fixed")
    did_all = at_end and one.has_answered and not one.lapsed and one.status != "candidate"
    if one.excluded or one.status == "left":
        return "finished" if did_all and not one.cut_short else "excluded" if one.excluded else "removed"
    if did_all:
        return "finished"
    if campaign.state == "paused":
        return "paused"
    if one.lapsed and not one.has_work and (one.has_answered or not is_held):
        return "dropped_out"
    if campaign.state != "open":
        return "closed"
    if one.status == "candidate":
        return "working" if one.has_work and has_key else "waiting"
    if not at_end:
        return "working"
    return "held" if is_held else "no_work"


def _is_leased(db: Session, campaign: Campaign) -> bool:
    query = "SELECT 1 FROM assignments WHERE campaign_id = ? AND state = 'open' AND leased_until IS NOT NULL LIMIT 1"
    return bool(db.value(query, campaign.id))


def key_is_ready(db: Session, campaign_id: int) -> bool:
    return not db.value(
        """SELECT count(*) FROM items
           WHERE campaign_id = ? AND purpose IN ('practice', 'qualification') AND expected IS NULL""",
        campaign_id,
    )
