"""Hours and cost, so far and to come. Cost is active time at each person's present pay rate."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

from evalcore.campaigns.assignment.workload import Member, Workload
from evalcore.numbers import about, counted, fixed
from evalcore.protocols.settings import Settings
from evalcore.reports.pace import FEWEST_TIMED, Pace, pace
from evalcore.store.records import Campaign
from evalcore.store.session import Session, among

_SHARES = """
WITH spent AS (
    SELECT evaluator_id, sum(seconds) AS seconds, list(assignment_id) FILTER (seconds > 0 AND NOT abandoned) AS timed
    FROM submissions WHERE campaign_id = $id GROUP BY evaluator_id
), timed AS (
    SELECT evaluator_id, sum(len(item_ids)) AS judgments FROM assignments
    WHERE campaign_id = $id AND id IN (SELECT unnest(timed) FROM spent) GROUP BY evaluator_id
), due AS (
    SELECT evaluator_id, sum(len(item_ids)) AS judgments FROM holdings
    WHERE campaign_id = $id AND state = 'open' GROUP BY evaluator_id
)
SELECT p.pay_rate, coalesce(seconds, 0), coalesce(timed.judgments, 0), coalesce(due.judgments, 0),
       e.status IN ('active', 'candidate')
FROM (SELECT id AS evaluator_id, * FROM evaluators WHERE campaign_id = $id) e JOIN people p ON p.id = e.person_id
LEFT JOIN spent USING (evaluator_id) LEFT JOIN timed USING (evaluator_id) LEFT JOIN due USING (evaluator_id)
WHERE p.origin NOT IN ('preview', 'model')
"""


@dataclass(frozen=True)
class Effort:
    """The costs leave out the `unrated` people. With nobody else to price, and for viewers, they are None."""

    pace: Pace
    hours_spent: float
    hours_left: float
    cost_spent: float | None = None
    cost_left: float | None = None
    unrated: int = 0

    def without_pay(self) -> "Effort":
        return replace(self, cost_spent=None, cost_left=None, unrated=0)

    @property
    def caveat(self) -> str:
        """What the cost leaves out, if anything."""
        who = f"{counted(self.unrated, 'evaluator')} who {'has' if self.unrated == 1 else 'have'}"
        return f"The cost leaves out {who} no pay rate." if self.unrated else ""

    @property
    def forecast(self) -> str:
        """The sentences of a plan."""
        cost = "" if self.cost_left is None else f" and cost about {money(self.cost_left)}"
        work = f"The work should take {about(self.hours_left)} in all{cost}."
        return " ".join(filter(None, [work, self.pace.sentence, self.caveat]))


class _Share(NamedTuple):
    rate: float | None
    hours_spent: float
    hours_left: float
    is_available: bool  # for work that nobody holds yet


def money(amount: float) -> str:
    """Pay rates carry no currency."""
    return fixed(amount, 0 if amount >= 100 else 2, ",")


def effort(db: Session, campaign: Campaign, visible: Collection[int] | None = None) -> Effort:
    """Everything that people do is counted, as on the time sheet. Each works on at their own pace, once it is known."""
    usual, is_running = pace(db, campaign, visible), campaign.state in ("open", "paused")
    shares = [
        _Share(rate, spent / 3600, is_running * due * (spent / n if n >= FEWEST_TIMED else usual.seconds) / 3600, here)
        for rate, spent, n, due, here in db.rows(_SHARES, id=campaign.id)
    ]
    missing = db.value("SELECT coalesce(sum(missing), 0) FROM coverage WHERE campaign_id = ?", campaign.id)
    return _added_up(usual, shares, is_running * _with_checks(missing, campaign.protocol.settings))


def pay_rates(db: Session, people: Iterable[Member]) -> dict[int | None, float | None]:
    """By person's id, for the newcomers who are already known."""
    known = among("id", [person.person_id for person in people if person.person_id])
    return dict(db.rows(f"SELECT id, pay_rate FROM people WHERE {known}"))


def planned_effort(work: Workload, judgments: int, usual: Pace, rates: Mapping[int | None, float | None]) -> Effort:
    """Of a plan for so many judgments that count, some of which may not have been dealt."""
    shares = [
        _Share(rates.get(person.person_id), 0, usual.hours(sum(len(screen.items) for screen in person.screens)), True)
        for person in work.people
    ]
    screens = (screen for person in work.people for screen in person.screens)
    dealt = sum(len(screen.items) for screen in screens if screen.items and screen.task.purpose == "test")
    return _added_up(usual, shares, _with_checks(max(0, judgments - dealt), work.protocol.settings))


def _with_checks(judgments: int, settings: Settings) -> float:
    return judgments * (1 + settings.damaged_share + settings.repeat_share)


def _added_up(usual: Pace, shares: Sequence[_Share], undealt: float) -> Effort:
    """Work that nobody holds is priced at the mean of the team's rates."""
    hours = usual.hours(undealt)
    found = Effort(usual, sum(one.hours_spent for one in shares), hours + sum(one.hours_left for one in shares))
    rated = [(one.rate, one) for one in shares if one.rate is not None]
    if not rated:
        return found
    going_rate = fmean([rate for rate, one in rated if one.is_available] or [rate for rate, _ in rated])
    due = sum(rate * one.hours_left for rate, one in rated) + going_rate * hours
    return replace(
        found,
        cost_spent=sum(rate * one.hours_spent for rate, one in rated),
        cost_left=due if due or not found.hours_left else None,
        unrated=sum(one.rate is None and one.hours_spent + one.hours_left > 0 for one in shares),
    )
