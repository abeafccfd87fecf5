"""Scores as papers print them, with one column's values across the top."""

import pandas as pd

from evalcore.errors import InvalidInput
from evalcore.reports import notes
from evalcore.reports.cells import breakdown
from evalcore.reports.keys import ERROR_KEYS
from evalcore.reports.loading import load
from evalcore.reports.query import Query, as_keys
from evalcore.reports.result import Result, once
from evalcore.reports.scope import resolve
from evalcore.store.database import Store


def crosstab(store: Store, query: Query) -> Result:
    scope = resolve(store, query)
    side, top = scope.check(query.by), [] if query.across == "measure" else scope.check(as_keys(query.across))
    measures = scope.measures(query.measures) if query.measures or top else scope.protocol.measures()
    if not side or len(top) > 1 or {*top} & {*side}:
        raise InvalidInput("Choose at least one column for the rows, and one other to go across.")
    keys = side + top
    samples = [load(store, scope, one, keys) for one in measures]
    for sample in samples:
        keys = sample.apart(keys)
    parts = (breakdown(sample, keys, intervals=False).table.assign(measure=sample.measure.name) for sample in samples)
    long, head = pd.concat(parts), top[0] if top else "measure"
    index = [key for key in keys + ["measure"] * (len(measures) > 1) if key != head]
    wide = long.pivot(index=index, columns=head, values="score").reindex(columns=long[head].unique())
    remarks, summary = [remark for sample in samples for remark in notes.on_sample(sample, keys)], None
    if head in ERROR_KEYS:
        summary = wide.sum(axis=1, min_count=1).rename("Total")
    elif top and not (head == "language" and any(one.standardised for one in measures)):
        # A model that skipped the hard dataset would otherwise have the best average.
        summary = wide.mean(axis=1, skipna=False).rename("Average")
        if summary.isna().any():
            remarks.append(
                f"A row that lacks a {head.replace('_', ' ')} has no average, as it would not be comparable."
            )
    # A dataset may well be called "model" or "Average".
    wide.columns = pd.Index([f"{name} ({head})" if name in (*index, "Total", "Average") else name for name in wide])
    table = pd.concat([wide, summary], axis=1).reset_index()
    return Result(table, samples[0].measure, notes=once(remarks), keys=tuple(index))
