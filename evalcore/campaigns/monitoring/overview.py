"""Where each open round stands: progress, hours and cost, what to see to, and the verdict so far."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime

import pandas as pd

from evalcore.campaigns.assignment.ledger import has_plan
from evalcore.campaigns.changes.effects import wanting
from evalcore.campaigns.monitoring import concerns, deadlines
from evalcore.campaigns.monitoring.concerns import Concern
from evalcore.campaigns.monitoring.effort import Effort, effort
from evalcore.campaigns.monitoring.progress import progress
from evalcore.campaigns.monitoring.shortfall import shortfall
from evalcore.campaigns.monitoring.verdicts import Verdict, verdict
from evalcore.store.cache import cached_by_round, lingering
from evalcore.store.database import Store
from evalcore.store.operation import current_caller
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session, now

# While judgments stream in, a live page recomputes this often. Verdicts and checks cost far more than counts.
_COUNT_SECONDS, _VERDICT_SECONDS = 6, 30


@dataclass(frozen=True)
class Round:
    """`done` and `total` are the judgments that count. Times are UTC."""

    campaign: str
    method: str
    state: str
    imported: bool
    done: int
    total: int
    deadline: date | None
    last_activity: datetime | None
    expected_finish: datetime | None
    effort: Effort
    concerns: tuple[Concern, ...]
    verdict: Verdict = field(default_factory=Verdict)


def overview(store: Store, campaign: str | None = None) -> list[Round]:
    """Every open or paused round, the nearest deadline first and then the newest; or just this one, in any state.

    Only managers are told costs.
    """
    caller = current_caller.get()
    with store.read() as db:
        running = "FROM campaigns WHERE state IN ('open', 'paused') ORDER BY deadline NULLS LAST, id DESC"
        named = (
            db.rows(f"SELECT id, name {running}") if campaign is None else [(load_campaign(db, campaign).id, campaign)]
        )
    visible = None if caller.campaign_ids is None else sorted(caller.campaign_ids)
    names = [name for id_, name in named if visible is None or id_ in visible]
    minute = now().replace(second=0, microsecond=0)  # since people stall while nothing is written
    with lingering(_COUNT_SECONDS):
        rounds = [_counted(store, name, visible, minute) for name in names]
    with lingering(_VERDICT_SECONDS):
        findings = [_findings(store, name) for name in names]
    rounds = [
        replace(one, concerns=_together(one.concerns, waiting), verdict=found)
        for one, (waiting, found) in zip(rounds, findings, strict=True)
    ]
    is_manager = caller.role in ("owner", "manager")
    return rounds if is_manager else [replace(one, effort=one.effort.without_pay()) for one in rounds]


def _together(of_the_work: tuple[Concern, ...], waiting: tuple[Concern, ...]) -> tuple[Concern, ...]:
    """A goal that is settled says all that "the judgments are in" would."""
    return (*(one for one in of_the_work if all(one.kind != other.kind for other in waiting)), *waiting)


@cached_by_round
def _counted(store: Store, campaign: str, visible: list[int] | None, minute: datetime) -> Round:
    with store.read() as db:
        found = load_campaign(db, campaign)
    counts = progress(store, found.name)
    done, total = int(counts["done"].sum()), int(counts["total"].sum())
    last, finish = (None if pd.isna(at := counts[key].max()) else at for key in ("last_activity", "expected_finish"))
    with store.read() as db:
        deadline = db.value("SELECT deadline FROM campaigns WHERE id = ?", found.id)
        about = found.name, found.protocol.label, found.state, not has_plan(db, found)
        one = Round(*about, done, total, deadline, last, finish, effort(db, found, visible), ())
        stalls = _stalls(db, found, one)
        one = replace(one, expected_finish=None) if stalls else one  # a past pace says nothing of work that has stopped
        return replace(one, concerns=(*_of_the_work(db, found, one), *stalls))


def _of_the_work(db: Session, campaign: Campaign, one: Round) -> Iterator[Concern]:
    if one.state not in ("open", "paused"):
        return
    if one.done >= one.total:
        yield Concern("complete", "All the planned judgments are in.")
        return
    moment, finish = now(), one.expected_finish
    if late := one.deadline and deadlines.lateness(
        one.deadline, campaign.created_at, moment, finish, one.done, one.total
    ):
        yield Concern("late", late)
    if sentence := wanting(shortfall(db, campaign)):
        yield Concern("unstaffed", sentence)


def _stalls(db: Session, campaign: Campaign, one: Round) -> list[Concern]:
    if one.state != "open" or one.done >= one.total:
        return []
    return list(concerns.idleness(db, campaign, now(), deadlines.end_of(one.deadline) if one.deadline else None))


@cached_by_round
def _findings(store: Store, campaign: str) -> tuple[tuple[Concern, ...], Verdict]:
    with store.read() as db:
        found = load_campaign(db, campaign)
    return tuple(concerns.to_review(store, found)), verdict(store, campaign)


def as_table(rounds: list[Round]) -> pd.DataFrame:
    """A row for each round, for a spreadsheet or a script."""
    own = ["campaign", "state", "done", "total", "deadline", "expected_finish"]
    figures = ["hours_spent", "hours_left", "cost_spent", "cost_left"]
    rows = [
        [
            *(getattr(one, name) for name in own),
            *(getattr(one.effort, name) for name in figures),
            [name for concern in one.concerns if concern.kind == "stalled" for name in concern.evaluators],
            [concern.sentence for concern in one.concerns],
            one.verdict.outcome,
            one.verdict.text,
        ]
        for one in rounds
    ]
    return pd.DataFrame(rows, columns=[*own, *figures, "stalled", "concerns", "outcome", "verdict"])
