"""People's judgments and a judge's scores, side by side. Both are turned so that higher is better."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from evalcore.judges.audit.sources import Source
from evalcore.metrics.imported import LABEL
from evalcore.protocols.base import Measure
from evalcore.reports.loading import load
from evalcore.reports.sample import Sample
from evalcore.reports.scope import Scope, pooled
from evalcore.store.database import Store

# What is judged: an output or, in a pairwise campaign, an output against a rival. Every pair stands there both ways.
CASE = ["segment_id", "model", "rival"]


class Side(NamedTuple):
    """`scores` has a row a judgment. `errors` has the same index, and the penalty of each type of error."""

    scores: pd.DataFrame
    errors: pd.DataFrame


@dataclass(frozen=True)
class Matched:
    # By `CASE`: language, place, document_place, `judge`, `length`, and `distinct` (false for a text's other copies).
    cases: pd.DataFrame
    people: Side  # with `case`, which is a label of `cases`, and `rater`
    labels: Side | None  # the same for the judge, unless it only gave scores
    measure: Measure
    same_scale: bool
    is_pairwise: bool
    sample: Sample


def match(store: Store, scope: Scope, measure: Measure, source: Source) -> Matched:
    is_pairwise = scope.protocol.name == "pairwise"
    sample = load(store, scope, measure, errors=measure.has_errors)
    people, labels, same_scale = _side(store, sample, is_pairwise), None, is_pairwise
    if source.labels:
        own = pooled(store, (source.labels,))
        alike = (own.protocol.name, own.protocol.scheme()) == (scope.protocol.name, scope.protocol.scheme())
        its = {one.name: one for one in own.protocol.measures()}
        chosen = its.get(measure.name, next(iter(its.values())))
        labels = _side(store, load(store, own, chosen, errors=chosen.has_errors), is_pairwise)
        labels = Side(labels.scores[labels.scores["rater"] == source.evaluator_id], labels.errors)
        scores, same_scale = labels.scores, is_pairwise or (alike and chosen.name == measure.name)
    else:
        with store.read() as db:
            query = f"SELECT segment_id, model, '' AS rival, score FROM outside_scores WHERE lower({LABEL}) = lower(?)"
            scores = db.frame(query, source.name)
        scores["score"] *= 1 if source.higher_is_better else -1
    cases = people.scores.groupby(CASE, as_index=False).agg(
        language=("language", "first"), place=("place", "first"), document_place=("document_place", "first"),
        raters=("rater", "nunique"),
    )  # fmt: skip
    cases = _described(store, scope, cases.assign(judge=_judged(cases, scores, is_pairwise)).dropna(subset="judge"))
    return Matched(
        cases, _within(people, cases), labels and _within(labels, cases), measure, same_scale, is_pairwise, sample
    )


def _side(store: Store, sample: Sample, is_pairwise: bool) -> Side:
    # An output of no words has a penalty, but no score of its own.
    rows = sample.judgments[(sample.judgments["denominator"] > 0) & sample.judgments["evaluator_id"].notna()]
    sign = 1 if sample.measure.higher_is_better else -1
    scores = rows[["segment_id", "place", "document_place"]].assign(
        model=rows["model"].astype(str), language=rows["language"].astype(str), rival="", side=None,
        rater=rows["evaluator_id"], score=sign * rows["numerator"] / rows["denominator"],
    )  # fmt: skip
    if is_pairwise and sample.scope.protocol.name == "pairwise":
        with store.read() as db:
            query = f"""WITH own AS (FROM judgment_facts WHERE {sample.scope.within})
                        SELECT a.judgment_id, min(b.model) AS rival, any_value(a.answer ->> 'side') AS side
                        FROM own a JOIN own b USING (assignment_id, task_id) WHERE a.model <> b.model GROUP BY 1"""
            screens = db.frame(query).set_index("judgment_id")
        scores = scores.drop(columns=["rival", "side"]).join(screens, how="inner")
    errors = pd.DataFrame(index=scores.index)
    if sample.errors is not None and len(sample.errors):
        marked = sample.errors.groupby(["answer_id", "error_type"], observed=True)["numerator"].sum().abs()
        errors = marked.unstack(fill_value=0).reindex(scores.index, fill_value=0).div(rows["denominator"], axis=0)
    return Side(scores, errors.rename(columns=str))


def _judged(cases: pd.DataFrame, scores: pd.DataFrame, is_pairwise: bool) -> pd.Series:
    """A judge of single outputs gives a pair to the one that it scores higher."""
    means = scores.groupby(CASE)["score"].mean()

    def looked_up(keys: pd.DataFrame) -> pd.Series:
        return pd.Series(means.reindex(pd.MultiIndex.from_frame(keys[CASE])).to_numpy(float), cases.index)

    if not is_pairwise or (scores["rival"] != "").any():
        return looked_up(cases)
    lead = looked_up(cases.assign(rival="")) - looked_up(cases.assign(model=cases["rival"], rival=""))
    return pd.Series(50 + 50 * np.sign(lead))


def _described(store: Store, scope: Scope, cases: pd.DataFrame) -> pd.DataFrame:
    """With lengths. Agreement counts a text once however many models gave it, and a text against itself never."""
    with store.read() as db:
        texts = db.frame(
            f"""SELECT segment_id, model, hash(coalesce(nfc_normalize(text), model))::VARCHAR AS text,
                       ln(1 + length(text)) AS length
                FROM model_outputs WHERE segment_id IN (SELECT segment_id FROM items WHERE {scope.within})"""
        )
    rivals = texts.set_axis(["segment_id", "rival", "rival_text", "rival_length"], axis=1)
    cases = cases.merge(texts, "left", ["segment_id", "model"]).merge(rivals, "left", ["segment_id", "rival"])
    cases["length"] -= cases["rival_length"].where(cases["rival"] != "", 0)
    cases = cases[cases["text"] != cases["rival_text"]].reset_index(drop=True)
    copies = cases.sort_values("raters", ascending=False, kind="stable").duplicated(
        ["segment_id", "text", "rival_text"]
    )
    return cases.assign(distinct=~copies)


def _within(side: Side, cases: pd.DataFrame) -> Side:
    case = pd.MultiIndex.from_frame(cases[CASE]).get_indexer(pd.MultiIndex.from_frame(side.scores[CASE]))
    scores = side.scores.assign(case=case)[case >= 0]
    return Side(scores, side.errors.loc[scores.index])
