"""Can we stop? Which pairs are settled under continual looking, and what a planned size can detect."""

from functools import partial
from statistics import NormalDist

import numpy as np
import pandas as pd

from evalcore.errors import InvalidInput
from evalcore.reports.contest import Contest, gather
from evalcore.reports.ranking import MAY_BE_HARSHNESS, load_contests, pair_table
from evalcore.reports.scope import Names, Where, resolve
from evalcore.stats import sequential
from evalcore.stats.bootstrap import FEWEST_UNITS
from evalcore.stats.sums import Floats, ratio
from evalcore.store.cache import cached
from evalcore.store.database import Store

_COLUMNS = [
    "model", "other", "neighbours", "difference", "low", "high", "segments", "settled", "better", "status",
    "more_segments", "more_judgments", "more_hours",
]  # fmt: skip


@cached
def stopping(
    store: Store, campaign: Names, measure: str | None = None, where: Where = None,
    *, discards: bool = False, adjusted: bool = False, margin: float = 0,
) -> pd.DataFrame:  # fmt: skip
    """For every pair, whether it is settled and about how much more work it needs. Look as often as you like.

    A pair is also settled once its difference is known to be within `margin`, the largest that does not matter.
    """
    if not 0 <= margin < np.inf:
        raise InvalidInput("The margin is a difference in score, and cannot be negative.")
    found = load_contests(store, resolve(store, campaign, where, discards), measure, adjusted)
    return gather(found, partial(_advice, margin=margin), _COLUMNS)


def _errors(contest: Contest) -> Floats:
    return contest.each_pair(sequential.standard_error)


def _clear(contest: Contest) -> Floats:
    gap = np.nan_to_num(contest.sign * contest.differences)
    return np.where(np.abs(gap) > sequential.radius(_errors(contest), contest.common_units) + 1e-9, np.sign(gap), 0)


def _advice(contest: Contest, margin: float) -> pd.DataFrame:
    gap, units, error = contest.differences, contest.common_units, _errors(contest)
    radius, winner = sequential.radius(error, units), contest.upheld(_clear)
    doubted = winner != _clear(contest)
    alike = contest.upheld(partial(_within, margin=margin)) > 0 if margin else np.zeros(len(gap), bool)
    settled = (winner != 0) | alike
    status = np.select(
        [winner != 0, alike, doubted, np.isnan(radius)],
        ["one is better", "too close to matter", MAY_BE_HARSHNESS, "too early to tell"],
        "still open",
    )
    needed = sequential.units_needed(error, units, np.maximum(np.abs(gap), margin - np.abs(gap)))
    with np.errstate(divide="ignore", invalid="ignore"):
        growth = np.select([settled, doubted | (units < FEWEST_UNITS)], [0, np.nan], needed / units - 1)
    # Judgments of either model on the segments that both have.
    shared = contest.counts.T @ (contest.counts > 0)
    judgments = np.ceil(growth * (shared + shared.T)[contest.first, contest.second])
    figures: dict[str, object] = {
        "settled": settled,
        "status": status,
        "more_segments": pd.array(np.round(growth * contest.totals[contest.first, contest.second, 2]), dtype="Int64"),
        "more_judgments": pd.array(judgments, dtype="Int64"),
        "more_hours": judgments * contest.sample.judgments["seconds"].mean() / 3600,
    }
    return pair_table(contest, np.column_stack([gap - radius, gap + radius]), winner, figures)


def _within(contest: Contest, margin: float) -> Floats:
    reach = np.abs(contest.differences) + sequential.radius(_errors(contest), contest.common_units)
    return (reach < margin).astype(np.float64)


def detectable_difference(
    store: Store, segments: int, judgments: int = 1, pilot: Names | None = None, measure: str | None = None
) -> pd.DataFrame:
    """The smallest gap that `segments` shared segments, each judged `judgments` times, reveal four times in five.

    `win_rate` is the percentage of segments on which the better model would score higher, if gaps are bell-shaped.
    `difference` is in the measure's own points, and needs a `pilot` campaign to take the spread from.
    """
    if segments < 1 or judgments < 1:
        raise InvalidInput("A plan needs at least one segment and one judgment of each output.")
    effect = sequential.detectable(1, segments)
    rate = 100 * NormalDist().cdf(effect)
    sentence = f"This size will usually reveal a model that beats another on {rate:.0f}% of segments or more"
    points = np.nan
    if pilot:
        found = load_contests(store, resolve(store, pilot), measure)
        spreads = np.concatenate([np.empty(0), *(_spreads(contest, judgments) for contest in found)])
        if not len(spreads):
            raise InvalidInput(f"A pilot needs two models that were judged on {FEWEST_UNITS} or more shared segments.")
        points = effect * float(np.median(spreads))
        sentence += f": going by the pilot, a gap of about {points:.2g} in {found[0].sample.measure.label.lower()}"
    if segments < FEWEST_UNITS:
        rate, points, sentence = np.nan, np.nan, f"Under {FEWEST_UNITS} segments are too few to tell models apart"
    row = {"segments": segments, "judgments": judgments, "win_rate": rate, "difference": points}
    return pd.DataFrame([row | {"sentence": f"{sentence}."}])


def _spreads(contest: Contest, judgments: int) -> Floats:
    """Each pair's standard deviation of a segment's difference, had every output `judgments` judgments."""
    segments, counts = contest.totals[contest.first, contest.second, 2], contest.counts[contest.present]
    variances = (_errors(contest) ** 2 * segments)[contest.common_units >= FEWEST_UNITS]
    # Evaluators' disagreement about an output is the only part that more judgments reduce.
    numerators, denominators = (contest.sample.values(name) for name in ("numerator", "denominator"))
    own = np.nan_to_num(ratio(contest.sums))[contest.segment, contest.model]
    repeats = len(own) - len(counts)
    disagreement = ((numerators - own * denominators) ** 2).sum() / denominators.mean() ** 2 / repeats if repeats else 0
    lasting = np.maximum(0, variances - 2 * disagreement * np.mean(1 / counts))
    return np.asarray(np.sqrt(lasting + 2 * disagreement / judgments))
