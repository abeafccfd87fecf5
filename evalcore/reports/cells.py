"""A sample broken down into cells, each with its score, interval and counts."""

from collections.abc import Sequence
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
_MOST_SUMS = 4_000_000  # units times cells, held at once
_DRAW_COST = 80  # of resampling a unit, where adding it to one cell costs 1


class _Terms(NamedTuple):
    """What numerators are summed from: the judgments themselves, or their errors, each of some kind."""

    row: Integers
    kind: Integers
    value: Floats
    kinds: pd.DataFrame


class Cells(NamedTuple):
    """`table` has the keys, then score, low, high, segments, judgments, note, numerator and denominator."""

    table: pd.DataFrame
    method: str


def breakdown(sample: Sample, by: Sequence[str], *, intervals: bool = True) -> Cells:
    """Every kind of error is set against all the outputs of its group, so the cells add up."""
    keys = [key for key in by if key not in ERROR_KEYS]
    group = sample.cells(keys)
    weights = sample.weights(keys)
    terms = _terms(sample, [key for key in by if key in ERROR_KEYS], weights)
    denominators = weights * sample.values("denominator")
    groups, kinds, rows = group.max(initial=-1) + 1, len(terms.kinds), examples(group)
    cell = group[terms.row] * kinds + terms.kind

    table = sample.judgments[keys].iloc[np.repeat(rows, kinds)].astype(str).reset_index(drop=True)
    for key in terms.kinds.columns:
        table[key] = np.tile(terms.kinds[key].astype(str), groups)
    totals = np.stack([np.bincount(cell, terms.value, len(table)), np.bincount(group, denominators).repeat(kinds)], -1)
    score, units = ratio(totals), sample.units(keys)
    counts = distinct(group, units.code, groups)
    bounds, method = np.full((2, groups, kinds), np.nan), ""
    if intervals and kinds and (enough := counts >= FEWEST_UNITS).any():
        _fill_bounds(bounds, sample, units.code, group, np.flatnonzero(enough), terms, denominators)
        scores = score.reshape(groups, kinds)
        sampled = _allow_for_evaluators(bounds, scores, sample, units.code, group, terms, denominators)
        method = interval_method(units.by_document[rows][enough], sampled[enough])
    low, high = bounds.reshape(2, -1)
    segments = distinct(group, sample.codes("place"), groups).repeat(kinds)
    if sample.is_steered:
        stretch = sequential.boundary(segments.astype(np.float64)) / Z95
        low, high = np.clip(two_way.widen(score, low, high, stretch), *_limits(sample, terms))
    notes = note(low, counts.repeat(kinds), units.by_document[rows].repeat(kinds))
    if {*by, *sample.scope.where} & {*ERROR_KEYS}:
        erring = terms.value != 0
        seen = distinct(cell[erring], sample.codes("place")[terms.row[erring]], len(table))
        notes[(seen < _FEWEST_WITH_ERROR) & ~np.isnan(low)] = _RARE
    table = table[list(by)].assign(
        score=score,
        low=low,
        high=high,
        segments=segments,
        judgments=_count(sample, keys, group).repeat(kinds),
        note=pd.array(notes, dtype="str"),
        numerator=totals[:, 0],
        denominator=totals[:, 1],
    )
    return Cells(table, method)


def _count(sample: Sample, keys: list[str], group: Integers) -> Integers:
    """A judgment of a text that several models gave has a row for each, but counts once in a cell."""
    answer = sample.codes("answer") if "answer" in sample.judgments else np.arange(len(group))
    if (np.diff(answer) > 0).all() or ("model" in keys and len(sample.scope.campaigns) == 1):
        return np.bincount(group)
    return distinct(group, np.unique(answer, return_inverse=True)[1], group.max() + 1)


def _terms(sample: Sample, keys: list[str], weights: Floats) -> _Terms:
    if not keys or sample.errors is None:
        rows = np.arange(len(weights))
        return _Terms(rows, np.zeros_like(rows), weights * sample.values("numerator"), pd.DataFrame(index=[0]))
    errors = sample.errors
    row = sample.judgments.index.get_indexer(pd.Index(errors["answer_id"]))
    kind = combine(*(errors[key].cat.codes.to_numpy(np.int64) for key in keys))
    return _Terms(row, kind, weights[row] * errors["numerator"].to_numpy(), errors[keys].iloc[examples(kind)])


def _allow_for_evaluators(
    bounds: Floats, score: Floats, sample: Sample, unit: Integers, group: Integers, terms: _Terms, denominators: Floats
) -> NDArray[np.bool_]:
    """Widens the intervals of the groups that have enough evaluators to be a sample, and says which those are."""
    evaluator = sample.codes("evaluator")
    counted, effective = two_way.team_sizes(denominators, group, evaluator)
    sampled = counted >= two_way.FEWEST_EVALUATORS
    if not sampled.any():
        return sampled
    # Datasets are not drawn at random, so their differences must not pass for those of the people who judged them.
    stratum, member = combine(group, sample.codes("dataset")), combine(group, evaluator)
    factor, both = two_way.small_team_factor(denominators, stratum, evaluator), combine(member, unit)
    owners, totals = (group[examples(member)], group[examples(both)]), np.bincount(group, denominators)
    limits = _limits(sample, terms)
    for kind, own in enumerate(members(terms.kind, len(terms.kinds))):
        numerators = sum_by(terms.row[own], terms.value[own], len(group))
        residuals = two_way.residuals(numerators, denominators, stratum) / np.where(totals > 0, totals, np.nan)[group]
        by_evaluator = sum_by(owners[0], sum_by(member, residuals * factor) ** 2)
        spread = two_way.Spread(by_evaluator, sum_by(owners[1], sum_by(both, residuals) ** 2), effective)
        low, high = bounds[:, :, kind]
        variance = two_way.Variance.of_units(((high - low) / (2 * Z95)) ** 2).with_evaluators(spread, sampled)
        bounds[:, :, kind] = np.clip(two_way.widen(score[:, kind], low, high, variance.stretch()), *limits)
    return sampled


def _limits(sample: Sample, terms: _Terms) -> tuple[float, float]:
    """What no score can pass, however wide its interval."""
    return sample.measure.bounds or (0 if (terms.value >= 0).all() else -np.inf, np.inf)


def _fill_bounds(
    bounds: Floats,
    sample: Sample,
    unit: Integers,
    group: Integers,
    wanted: Integers,
    terms: _Terms,
    denominators: Floats,
) -> None:
    """A block of groups at a time and on their own units alone, so that a sparse table is never held whole."""
    dataset, kinds = sample.codes("dataset"), len(terms.kinds)
    block, line = _layout(group, combine(dataset, unit), dataset, wanted, kinds)
    column, count = np.zeros_like(group), block.max() + 1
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
