"""Scores by any columns, with intervals; and by model, with the ranking."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from evalcore.protocols.base import Measure
from evalcore.reports import notes
from evalcore.reports.cells import breakdown
from evalcore.reports.estimators import Comparison, compare, ranked_by
from evalcore.reports.loading import load
from evalcore.reports.query import Query
from evalcore.reports.result import Result, once
from evalcore.reports.sample import Sample
from evalcore.reports.scope import resolve
from evalcore.reports.verdict import verdict
from evalcore.stats.sums import Floats
from evalcore.store.database import Store

NOT_RANKED = "not ranked: judged by other people"
ADJUSTED = ["adjusted", "adjusted_low", "adjusted_high"]
_OUTPUT = ["dataset", "language", "document", "segment", "model"]


def report(store: Store, query: Query) -> Result:
    scope = resolve(store, query)
    keys, measures = scope.check(query.by), scope.measures(query.measures)
    within = scope.text_keys(keys)
    ranked = {*keys} - {*within} == {"model"} and not {*within} & {"document", "segment"}
    samples = [load(store, scope, measure, keys) for measure in measures]
    for sample in samples + [load(store, scope, ranked_by(scope, measure)) for measure in measures if ranked]:
        keys = sample.apart(keys)
    within, tables, remarks, methods, headline = scope.text_keys(keys), [], [], [], ""
    for measure, sample in zip(measures, samples, strict=True):
        table, method = _scores(sample.largest(query.by[-1], query.largest, keys) if query.largest else sample, keys)
        remarks += notes.on_sample(sample, within if ranked else keys)
        if ranked:
            comparison = compare(store, scope, measure, within, query.adjusted)
            table = _with_standings(table, comparison, within, measure).drop(columns="wins")
            remarks += [*notes.on_sample(comparison.sample), *comparison.remarks()]
            headline = verdict(comparison) if len(samples) == len(comparison.parts) == 1 else ""
        tables.append(table)
        methods.append(method)
    table = pd.concat(tables, ignore_index=True)
    table["note"] = table.pop("note")
    return Result(table, samples[0].measure, headline, once(remarks), " ".join(once(methods)), tuple(keys))


def ranking(store: Store, query: Query) -> Result:
    """The same rows as a report by model, in the measure that decides, with each model's wins."""
    scope = resolve(store, query)
    measure = ranked_by(scope, scope.measure(query.measure))
    comparison = compare(store, scope, measure, [], query.adjusted)
    sample, keys = comparison.sample, [*comparison.keys, "model"]
    table, method = _scores(sample, keys)
    table = _with_standings(table, comparison, comparison.keys, measure)
    if query.adjusted and len(table):
        names = {"score": "raw_score"} | dict(zip(ADJUSTED, ("score", "low", "high"), strict=True))
        table = table.drop(columns=["low", "high"]).rename(columns=names)
        table = table[list(dict.fromkeys([*keys, "measure", "score", "low", "high", *table.columns]))]
    remarks = once([*notes.on_sample(sample), *comparison.remarks()])
    return Result(table, sample.measure, verdict(comparison), remarks, method, tuple(keys))


def _scores(sample: Sample, keys: list[str]) -> tuple[pd.DataFrame, str]:
    table, method = breakdown(sample, keys)
    table.insert(len(keys), "measure", sample.measure.name)
    return table.drop(columns=["numerator", "denominator"]), method


def _with_standings(table: pd.DataFrame, comparison: Comparison, within: list[str], shown: Measure) -> pd.DataFrame:
    """In the order of rank. This runs at every refresh, and arrays take a fraction of the time of a merge."""
    keys = [table[key].tolist() for key in (*within, "model")]
    row_of = {key: row for row, key in enumerate(zip(*keys, strict=True))}
    # A model that the table lacks goes to a spare last row.
    found: dict[str, Floats] = defaultdict(lambda: np.full(len(table) + 1, np.nan))
    for part in comparison.parts:
        group = [str(part.sample.group[key]) for key in within]
        rows = np.array([row_of.get((*group, part.models[index]), -1) for index in part.order])
        found["position"][rows] = np.arange(len(rows))
        for name, places in part.standings().items():
            found[name][rows[: len(places)]] = places
        if part.adjusted and comparison.sample.measure.name == shown.name:
            for name, scores in zip(ADJUSTED, part.adjusted, strict=True):
                found[name][rows] = scores[part.order]
    position = found["position"][:-1]
    order = np.lexsort([position, *(np.array(values, str) for values in reversed(keys[:-1]))])
    columns: dict[object, Any] = {name: column.array.take(order) for name, column in table.items()}
    note = columns.pop("note")
    note[(np.isnan(found["rank"][:-1]) & ~np.isnan(position))[order]] = NOT_RANKED
    columns |= {name: found[name][order] for name in ADJUSTED if name in found}
    columns |= {name: pd.array(found[name][order].tolist(), "Int64") for name in ("rank", "cluster", "wins")}
    return pd.DataFrame(columns | {"note": note}, copy=False)


def segment_scores(store: Store, query: Query) -> Result:
    scope = resolve(store, query)
    sample = load(store, scope, scope.measure(query.measure))
    table = breakdown(sample, _OUTPUT, intervals=False).table
    return Result(table[[*_OUTPUT, "score", "judgments", "numerator", "denominator"]], sample.measure, keys=(*_OUTPUT,))
