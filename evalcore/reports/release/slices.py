"""A round cut by some keys, with the candidate's gain on each slice."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from evalcore.errors import InvalidInput
from evalcore.protocols.base import Measure
from evalcore.reports import covariates
from evalcore.reports.keys import ERROR_KEYS
from evalcore.reports.loading import load
from evalcore.reports.release.change import Change, change
from evalcore.reports.release.margins import serious_fault
from evalcore.reports.release.plan import planned
from evalcore.reports.sample import Sample
from evalcore.reports.scope import Scope
from evalcore.store.cache import cached
from evalcore.store.database import Store

MOST_SLICES = 300


@cached
def gains(store: Store, scope: Scope, measure: Measure, pair: tuple[str, str], by: Sequence[str]) -> pd.DataFrame:
    """The keys, then the fields of `Change`. A slice is there as soon as it is planned, so that none goes unnoticed."""
    by_error = [key for key in by if key in ERROR_KEYS]
    others, texts = [key for key in by if key not in by_error], scope.text_keys(by)
    sample, plan = load(store, scope, measure, by), planned(store, scope, pair, by)
    fault = serious_fault(load(store, replace(scope, filters=()), measure))
    metrics = covariates.for_results(store, scope, texts)
    cuts, kinds = _cuts(sample, plan, pair, others), _kinds(sample, pair, by_error)
    if (count := len(cuts) * len(kinds)) > MOST_SLICES:
        raise InvalidInput(f"That makes {count:,} slices, and at most {MOST_SLICES} can be compared. Filter first.")

    def rows() -> Iterator[dict[str, object]]:
        for kind in kinds:
            filters = scope.where | {key: (value,) for key, value in kind.items()}
            narrowed = load(store, replace(scope, filters=tuple(filters.items())), measure, by) if kind else sample
            for cut in cuts:
                own = replace(narrowed, judgments=_rows(narrowed.judgments, cut), group=cut)
                part = _rows(plan, {key: cut[key] for key in texts})
                if others != texts:  # some people's work stands for the datasets that they worked on
                    part = part[part["dataset"].isin(own.judgments["dataset"][~own.carried].unique())]
                yield cut | kind | change(own, part, pair, fault, metrics)._asdict()

    return pd.DataFrame(rows(), columns=[*by, *Change._fields])


def _rows(table: pd.DataFrame, values: dict[str, str]) -> pd.DataFrame:
    for key, value in values.items():
        table = table[table[key] == value]
    return table


def _cuts(sample: Sample, plan: pd.DataFrame, pair: tuple[str, str], keys: list[str]) -> list[dict[str, str]]:
    """The plan knows the slices of the texts. Those of the people are known only from their work on changed texts."""
    if sample.scope.text_keys(keys) == keys:
        return _combinations(plan[~plan["discarded"]], keys)
    judgments, changed = sample.judgments, plan["segment_id"][~plan["same"]]
    return _combinations(judgments[judgments["segment_id"].isin(changed) & judgments["model"].isin(pair)], keys)


def _kinds(sample: Sample, pair: tuple[str, str], keys: list[str]) -> list[dict[str, str]]:
    """The kinds of error that either model has."""
    if not keys or sample.errors is None:
        return [{}]
    own = sample.judgments.index[sample.judgments["model"].isin(pair)]
    return _combinations(sample.errors[sample.errors["answer_id"].isin(own)], keys)


def _combinations(table: pd.DataFrame, keys: list[str]) -> list[dict[str, str]]:
    if not keys:
        return [{}]
    found = table[keys].drop_duplicates().astype(str).sort_values(keys)
    return [dict(zip(keys, values, strict=True)) for values in found.itertuples(index=False)]
