"""What is asked of the results. The same value is the key of the cache and the view in a page's URL."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from evalcore.text import fold

Names = str | Sequence[str]
Where = Mapping[str, Names] | None


@dataclass(frozen=True)
class Query:
    """Names are as the caller typed them. `scope.resolve` checks them against the data."""

    campaigns: tuple[str, ...]
    measures: tuple[str, ...] = ()  # none stands for the protocol's first
    where: tuple[tuple[str, tuple[str, ...]], ...] = ()
    discards: bool = False  # put excluded judgments back
    originals: bool = False  # count the evaluators' own answers, also where they were adjudicated
    adjusted: bool = False  # take harshness out even where every model met the same evaluators
    # What only some tables read.
    by: tuple[str, ...] = ()
    across: str = "dataset"
    margin: float = 0
    weights: tuple[tuple[str, float], ...] = ()
    pair: tuple[str, ...] = ()
    most: int = 10
    largest: int = 0  # if set, only so many values of the last of `by`: those with the most judgments

    @classmethod
    def of(cls, campaign: Names, measure: Names | None = None, where: Where = None, **options: Any) -> Self:
        """From the loose arguments of the Python API."""
        measures = () if measure is None or measure == "" else as_names(measure)
        return cls(as_names(campaign), measures, **options).narrowed(where or {})

    @property
    def measure(self) -> str | None:
        return self.measures[0] if self.measures else None

    def grouped(self, by: Names) -> Self:
        return replace(self, by=as_keys(by))

    def narrowed(self, where: Mapping[str, Names]) -> Self:
        """With these filters in place of any on the same keys."""
        filters = dict(self.where) | {as_key(key): as_names(values) for key, values in where.items()}
        return replace(self, where=tuple((key, values) for key, values in filters.items() if values))

    def url_parameters(self) -> dict[str, Sequence[str]]:
        """The parameters that the pages of results share."""
        shared = {"campaign": self.campaigns[:1], "with": self.campaigns[1:], "measure": self.measures[:1]}
        switches = {name: ["yes"] * getattr(self, name) for name in ("discards", "originals", "adjusted")}
        return {name: values for name, values in (shared | switches | dict(self.where)).items() if values}


def as_names(names: Names) -> tuple[str, ...]:
    several = isinstance(names, Iterable) and not isinstance(names, str)
    return tuple(dict.fromkeys(map(str, names))) if several else (str(names),)


def as_key(name: str) -> str:
    return fold(name).replace(" ", "_").replace("-", "_").replace(",", "_")


def as_keys(names: Names) -> tuple[str, ...]:
    """From a list, or from `"model, error type"` as people type it."""
    return tuple(dict.fromkeys(as_key(part) for name in as_names(names) for part in name.split(",") if part.strip()))
