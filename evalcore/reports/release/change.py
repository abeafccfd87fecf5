"""What the candidate gains on one slice of a round: the ranking's own estimate, carried over to the whole plan."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalcore.errors import listing
from evalcore.reports import notes
from evalcore.reports.covariates import Covariates
from evalcore.reports.estimators import Estimator
from evalcore.reports.estimators.control_variates import with_metrics
from evalcore.reports.estimators.default import default_estimator
from evalcore.reports.estimators.outputs import Outputs
from evalcore.reports.sample import Sample
from evalcore.stats.bootstrap import APPROXIMATE_BELOW, FEWEST_UNITS
from evalcore.stats.gate import Evidence, cautious
from evalcore.stats.sums import Z95, combine
from evalcore.stats.units import FEWEST_DOCUMENTS

SAME = "the same texts"


class Change(NamedTuple):
    segments: int  # planned for both models
    changed: int  # of those, the ones whose texts differ
    judged: int  # of those, the ones judged for both
    note: str
    gain: float = np.nan  # negative is worse, whichever way the measure runs
    low: float = np.nan
    high: float = np.nan
    p: float = np.nan
    method: str = ""


def change(
    sample: Sample, plan: pd.DataFrame, pair: tuple[str, str], fault: float, metrics: Covariates | None = None
) -> Change:
    """`pair` is the candidate and the baseline, and `fault` what a serious one takes off a segment's score."""
    plan, judgments = plan[plan["paired"]], sample.judgments
    differs, ids = ~plan["same"].to_numpy(bool), plan["segment_id"].to_numpy()
    judged, kept = judged_for_both(judgments, ids, pair), ~plan["discarded"].to_numpy(bool)
    found = Change(int(kept.sum()), int((differs & kept).sum()), int((differs & judged).sum()), "")
    if not found.segments:
        return found._replace(note="no segment that both models have")
    if not differs.any():
        return found._replace(note=SAME, gain=0, low=0, high=0)

    # What is known from the start is complete long before the rest, and is mostly ties. So each kind of segment in
    # each dataset stands for its planned share, or the estimate would begin at a pass and leave it only slowly.
    # Discarded segments stay in those shares, since nobody is shown an unchanged text that they could skip.
    dataset, known = pd.factorize(plan["dataset"])[0], judged_for_both(judgments[sample.carried], ids, pair)
    kind = combine(dataset, differs.astype(int), known.astype(int))
    done, size = np.bincount(kind, judged)[kind], (np.bincount(dataset, kept) / np.bincount(dataset))[dataset]
    if (waiting := differs & (done == 0) & (size > 0)).any() or not found.judged:
        where = f" in {listing(plan['dataset'][waiting].unique(), 3)}" * bool(found.judged)
        return found._replace(note=f"no changed text has been judged{where}")
    weight = size * np.bincount(kind)[kind] / np.maximum(1, done)
    place = pd.Index(ids).get_indexer(pd.Index(judgments["segment_id"]))
    weighted = replace(sample, judgments=judgments.assign(plan_weight=np.append(weight, 1)[place]))
    # Identical texts differ by nothing, whether or not anyone has judged them. Metrics must not allow for them again.
    share = float(size[done > 0].sum()) / found.segments
    metrics = metrics if (done > 0)[size > 0].all() else None
    estimator = with_metrics(default_estimator(Outputs(weighted)), metrics).between(*pair)
    if not estimator.comparable[0]:
        return found._replace(note=notes.NOT_COMPARABLE)

    telling = np.append(differs & judged, False)[place]
    units = len(np.unique(estimator.outputs.unit[telling]))
    name = "documents" if estimator.outputs.by_document else "segments"
    if estimator.units[0] < FEWEST_UNITS or (units < FEWEST_UNITS and found.judged < found.changed):
        note, fault = f"too few {name} judged", np.nan
    else:
        note = f"approximate: changes in fewer than {APPROXIMATE_BELOW} {name}" * (units < APPROXIMATE_BELOW)
    fault *= weight[differs].max() / found.segments * estimator.critical(estimator.clock)[0] / Z95
    evidence = cautious(_evidence(estimator, pair[0], share), fault, units)
    gain, low, high = (round(float(figure[0]), 12) + 0.0 for figure in evidence[:3])  # no dust decides a verdict
    method = notes.interval_method(np.array([estimator.outputs.by_document]), estimator.sampled)
    if not estimator.outputs.by_document and 2 <= estimator.outputs.documents < FEWEST_DOCUMENTS:
        method += f" They hold on these {estimator.outputs.documents} documents."
    return found._replace(note=note, gain=gain, low=low, high=high, p=float(evidence.p[0]), method=method)


def judged_for_both(judgments: pd.DataFrame, ids: NDArray[np.int64], pair: tuple[str, str]) -> NDArray[np.bool_]:
    segments = judgments["segment_id"].to_numpy()
    one, other = (np.isin(ids, segments[(judgments["model"] == model).to_numpy()]) for model in pair)
    return np.asarray(one & other)


def _evidence(estimator: Estimator, candidate: str, share: float) -> Evidence:
    factor = share * estimator.sign * (1 if estimator.models[estimator.first[0]] == candidate else -1)
    low, high = (factor * bound for bound in estimator.bounds[:: 1 if factor > 0 else -1])
    return Evidence(factor * estimator.differences, low, high, estimator.test[0])
