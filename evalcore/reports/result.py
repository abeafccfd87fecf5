"""The answer to a query. Pages, commands, downloads and the HTML report all show this one value."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from evalcore.numbers import decimals
from evalcore.protocols.base import Measure

# The headers of screens and printed tables, where a column's own name would not do.
LABELS = {
    "low": "95% CI low", "high": "95% CI high", "cluster": "Significance cluster", "p": "p-value",
    "p_holm": "p-value, Holm-adjusted", "adjusted": "Adjusted score", "adjusted_low": "Adjusted, CI low",
    "adjusted_high": "Adjusted, CI high", "other": "Other model", "better": "Shown to be better",
}  # fmt: skip
_OWN_DECIMALS = {"p": 4, "p_holm": 4, "more_hours": 1, "contribution": 3}


@dataclass(frozen=True)
class Result:
    """Results are shared between viewers, so never change `table` in place."""

    table: pd.DataFrame
    measure: Measure  # as the table gives it, which for errors is a penalty
    verdict: str = ""  # what the data supports, in plain words
    notes: tuple[str, ...] = ()  # what a reader must bear in mind
    method: str = ""  # what the intervals and tests allow for
    keys: tuple[str, ...] = ()  # the columns that tell the rows apart

    @property
    def places(self) -> int:
        """The decimals with which every screen and printed table gives these scores."""
        main = [name for name in ("score", "difference") if name in self.table and name not in self.keys][:1]
        figures = self.table[main] if main else self.table.select_dtypes(float)
        return decimals([figures.abs().max().max()])

    @property
    def decimals(self) -> dict[str, int]:
        """By column."""
        return dict.fromkeys(map(str, self.table.columns), self.places) | _OWN_DECIMALS

    def frame(self) -> pd.DataFrame:
        """As the Python API returns it, with the sentences in `attrs`."""
        table = self.table.copy(deep=False)
        sentences = {name: text for name, text in (("verdict", self.verdict), ("method", self.method)) if text}
        table.attrs = sentences | {"notes": list(self.notes)}
        return table


def once(sentences: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, sentences)))
