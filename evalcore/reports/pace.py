"""How long a judgment takes. Every estimate of hours and cost starts here."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from evalcore import text
from evalcore.numbers import counted
from evalcore.protocols.base import AnyProtocol, Item
from evalcore.store.records import Campaign, load_items
from evalcore.store.session import Session, among

FEWEST_TIMED = 20
_EARLIER_ROUNDS = 5
_SAMPLED_TEXTS = 100
# `Protocol.usual_seconds` is for a text of this many words. Starting and sending cost as much as reading a few more.
_USUAL_WORDS, _OVERHEAD_WORDS = 20, 10

# Hours add up, so this is the mean, with the time spent on corrections and on screens that were then skipped.
_TIMED = """
WITH spent AS (
    SELECT assignment_id, sum(seconds) AS seconds, bool_and(abandoned) AS skipped FROM submissions
    WHERE {rounds} AND seconds > 0 GROUP BY assignment_id
)
SELECT a.campaign_id, sum(seconds), sum(len(item_ids)) FILTER (NOT skipped)::BIGINT AS judgments
FROM spent JOIN (FROM assignments WHERE {rounds} AND len(item_ids) > 0) a ON a.id = assignment_id
JOIN evaluators e ON e.id = a.evaluator_id JOIN people p ON p.id = e.person_id
WHERE p.origin NOT IN ('preview', 'model')
GROUP BY a.campaign_id HAVING judgments >= {fewest} ORDER BY a.campaign_id DESC LIMIT {most}
"""


@dataclass(frozen=True)
class Pace:
    seconds: float  # of active time, for one judgment
    basis: Literal["measured", "earlier rounds", "assumed"]
    judgments: int = 0  # how many were timed

    def hours(self, judgments: float) -> float:
        return judgments * self.seconds / 3600

    @property
    def sentence(self) -> str:
        each, timed = counted(max(1, round(self.seconds)), "second"), counted(self.judgments, "judgment")
        return {
            "measured": f"A judgment takes {each}, the mean of {timed} in this round.",
            "earlier rounds": f"A judgment should take {each}, going by {timed} in earlier rounds of this method "
            "and the length of these texts.",
            "assumed": f"A judgment is assumed to take {each}, going by the method and the length of the texts. "
            "No work of this kind has been timed yet.",
        }[self.basis]


def pace(db: Session, campaign: Campaign, visible: Collection[int] | None = None) -> Pace:
    """A round's own pace once it is known, and until then `expected_pace`."""
    for _, seconds, judgments in _timed(db, [campaign.id]):
        return Pace(seconds / judgments, "measured", judgments)
    return expected_pace(db, campaign.protocol, _sample(db, campaign.id), visible)


def expected_pace(
    db: Session, protocol: AnyProtocol, items: Iterable[Item], visible: Collection[int] | None = None
) -> Pace:
    """For texts like these: from the protocol's latest rounds, or else an assumption.

    `visible` limits those rounds to the ids that a caller may know of.
    """
    alike = db.column("SELECT id FROM campaigns WHERE protocol = ?", protocol.name)
    earlier = _timed(db, [id_ for id_ in alike if visible is None or id_ in visible])
    if not earlier:
        return Pace(protocol.usual_seconds * _effort(items) / (_USUAL_WORDS + _OVERHEAD_WORDS), "assumed")
    seconds = sum(seconds for _, seconds, _ in earlier)
    effort = sum(judgments * _effort(_sample(db, id_)) for id_, _, judgments in earlier)
    return Pace(seconds * _effort(items) / effort, "earlier rounds", sum(judgments for _, _, judgments in earlier))


def _timed(db: Session, campaign_ids: list[int]) -> list[tuple[int, float, int]]:
    return db.rows(_TIMED.format(rounds=among("campaign_id", campaign_ids), fewest=FEWEST_TIMED, most=_EARLIER_ROUNDS))


def _sample(db: Session, campaign_id: int) -> Iterable[Item]:
    query = "SELECT id FROM items WHERE campaign_id = ? AND purpose = 'test' ORDER BY hash(id) LIMIT ?"
    return load_items(db, db.column(query, campaign_id, _SAMPLED_TEXTS)).values()


def _effort(items: Iterable[Item]) -> float:
    """The mean length of the texts in words, with the overhead."""
    texts = filter(None, (item.output or next(iter(item.references), item.source) for item in items))
    return fmean([text.word_count(one) for one in texts] or [_USUAL_WORDS]) + _OVERHEAD_WORDS
