"""Has a share of the segments judged by a second person, so that agreement can be measured at little cost.

A chosen segment is judged twice for all its models, so that they are still compared on equal terms.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from math import ceil
from typing import NamedTuple

from evalcore.campaigns.assignment.workload import Task
from evalcore.campaigns.design.samples import seeded
from evalcore.protocols.settings import Settings
from evalcore.store.records import Campaign
from evalcore.store.session import Session, among


class _Candidate(NamedTuple):
    segment_id: int
    dataset_id: int
    name: str
    precedence: int = 0  # the highest are chosen first


def applies(settings: Settings) -> bool:
    """With two evaluators per item or more, everything is judged twice already."""
    return bool(settings.double_share) and settings.judgments_per_item == 1


def _chosen(settings: Settings, candidates: Iterable[_Candidate]) -> set[int]:
    """The share of each dataset, rounded up."""
    by_dataset = defaultdict(list)
    for candidate in candidates:
        by_dataset[candidate.dataset_id].append(candidate)
    chosen: set[int] = set()
    for own in by_dataset.values():
        own.sort(key=lambda one: (-one.precedence, seeded(settings, "twice", one.name).random()))
        chosen.update(one.segment_id for one in own[: ceil(round(settings.double_share * len(own), 9))])
    return chosen


def plan_twice(settings: Settings, tasks: Sequence[Task]) -> None:
    """Before the launch."""
    if applies(settings):
        segments = {task.segment.id: task.segment for task in tasks if task.segment}.values()
        chosen = _chosen(settings, (_Candidate(one.id, one.dataset_id, one.name) for one in segments))
        for task in tasks:
            task.wanted = 1 + (task.items[0].segment_id in chosen)


def keep_twice(db: Session, campaign: Campaign, touched: Collection[int] | None) -> None:
    """Restore the share after a change to these segments (to any, if None), and waste no work that is under way."""
    if not applies(campaign.protocol.settings):
        return
    rows = db.rows(
        """SELECT s.id, s.dataset_id, s.name, 2 * (max(done) > 1)::INTEGER + (max(total) > 1)::INTEGER,
                  min(wanted), max(wanted)
           FROM coverage c JOIN segments s ON s.id = c.segment_id WHERE campaign_id = ?
           GROUP BY s.id, s.dataset_id, s.name""",
        campaign.id,
    )
    free = {row[0] for row in rows} if touched is None else set(touched)
    # Nobody is about to deal the other segments, so they stay as they are.
    pinned = {1: -1, 2: 4}
    candidates = (
        _Candidate(id_, dataset, name, begun if id_ in free else pinned.get(high, 4))
        for id_, dataset, name, begun, _, high in rows
    )
    chosen = _chosen(campaign.protocol.settings, candidates)
    for wanted in (1, 2):
        ids = [id_ for id_, *_, low, high in rows if id_ in free and not low == high == wanted]
        if ids := [id_ for id_ in ids if 1 + (id_ in chosen) == wanted]:
            tasks = f"SELECT task_id FROM coverage WHERE campaign_id = $1 AND {among('segment_id', ids)}"
            db.run(f"UPDATE tasks SET wanted = $2 WHERE campaign_id = $1 AND id IN ({tasks})", campaign.id, wanted)
