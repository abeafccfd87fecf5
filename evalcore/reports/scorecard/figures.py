"""Works a scorecard out."""

from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from evalcore import protocols
from evalcore.errors import InvalidInput, listing
from evalcore.numbers import counted, fixed, rounded
from evalcore.protocols.base import AnyProtocol, Measure
from evalcore.protocols.mqm.scheme import CRITICAL, MqmSettings
from evalcore.reports import notes
from evalcore.reports.cells import breakdown
from evalcore.reports.keys import ERROR_KEYS
from evalcore.reports.loading import load
from evalcore.reports.query import Names, Query, Where
from evalcore.reports.result import LABELS, once
from evalcore.reports.sample import Sample
from evalcore.reports.scope import Scope, resolve
from evalcore.store.cache import cached
from evalcore.store.database import Store
from evalcore.text import as_heading, fold

_LABELS = {"penalty": "Penalty points", "per_1000": "Points per 1,000 words", "words": "Words", "score": "Score"}
_EXACT = 9  # decimals, beyond which a difference comes from the order of adding


@dataclass(frozen=True)
class Scorecard:
    """`table` has a row for each thing that is scored, and `errors` one for each type of error in it.

    Where two people judged an output, each of their errors counts as a half.
    """

    table: pd.DataFrame
    errors: pd.DataFrame
    keys: tuple[str, ...]
    outcome: Literal["pass", "fail", "undecided"]  # of all rows together. Undecided without a rule, or until the end
    verdict: str
    method: str
    notes: tuple[str, ...]
    labels: dict[str, str]  # the columns' headers
    places: int  # enough decimals that no score seems to be on the wrong side of the pass mark

    def header(self, column: str) -> str:
        return self.labels.get(column, as_heading(column))


class _Rule(NamedTuple):
    measure: Measure
    mark: float | None
    critical_fails: bool

    @property
    def is_set(self) -> bool:
        return self.mark is not None or self.critical_fails

    def reaches(self, score: "pd.Series[float]") -> "pd.Series[bool]":
        if self.mark is None:
            return pd.Series(True, score.index)
        ahead = (score - self.mark).round(_EXACT)
        return ahead >= 0 if self.measure.higher_is_better else ahead <= 0

    def in_words(self) -> str:
        side = "more" if self.measure.higher_is_better else "less"
        needs = [] if self.mark is None else [f"a score of {self.mark:g} or {side}"]
        needs += ["no Critical error"] * self.critical_fails
        return f"A pass takes {' and '.join(needs)}." if needs else "No pass mark is set."


def has_scorecard(protocol: AnyProtocol) -> bool:
    return isinstance(protocol.settings, MqmSettings)


def leads_with_scorecard(protocol: AnyProtocol) -> bool:
    """Whether passing, more than a ranking, is what the round is for."""
    if not has_scorecard(protocol):
        return False
    return protocol.settings.scoring in ("source_words", "output_words") or _own_rule(protocol) != (None, False)


def scorecard(
    store: Store, campaign: Names, by: Names = "model", where: Where = None,
    *, discards: bool = False, originals: bool = False, pass_mark: float | None = None,
) -> Scorecard:  # fmt: skip
    """Errors, penalty points, score and pass or fail for each model, or for each of its documents, datasets and so on.

    `pass_mark` tries another than the campaign's own.
    """
    return scorecard_of(
        store, Query.of(campaign, None, where, discards=discards, originals=originals).grouped(by), pass_mark
    )


@cached
def scorecard_of(store: Store, query: Query, pass_mark: float | None) -> Scorecard:
    scope = resolve(store, query)
    keys, rule = _keys(scope, query), _rule(scope, pass_mark)
    sample = load(store, scope, rule.measure, keys, errors=True)
    cells, method = breakdown(sample, keys)
    table = cells[keys].assign(segments=cells["segments"])
    table["penalty"] = _penalty(cells["numerator"], cells["denominator"], rule.measure)
    if scope.protocol.settings.counts_words_of:
        table.insert(len(keys) + 1, "words", cells["denominator"].round(_EXACT))
        table["per_1000"] = 1000 * table["penalty"] / table["words"].where(table["words"] > 0)
    errors, severities = _errors(sample, keys)
    totals = table[keys].merge(errors.groupby(keys, as_index=False)[[*severities]].sum(), how="left").fillna(0.0)
    for name in severities:
        table.insert(table.columns.tolist().index("penalty"), name, totals[name].astype(float))
    table = table.join(cells[["score", "low", "high"]])
    table = table.join(_results(table, cells["note"], rule, _critical(sample, table[keys]), sample.complete))
    remarks = [*notes.on_sample(sample), _exclusions(store, scope)]
    if len({_own_rule(campaign.protocol) for campaign in scope.campaigns}) > 1:
        remarks.append(f"These campaigns have different rules for a pass. Those of '{scope.names[0]}' are used.")
    if (errors[[*severities]] % 1).any(axis=None):
        remarks.append("Where several people judged an output, their errors are averaged until it is adjudicated.")
    places = _places(table["score"], rule)
    failed = table["result"].str.startswith("fail").any() if rule.is_set else False
    is_final = rule.is_set and sample.complete and len(table) and table["result"].ne("").all()
    return Scorecard(
        table, errors, tuple(keys), ("fail" if failed else "pass") if is_final else "undecided",
        _verdict(table, keys, rule, places, sample.complete),
        " ".join(filter(None, [f"{rule.measure.label}: {rule.measure.explanation}", rule.in_words(), method])),
        once(remarks), LABELS | _LABELS | severities, places,
    )  # fmt: skip


def _keys(scope: Scope, query: Query) -> list[str]:
    keys = scope.check(query.by)
    if {*keys, *scope.where} & {*ERROR_KEYS}:
        raise InvalidInput("A scorecard counts every error, so it cannot be filtered or split by type or severity.")
    # Datasets may name their documents and segments alike.
    return list(dict.fromkeys(["model", *["dataset"] * bool({*keys} & {"document", "segment"}), *keys]))


def _own_rule(protocol: AnyProtocol) -> tuple[float | None, bool]:
    return protocol.settings.pass_mark, protocol.settings.critical_fails


def _rule(scope: Scope, pass_mark: float | None) -> _Rule:
    protocol = scope.protocol
    if not has_scorecard(protocol):
        raise InvalidInput(f"A scorecard needs errors marked with MQM, and '{scope.names[0]}' uses {protocol.label}.")
    if pass_mark is not None:
        protocol = protocols.bind(protocol.name, protocol.settings.model_dump() | {"pass_mark": pass_mark})
    return _Rule(scope.measure(None), *_own_rule(protocol))


def _exclusions(store: Store, scope: Scope) -> str:
    """A scorecard goes to people who cannot look up what was left out of it."""
    with store.read() as db:
        query = f"SELECT count(*) FROM judgment_facts WHERE {scope.within} AND scorable AND excluded"
        any_stand = db.value(f"SELECT 1 FROM exclusions WHERE {scope.within} AND lifted_at IS NULL LIMIT 1")
        count = db.value(query) if any_stand and not scope.discards else 0
    return f"Exclusions leave {counted(count, 'judgment')} of this round out of the scores." * bool(count)


def _penalty(numerator: "pd.Series[float]", denominator: "pd.Series[float]", measure: Measure) -> "pd.Series[float]":
    """A sample's sums are on the measure's scale."""
    return ((numerator - measure.offset * denominator) / measure.scale).round(_EXACT) + 0.0


def _errors(sample: Sample, keys: list[str]) -> tuple[pd.DataFrame, dict[str, str]]:
    """By type, the count of each severity and the penalty; and those columns' headers."""
    assert sample.errors is not None
    protocol, index = sample.scope.protocol, [*keys, "error_type"]
    counting = replace(sample, errors=sample.errors.assign(numerator=1.0))
    counts = breakdown(counting, [*index, "severity"], intervals=False).table
    counts = counts[counts["numerator"] > 0]
    offered = {severity.name for severity in protocol.settings.offered} | {*counts["severity"]}
    named = {name: f"{fold(name).replace(' ', '_')}_errors" for name in protocol.weights() if name in offered}
    table = counts.pivot(index=index, columns="severity", values="numerator").reindex(columns=[*named]).fillna(0.0)
    table = table.round(_EXACT).rename(columns=named).rename_axis(columns=None).reset_index()
    table = table.merge(
        breakdown(sample, index, intervals=False).table[[*index, "numerator"]].astype(dict.fromkeys(index, "str"))
    )
    table["penalty"] = (table.pop("numerator") / sample.measure.scale).round(_EXACT) + 0.0
    table = table.sort_values([*keys, "penalty"], ascending=[True] * len(keys) + [False], ignore_index=True)
    return table, {column: f"{name} errors" for name, column in named.items()}


def _critical(sample: Sample, rows: pd.DataFrame) -> "pd.Series[bool]":
    """Whether any evaluator marked one, of a type that costs something."""
    assert sample.errors is not None
    errors = sample.errors
    grave = errors["severity"].isin([name for name in sample.scope.protocol.weights() if fold(name) == CRITICAL])
    found = sample.judgments.loc[errors["answer_id"][grave & (errors["numerator"] != 0)], list(rows.columns)]
    return pd.Series(pd.MultiIndex.from_frame(rows).isin([*found.astype(str).itertuples(False, None)]), rows.index)


def _results(
    table: pd.DataFrame, note: "pd.Series[str]", rule: _Rule, critical: "pd.Series[bool]", complete: bool
) -> pd.DataFrame:
    note = note.str.replace(r"^too few \w+", r"\g<0> for an interval", regex=True)  # the result itself stands
    if not rule.is_set:
        return pd.DataFrame({"note": note})
    critical = critical & rule.critical_fails
    passed = rule.reaches(table["score"]) & ~critical
    result = np.where(passed, "pass", "fail").astype(object) + " so far" * (not complete)
    result[table["score"].isna() & ~critical] = ""  # there are no words to count
    close = ~critical & table["low"].notna() & (rule.reaches(table["low"]) != rule.reaches(table["high"]))
    causes = np.select([critical, close], ["has a Critical error", "the pass mark is within the interval"], "")
    remarks = ["; ".join(filter(None, pair)) for pair in zip(causes.tolist(), note, strict=True)]
    return pd.DataFrame({"result": result, "note": remarks}, dtype="str")


def _places(scores: "pd.Series[float]", rule: _Rule) -> int:
    for places in range(2, _EXACT):
        if rule.reaches(scores.map(lambda score, places=places: rounded(score, places))).equals(rule.reaches(scores)):
            return places
    return _EXACT


def _score_in_words(row: "pd.Series[Any]", places: int) -> str:
    interval = f" (95% CI {fixed(row['low'], places)} to {fixed(row['high'], places)})" if pd.notna(row["low"]) else ""
    return f"a score of {fixed(row['score'], places)}{interval}" if pd.notna(row["score"]) else "no words to score"


def _verdict(table: pd.DataFrame, keys: list[str], rule: _Rule, places: int, complete: bool) -> str:
    if table.empty:
        return "Nothing has been judged yet."
    opening = "" if complete else "So far, "
    if not rule.is_set and len(table) == 1:
        row = table.iloc[0]
        return f"{opening}{' / '.join(row[keys])} has {_score_in_words(row, places)}. No pass mark is set."
    if not rule.is_set or not len(table := table[table["result"] != ""]):
        return ""
    failed = table[table["result"].str.startswith("fail")]
    names = [" / ".join(row) for row in (table if failed.empty else failed)[keys].head(6).itertuples(False, None)]
    if len(table) == 1:
        row = table.iloc[0]
        cause = ", and has a Critical error" * row["note"].startswith("has a Critical")
        return f"{opening}{names[0]} {'fails' if len(failed) else 'passes'} with {_score_in_words(row, places)}{cause}."
    if failed.empty:
        return f"{opening}{'all' if opening else 'All'} {len(table):,} pass."
    which = f": {listing(names)}" if len(failed) <= len(names) else ""
    return f"{opening}{len(failed):,} of {len(table):,} fail{'s' * (len(failed) == 1)}{which}."
