"""What the writers of judgments are given."""

from datetime import datetime
from typing import NamedTuple

from evalcore.protocols.base import Item, Json


class Record(NamedTuple):
    """One evaluator's latest answer for one item."""

    assignment: int
    dataset: str
    document: str | None
    segment: str | None
    segment_id: int | None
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
