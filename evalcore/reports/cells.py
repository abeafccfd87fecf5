"""A sample broken down into cells, each with its score, interval and counts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalcore.reports.keys import ERROR_KEYS
from evalcore.reports.notes import interval_method, note
from evalcore.reports.sample import Sample
from evalcore.stats import sequential, two_way
from evalcore.stats.bootstrap import FEWEST_UNITS, bca
from evalcore.stats.sums import (
    Z95,
    Floats,
    Integers,
    blocks,
    combine,
    distinct,
    examples,
    members,
    ratio,
    sum_by,
    tally,
)

_FEWEST_WITH_ERROR = 5
_RARE = f"approximate: errors in fewer than {_FEWEST_WITH_ERROR} segments"
_ONE_KIND = pd.DataFrame(index=[0])
_MOST_SUMS = 4_000_000  # units times cells, held at once
_DRAW_COST = 80  # of resampling a unit, where adding it to one cell costs 1


class _Terms(NamedTuple):
    """What numerators are summed from: the judgments themselves, or their errors, each of some kind."""

    row: Integers
    kind: Integers
    value: Floats
    kinds: pd.DataFrame

    @classmethod
    def of_rows(cls, values: Floats) -> "_Terms":
        return cls(np.arange(len(values)), np.zeros(len(values), np.int64), values, _ONE_KIND)

    def summed(self, code: Integers) -> "_Terms":
        """For the rows that these codes merge."""
        if self.kinds is _ONE_KIND:
            return self.of_rows(sum_by(code, self.value))
        at = examples(term := combine(row := code[self.row], self.kind))
        return _Terms(row[at], self.kind[at], sum_by(term, self.value), self.kinds)


class _Work(NamedTuple):
    """A row for each judgment, or for each sum of judgments. All that follows is far quicker on the sums."""

    group: Integers
    dataset: Integers
    unit: Integers
    evaluator: Integers
    denominators: Floats
    terms: _Terms

    def summed(self, *codes: Integers) -> "_Work":
        """Within each group. A column that these codes do not determine is left with any one of its values."""
        rows = examples(code := combine(self.group, *codes))
        alike = self.group[rows], self.dataset[rows], self.unit[rows], self.evaluator[rows]
        return _Work(*alike, sum_by(code, self.denominators), self.terms.summed(code))

    def influences(self) -> Iterator[Floats]:
        """For each kind of term, what each row adds to its group's score."""
        # Datasets are not drawn at random, so their differences must not pass for those of the people who judged them.
        stratum, totals = combine(self.group, self.dataset), np.bincount(self.group, self.denominators)
        totals = np.where(totals > 0, totals, np.nan)[self.group]
        for own in members(self.terms.kind, len(self.terms.kinds)):
            numerators = sum_by(self.terms.row[own], self.terms.value[own], len(self.group))
            yield two_way.residuals(numerators, self.denominators, stratum) / totals


class Cells(NamedTuple):
    """`table` has the keys, then score, low, high, segments, judgments, note, numerator and denominator."""

    table: pd.DataFrame
    method: str


def breakdown(sample: Sample, by: Sequence[str], *, intervals: bool = True) -> Cells:
    """Every kind of error is set against all the outputs of its group, so the cells add up."""
    keys = [key for key in by if key not in ERROR_KEYS]
    group, weights, units = sample.cells(keys), sample.weights(keys), sample.units(keys)
    terms = _terms(sample, [key for key in by if key in ERROR_KEYS], weights)
    codes = group, sample.codes("dataset"), units.code, sample.codes("evaluator")
    work = _Work(*codes, weights * sample.values("denominator"), terms)
    by_unit = work.summed(work.unit)
    groups, kinds, rows = group.max(initial=-1) + 1, len(terms.kinds), examples(group)

    def cells(of: _Work) -> Integers:
        return np.asarray(of.group[of.terms.row] * kinds + of.terms.kind)

    table = {key: sample.judgments[key].array.take(np.repeat(rows, kinds)).astype("str") for key in keys}
    table |= {key: pd.array(np.tile(terms.kinds[key].astype(str), groups), "str") for key in terms.kinds.columns}
    numerators = sum_by(cells(by_unit), by_unit.terms.value, groups * kinds)
    denominators = sum_by(by_unit.group, by_unit.denominators).repeat(kinds)
    score, counts = ratio(np.stack([numerators, denominators], -1)), np.bincount(by_unit.group)
    bounds, method = np.full((2, groups, kinds), np.nan), ""
    if intervals and kinds and (enough := counts >= FEWEST_UNITS).any():
        _fill_bounds(bounds, by_unit, np.flatnonzero(enough))
        sampled = _allow_for_evaluators(bounds, score.reshape(groups, kinds), work, _limits(sample, terms))
        method = interval_method(units.by_document[rows][enough], sampled[enough])
    low, high = bounds.reshape(2, -1)
    segments = distinct(group, sample.codes("place"), groups).repeat(kinds)
    if sample.is_steered:
        stretch = sequential.boundary(segments.astype(np.float64)) / Z95
        low, high = np.clip(two_way.widen(score, low, high, stretch), *_limits(sample, terms))
    notes = note(low, counts.repeat(kinds), units.by_document[rows].repeat(kinds))
    if {*by, *sample.scope.where} & {*ERROR_KEYS}:
        erring = terms.value != 0
        seen = distinct(cells(work)[erring], sample.codes("place")[terms.row[erring]], len(score))
        notes[(seen < _FEWEST_WITH_ERROR) & ~np.isnan(low)] = _RARE
    figures = {
        "score": score, "low": low, "high": high, "segments": segments,
        "judgments": _count(sample, keys, group).repeat(kinds), "note": pd.array(notes, dtype="str"),
        "numerator": numerators, "denominator": denominators,
    }  # fmt: skip
    return Cells(pd.DataFrame({key: table[key] for key in by} | figures, copy=False), method)


def _count(sample: Sample, keys: list[str], group: Integers) -> Integers:
    """A judgment of a text that several models gave has a row for each, but counts once in a cell."""
    if ("model" in keys and len(sample.scope.campaigns) == 1) or (answer := sample.shared_answers()) is None:
        return np.bincount(group)
    return distinct(group, answer, group.max() + 1)


def _terms(sample: Sample, keys: list[str], weights: Floats) -> _Terms:
    if not keys or sample.errors is None:
        return _Terms.of_rows(weights * sample.values("numerator"))
    errors = sample.errors
    row = sample.judgments.index.get_indexer(pd.Index(errors["answer_id"]))
    kind = combine(*(errors[key].cat.codes.to_numpy(np.int64) for key in keys))
    return _Terms(row, kind, weights[row] * errors["numerator"].to_numpy(), errors[keys].iloc[examples(kind)])


def _allow_for_evaluators(bounds: Floats, score: Floats, work: _Work, limits: tuple[float, float]) -> NDArray[np.bool_]:
    """Widens the intervals of the groups that have enough evaluators to be a sample, and says which those are."""
    team = work.summed(work.evaluator, work.dataset)
    counted, effective = two_way.team_sizes(team.denominators, team.group, team.evaluator)
    sampled = counted >= two_way.FEWEST_EVALUATORS
    if not sampled.any():
        return sampled
    both, member = work.summed(work.evaluator, work.unit), combine(team.group, team.evaluator)
    factor = two_way.small_team_factor(team.denominators, combine(team.group, team.dataset), team.evaluator)
    for kind, (of_team, of_both) in enumerate(zip(team.influences(), both.influences(), strict=True)):
        by_evaluator = sum_by(team.group[examples(member)], sum_by(member, of_team * factor) ** 2)
        spread = two_way.Spread(by_evaluator, sum_by(both.group, of_both**2), effective)
        low, high = bounds[:, :, kind]
        variance = two_way.Variance.of_units(((high - low) / (2 * Z95)) ** 2).with_evaluators(spread, sampled)
        bounds[:, :, kind] = np.clip(two_way.widen(score[:, kind], low, high, variance.stretch()), *limits)
    return sampled


def _limits(sample: Sample, terms: _Terms) -> tuple[float, float]:
    """What no score can pass, however wide its interval."""
    return sample.measure.bounds or (0 if (terms.value >= 0).all() else -np.inf, np.inf)


def _fill_bounds(bounds: Floats, work: _Work, wanted: Integers) -> None:
    """A block of groups at a time and on their own units alone, so that a sparse table is never held whole."""
    group, dataset, unit, _, denominators, terms = work
    kinds = len(terms.kinds)
    block, line = _layout(group, combine(dataset, unit), dataset, wanted, kinds)
    line, column, count = line.copy(), np.zeros_like(group), block.max() + 1
    for rows, own in zip(members(block[group], count), members(block[group][terms.row], count), strict=True):
        chosen, column[rows] = np.unique(group[rows], return_inverse=True)
        line[rows], at = combine(line[rows]), terms.row[own]
        shape = (line[rows].max() + 1, len(chosen))
        sums = np.empty((*shape, kinds, 2))
        sums[..., 0] = tally((line[at], column[at], terms.kind[own]), terms.value[own], (*shape, kinds))
        sums[..., 1] = tally((line[rows], column[rows]), denominators[rows], shape)[..., None]
        found = bca(sums.reshape(len(sums), -1, 2), strata=dataset[rows[examples(line[rows])]])
        bounds[:, chosen] = np.reshape([found.low, found.high], (2, -1, kinds))


def _layout(
    group: Integers, unit: Integers, dataset: Integers, wanted: Integers, kinds: int
) -> tuple[Integers, Integers]:
    """Each group's block, or -1 for none, and each judgment's line in its block's matrix of sums.

    Groups that have most units in common share the lines of those units. Groups that have few, such as a crowd's
    evaluators, instead share a block with those of the same size, each with its units packed from the top.
    """
    block = np.full(group.max() + 1, -1)
    pair = combine(group, unit)
    owner, stratum = group[examples(pair)], dataset[examples(pair)]
    starts = np.searchsorted(owner, np.arange(len(block) + 1))
    sizes, units = np.diff(starts), unit.max() + 1
    alike: dict[bytes, list[int]] = {}
    for index in wanted:
        strata = stratum[starts[index] : starts[index + 1]]
        alike.setdefault(np.flatnonzero(np.diff(strata, append=-1)).tobytes(), []).append(index)

    def width(lines: int) -> int:
        return max(1, min(256, _MOST_SUMS // lines) // kinds)

    shared = [wanted[part].tolist() for part in blocks(len(wanted), width(units))]
    packed = [same[part] for same in alike.values() for part in blocks(len(same), width(sizes[same[0]]))]
    shared_cost = sum(min(units, sizes[one].sum()) * (_DRAW_COST + len(one) * kinds) for one in shared)
    packed_cost = sum(sizes[one[0]] * (_DRAW_COST + len(one) * kinds) for one in packed)
    for number, one in enumerate(packed if packed_cost < shared_cost else shared):
        block[one] = number
    return block, pair - starts[group] if packed_cost < shared_cost else unit
