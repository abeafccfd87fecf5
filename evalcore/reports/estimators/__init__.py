"""Ways of comparing models. One is chosen here, once, and every table and verdict then reads that same object."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import pandas as pd

from evalcore.protocols.base import Measure
from evalcore.reports import covariates
from evalcore.reports.estimators.adjusted import Adjusted
from evalcore.reports.estimators.base import Estimator
from evalcore.reports.estimators.control_variates import with_metrics
from evalcore.reports.estimators.default import default_estimator
from evalcore.reports.estimators.outputs import Outputs
from evalcore.reports.estimators.wmt import RankSum
from evalcore.reports.loading import load
from evalcore.reports.sample import Sample
from evalcore.reports.scope import Scope
from evalcore.store.cache import cached
from evalcore.store.database import Store

__all__ = ["Comparison", "Estimator", "compare", "ranked_by", "winners"]

# By the setting `ranking_test`.
_PUBLISHED: dict[str, type[Estimator]] = {"wmt": RankSum}


class Comparison(NamedTuple):
    sample: Sample
    parts: list[Estimator]  # one for each language, dataset or the like that is ranked on its own

    def gather(self, make: Callable[[Estimator], pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
        """Every part's table, after the columns that tell the parts apart. Columns that none has are left out."""
        if not self.parts:
            return pd.DataFrame(columns=list(columns))
        table = pd.concat([make(part).assign(**part.sample.group) for part in self.parts], ignore_index=True)
        return table[[*self.keys, *(column for column in columns if column in table)]]

    @property
    def keys(self) -> list[str]:
        return list(self.parts[0].sample.group) if self.parts else []

    def remarks(self) -> list[str]:
        remarks = [remark for part in self.parts for remark in part.remarks()]
        baseline = self.sample.scope.protocol.settings.baseline
        if any(baseline in part.models and len(part.models) > 1 for part in self.parts):
            remarks.append(
                f"Whether a model may replace {baseline} is for the gate to say, under Releases. With its margin it "
                "can pass a model that loses here, and by slice it can fail one that wins here."
            )
        return remarks


def ranked_by(scope: Scope, measure: Measure) -> Measure:
    return _PUBLISHED.get(scope.protocol.settings.ranking_test, Estimator).ranked_by(scope, measure)


@cached
def compare(store: Store, scope: Scope, measure: Measure, within: Sequence[str], adjusted: bool) -> Comparison:
    """The models in each combination of `within`. `adjusted` takes harshness out even where that is not needed."""
    return _compare(store, scope, measure, within, adjusted)


def winners(store: Store, scope: Scope, measure: Measure, pair: tuple[str, str]) -> set[str]:
    """Whichever of two models `compare` shows to be the better, without testing all other pairs."""
    parts = [
        part.between(*pair) for part in _compare(store, scope, measure, [], False).parts if {*pair} <= {*part.models}
    ]
    return {part.models[index] for part in parts for index in part.wins.nonzero()[0]}


def _compare(store: Store, scope: Scope, measure: Measure, within: Sequence[str], adjusted: bool) -> Comparison:
    sample = load(store, scope, ranked_by(scope, measure), within)
    choose = Adjusted if adjusted else _PUBLISHED.get(scope.protocol.settings.ranking_test, default_estimator)
    metrics = covariates.for_results(store, scope, within)
    parts = sample.split(sample.apart(within))
    return Comparison(sample, [with_metrics(choose(Outputs(part)), metrics) for part in parts])
