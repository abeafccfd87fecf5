"""The gate: whether a candidate may replace the baseline."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evalcore.errors import InvalidInput
from evalcore.protocols.base import Measure
from evalcore.reports import notes
from evalcore.reports.estimators import winners
from evalcore.reports.loading import load
from evalcore.reports.query import Query, as_keys
from evalcore.reports.release import wording
from evalcore.reports.release.margins import margin_of
from evalcore.reports.release.plan import lacking
from evalcore.reports.release.rounds import pair_of
from evalcore.reports.release.slices import MOST_SLICES, gains
from evalcore.reports.result import Result, once
from evalcore.reports.scope import Scope, choices, resolve
from evalcore.stats.gate import Evidence, Outcome, outcomes, overall
from evalcore.stats.permutation import holm
from evalcore.stats.sums import ALPHA
from evalcore.store.cache import cached
from evalcore.store.database import Store

WHOLE = "(all)"
_COLUMNS = ["outcome", "change", "low", "high", "p", "p_holm", "shown", "segments", "changed", "judged", "note"]


@dataclass(frozen=True, kw_only=True)
class Gate(Result):
    """`table` has a row for the whole and one for each slice. `change` is the candidate's score less the baseline's."""

    outcome: Outcome
    candidate: str
    baseline: str
    margin: float
    summary: str  # the figures behind the verdict
    hidden_losses: tuple[str, ...] = ()  # the notes that must go wherever the verdict does


def release(store: Store, query: Query, margin: float | None = None) -> Gate:
    """The gate for `query.pair`, the candidate and the baseline. Every slice of `query.by` must pass."""
    if margin is not None and not 0 <= margin < np.inf:
        raise InvalidInput("The margin is how much worse the candidate may be, and cannot be negative.")
    return _release(store, query, margin)


def standing_keys(scope: Scope) -> tuple[str, ...]:
    """What the campaign itself asks to pass in every slice."""
    return as_keys(scope.protocol.settings.gate_by or "")


@cached
def _release(store: Store, query: Query, asked: float | None) -> Gate:
    scope = resolve(store, query)
    if "model" in (*query.by, *scope.where):
        raise InvalidInput("Name the models as the candidate and the baseline, and not as a filter or a breakdown.")
    pair, measure = pair_of(store, query), scope.measure(query.measure)
    sample = load(store, scope, measure)
    margin = margin_of(load(store, replace(scope, filters=()), measure), asked)
    languages = scope.where.get("language") or choices(store, scope.names, "language")
    apart = measure.standardised and len(languages) > 1  # z-scores are never pooled across languages
    keys = list(dict.fromkeys([*scope.check(query.by), *["language"] * apart]))
    found = _judged(store, scope, measure, pair, keys, margin, whole=not apart)
    outcome, remarks = overall(found["outcome"].tolist()), notes.on_sample(sample)
    hidden = wording.limits(scope.where, lacking(store, scope, pair), pair)
    if "language" not in keys and outcome != "fail" and 1 < len(languages) <= MOST_SLICES:
        hidden += wording.hidden_losses(_judged(store, scope, measure, pair, ["language"], margin), pair)
    is_wmt = scope.protocol.settings.ranking_test == "wmt"
    hidden += wording.unlike_head_to_head(found, winners(store, scope, measure, pair), pair, is_wmt=is_wmt)
    if not sample.complete:
        remarks.append(wording.UNFINISHED)
    table = oriented(found, sample.measure)
    return Gate(
        table[[*keys, *_COLUMNS]], sample.measure, wording.verdict(found, keys, outcome, pair, margin),
        once([*hidden, *remarks]), " ".join(once(found["method"][:1])), tuple(keys),
        outcome=outcome, candidate=pair[0], baseline=pair[1], margin=margin, hidden_losses=tuple(hidden),
        summary=" ".join(once([wording.summary(table, sample.measure), wording.remedy(found, keys, margin)])),
    )  # fmt: skip


def _judged(
    store: Store, scope: Scope, measure: Measure, pair: tuple[str, str], keys: list[str], margin: float,
    *, whole: bool = True,
) -> pd.DataFrame:  # fmt: skip
    """The whole, if it has a score, and then the slices."""
    tables = [gains(store, scope, measure, pair, []).assign(**dict.fromkeys(keys, WHOLE), whole=True)] * whole
    tables += [gains(store, scope, measure, pair, keys).assign(whole=False)] if keys else []
    if whole and keys and len(tables[1]) == 1 and tables[0]["gain"].equals(tables[1]["gain"]):
        del tables[0]  # a lone slice is the whole, and not a second chance to fail
    table = pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)
    evidence = Evidence(*(table[name].to_numpy(np.float64) for name in Evidence._fields))
    adjusted = holm(evidence.p)
    shown = np.where(adjusted < ALPHA, np.select([evidence.low > 0, evidence.gain < 0], ["better", "worse"], ""), "")
    return table.assign(outcome=pd.array(outcomes(evidence, margin), "str"), p_holm=adjusted, shown=shown)


def oriented(table: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    """With `change`, `low` and `high` in the measure's own direction."""
    if measure.higher_is_better:
        return table.assign(change=table["gain"])
    return table.assign(change=0 - table["gain"], low=0 - table["high"], high=0 - table["low"])
