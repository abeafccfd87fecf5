"""Which model is better: the ranking, every pair head to head, and the segments behind a difference."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evalcore.errors import InvalidInput
from evalcore.reports import notes
from evalcore.reports.cells import breakdown, note
from evalcore.reports.contest import AdjustedContest, Contest, contests, deciding, gather
from evalcore.reports.sample import load
from evalcore.reports.scope import Names, Scope, Where, resolve
from evalcore.reports.verdict import verdict
from evalcore.stats.bootstrap import bca
from evalcore.stats.permutation import holm
from evalcore.stats.sums import ALPHA, Floats, difference, ratio
from evalcore.store.cache import cached
from evalcore.store.database import Store

MAY_BE_HARSHNESS = "may be the evaluators' harshness"
_RANKING = ["model", "measure", "score", "low", "high", "segments", "judgments", "rank", "cluster", "wins", "note"]
_PAIRS = ["model", "other", "difference", "low", "high", "segments", "p", "p_holm", "better", "note"]


def load_contests(store: Store, scope: Scope, measure: str | None, adjusted: bool = False) -> list[Contest]:
    return contests(load(store, scope, deciding(scope, scope.measure(measure))), adjusted=adjusted)


@cached
def ranking(
    store: Store, campaign: Names, measure: str | None = None, where: Where = None,
    *, discards: bool = False, adjusted: bool = False,
) -> pd.DataFrame:  # fmt: skip
    """The models, best first. `adjusted` takes each evaluator's harshness out.

    `attrs["verdict"]` says in plain words what the data supports, and `attrs["notes"]` what to bear in mind.
    """
    scope = resolve(store, campaign, where, discards)
    sample = load(store, scope, deciding(scope, scope.measure(measure)))
    found = contests(sample, adjusted=adjusted)
    table = gather(found, _ranking, _RANKING)
    table.attrs["verdict"] = " ".join(map(verdict, found)) or "Nothing has been scored yet, so there is no ranking."
    return notes.attach(table, notes.on_sample(sample) + notes.on_contests(found, sample.measure))


def _ranking(contest: Contest) -> pd.DataFrame:
    adjusted = isinstance(contest, AdjustedContest)
    table = breakdown(contest.sample, ["model"], intervals=not adjusted).assign(measure=contest.sample.measure.name)
    if isinstance(contest, AdjustedContest):
        score, *bounds = bca(contest.by_unit(contest.sums), strata=contest.strata)
        low, high = np.where(contest.enough, bounds, np.nan)
        table = table.assign(score=score, low=low, high=high, note=note(low, contest.units, contest.sample))
    return contest.standings().merge(table, on="model")


@cached
def head_to_head(
    store: Store, campaign: Names, measure: str | None = None, where: Where = None,
    *, discards: bool = False, adjusted: bool = False,
) -> pd.DataFrame:  # fmt: skip
    """Every pair on its common segments: `model`'s score minus `other`'s, with its interval and p-values.

    `model` is the higher ranked. `better` names the model that is shown to be better, if either is.
    """
    found = load_contests(store, resolve(store, campaign, where, discards), measure, adjusted)
    return gather(found, _pairs, _PAIRS)


def _pairs(contest: Contest) -> pd.DataFrame:
    def interval(first: Floats, second: Floats) -> Floats:
        return np.column_stack(bca(np.concatenate([first, second], axis=2), difference(ratio), contest.strata)[1:])

    bounds = np.concatenate([np.empty((0, 2)), *(interval(*sums) for sums in contest.paired())])
    p = contest.test[0]
    if isinstance(contest, AdjustedContest):
        p, bounds = np.where(contest.sound, p, np.nan), np.where(contest.sound[:, None], bounds, np.nan)
    remarks = note(bounds[:, 0], contest.common_units, contest.sample)
    remarks[(contest.winner == 0) & (p < ALPHA)] = MAY_BE_HARSHNESS
    # WMT tests each pair in both directions.
    figures = {"p": p, "p_holm": holm(np.minimum(1, 2 * p) if contest.wmt else p), "note": remarks}
    return pair_table(contest, bounds, contest.winner, figures)


def pair_table(contest: Contest, bounds: Floats, winner: Floats, figures: dict[str, Any]) -> pd.DataFrame:
    """The pairs in order of rank, each turned so that its higher ranked model comes first."""
    place, models = np.argsort(contest.order), np.array(contest.models, dtype=object)
    first, second = contest.first, contest.second
    turned = place[first] > place[second]
    above, below = np.where(turned, second, first), np.where(turned, first, second)
    held = (contest.counts > 0).astype(np.float64)
    table = pd.DataFrame(
        {
            "model": models[above],
            "other": models[below],
            "difference": np.where(turned, -contest.differences, contest.differences) + 0.0,
            "low": np.where(turned, -bounds[:, 1], bounds[:, 0]),
            "high": np.where(turned, -bounds[:, 0], bounds[:, 1]),
            "segments": (held.T @ held)[first, second].astype(np.int64),
            "better": np.where(winner == 0, np.array(None), models[np.where(winner > 0, first, second)]),
            "neighbours": place[below] - place[above] == 1,
        }
        | figures
    )
    return table.astype({"model": "str", "other": "str", "better": "str"}).iloc[
        np.lexsort([place[below], place[above]])
    ]


@cached
def drivers(
    store: Store, campaign: Names, model: str, other: str, measure: str | None = None, where: Where = None,
    *, discards: bool = False, most: int = 10,
) -> pd.DataFrame:  # fmt: skip
    """The `most` common segments that speak most for each of two models, with their texts.

    Over all common segments, `contribution` adds up to `model`'s score minus `other`'s.
    """
    scope = resolve(store, campaign, where, discards)
    pair = resolve(store, campaign, {"model": [model, other]}).where.get("model", [])
    if len(set(pair)) != 2:
        raise InvalidInput("Choose two different models.")
    scope = replace(scope, where=scope.where | {"model": pair})
    sample = load(store, scope, deciding(scope, scope.measure(measure)))
    keys = ["language", "dataset", "segment"]
    scores = breakdown(sample, [*keys, "model"], intervals=False)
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
    table = both.groupby("favours").head(most).rename(columns={"score_other": "other_score"})
    return _with_texts(store, table[[*keys[1:], "favours", "contribution", "score", "other_score"]], pair)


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
