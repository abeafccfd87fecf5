"""What a manager should see to in a round."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from evalcore.campaigns.design.rehearsal import key_progress
from evalcore.campaigns.outcomes import outcomes
from evalcore.campaigns.review import queues
from evalcore.campaigns.review.adjudication.queue import adjudication_queue
from evalcore.campaigns.review.quality.qualification import candidates
from evalcore.campaigns.review.quality.summary import quality_summary
from evalcore.numbers import counted
from evalcore.reports import goals
from evalcore.store.adjudications import decidable
from evalcore.store.database import Store
from evalcore.store.records import Campaign
from evalcore.store.session import Session

Kind = Literal["late", "stalled", "idle", "unstaffed", "complete", "quality", "qualification", "disagreements", "gaps"]

# Close to a deadline, the wait is no longer than the time that is left.
LONGEST_IDLE, SHORTEST_IDLE = timedelta(days=2), timedelta(hours=4)
_MOST_NAMED = 5

# Ids rise with time, so the last change before someone's oldest open screen says when they were given it.
_IDLE_SINCE = """
WITH due AS (
    SELECT evaluator_id, min(id) AS oldest FROM holdings WHERE campaign_id = $id AND state = 'open' GROUP BY ALL
), sent AS (
    SELECT evaluator_id, max(submitted_at) AS seen FROM submissions WHERE campaign_id = $id GROUP BY ALL
)
SELECT e.id, e.name, seen IS NOT NULL,
       greatest(seen, p.created_at, $launched,
                (SELECT max(made_at) FROM changes c WHERE c.campaign_id = $id AND c.id < oldest))
FROM evaluators e JOIN people p ON p.id = e.person_id
LEFT JOIN due ON due.evaluator_id = e.id LEFT JOIN sent ON sent.evaluator_id = e.id
WHERE e.campaign_id = $id AND p.origin NOT IN ('preview', 'model') ORDER BY e.id
"""


@dataclass(frozen=True)
class Concern:
    kind: Kind
    sentence: str
    evaluators: tuple[str, ...] = ()


def idleness(db: Session, campaign: Campaign, moment: datetime, end: datetime | None) -> Iterator[Concern]:
    """Who has work to do and has sent none for a while. A crowd's drop-outs are replaced, so only its total counts."""
    limit = max(SHORTEST_IDLE, min(LONGEST_IDLE, end - moment)) if end else LONGEST_IDLE
    stands, rows = outcomes(db, campaign), db.rows(_IDLE_SINCE, id=campaign.id, launched=campaign.created_at)
    stalled = [
        (name, begun, moment - since)
        for id_, name, begun, since in rows
        if stands[id_].state == "working" and not stands[id_].crowd and moment - since >= limit
    ]
    for has_begun in (True, False):
        if waits := {name: wait for name, begun, wait in stalled if begun == has_begun}:
            *others, last = [*waits][:_MOST_NAMED] + [counted(len(waits) - _MOST_NAMED, "other")] * (
                len(waits) > _MOST_NAMED
            )
            who, wait = " and ".join(filter(None, [", ".join(others), last])), _spoken(min(waits.values()))
            silent = f"Nothing has come from {who} for {wait}."
            unbegun = f"The work of {who} has not been started after {wait}."
            yield Concern("stalled", silent if has_begun else unbegun, tuple(waits))
    quiet = moment - max([campaign.created_at, *(since for *_, since in rows)])
    # In a pool, those who stop lose their work, and so nobody may be left to name.
    if campaign.protocol.settings.assignment != "fixed" and not stalled and quiet >= limit:
        yield Concern("idle", f"Nobody has sent a judgment for {_spoken(quiet)}.")


def _spoken(wait: timedelta) -> str:
    return counted(wait.days, "day") if wait.days >= 2 else counted(wait // timedelta(hours=1), "hour")


def to_review(store: Store, campaign: Campaign) -> Iterator[Concern]:
    """What waits for a decision."""
    name, settings = campaign.name, campaign.protocol.settings
    if settings.is_adaptive and campaign.state == "open" and (goal := goals.standing(store, name)).settled:
        yield Concern("complete", goal.sentence)
    if settings.qualification:
        yield from _qualification(store, name)
    if (checked := quality_summary(store, name)).state == "warning":
        yield Concern("quality", checked.sentence)
    # Without a threshold, two evaluators differ on nearly everything, and nobody has asked to review that.
    is_reviewed = settings.disagreement is not None and decidable(campaign.protocol)
    if is_reviewed and (count := adjudication_queue(store, name, most=1).attrs["outputs"]):
        yield Concern("disagreements", f"Evaluators disagree widely on {counted(count, 'output')}.")
    if campaign.protocol.review == "synonyms" and (count := queues.gap_answers(store, name)["accepted"].isna().sum()):
        yield Concern("gaps", f"{counted(count, 'wrong answer')} may be worth accepting as synonyms or misspellings.")


def _qualification(store: Store, campaign: str) -> Iterator[Concern]:
    answered, screens = key_progress(store, campaign)
    if answered < screens:
        yield Concern("qualification", "Candidates cannot start until the answer key is complete.")
    elif names := tuple(
        candidates(store, campaign).query("status == 'candidate' and answered == screens")["evaluator"]
    ):
        has, waits = ("has", "is") if len(names) == 1 else ("have", "are")
        sentence = f"{counted(len(names), 'candidate')} {has} finished the test and {waits} waiting for a decision."
        yield Concern("qualification", sentence, names)
