"""Scores by any columns, with intervals, and by model with rank and cluster."""

import pandas as pd

from evalcore.errors import InvalidInput
from evalcore.protocols.base import Measure
from evalcore.reports import notes
from evalcore.reports.cells import breakdown
from evalcore.reports.contest import Contest, apart, contests, deciding, gather
from evalcore.reports.sample import Sample, as_penalty, load
from evalcore.reports.scope import ERROR_KEYS, Names, Scope, Where, as_keys, as_list, resolve
from evalcore.reports.verdict import verdict
from evalcore.store.cache import cached
from evalcore.store.database import Store

_RANKED_WITHIN = {"dataset", "language", "campaign"}


@cached
def report(
    store: Store, campaign: Names, by: Names = "model", measure: Names | None = None, where: Where = None,
    *, discards: bool = False,
) -> pd.DataFrame:  # fmt: skip
    """A row for each combination of `by` and each measure: score, low, high, segments, judgments and a note.

    By model, alone or within datasets, languages or campaigns, also rank and cluster. `discards` puts excluded
    judgments back. z-scores are split by language unasked. `attrs["notes"]` holds what a reader should be told,
    and for a single ranking `attrs["verdict"]` what it supports.
    """
    scope, keys = resolve(store, campaign, where, discards), as_keys(by)
    samples = [load(store, scope, one, keys) for one in chosen(scope, measure)]
    ranked = "model" in keys and {*keys} - {"model"} <= _RANKED_WITHIN
    deciders = [decider(store, sample) if ranked else sample for sample in samples]
    for sample in deciders:
        keys = apart(sample, keys)
    tables, remarks = [], []
    for sample, ranked_by in zip(samples, deciders, strict=True):
        table = breakdown(sample, keys).drop(columns=["numerator", "denominator"])
        table.insert(len(keys), "measure", sample.measure.name)
        within = [key for key in keys if key != "model"]
        found = contests(ranked_by, within) if ranked else []
        tables.append(_with_ranks(table, found, within) if ranked else table)
        remarks += notes.on_sample(ranked_by, within if ranked else keys) + notes.on_contests(found, sample.measure)
    table = notes.attach(pd.concat(tables, ignore_index=True), remarks)
    if len(samples) == len(found) == 1:
        table.attrs["verdict"] = verdict(found[0])
    return table


def chosen(scope: Scope, measure: Names | None) -> list[Measure]:
    return [scope.measure(name) for name in as_list(measure)] if measure else [scope.measure(None)]


def decider(store: Store, sample: Sample) -> Sample:
    measure = deciding(sample.scope, sample.measure)
    return sample if measure == sample.measure else load(store, sample.scope, measure)


def _with_ranks(table: pd.DataFrame, found: list[Contest], within: list[str]) -> pd.DataFrame:
    standings = gather(found, Contest.standings, ["model", "rank", "cluster"]).reindex(
        columns=[*within, "model", "rank", "cluster"]
    )
    table = table.merge(standings.astype(dict.fromkeys([*within, "model"], "str")), how="left", on=[*within, "model"])
    table = table.astype({"rank": "Int64", "cluster": "Int64"})
    table["note"] = table.pop("note")
    return table.sort_values([*within, "rank", "cluster"], kind="stable", ignore_index=True)


def describe_measure(
    store: Store, campaign: Names, measure: str | None = None, by: Names = (), where: Where = None
) -> Measure:
    """A measure as such a report gives it, with its label and direction. Narrowed to some errors, it is a penalty."""
    scope = resolve(store, campaign, where)
    found = scope.measure(measure)
    return as_penalty(found) if {*as_keys(by), *scope.where} & {*ERROR_KEYS} else found


@cached
def segment_scores(
    store: Store, campaign: Names, measure: str | None = None, where: Where = None, *, discards: bool = False
) -> pd.DataFrame:
    """Each output's score. A model's score is the sum of its rows' numerators over the sum of their denominators."""
    scope = resolve(store, campaign, where, discards)
    keys = ["dataset", "language", "document", "segment", "model"]
    table = breakdown(load(store, scope, scope.measure(measure)), keys, intervals=False)
    return table[[*keys, "score", "judgments", "numerator", "denominator"]]


@cached
def crosstab(
    store: Store, campaign: Names, rows: Names = "model", across: str = "dataset", measure: Names | None = None,
    where: Where = None, *, discards: bool = False,
) -> pd.DataFrame:  # fmt: skip
    """Scores as papers print them: a column for each value of `across`, which may also be "measure".

    The last column is the unweighted "Average" of a row, or across errors its "Total".
    """
    scope, side = resolve(store, campaign, where, discards), as_keys(rows)
    top = [] if across == "measure" else as_keys(across)
    measures = chosen(scope, measure) if measure or top else scope.protocol.measures()
    if not side or len(top) > 1 or {*top} & {*side}:
        raise InvalidInput("Choose at least one column for the rows, and one other to go across.")
    keys = side + top
    samples = [load(store, scope, one, keys) for one in measures]
    for sample in samples:
        keys = apart(sample, keys)
    parts = (breakdown(sample, keys, intervals=False).assign(measure=sample.measure.name) for sample in samples)
    long, head = pd.concat(parts), top[0] if top else "measure"
    index = [key for key in keys + ["measure"] * (len(measures) > 1) if key != head]
    wide = long.pivot(index=index, columns=head, values="score").reindex(columns=long[head].unique())
    summary = None
    if head in ERROR_KEYS:
        summary = wide.sum(axis=1, min_count=1).rename("Total")
    elif top and not (head == "language" and any(one.standardised for one in measures)):
        summary = wide.mean(axis=1).rename("Average")
    # A dataset may well be called "model" or "Average".
    wide.columns = pd.Index([f"{name} ({head})" if name in (*index, "Total", "Average") else name for name in wide])
    remarks = (remark for sample in samples for remark in notes.on_sample(sample, keys))
    return notes.attach(pd.concat([wide, summary], axis=1).reset_index(), remarks)
