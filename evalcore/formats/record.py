"""What the writers of judgments are given."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from evalcore.protocols.base import Item, Json

_ROUND_STATUSES = ("adaptive", "unfinished")  # the stricter first


def strictest(statuses: Iterable[object]) -> str | None:
    found = list(statuses)
    return next((status for status in _ROUND_STATUSES if status in found), None)


class Scoring(NamedTuple):
    """What an export says of its campaign, so that an import of it is scored and tested alike."""

    preset: str
    settings: Json  # those that differ from the preset's
    round_status: str | None


class Record(NamedTuple):
    """One evaluator's latest answer for one item."""

    assignment: int
    dataset: str
    document: str | None
    segment: str | None
    number: int | None  # among all the segments of the campaign's datasets, so the same in an earlier export
    place: int | None  # within its document, from 1
    item_id: int
    model: str | None
    evaluator: str
    purpose: str
    control: str | None
    origin: str
    seconds: float | None
    submitted_at: datetime | None
    answer: Json
    item: Item
