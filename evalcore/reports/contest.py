"""Models compared with each other on one sample: their order, every pair's test, and the clusters."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from statistics import NormalDist

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalcore.errors import InvalidInput
from evalcore.protocols.base import Measure
from evalcore.reports.sample import Sample, combine, examples
from evalcore.reports.scope import Scope
from evalcore.stats import harshness, ranking
from evalcore.stats.bootstrap import FEWEST_UNITS
from evalcore.stats.permutation import paired_test
from evalcore.stats.sums import ALPHA, Floats, Integers, blocks, ratio, tally

MOST_MODELS = 300
_MOST_SUMS = 2_000_000  # segments times pairs, held at once


class Contest:
    """Arrays are indexed by segment and by model, in the order of `models`; pairs are those of `first` and `second`."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.sign = 1 if sample.measure.higher_is_better else -1
        self.wmt = sample.scope.protocol.settings.ranking_test == "wmt"
        self.segment, self.model = combine(sample.codes("place")), combine(sample.codes("model"))
        self.models: list[str] = sample.judgments["model"].iloc[examples(self.model)].tolist()
        if len(self.models) > MOST_MODELS:
            raise InvalidInput(f"At most {MOST_MODELS} models can be ranked at once. Filter by model or dataset.")
        self.first, self.second = np.triu_indices(len(self.models), 1)
        self.rows = examples(self.segment)
        self.unit = combine(sample.codes("unit")[self.rows])
        self.strata = sample.codes("dataset")[self.rows][examples(self.unit)]
        self.counts = self.by_output(None)
        self.weights = sample.weights()
        self.present = self.counts > 0

    def by_output(self, values: Floats | None) -> Floats:
        return tally((self.segment, self.model), values, (len(self.rows), len(self.models)))

    def by_unit(self, sums: Floats) -> Floats:
        if len(self.strata) == len(sums):
            return sums
        order = np.argsort(self.unit, kind="stable")
        return np.add.reduceat(sums[order], np.searchsorted(self.unit[order], np.arange(len(self.strata))))

    @cached_property
    def sums(self) -> Floats:
        columns = (self.weights * self.sample.values(name) for name in ("numerator", "denominator"))
        return np.stack([self.by_output(column) for column in columns], axis=-1)

    @cached_property
    def totals(self) -> Floats:
        return ranking.common_totals(self.sums, self.present)

    @property
    def differences(self) -> Floats:
        scores = ratio(self.totals)
        return scores[self.first, self.second] - scores[self.second, self.first]

    def paired(self, pairs: Integers | None = None) -> Iterator[tuple[Floats, Floats]]:
        """Both models' sums by unit on their common segments, for a block of pairs at a time."""
        pairs = np.arange(len(self.first)) if pairs is None else pairs
        for block in blocks(len(pairs), _MOST_SUMS // len(self.rows)):
            first, second = self.first[pairs[block]], self.second[pairs[block]]
            common = (self.present[:, first] & self.present[:, second])[..., None]
            yield self.by_unit(self.sums[:, first] * common), self.by_unit(self.sums[:, second] * common)

    def each_pair(self, compute: Callable[[Floats, Floats], Floats]) -> Floats:
        return np.concatenate([np.empty(0), *(compute(*sums) for sums in self.paired())])

    @cached_property
    def common_units(self) -> Floats:
        if len(self.strata) == len(self.rows):
            return np.asarray(self.totals[self.first, self.second, 2])
        return self.each_pair(lambda first, second: (first + second).any(axis=2).sum(axis=0))

    @cached_property
    def test(self) -> tuple[Floats, Floats]:
        """Each pair's p-value, and which model the test favours: 1 for the first, -1 for the second."""
        if not self.wmt:
            return self.each_pair(paired_test), np.nan_to_num(np.sign(self.sign * self.differences))
        scores = [column[~np.isnan(column)] for column in ratio(self.sums).T]
        z = np.array([ranking.rank_sum_z(scores[a], scores[b]) for a, b in zip(self.first, self.second, strict=True)])
        return np.array([NormalDist().cdf(-abs(value)) for value in z]), np.sign(self.sign * z)

    @cached_property
    def lopsided(self) -> NDArray[np.bool_]:
        """The pairs whose models were judged by different mixes of people."""
        return lopsided(self.sample, self.model)[self.first, self.second]

    @cached_property
    def adjusted(self) -> "AdjustedContest":
        return AdjustedContest(self.sample)

    def upheld(self, verdicts: Callable[["Contest"], Floats]) -> Floats:
        """Verdicts on pairs, but 0 where evaluators differ and taking their harshness out changes the verdict."""
        plain = verdicts(self)
        if not (self.lopsided & (plain != 0)).any():
            return plain
        return np.where(self.lopsided & (verdicts(self.adjusted) * self.adjusted.sound != plain), 0, plain)

    def significant(self) -> Floats:
        p, favoured = self.test
        return np.where(p < ALPHA, favoured, 0)

    @cached_property
    def winner(self) -> Floats:
        """1 where a pair's first model is shown to be better, -1 where its second is, else 0."""
        return self.significant() if self.wmt else self.upheld(Contest.significant)

    @cached_property
    def wins(self) -> NDArray[np.bool_]:
        wins = np.zeros((len(self.models),) * 2, bool)
        wins[self.first, self.second], wins[self.second, self.first] = self.winner > 0, self.winner < 0
        return wins

    def merit(self, totals: Floats) -> Floats:
        """What orders the models, the higher the better."""
        return self.sign * (np.diagonal(ratio(totals)) if self.wmt else ranking.common_scores(totals))

    @cached_property
    def ranks(self) -> Integers:
        return ranking.ranks(self.merit(self.totals))

    @property
    def order(self) -> Integers:
        return np.argsort(self.ranks, kind="stable")

    def standings(self) -> pd.DataFrame:
        """Model, rank, cluster and wins, the best first."""
        order = self.order
        wins = self.wins[np.ix_(order, order)]
        cluster = (ranking.wmt_clusters if self.wmt else ranking.clusters)(wins)
        models = pd.array([self.models[index] for index in order], dtype="str")
        return pd.DataFrame({"model": models, "rank": self.ranks[order], "cluster": cluster, "wins": wins.sum(axis=1)})


class AdjustedContest(Contest):
    """The same models with harshness taken out. Every model has a pseudovalue on every segment."""

    def __init__(self, sample: Sample) -> None:
        super().__init__(sample)
        self.wmt = False
        evaluator = combine(sample.codes("evaluator"))
        fit = harshness.Adjusted(np.zeros(self.counts.shape), np.zeros((len(self.models),) * 2, bool))
        if evaluator.max() < harshness.MOST_EVALUATORS:
            columns = (self.weights * sample.values(name) for name in ("numerator", "denominator"))
            fit = harshness.adjust(next(columns), next(columns), self.segment, self.model, evaluator)
        self.sums = np.stack([fit.pseudovalues, np.ones(self.counts.shape)], axis=-1)
        self.present = np.ones(self.counts.shape, bool)
        self.separable = fit.separable[self.first, self.second]
        self.units = (self.by_unit(self.counts) > 0).sum(axis=0)
        self.enough = self.units >= FEWEST_UNITS
        self.sound = self.separable & self.enough[self.first] & self.enough[self.second]

    def upheld(self, verdicts: Callable[[Contest], Floats]) -> Floats:
        return np.asarray(verdicts(self) * self.sound)


def lopsided(sample: Sample, group: Integers) -> NDArray[np.bool_]:
    evaluator = combine(sample.codes("evaluator"))
    return harshness.lopsided(tally((group, evaluator), None, (group.max() + 1, evaluator.max() + 1)))


def deciding(scope: Scope, measure: Measure) -> Measure:
    """The measure that models are ranked by. WMT ranks by z-scores, whichever mean it prints."""
    if scope.protocol.settings.ranking_test != "wmt":
        return measure
    twins = (twin for twin in scope.protocol.measures() if twin.standardised and twin.parts == measure.parts)
    return next(twins, measure)


def apart(sample: Sample, by: Sequence[str] = ()) -> list[str]:
    """`by`, and the language too where z-scores would otherwise be pooled across languages."""
    pooled = sample.measure.standardised and "language" not in by and sample.judgments["language"].nunique() > 1
    return [*by, "language"] if pooled else list(by)


def contests(sample: Sample, by: Sequence[str] = (), adjusted: bool = False) -> list[Contest]:
    """One for each combination of `by` that has judgments."""
    parts = sample.split(apart(sample, by)) if len(sample.judgments) else ()
    found = [AdjustedContest(part) if adjusted else Contest(part) for part in parts]
    if not all(contest.separable.all() for contest in found if isinstance(contest, AdjustedContest)):
        raise InvalidInput(
            "Harshness cannot be told from quality here. That takes evaluators who each judged several models "
            f"on shared segments, and at most {harshness.MOST_EVALUATORS:,} of them."
        )
    return found


def gather(found: Sequence[Contest], make: Callable[[Contest], pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
    """Every contest's table, after the columns that tell the contests apart."""
    if not found:
        return pd.DataFrame(columns=list(columns))
    tables = [make(contest).assign(**contest.sample.group) for contest in found]
    return pd.concat(tables, ignore_index=True)[[*found[0].sample.group, *columns]]
