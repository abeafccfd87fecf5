"""The release view as the Python API gives it. Models that are left out are the round's own, where it has them."""

from dataclasses import replace

import pandas as pd

from evalcore.reports.query import Names, Query, Where
from evalcore.reports.release import segments
from evalcore.reports.release.gate import release, standing_keys
from evalcore.reports.scope import pooled
from evalcore.store.database import Store


def _query(campaign: str, candidate: str | None, baseline: str | None, measure: str | None, where: Where) -> Query:
    return Query.of(campaign, measure, where, pair=(candidate or "", baseline or ""))


def gate(
    store: Store, campaign: str, candidate: str | None = None, baseline: str | None = None,
    *, margin: float | None = None, by: Names | None = None, measure: str | None = None, where: Where = None,
    originals: bool = False,
) -> pd.DataFrame:  # fmt: skip
    """Whether the candidate may replace the baseline: `attrs["outcome"]` is "pass", "fail" or "undecided".

    The first row is the whole, and the others are the slices of `by`, which must all pass. `change` is the candidate's
    score less the baseline's. `margin` and `by` are the campaign's `margin` and `gate_by` unless given.
    """
    query = replace(_query(campaign, candidate, baseline, measure, where), originals=originals)
    found = release(store, query.grouped(standing_keys(pooled(store, query.campaigns)) if by is None else by), margin)
    table = found.frame()
    names = ("outcome", "candidate", "baseline", "margin", "summary")
    table.attrs |= {name: getattr(found, name) for name in names} | {"measure": found.measure.name}
    return table


def changed_segments(
    store: Store, campaign: str, candidate: str | None = None, baseline: str | None = None,
    *, measure: str | None = None, where: Where = None,
) -> pd.DataFrame:  # fmt: skip
    """Each changed text that has been judged for both models, with scores, texts and errors, the worst first."""
    return segments.changed_segments(store, _query(campaign, candidate, baseline, measure, where)).frame()


def changed_errors(
    store: Store, campaign: str, candidate: str | None = None, baseline: str | None = None,
    *, measure: str | None = None, where: Where = None,
) -> pd.DataFrame:  # fmt: skip
    """For each type of error, how many changed texts have it only now (`new`), no longer (`fixed`) or `in_both`."""
    return segments.changed_errors(store, _query(campaign, candidate, baseline, measure, where)).frame()
