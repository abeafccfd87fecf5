"""The results as the Python API gives them: loose arguments in, and a frame out.

`attrs["notes"]` holds what a reader should be told, `attrs["method"]` what the intervals allow for, and
`attrs["verdict"]` what the data supports, where a table has one. `discards` puts excluded judgments back, and
`originals` counts the evaluators' own answers where they were adjudicated.
"""

from collections.abc import Mapping

import pandas as pd

from evalcore.protocols.base import Measure
from evalcore.reports.loading import as_shown
from evalcore.reports.query import Names, Query, Where, as_keys
from evalcore.reports.scope import resolve
from evalcore.reports.tables import result
from evalcore.store.database import Store


def report(
    store: Store, campaign: Names, by: Names = "model", measure: Names | None = None, where: Where = None,
    *, discards: bool = False, originals: bool = False,
) -> pd.DataFrame:  # fmt: skip
    """A row for each combination of `by` and each measure: score, low, high, segments, judgments and a note.

    By model, alone or within datasets, languages, campaigns or an attribute of the segments, also rank and cluster.
    z-scores are split by language unasked.
    """
    return result(
        store, "report", Query.of(campaign, measure, where, discards=discards, originals=originals).grouped(by)
    ).frame()


def segment_scores(
    store: Store,
    campaign: Names,
    measure: str | None = None,
    where: Where = None,
    *,
    discards: bool = False,
    originals: bool = False,
) -> pd.DataFrame:
    """Each output's score. A model's score is the sum of its rows' numerators over the sum of their denominators."""
    return result(
        store, "segment_scores", Query.of(campaign, measure, where, discards=discards, originals=originals)
    ).frame()


def crosstab(
    store: Store, campaign: Names, rows: Names = "model", across: str = "dataset", measure: Names | None = None,
    where: Where = None, *, discards: bool = False, originals: bool = False,
) -> pd.DataFrame:  # fmt: skip
    """Scores as papers print them: a column for each value of `across`, which may also be "measure".

    The last column is the unweighted "Average" of a complete row, or across errors its "Total".
    """
    query = Query.of(campaign, measure, where, discards=discards, originals=originals, across=across).grouped(rows)
    return result(store, "crosstab", query).frame()


def ranking(
    store: Store, campaign: Names, measure: str | None = None, where: Where = None,
    *, discards: bool = False, originals: bool = False, adjusted: bool = False,
) -> pd.DataFrame:  # fmt: skip
    """The models, best first. `adjusted` gives scores with each evaluator's harshness taken out."""
    return result(
        store, "ranking", Query.of(campaign, measure, where, discards=discards, originals=originals, adjusted=adjusted)
    ).frame()


def head_to_head(
    store: Store, campaign: Names, measure: str | None = None, where: Where = None,
    *, discards: bool = False, originals: bool = False, adjusted: bool = False,
) -> pd.DataFrame:  # fmt: skip
    """Every pair on its common segments: `model`'s score minus `other`'s, with its interval and p-values.

    `model` is the higher ranked. `better` names the model that is shown to be better, if either is.
    """
    query = Query.of(campaign, measure, where, discards=discards, originals=originals, adjusted=adjusted)
    return result(store, "head_to_head", query).frame()


def drivers(
    store: Store, campaign: Names, model: str, other: str, measure: str | None = None, where: Where = None,
    *, discards: bool = False, originals: bool = False, most: int = 10,
) -> pd.DataFrame:  # fmt: skip
    """The `most` common segments that speak most for each of two models, with their texts.

    Over all common segments, `contribution` adds up to `model`'s raw score minus `other`'s.
    """
    query = Query.of(campaign, measure, where, discards=discards, originals=originals, pair=(model, other), most=most)
    return result(store, "drivers", query).frame()


def stopping(
    store: Store, campaign: Names, measure: str | None = None, where: Where = None,
    *, discards: bool = False, originals: bool = False, adjusted: bool = False, margin: float = 0,
) -> pd.DataFrame:  # fmt: skip
    """For every pair, whether it is settled and about how much more work it needs. Look as often as you like.

    A pair is also settled once its difference is known to be within `margin`, the largest that does not matter.
    """
    query = Query.of(campaign, measure, where, discards=discards, originals=originals, adjusted=adjusted, margin=margin)
    return result(store, "stopping", query).frame()


def robustness(
    store: Store, campaign: Names, measure: str | None = None, where: Where = None,
    *, discards: bool = False, originals: bool = False, weights: Mapping[str, float] | None = None,
) -> pd.DataFrame:  # fmt: skip
    """A row for each change, and what it does to the order. `weights`, by severity, adds a row of your own.

    `reversals` counts the pairs in which a model that was shown to be better now ranks lower.
    """
    query = Query.of(
        campaign, measure, where, discards=discards, originals=originals, weights=tuple((weights or {}).items())
    )
    return result(store, "robustness", query).frame()


def describe_measure(
    store: Store, campaign: Names, measure: str | None = None, by: Names = (), where: Where = None
) -> Measure:
    """A measure as such a report gives it, with its label and direction. Narrowed to some errors, it is a penalty."""
    scope = resolve(store, Query.of(campaign, measure, where))
    return as_shown(scope, scope.measure(measure), scope.check(as_keys(by)))
