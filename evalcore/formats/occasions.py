"""Who judged what, and when: a long file's judgments as columns."""

from dataclasses import dataclass, fields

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
