"""Reads a sample from the database, standardises it where the measure asks for that, and filters it."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from evalcore.errors import InvalidInput
from evalcore.protocols.base import Measure
from evalcore.reports.facts import Facts, facts
from evalcore.reports.keys import ERROR_KEYS, NO_VALUE, Attribute
from evalcore.reports.sample import Sample
from evalcore.reports.scope import Scope, in_group
from evalcore.store.cache import cached, lasting
from evalcore.store.database import Store
from evalcore.store.records import Campaign
from evalcore.store.session import among

_COLUMNS = (
    "answer", "carried", "segment_id", "evaluator_id", "model", "numerator", "denominator", "seconds", "origin",
    "dataset", "language", "document", "segment", "document_place", "planned_documents", "place", "evaluator",
    "campaign",
)  # fmt: skip


def load(store: Store, scope: Scope, measure: Measure, by: Sequence[str] = (), *, errors: bool = False) -> Sample:
    """Filtered. Where errors are narrowed or broken down, the measure is the penalty that they add up to."""
    where = scope.where
    measure = as_shown(scope, measure, by)
    narrowed = bool(measure.error_group or where.keys() & ERROR_KEYS)
    errors = errors or narrowed or bool({*by} & {*ERROR_KEYS})
    judgments, marked, complete, lost = _fetch(
        store, replace(scope, filters=()), measure.parts, measure.standardised, errors
    )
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
    if (measure.scale, measure.offset) != (1, 0):
        numerator = measure.scale * numerator + measure.offset * judgments["denominator"]
    return Sample(scope, measure, judgments.assign(numerator=numerator), complete, marked, unvaried, lost)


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
) -> tuple[pd.DataFrame, pd.DataFrame | None, bool, int]:
    """Unfiltered, so that filters share it and cannot change a standardisation."""
    found = facts(store, scope, parts)
    own = found.columns
    complete = found.complete and not any(_followed_results(store, campaign) for campaign in scope.campaigns)
    stands = ~own["excluded"] | scope.discards
    counts = wanted = own["scorable"] & stands
    if standardised and scope.protocol.settings.standardise_controls:
        wanted = counts | own["is_control"] & stands
    judgments = found.frame(wanted, _COLUMNS)
    if standardised:
        judgments = _standardise(judgments)[counts[wanted]]
    errors = _for_each_model(_errors(store, scope, parts), found) if with_errors else None
    if not any(campaign.follows for campaign in scope.campaigns) and not own["carried"].any():
        return judgments, errors, complete, 0
    unchanged = _unchanged(store, scope, judgments)
    lost = int((~unchanged["judged"]).sum())
    if (lost or not complete) and (len(unchanged) or judgments["carried"].any()):
        judgments = judgments.assign(plan_weight=_in_step(store, scope, judgments, unchanged))
    return judgments, errors, complete, lost * complete


def round_status(store: Store, campaign: Campaign) -> str | None:
    """Why its sample is not complete, which an export has to say."""
    with store.read() as db:
        is_owed = db.value("SELECT EXISTS (FROM coverage WHERE campaign_id = ? AND done < total)", campaign.id)
    if not is_owed and not _followed_results(store, campaign):
        return None
    return campaign.round_status or ("adaptive" if campaign.protocol.settings.is_adaptive else "unfinished")


def _followed_results(store: Store, campaign: Campaign) -> bool:
    """Whether the results so far decided how much was judged, or a budget left work that ties stand ahead of.

    An imported campaign goes by what its export said.
    """
    settings = campaign.protocol.settings
    query = """SELECT EXISTS (FROM items WHERE campaign_id = $1 AND NOT chosen)
                      OR ($2 AND settled OR EXISTS (FROM unasked_answers WHERE campaign_id = $1))
                         AND EXISTS (FROM coverage WHERE campaign_id = $1 AND total = 0)
               FROM campaigns WHERE id = $1"""
    if not settings.is_adaptive:
        return campaign.round_status is not None
    with store.read() as db:
        return bool(db.value(query, campaign.id, settings.stop_when_settled))


def _unchanged(store: Store, scope: Scope, judgments: pd.DataFrame) -> pd.DataFrame:
    """The segments whose judgments were carried over, less those that are excluded, and whether they still have any."""
    found = _carried_over(store, scope)
    found = found.assign(judged=found["segment_id"].isin(judgments["segment_id"]))
    return found[found["judged"] | ~found["excluded"]]


@lasting
def _carried_over(store: Store, scope: Scope) -> pd.DataFrame:
    with store.read() as db:
        return db.frame(
            f"""WITH standing AS (FROM exclusions WHERE {scope.within} AND lifted_at IS NULL)
                SELECT dataset, segment_id,
                       bool_and((segment_id IN (SELECT segment_id FROM standing)
                                 OR item_id IN (SELECT item_id FROM standing)) IS TRUE) AS excluded
                FROM item_facts WHERE {scope.within} AND purpose = 'test' GROUP BY ALL
                HAVING bool_and(judged_item_id IN (SELECT item_id FROM unasked_answers
                                                   WHERE {scope.within} AND author_id IS NOT NULL))"""
        )


def _in_step(store: Store, scope: Scope, judgments: pd.DataFrame, unchanged: pd.DataFrame) -> "pd.Series[float]":
    """Keeps the planned mix. Else ties would swamp the few changes judged so far, or vanish with an evaluator."""
    with store.read() as db:
        shares = db.rows(
            f"""SELECT name, greatest(1, count_if(judged)) / count(*)
                FROM (SELECT dataset_id AS id, bool_and(done > 0) AS judged FROM coverage
                      WHERE {scope.within} AND {among("segment_id", unchanged["segment_id"].tolist())} IS NOT TRUE
                      GROUP BY dataset_id, segment_id) JOIN datasets USING (id) GROUP BY name"""
        )
    left = unchanged.groupby("dataset")["judged"].mean().to_dict()
    done, kept = (judgments["dataset"].map(share).astype(float).fillna(1) for share in (dict(shares), left))
    worked_on = judgments["place"].isin(judgments["place"][~judgments["carried"]])
    return done.mask(worked_on, 1).mask(judgments["segment_id"].isin(unchanged["segment_id"]), done / kept)


def _errors(store: Store, scope: Scope, parts: str) -> pd.DataFrame:
    with store.read() as db:
        errors = db.compact(
            f"""SELECT answer_id, coalesce(error_type, '(no type)') AS error_type, severity, numerator
                FROM {scope.measures_table} WHERE {scope.within} AND measure = ? AND severity IS NOT NULL""",
            parts,
        )
    return errors.assign(
        **{key: errors[key].cat.reorder_categories(sorted(errors[key].cat.categories)) for key in ERROR_KEYS}
    )


def _for_each_model(errors: pd.DataFrame, found: Facts) -> pd.DataFrame:
    """A shared text's errors again for each further model, under the id of that model's row."""
    ids = {name: found.columns[name] for name in ("judgment_id", "answer_id")}
    further = pd.DataFrame(ids, copy=False)[ids["judgment_id"] != ids["answer_id"]]
    if further.empty:
        return errors
    again = errors.merge(further).drop(columns="answer_id").rename(columns={"judgment_id": "answer_id"})
    return pd.concat([errors, again], ignore_index=True)


def _standardise(judgments: pd.DataFrame) -> pd.DataFrame:
    """z-scores per evaluator and language, with the sample's standard deviation. NaN without variation."""
    values = judgments["numerator"] / judgments["denominator"]
    own = values.groupby([judgments["evaluator_id"], judgments["language"]], observed=True)
    spread = own.transform("std")
    return judgments.assign(numerator=(values - own.transform("mean")) / spread.where(spread > 1e-9), denominator=1.0)
