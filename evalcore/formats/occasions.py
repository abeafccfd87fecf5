"""Who judged what, and when: a long file's judgments as columns."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from itertools import islice

import pyarrow as pa

from evalcore.formats.coded import Column, Places

SECONDS, TIME = pa.float64(), pa.timestamp("us")


@dataclass
class Occasions:
    """A row for each judgment. What it showed and what was answered are each the place of an example."""

    rows: Places  # in the file, or 0
    shown: Places
    answered: Places
    evaluators: Column
    seconds: pa.Array
    submitted_at: pa.Array
    origins: Column
    shared: Column  # equal in the copies of one judgment, which counts for several models

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, places: Places) -> "Occasions":
        return Occasions(*(getattr(self, field.name).take(places) for field in fields(self)))


def packed(values: Iterable[object], type: pa.DataType) -> pa.Array:
    """Without holding them all as Python's objects."""
    rest = iter(values)
    batches = iter(lambda: list(islice(rest, 10_000)), [])
    return pa.chunked_array((pa.array(batch, type) for batch in batches), type).combine_chunks()
