"""Reads a sample from the database, standardises it where the measure asks for that, and filters it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evalcore.errors import InvalidInput
from evalcore.protocols.base import Measure
from evalcore.reports.keys import ERROR_KEYS, NO_VALUE, NOBODY, Attribute
from evalcore.reports.sample import Sample
from evalcore.reports.scope import Scope, in_group
from evalcore.store.cache import cached
from evalcore.store.database import Store
from evalcore.store.session import Session, among


def load(store: Store, scope: Scope, measure: Measure, by: Sequence[str] = (), *, errors: bool = False) -> Sample:
    """Filtered. Where errors are narrowed or broken down, the measure is the penalty that they add up to."""
    where = scope.where
    measure = as_shown(scope, measure, by)
    narrowed = bool(measure.error_group or where.keys() & ERROR_KEYS)
    errors = errors or narrowed or bool({*by} & {*ERROR_KEYS})
    judgments, marked, complete = _fetch(store, replace(scope, filters=()), measure.parts, measure.standardised, errors)
    for attribute in scope.attributes:
        if attribute.key in (*by, *where):
            judgments = judgments.assign(**{attribute.key: _values(store, attribute, judgments)})
    for key in where.keys() - ERROR_KEYS:
        judgments = judgments[judgments[key].isin(where[key])]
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
    return Sample(scope, measure, judgments, complete, marked, unvaried)


def as_shown(scope: Scope, measure: Measure, by: Sequence[str] = ()) -> Measure:
    """The measure itself, or the penalty of some errors where it is narrowed to them."""
    if not {*by, *scope.where} & {*ERROR_KEYS}:
        return measure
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


def _values(store: Store, attribute: Attribute, judgments: pd.DataFrame) -> pd.Categorical:
    with store.read() as db:
        known = db.frame(f"SELECT owner, min(value) AS value FROM ({attribute.rows}) GROUP BY owner")
    values = pd.Categorical([*known["value"], NO_VALUE])  # an id that is not found takes the last
    rows = pd.Index(known["owner"]).get_indexer(pd.Index(judgments[f"{attribute.owner}_id"]))
    return pd.Categorical.from_codes(values.codes[rows], values.categories)


@cached
def _fetch(
    store: Store, scope: Scope, parts: str, standardised: bool, with_errors: bool
) -> tuple[pd.DataFrame, pd.DataFrame | None, bool]:
    """Unfiltered, so that filters share it and cannot change a standardisation."""
    wanted = scope.counted
    if standardised and scope.protocol.settings.standardise_controls:
        wanted += " OR purpose = 'control' AND NOT tester" + ("" if scope.discards else " AND NOT excluded")
    with store.read() as db:
        # Names are looked up afterwards, which is far quicker than fetching them for every row.
        facts = _categorical(
            db,
            f"""SELECT judgment_id, answer_id, original_id AS answer, carried OR evaluator_id IS NULL AS carried,
                       segment_id, coalesce(evaluator_id, 0) AS evaluator_id, campaign_id,
                       {scope.column("model")} AS model, numerator, denominator,
                       seconds, origin, {scope.counted} AS counts
                FROM judgment_facts
                JOIN (SELECT answer_id, sum(numerator) AS numerator, sum(denominator) AS denominator
                      FROM {scope.measures_table} WHERE {scope.within} AND measure = ? GROUP BY answer_id)
                USING (answer_id)
                WHERE {scope.within} AND ({wanted}) ORDER BY judgment_id""",
            parts,
        )
        complete = not db.value(f"SELECT 1 FROM coverage WHERE {scope.within} AND done < total LIMIT 1")
        query = f"""SELECT answer_id, coalesce(error_type, '(no type)') AS error_type, severity, numerator
                    FROM {scope.measures_table} WHERE {scope.within} AND measure = ? AND severity IS NOT NULL"""
        errors = _categorical(db, query, parts) if with_errors else None
    if errors is not None:
        errors = _for_each_model(errors, facts)
    judgments = _named(store, scope, facts.drop(columns="answer_id")).set_index("judgment_id").rename_axis("answer_id")
    if standardised:
        judgments = _standardise(judgments)
        judgments = judgments[judgments["counts"]]
    if not complete and judgments["carried"].any():
        judgments = judgments.assign(plan_weight=_in_step(store, scope, judgments))
    return judgments.drop(columns="counts"), errors, complete


def _in_step(store: Store, scope: Scope, judgments: pd.DataFrame) -> "pd.Series[float]":
    """Segments that took no work count by the share of the others that is done, or their ties would swamp those."""
    with store.read() as db:
        shares = db.rows(
            f"""SELECT name, greatest(1, count_if(judged)) / count(*)
                FROM (SELECT dataset_id AS id, bool_and(done > 0) AS judged FROM coverage WHERE {scope.within}
                      GROUP BY dataset_id, segment_id) JOIN datasets USING (id) GROUP BY name"""
        )
    worked_on = judgments["place"].isin(judgments["place"][~judgments["carried"]])
    return judgments["dataset"].map(dict(shares)).astype(float).fillna(1).mask(worked_on, 1)


def _for_each_model(errors: pd.DataFrame, facts: pd.DataFrame) -> pd.DataFrame:
    """A shared text's errors again for each further model, under the id of that model's row."""
    further = facts.loc[facts["judgment_id"] != facts["answer_id"], ["judgment_id", "answer_id"]]
    if further.empty:
        return errors
    again = errors.merge(further).drop(columns="answer_id").rename(columns={"judgment_id": "answer_id"})
    return pd.concat([errors, again], ignore_index=True)


def _named(store: Store, scope: Scope, facts: pd.DataFrame) -> pd.DataFrame:
    looked_up = (
        table.drop(columns="id").take(pd.Index(table["id"]).get_indexer(pd.Index(facts[key]))).reset_index(drop=True)
        for table, key in zip(_names(store, scope), ("segment_id", "evaluator_id", "campaign_id"), strict=True)
    )
    return pd.concat([facts.drop(columns="campaign_id"), *looked_up], axis=1)


def _names(store: Store, scope: Scope) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    planned = f"SELECT segment_id FROM item_facts WHERE {scope.within}"
    with store.read() as db:
        segments = _categorical(
            db,
            f"""SELECT s.id, d.name AS dataset, language, {scope.column("document")} AS document, s.name AS segment,
                       if(s.document IS NULL, -1, min(s.id) OVER (PARTITION BY d.id, s.document)) AS document_place,
                       count(DISTINCT s.document) FILTER (s.id IN ({planned}))
                           OVER (PARTITION BY d.id) AS planned_documents
                FROM segments s JOIN datasets d ON d.id = s.dataset_id
                WHERE d.id IN (SELECT dataset_id FROM campaign_datasets WHERE {scope.within}) ORDER BY s.id""",
        )
        evaluators = _categorical(
            db,
            f"""SELECT evaluator_id AS id, {scope.column("evaluator")} AS evaluator
                FROM (SELECT evaluator_id, evaluator FROM evaluator_facts WHERE {scope.within}
                      UNION SELECT 0, '{NOBODY}' FROM unasked_answers WHERE {scope.within} AND evaluator_id IS NULL)
                ORDER BY id = 0, id""",
        )
        query = f"SELECT id, name AS campaign FROM campaigns WHERE {among('id', scope.ids)} ORDER BY id"
        campaigns = _categorical(db, query)
    # Numbered by position, so that the figures do not depend on what else is in the database.
    first = segments["document_place"]
    places: dict[str, Any] = {
        "place": segments.index,
        "document_place": np.where(first < 0, -1, np.searchsorted(segments["id"], first)),
    }
    return segments.assign(**places), evaluators, campaigns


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
