"""The segments behind the difference between two models."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evalcore.errors import InvalidInput
from evalcore.reports.cells import breakdown
from evalcore.reports.estimators import ranked_by
from evalcore.reports.loading import load
from evalcore.reports.query import Query
from evalcore.reports.result import Result
from evalcore.reports.scope import resolve
from evalcore.stats.sums import distinct
from evalcore.store.database import Store


def drivers(store: Store, query: Query) -> Result:
    scope = resolve(store, query.narrowed({"model": query.pair}))
    pair = list(scope.where.get("model", ()))
    if len(set(pair)) != 2:
        raise InvalidInput("Choose two different models.")
    sample = load(store, scope, ranked_by(scope, scope.measure(query.measure)))
    if len(scope.campaigns) > 1 and len(sample.judgments):  # as the two are compared
        meeting = sample.meetings()
        has_both = distinct(meeting, sample.cells(["model"]), meeting.max() + 1) == 2
        sample = replace(sample, judgments=sample.judgments[has_both[meeting]])
    keys = ["language", "dataset", "segment"]
    scores = breakdown(sample, [*keys, "model"], intervals=False).table
    first, second = (scores[scores["model"] == name] for name in pair)
    both = first.merge(second, on=keys, suffixes=("", "_other"))

    def share(suffix: str) -> "pd.Series[float]":
        denominator = both[f"denominator{suffix}"]
        total = (
            denominator.groupby(both["language"]).transform("sum") if sample.measure.standardised else denominator.sum()
        )
        # Without its offset, a long segment does not count as a difference merely for being long.
        return (both[f"numerator{suffix}"] - sample.measure.offset * denominator) / total

    both["contribution"] = share("") - share("_other")
    both["favours"] = np.where((both["contribution"] > 0) == sample.measure.higher_is_better, *pair)
    both = both[both["contribution"].abs() > 1e-12].sort_values("contribution", key=abs, ascending=False, kind="stable")
    table = both.groupby("favours").head(query.most).rename(columns={"score_other": "other_score"})
    table = _with_texts(store, table[[*keys[1:], "favours", "contribution", "score", "other_score"]], pair)
    return Result(table, sample.measure, keys=("dataset", "segment"))


def _with_texts(store: Store, table: pd.DataFrame, pair: list[str]) -> pd.DataFrame:
    with store.read() as db:
        texts = db.frame(
            """SELECT dataset, segment, any_value(source) AS source,
                      any_value(output) FILTER (model = $model) AS output,
                      any_value(output) FILTER (model = $other) AS other_output
               FROM outputs WHERE segment IN (SELECT unnest($segments::VARCHAR[])) GROUP BY ALL""",
            model=pair[0],
            other=pair[1],
            segments=table["segment"].tolist(),
        )
    return table.merge(texts.astype("str"), how="left", on=["dataset", "segment"])
