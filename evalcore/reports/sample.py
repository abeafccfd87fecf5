"""The judgments behind a report, in memory. A measure becomes a plain ratio here, which every result then uses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from evalcore.errors import InvalidInput
from evalcore.protocols.base import Measure
from evalcore.reports.scope import ERROR_KEYS, Scope, in_group
from evalcore.stats.sums import Floats, Integers
from evalcore.store.cache import cached
from evalcore.store.database import Store
from evalcore.store.session import Session


@dataclass(frozen=True)
class Sample:
    """Any set of judgments scores `sum(weight * numerator) / sum(weight * denominator)`.

    `judgments` has a row a judgment, indexed by its id: a categorical column for each key, `place` (a number for the
    segment), `unit` (one for what is resampled), `numerator`, `denominator`, `seconds` and `origin`.
    `errors` has `answer_id`, `error_type`, `severity` and each error's share of that judgment's `numerator`.
    """

    scope: Scope
    measure: Measure
    judgments: pd.DataFrame
    errors: pd.DataFrame | None = None
    unvaried: Sequence[str] = ()  # evaluators who are left out because they have no z-scores
    group: dict[str, Any] = field(default_factory=dict)  # which part of a `split` this is

    def codes(self, key: str) -> Integers:
        column = self.judgments[key]
        return np.asarray(column.cat.codes if column.dtype == "category" else column, dtype=np.int64)

    def values(self, column: str) -> Floats:
        return self.judgments[column].to_numpy(np.float64)

    def weights(self, cell: Integers | int = 0) -> Floats:
        """What averages the judgments that an output has within a cell."""
        if not self.measure.average_evaluators:
            return np.ones(len(self.judgments))
        output = combine(self.codes("place"), self.codes("model"), cell)
        return 1 / np.bincount(output)[output]

    def split(self, keys: Sequence[str]) -> Iterator["Sample"]:
        groups = self.judgments.groupby(list(keys), observed=True) if keys else [((), self.judgments)]
        for values, judgments in groups:
            yield replace(self, judgments=judgments, group=dict(zip(keys, values, strict=True)))


def combine(first: Integers, *others: Integers | int) -> Integers:
    """One code from 0 for each combination of codes that occurs, in their sorted order."""
    for other in others:
        first = first * (np.max(other, initial=0) + 1) + other
    return pd.factorize(first, sort=True)[0]


def examples(codes: Integers) -> Integers:
    """A row for each code."""
    rows = np.empty(codes.max(initial=-1) + 1, np.int64)
    rows[codes] = np.arange(len(codes))
    return rows


def members(codes: Integers, count: int) -> list[Integers]:
    """The rows of each code from 0 to `count` - 1."""
    order = np.argsort(codes, kind="stable")
    return list(np.split(order, np.searchsorted(codes[order], np.arange(count + 1)))[1:-1])


def load(store: Store, scope: Scope, measure: Measure, by: Sequence[str] = (), *, errors: bool = False) -> Sample:
    """Filtered. Where errors are narrowed or broken down, the measure is the penalty that they add up to."""
    if {*by, *scope.where} & {*ERROR_KEYS}:
        measure = as_penalty(measure)
    narrowed = bool(measure.error_group or {*scope.where} & {*ERROR_KEYS})
    errors = errors or narrowed or bool({*by} & {*ERROR_KEYS})
    judgments, marked = _fetch(store, replace(scope, where={}), measure.parts, measure.standardised, errors)
    for key in scope.where.keys() - ERROR_KEYS:
        judgments = judgments[judgments[key].isin(scope.where[key])]
    unvaried: list[str] = []
    if measure.standardised:
        missing = judgments["numerator"].isna()
        unvaried, judgments = sorted(set(judgments["evaluator"][missing])), judgments[~missing]
    numerator = judgments["numerator"]
    if marked is not None:
        marked = _narrow(marked[marked["answer_id"].isin(judgments.index)], scope, measure.error_group)
        if narrowed:
            numerator = marked.groupby("answer_id")["numerator"].sum().reindex(judgments.index, fill_value=0.0)
        marked = marked.assign(numerator=measure.scale * marked["numerator"])
    judgments = judgments.assign(numerator=measure.scale * numerator + measure.offset * judgments["denominator"])
    return Sample(scope, measure, judgments, marked, unvaried)


def as_penalty(measure: Measure) -> Measure:
    if not measure.has_errors:
        raise InvalidInput(f"The measure '{measure.name}' has no error types or severities.")
    if (measure.scale, measure.offset) != (1, 0):
        explanation = f"The points that these errors take off the {measure.label.lower()}."
        measure = replace(measure, label="Points lost", explanation=explanation)
    return replace(measure, scale=abs(measure.scale), offset=0, higher_is_better=False)


def _narrow(errors: pd.DataFrame, scope: Scope, group: str | None) -> pd.DataFrame:
    for key in scope.where.keys() & ERROR_KEYS:
        errors = errors[errors[key].isin(scope.where[key])]
    if group:
        kinds = errors["error_type"]
        errors = errors[kinds.isin([name for name in kinds.cat.categories if in_group(name, group)])]
    return errors


@cached
def _fetch(
    store: Store, scope: Scope, parts: str, standardised: bool, with_errors: bool
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """Unfiltered, so that filters share it and cannot change a standardisation."""
    wanted = scope.counted
    if standardised and scope.protocol.settings.standardise_controls:
        wanted += " OR purpose = 'control' AND NOT tester" + ("" if scope.discards else " AND NOT excluded")
    with store.read() as db:
        # Names are looked up afterwards, which is far quicker than fetching them for every row.
        facts = _categorical(
            db,
            f"""SELECT answer_id, segment_id, evaluator_id, {scope.column("model")} AS model, numerator, denominator,
                       seconds, origin, {scope.counted} AS counts
                FROM judgment_facts
                JOIN (SELECT answer_id, sum(numerator) AS numerator, sum(denominator) AS denominator FROM measures
                      WHERE {scope.within} AND measure = ? GROUP BY answer_id) USING (answer_id)
                WHERE {scope.within} AND ({wanted}) ORDER BY answer_id""",
            parts,
        )
        judgments = _named(db, scope, facts).set_index("answer_id")
        query = f"""SELECT answer_id, coalesce(error_type, '(no type)') AS error_type, severity, numerator FROM measures
                    WHERE {scope.within} AND measure = ? AND severity IS NOT NULL"""
        errors = _categorical(db, query, parts) if with_errors else None
    if standardised:
        judgments = _standardise(judgments)
        judgments = judgments[judgments["counts"]]
    return judgments.drop(columns=["counts", "segment_id", "evaluator_id"]), errors


def _named(db: Session, scope: Scope, facts: pd.DataFrame) -> pd.DataFrame:
    by_document = scope.protocol.settings.resample == "document"
    unit = "CASE WHEN document IS NULL THEN s.id ELSE min(s.id) OVER (PARTITION BY d.id, document) END"
    segments = _categorical(
        db,
        f"""SELECT s.id, d.name AS dataset, language, {scope.column("document")} AS document, s.name AS segment,
                   s.id AS place, {unit if by_document else "s.id"} AS unit
            FROM segments s JOIN datasets d ON d.id = s.dataset_id
            WHERE d.id IN (SELECT dataset_id FROM campaign_datasets WHERE {scope.within}) ORDER BY s.id""",
    )
    # Numbered by position, so that the figures do not depend on what else is in the database.
    segments = segments.assign(place=segments.index, unit=np.searchsorted(segments["id"], segments["unit"]))
    evaluators = _categorical(
        db,
        f"""SELECT id, name AS evaluator, {scope.column("campaign")} AS campaign FROM evaluators
            WHERE {scope.within} ORDER BY id""",
    )
    looked_up = (
        table.drop(columns="id").take(pd.Index(table["id"]).get_indexer(pd.Index(facts[key]))).reset_index(drop=True)
        for table, key in ((segments, "segment_id"), (evaluators, "evaluator_id"))
    )
    return pd.concat([facts, *looked_up], axis=1)


def _categorical(db: Session, query: str, *values: object) -> pd.DataFrame:
    table: Any = db.cursor.sql(query, params=values).to_arrow_table()
    frame: pd.DataFrame = table.to_pandas(strings_to_categorical=True)
    for name in {"model", *ERROR_KEYS} & {*frame.columns}:  # the others keep the order in which they were added
        frame[name] = frame[name].cat.reorder_categories(sorted(frame[name].cat.categories))
    return frame


def _standardise(judgments: pd.DataFrame) -> pd.DataFrame:
    """z-scores per evaluator and language, with the sample's standard deviation. NaN without variation."""
    values = judgments["numerator"] / judgments["denominator"]
    own = values.groupby([judgments["evaluator_id"], judgments["language"]], observed=True)
    spread = own.transform("std")
    return judgments.assign(numerator=(values - own.transform("mean")) / spread.where(spread > 1e-9), denominator=1.0)
