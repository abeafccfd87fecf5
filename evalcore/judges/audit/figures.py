"""The audit's figures for one language. Pooled, the differing levels of languages would pass for agreement."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from evalcore.judges.audit.matching import Matched, Side
from evalcore.stats import concordance, units
from evalcore.stats.bootstrap import FEWEST_UNITS, Estimate, bca
from evalcore.stats.concordance import Ratings, centred, correlations, moments
from evalcore.stats.sums import Floats, Integers, combine, distinct, pool

ALL_ERRORS = "(all)"


class Figure(NamedTuple):
    """One row of the audit. `subject` is an error type or a model, where it is about one."""

    topic: str
    figure: str
    subject: str
    value: float
    low: float
    high: float
    outputs: int


class Language:
    def __init__(self, matched: Matched, name: str) -> None:
        self.matched, self.name = matched, name
        self.cases = cases = matched.cases[matched.cases["language"] == name]
        resample = matched.sample.scope.protocol.settings.resample
        self.unit = units.resampled(resample, cases["place"].to_numpy(), cases["document_place"].to_numpy())
        self.judge: Floats = cases["judge"].to_numpy(float)
        self.people = self._ratings(matched.people, matched.people.scores["score"])
        self.distinct = cases["distinct"].to_numpy(bool)
        self.model: Integers = pd.factorize(cases["model"], sort=True)[0]
        self.segment = combine(cases["place"].to_numpy())
        self.outputs = self._count(self.distinct)

    def _count(self, chosen: np.ndarray) -> int:
        return int(chosen.sum()) // (2 if self.matched.is_pairwise else 1)

    def _ratings(self, side: Side, values: pd.Series) -> Ratings:
        """Someone who judged an output twice is still one person."""
        own = values.groupby([side.scores["case"], side.scores["rater"]]).mean()
        place = self.cases.index.get_indexer(own.index.get_level_values(0))
        return Ratings.of(place[place >= 0], own.to_numpy(float)[place >= 0])

    def figures(self) -> Iterator[Figure]:
        yield from self._agreement()
        yield from self._by_error_type()
        yield from self._worth()
        yield from self._by_model()
        yield from self._by_length()
        if self.matched.is_pairwise:
            yield from self._by_position()

    def _agreed(self, judge: Floats, people: Ratings) -> dict[str, tuple[float, float, float]]:
        kept = self.distinct
        return concordance.agreement(self.unit[kept], judge[kept], Ratings(*(values[kept] for values in people)))

    def _rows(self, subject: str, found: dict[str, tuple[float, float, float]]) -> Iterator[Figure]:
        yield Figure("agreement", "judge", subject, *found["judge"], self.outputs)
        if twice := self._count(self.distinct & ~np.isnan(self.people.cross)):
            yield from (Figure("agreement", name, subject, *found[name], twice) for name in ("people", "difference"))

    def _agreement(self) -> Iterator[Figure]:
        found = self._agreed(self.judge, self.people)
        yield from (rows := list(self._rows(ALL_ERRORS, found)))
        if found["people"][1] > 0:
            yield Figure("worth", "panel", "", *found["panel"], rows[-1].outputs)

    def _by_error_type(self) -> Iterator[Figure]:
        """A judge without these types is asked whether its overall score notices each of them."""
        people, labels = self.matched.people, self.matched.labels
        typed = labels if labels and self.matched.same_scale else None
        found = {}
        for kind in dict.fromkeys([*people.errors, *(typed.errors if typed else ())]):
            human, *own = (
                self._ratings(side, side.errors[kind] if kind in side.errors else 0 * side.scores["score"])
                for side in filter(None, (people, typed))
            )
            if human.mean.any() or any(ratings.mean.any() for ratings in own):
                found[str(kind)] = human, own[0].mean if own else None
        for kind, (human, its) in sorted(found.items(), key=lambda entry: -entry[1][0].mean.sum()):
            yield from self._rows(kind, self._agreed(-self.judge if its is None else its, human))
            for name, penalty in (("people_penalty", human.mean), ("judge_penalty", its)):
                if penalty is not None:
                    yield Figure(
                        "agreement",
                        name,
                        kind,
                        *self._mean(penalty[self.distinct], self.unit[self.distinct]),
                        self.outputs,
                    )

    @staticmethod
    def _mean(values: Floats, unit: Integers) -> tuple[float, float, float]:
        score, low, high = bca(pool(np.column_stack([values, np.ones(len(values))]), combine(unit))[:, None])
        return float(score[0]), float(low[0]), float(high[0])

    @cached_property
    def _compared(self) -> tuple[Integers, ...]:
        """The groups within which outputs are compared. A pair is a comparison already."""
        is_shared = not self.matched.is_pairwise and np.bincount(self.segment).max() > 1
        return (self.segment,) if is_shared else ()

    def _worth(self) -> Iterator[Figure]:
        groupings = {"score": (self.model,), "comparison": (*self._compared, self.model)}
        rows = {
            name: moments(centred(self.judge, *groups), centred(self.people.mean, *groups))
            for name, groups in groupings.items()
            if name == "score" or self._compared
        }
        for name, found in correlations(self.unit, rows).items():
            value, low, high = map(concordance.efficiency, found)
            yield Figure("worth", name, "", value, low, high, self.outputs)

    @cached_property
    def _models(self) -> tuple[list[str], Floats]:
        """Those that have enough units for an interval, and their sums."""
        enough = distinct(self.model, self.unit, int(self.model.max()) + 1) >= FEWEST_UNITS
        sums = concordance.by_model(self.unit, self.model, self.judge, self.people.mean)[:, :, enough]
        return list(np.array(sorted(set(self.cases["model"])), object)[enough]), sums

    @property
    def can_show_model_bias(self) -> bool:
        """On another scale, a line passes through any two models."""
        return len(self._models[0]) >= (2 if self.matched.same_scale else 3)

    @cached_property
    def _bias(self) -> Estimate:
        return concordance.model_bias(self._models[1], same_scale=self.matched.same_scale)

    def _by_model(self) -> Iterator[Figure]:
        if self.can_show_model_bias:
            names, sums = self._models
            rows = zip(names, *self._bias, sums[:, 0].sum(axis=0), strict=True)
            for name, value, low, high, count in sorted(rows, key=lambda row: -row[1]):
                yield Figure("bias", "model", name, value, low, high, int(count))

    def biased_models(self) -> dict[str, float]:
        """Those whose bias is beyond chance, the largest first."""
        if not self.can_show_model_bias:
            return {}
        rows = zip(self._models[0], self._bias.score, concordance.stands_out(self._bias), strict=True)
        return {name: value for name, value, shown in sorted(rows, key=lambda row: -abs(row[1])) if shown}

    def stretch(self) -> float:
        """Where no model stands out once the judge's scale is allowed for: above 0 if that widens the gaps. Else 0."""
        names, sums = self._models
        if len(names) < 3 or concordance.stands_out(concordance.model_bias(sums, same_scale=False)).any():
            return 0
        means = sums[:, 1:].sum(axis=0) / sums[:, 0].sum(axis=0)
        # With people's gaps too small to tell, a line would explain away a liking for one model.
        is_spread = len(concordance.clear_pairs(sums)[0]) >= len(names) - 1
        return float(means[0].std() - means[1].std()) * is_spread

    def order(self) -> tuple[int, list[tuple[str, str]]]:
        """How many pairs of models people tell apart, and those whose better one the judge does not put ahead."""
        names, sums = self._models
        if len(names) < 2:
            return 0, []
        means = sums[:, 1].sum(axis=0) / sums[:, 0].sum(axis=0)
        pairs = sorted(zip(*concordance.clear_pairs(sums), strict=True), key=lambda p: means[p[0]] - means[p[1]])
        return len(pairs), [(names[a], names[b]) for a, b in pairs if means[a] <= means[b]]

    def _by_length(self) -> Iterator[Figure]:
        kept = self.distinct & self.cases["length"].notna().to_numpy()
        if not kept.any():
            return
        groups = [group[kept] for group in self._compared]
        length, judge, people = (
            centred(values[kept], *groups)
            for values in (self.cases["length"].to_numpy(float), self.judge, self.people.mean)
        )
        rows = {"judge": moments(judge, length), "people": moments(people, length)}
        for name, found in correlations(self.unit[kept], rows, difference=lambda r: r["judge"] - r["people"]).items():
            yield Figure("bias", f"length_{name}", "", *found, self._count(kept))

    def _by_position(self) -> Iterator[Figure]:
        for name, side in (("judge", self.matched.labels), ("people", self.matched.people)):
            if side is None:
                continue
            rows = side.scores[side.scores["case"].isin(self.cases.index[self.distinct])]
            shares = {f"first_{name}": rows[rows["side"] == "first"].set_index("case")["score"]}
            if name == "judge":
                orders = rows.dropna(subset="side").groupby("case").agg({"side": "nunique", "score": "nunique"})
                shares["swayed"] = 100.0 * (orders["score"][orders["side"] == 2] > 1)
            for figure, values in shares.items():
                if len(values):
                    unit = self.unit[self.cases.index.get_indexer(values.index)]
                    pairs = len(values) // (2 if name == "judge" else 1)
                    yield Figure("bias", figure, "", *self._mean(values.to_numpy(float), unit), pairs)
