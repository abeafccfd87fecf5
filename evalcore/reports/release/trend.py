"""Scores over rounds and model versions.

Rounds form a series only where the scheme and the datasets are the same. Even then another team moves every score, so
each new model is also set against its baseline within one round, and those steps are added up.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evalcore.errors import InvalidInput, NotFound
from evalcore.protocols.base import Measure
from evalcore.reports.cells import breakdown
from evalcore.reports.keys import ERROR_KEYS
from evalcore.reports.loading import load
from evalcore.reports.query import Names, Query, as_keys, as_names
from evalcore.reports.release.gate import oriented
from evalcore.reports.release.rounds import Contenders, contenders
from evalcore.reports.release.slices import gains
from evalcore.reports.sample import Sample
from evalcore.reports.scope import Scope, is_model_labelled, pooled, resolve
from evalcore.store.cache import cached, cached_by_round
from evalcore.store.database import Store
from evalcore.store.records import dataset_ids, load_campaign

_STEP = ["baseline", "change", "change_low", "change_high", "since", "total", "total_low", "total_high"]
_COLUMNS = ["campaign", "started", "model", "measure", "score", "low", "high", "segments", *_STEP, "comparable", "note"]
NOTE = (
    "Scores can be set against the previous round's only where `comparable` is true. `change` compares a new model "
    "with its baseline within one round, so it holds even where the team changed. `total` adds those changes up."
)


class _Round(NamedTuple):
    """One campaign, or one slice of it."""

    campaign: str
    scheme: object
    datasets: frozenset[str]
    segments: frozenset[int]
    team: frozenset[int]
    models: frozenset[str]


class _Scored(NamedTuple):
    """All that a trend needs of one campaign, which is far less than its judgments."""

    scope: Scope
    measure: Measure
    shown: Measure  # the same, or the penalty of some errors
    keys: list[str]
    scores: pd.DataFrame
    slices: dict[tuple[str, ...], _Round]
    named: Contenders
    complete: bool
    is_relative: bool


class _Level(NamedTuple):
    """How far a model has come from the first of its line, and the doubt on each side."""

    since: str
    total: float = 0
    below: float = 0
    above: float = 0


@dataclass
class _Series:
    number: int
    cut: tuple[str, ...]
    last: _Round
    levels: dict[str, _Level] = field(default_factory=dict)  # the newest model last


@cached
def trend(
    store: Store, dataset: str | None = None, by: Names = (), measure: str | None = None,
    campaign: Names | None = None, *, like: str | None = None,
) -> pd.DataFrame:  # fmt: skip
    """A row for each round and model, oldest first within each `series` of rounds that are scored alike.

    `change` is a new model's score less its `baseline`'s in the same round, and `total` the sum of such changes `since`
    an earlier model. `comparable` says whether `score` may be set against the previous round's, and `note` why not.
    `campaign` names the rounds to cover, if not all, and `like` keeps only the series of one of them.
    """
    keys, series, rows = list(as_keys(by)), list[_Series](), []
    for scored in _rounds(store, dataset, keys, measure, campaign, like):
        rows += _rows(store, scored, series)
    shown = list(dict.fromkeys([*keys, *["language"] * any("language" in row for row in rows)]))
    table = pd.DataFrame(rows, columns=["series", *shown, *_COLUMNS])
    figures = dict.fromkeys([name for name in _STEP if name not in ("baseline", "since")], float)
    table = table.astype(figures | {"baseline": "str", "since": "str", "comparable": "boolean"})
    if like is not None:
        table = table[table["series"].isin(table["series"][table["campaign"] == like])]
    table = table.sort_values("series", kind="stable", ignore_index=True)
    table.attrs = {"notes": [NOTE]}
    return table


def _rounds(
    store: Store, dataset: str | None, keys: list[str], measure: str | None, campaign: Names | None, like: str | None
) -> Iterator[_Scored]:
    """Those that have the dataset, the keys and the measure. If none has, the last one says what it lacks."""
    if refused := {*keys} & {"model", "evaluator", "campaign", "segment"}:
        raise InvalidInput(f"A trend cannot be broken down by {min(refused)}. Try language, dataset or an attribute.")
    with store.read() as db:
        wanted = dataset_ids(db, dataset) if dataset else None
        query = "SELECT dataset_id FROM campaign_datasets WHERE campaign_id = ?"
        near = None if like is None else db.column(query, load_campaign(db, like).id)
        found = db.rows(
            """SELECT c.name, list(d.name) FROM campaigns c JOIN campaign_datasets ON campaign_id = c.id
               JOIN datasets d ON d.id = dataset_id WHERE $1::BIGINT[] IS NULL OR list_contains($1, d.id)
               GROUP BY c.id, c.name HAVING $2::BIGINT[] IS NULL OR list_has_any($2, list(d.id)) ORDER BY c.id""",
            wanted,
            near,
        )
    if campaign is not None:
        named = {pooled(store, (name,)).names[0] for name in as_names(campaign)}
        found = [row for row in found if row[0] in named]
    problems = []
    for name, datasets in found:
        try:
            yield from _scored(store, name, sorted(datasets) if dataset else [], measure, keys)
        except (InvalidInput, NotFound) as problem:
            problems.append(problem)
    if found and len(problems) == len(found):
        raise problems[-1]


@cached_by_round
def _scored(store: Store, name: str, datasets: list[str], measure: str | None, by: list[str]) -> list[_Scored]:
    """Empty until it has a judgment."""
    scope = resolve(store, Query.of(name, where={"dataset": datasets}))
    chosen, (campaign,) = scope.measure(measure), scope.campaigns
    sample = load(store, scope, chosen, scope.check(by))
    if sample.judgments.empty:
        return []
    with store.read() as db:
        scheme = scope.protocol.name, scope.protocol.scheme(), is_model_labelled(db, campaign), chosen.name
        people = dict(db.rows("SELECT id, coalesce(person_id, id) FROM evaluators WHERE campaign_id = ?", campaign.id))
    keys = sample.apart(by)
    parts = sample.split([key for key in keys if key not in ERROR_KEYS])
    slices = {tuple(part.group.values()): _round(part, scheme, people) for part in parts}
    scores, named = breakdown(sample, [*keys, "model"]).table, contenders(store, name)
    return [_Scored(scope, chosen, sample.measure, keys, scores, slices, named, sample.complete, sample.is_relative)]


def _rows(store: Store, scored: _Scored, series: list[_Series]) -> list[dict[str, Any]]:
    keys, (campaign,), rows = scored.keys, scored.scope.campaigns, []
    for cut, own in scored.scores.groupby(keys) if keys else [((), scored.scores)]:
        place = dict(zip(keys, map(str, cut), strict=True))
        now = scored.slices[tuple(value for key, value in place.items() if key not in ERROR_KEYS)]
        line, reasons, comparable = _continue(series, tuple(place.values()), now, scored)
        steps = _steps(store, scored, place, line, own["model"].tolist())
        shared = {"series": line.number, "campaign": campaign.name, "started": campaign.created_at.date().isoformat()}
        shared |= {"measure": scored.measure.name, "comparable": comparable, "note": "; ".join(reasons)}
        order = {model: position for position, model in enumerate(line.levels)}
        records = sorted(own.to_dict("records"), key=lambda row: order[row["model"]])
        rows += [{str(k): v for k, v in row.items()} | shared | steps.get(row["model"], {}) for row in records]
    return rows


def _round(part: Sample, scheme: object, people: dict[int, int]) -> _Round:
    judgments = part.judgments
    datasets, segments, models = (frozenset(judgments[key].unique()) for key in ("dataset", "segment_id", "model"))
    team = frozenset(people.get(id_, id_) for id_ in judgments["evaluator_id"][~part.carried].unique())
    return _Round(part.scope.names[0], scheme, datasets, segments, team, models)


def _continue(
    series: list[_Series], cut: tuple[str, ...], now: _Round, scored: _Scored
) -> tuple[_Series, list[str], bool | None]:
    """The series that a round belongs to, why its scores stand apart from the last one's, and whether they do not."""
    near = [line for line in series if line.cut == cut and line.last.datasets & now.datasets]
    reasons = ["unfinished"] * (not scored.complete)
    for line in near:
        if (last := line.last).scheme == now.scheme and last.datasets == now.datasets:
            reasons += ["the team changed"] * bool(now.team and last.team != now.team)
            reasons += ["other segments were judged"] * (scored.complete and last.segments != now.segments)
            reasons += ["scores are relative to each round's models"] * scored.is_relative
            line.last = now._replace(team=now.team or last.team)
            return line, reasons, not reasons
    if near:
        last = near[-1].last
        reasons.append(f"{'other datasets' if last.scheme == now.scheme else 'another scheme'} than in {last.campaign}")
    series.append(_Series(len(series) + 1, cut, now))
    return series[-1], reasons, False if near else None


def _steps(
    store: Store, scored: _Scored, place: dict[str, str], line: _Series, models: list[str]
) -> dict[str, dict[str, Any]]:
    """The change of each model that is new to the series, which also joins it."""
    scope, named, levels, steps = scored.scope, scored.named, line.levels, {}
    baseline = named.baseline or next((model for model in reversed(levels) if model in models), None)
    if baseline in models:
        levels.setdefault(baseline, _Level(baseline))
    for model in models:
        if baseline not in models or model == baseline or (model in levels and model not in named.candidates):
            levels.setdefault(model, _Level(model))
            continue
        changes = _changes(store, scope.names[0], scope, scored.measure, scored.shown, (model, baseline), scored.keys)
        change, low, high = changes.get(tuple(place.values()), [np.nan] * 3)
        start = levels[baseline]
        levels.pop(model, None)
        level = levels[model] = _Level(
            start.since, start.total + change, np.hypot(start.below, change - low), np.hypot(start.above, high - change)
        )
        total = [level.since, level.total, level.total - level.below, level.total + level.above]
        steps[model] = dict(zip(_STEP, [baseline, change, low, high, *total * (not scored.is_relative)], strict=False))
    return steps


@cached_by_round
def _changes(
    store: Store, name: str, scope: Scope, measure: Measure, shown: Measure, pair: tuple[str, str], keys: list[str]
) -> dict[tuple[str, ...], list[float]]:
    """By slice: the change, and its bounds."""
    table = oriented(gains(store, scope, measure, pair, keys), shown)
    figures = table[["change", "low", "high"]].to_numpy(float).tolist()
    return dict(zip(map(tuple, table[keys].to_numpy()), figures, strict=True))
