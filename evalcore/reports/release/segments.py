"""The changed texts one by one: which got worse or better, and which errors came and went."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from evalcore.errors import InvalidInput
from evalcore.reports.cells import breakdown
from evalcore.reports.loading import load
from evalcore.reports.query import Query
from evalcore.reports.release.change import judged_for_both
from evalcore.reports.release.plan import planned
from evalcore.reports.release.rounds import pair_of
from evalcore.reports.result import Result
from evalcore.reports.sample import Sample
from evalcore.reports.scope import resolve
from evalcore.store.cache import cached
from evalcore.store.database import Store
from evalcore.store.session import among

_KEYS = ["language", "dataset", "segment"]
_SCORES = ["baseline_score", "candidate_score"]
_NONE: frozenset[str] = frozenset()


def _changed(store: Store, query: Query) -> tuple[Sample, tuple[str, str]]:
    """The two models' judgments of the segments where their texts differ and both have been judged."""
    scope, pair = resolve(store, query), pair_of(store, query)
    measure, plan = scope.measure(query.measure), planned(store, scope, pair)
    sample = load(store, scope, measure, errors=measure.has_errors)
    ids, judgments = plan["segment_id"][~plan["same"]].to_numpy(), sample.judgments
    ids = ids[judged_for_both(judgments, ids, pair)]
    return replace(sample, judgments=judgments[judgments["segment_id"].isin(ids) & judgments["model"].isin(pair)]), pair


def _marked(sample: Sample, model: str) -> Mapping[int, frozenset[str]]:
    """By segment, the types of error that anyone marked and that cost something."""
    if sample.errors is None:
        return {}
    own = sample.judgments["segment_id"][sample.judgments["model"] == model]
    errors = sample.errors[sample.errors["numerator"] != 0].join(own, on="answer_id", how="inner")
    found: dict[int, frozenset[str]] = {}
    for segment, kind in zip(errors["segment_id"], errors["error_type"], strict=True):
        found[segment] = found.get(segment, _NONE) | {kind}
    return found


@cached
def changed_segments(store: Store, query: Query) -> Result:
    """Each changed text that has been judged for both models, with both texts, the worst loss first."""
    sample, (candidate, baseline) = _changed(store, query)
    scores = breakdown(sample, [*_KEYS, "model"], intervals=False).table if len(sample.judgments) else None
    table = sample.judgments[["segment_id", *_KEYS]].drop_duplicates().astype(dict.fromkeys(_KEYS, "str"))
    for name, model in zip(_SCORES, (baseline, candidate), strict=True):
        own = table.assign(score=np.nan) if scores is None else scores[scores["model"] == model]
        table = table.merge(own[[*_KEYS, "score"]].rename(columns={"score": name}), on=_KEYS)
    table["change"] = table["candidate_score"] - table["baseline_score"]
    gain = (table["change"] * (1 if sample.measure.higher_is_better else -1)).round(9)
    table.insert(4, "became", np.select([gain < 0, gain > 0], ["worse", "better"], "no different"))
    table = table.iloc[np.lexsort([table["segment_id"], gain])]
    if sample.measure.has_errors:
        new, old = ([marks.get(id_, _NONE) for id_ in table["segment_id"]]
                    for marks in (_marked(sample, candidate), _marked(sample, baseline)))  # fmt: skip
        table["new_errors"] = pd.Series([sorted(a - b) for a, b in zip(new, old, strict=True)], table.index, object)
        table["fixed_errors"] = pd.Series([sorted(b - a) for a, b in zip(new, old, strict=True)], table.index, object)
    with store.read() as db:
        texts = db.frame(
            f"""SELECT s.id AS segment_id, source, b.text AS baseline_text, c.text AS candidate_text FROM segments s
                LEFT JOIN model_outputs b ON b.segment_id = s.id AND b.model = ?
                LEFT JOIN model_outputs c ON c.segment_id = s.id AND c.model = ?
                WHERE {among("s.id", table["segment_id"].tolist())}""",
            baseline,
            candidate,
        )
    table = table.merge(texts, how="left", on="segment_id").drop(columns="segment_id")
    return Result(table, sample.measure, keys=("dataset", "segment"))


@cached
def changed_errors(store: Store, query: Query) -> Result:
    """For each type of error, the changed texts in which it is new, was fixed, or is in both."""
    sample, pair = _changed(store, query)
    if not sample.measure.has_errors:
        raise InvalidInput(f"The measure '{sample.measure.name}' has no error types.")
    new, old = (
        {(segment, kind) for segment, kinds in _marked(sample, model).items() for kind in kinds} for model in pair
    )
    parts = {"new": new - old, "fixed": old - new, "in_both": new & old}
    counts = {name: pd.Series([kind for _, kind in part], dtype="str").value_counts() for name, part in parts.items()}
    table = pd.DataFrame(counts).fillna(0).astype(int).rename_axis("error_type").sort_index().reset_index()
    table = table.iloc[np.argsort(table["fixed"] - table["new"], kind="stable")].reset_index(drop=True)
    return Result(table, sample.measure, keys=("error_type",))
