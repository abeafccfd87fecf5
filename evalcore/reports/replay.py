"""What a budget would have bought: policies played again on a finished round."""

from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd

from evalcore.errors import InvalidInput, listing
from evalcore.numbers import counted, fixed
from evalcore.protocols.base import Measure
from evalcore.reports import covariates
from evalcore.reports.estimators.outputs import Outputs
from evalcore.reports.loading import load
from evalcore.reports.query import Names, Query, Where, as_names
from evalcore.reports.sample import Sample
from evalcore.reports.scope import resolve
from evalcore.stats import replay as play
from evalcore.stats.sums import Floats, Integers, combine, examples
from evalcore.store.database import Store
from evalcore.store.operation import Progress, quietly
from evalcore.store.session import among

POLICIES = {"even": "An even split", "rank": "Pearmut's rule", "adaptive": "The adaptive policy"}
MOST_TRIALS = 10_000
MOST_MODELS = 100
_MOST_WORK = 50_000_000  # trials times judgments
_FEWEST_SEGMENTS = 5
_CURVE_CELLS = 12_000_000  # trials times outputs, for the even split's curve


class Finished(NamedTuple):
    round: play.Round
    models: list[str]
    measure: Measure
    notes: list[str]


def replay(
    store: Store, campaign: str, budget: int, trials: int = 200, policy: Names = "adaptive",
    measure: str | None = None, where: Where = None,
    *, use_metrics: bool = True, seed: int = 1, progress: Progress = quietly,
) -> pd.DataFrame:  # fmt: skip
    """A row for each policy and trial: the model that it picked as the best, and the judgments that it paid for.

    The policies are `even`, `rank` (Pearmut's rule) and `adaptive`, which uses stored metrics unless told not to.
    `budget` counts judgments over all models. `attrs["verdict"]` says how well each did.
    """
    finished, picks = _played(store, campaign, budget, trials, policy, measure, where, use_metrics, seed, progress)
    tables = [
        pd.DataFrame({"policy": name, "budget": budget, "trial": np.arange(1, trials + 1),
                      "pick": np.array(finished.models)[found.pick], "judged": found.judged})
        for name, found in picks.items()
    ]  # fmt: skip
    table = pd.concat(tables, ignore_index=True)
    table.attrs = _summary(finished, picks, seed).attrs
    return table


def replay_summary(
    store: Store, campaign: str, budget: int, trials: int = 200, measure: str | None = None, where: Where = None,
    *, use_metrics: bool = True, seed: int = 1, progress: Progress = quietly,
) -> pd.DataFrame:  # fmt: skip
    """A row for each policy: how often it found the best model, its mean regret, and what it saved.

    `even_budget` is what an even split needs for the same regret, and `saving` is that over `judged`. With `at_least`,
    an even split of the whole round does not get there.
    """
    played = _played(store, campaign, budget, trials, list(POLICIES), measure, where, use_metrics, seed, progress)
    return _summary(*played, seed)


def _played(
    store: Store, campaign: str, budget: int, trials: int, policy: Names, measure: str | None, where: Where,
    use_metrics: bool, seed: int, progress: Progress,
) -> tuple[Finished, dict[str, play.Picks]]:  # fmt: skip
    names = as_names(policy)
    if not names or not POLICIES.keys() >= {*names}:
        raise InvalidInput(f"The policy is one of: {listing(POLICIES)}.")
    if not 1 <= trials <= MOST_TRIALS or seed < 0:
        raise InvalidInput(f"A replay has 1 to {MOST_TRIALS:,} trials, and a seed of 0 or more.")
    found = finished(store, Query.of(campaign, measure, where), use_metrics=use_metrics)
    if budget < len(found.models):
        raise InvalidInput(f"The budget counts judgments over all models, so it must be {len(found.models)} or more.")
    budget = min(budget, found.round.text.size)
    if budget * trials > _MOST_WORK:
        raise InvalidInput(f"With this budget a replay can have at most {_MOST_WORK // budget:,} trials.")

    def run(number: int, name: str) -> play.Picks:
        doing = f"Replaying: {POLICIES[name]}"
        return play.replay(
            found.round, name, budget, trials, seed, lambda done: progress((number + done / trials) / len(names), doing)
        )

    return found, {name: run(number, name) for number, name in enumerate(names)}


def finished(store: Store, query: Query, *, use_metrics: bool = True) -> Finished:
    """The segments on which every model in view was judged."""
    scope = resolve(store, query)
    protocol, sample = scope.protocol, load(store, scope, scope.measure(query.measure))
    if not protocol.rates_outputs_singly:
        raise InvalidInput(f"In {protocol.label.lower()} a judgment is not of one output, so it cannot be replayed.")
    if not 2 <= sample.judgments["model"].nunique() <= MOST_MODELS:
        raise InvalidInput(f"A replay needs judgments of 2 to {MOST_MODELS} models.")
    outputs = Outputs(sample)
    whole = np.asarray(outputs.present.all(axis=1))
    if whole.sum() < _FEWEST_SEGMENTS:
        raise InvalidInput(
            f"A replay needs {_FEWEST_SEGMENTS} segments or more on which every model was judged, and there are "
            f"{whole.sum()}. Filter by language, dataset or model, or let the round finish."
        )
    rows = sample.judgments.iloc[examples(outputs.segment)[whole]]
    ids, notes = rows["segment_id"].to_numpy(), []
    if not whole.all():
        notes.append(f"Only the {whole.sum():,} of {len(whole):,} segments that were judged for every model are used.")
    if (outputs.by_output(None) > 1).any():
        notes.append("Where several people judged an output, one judgment buys their mean.")
    notes += [
        f"{model} is the human reference, which metrics cannot score fairly, so they save less. To compare the machine "
        f"systems alone, filter it out (model!={model})."
        for model in _references(store, ids, outputs.models)
    ]
    values = np.zeros((len(ids), len(outputs.models), 0))
    with store.read() as db:
        known = covariates.stored(db, scope.campaigns[0], planned=True) if use_metrics else None
    if known and (known := known.of(np.asarray(known.segments.isin(ids))).of_models(outputs.models)):
        values = known.filled()[known.segments.get_indexer(pd.Index(ids))]
        notes.append(f"The adaptive policy may use {listing(known.names, 4)}.")
    document = np.where(rows["document_place"] < 0, -1 - rows["dataset"].cat.codes, rows["document_place"])
    played = play.Round(
        _scores(outputs.sums[whole], sample.measure), _texts(store, sample, ids, outputs.models), values,
        combine(document - document.min()),
    )  # fmt: skip
    return Finished(played, outputs.models, sample.measure, notes)


def _references(store: Store, ids: Integers, models: list[str]) -> list[str]:
    """The models whose every output is a reference of its segment."""
    query = f"""SELECT model FROM model_outputs JOIN segments s ON s.id = segment_id
                WHERE {among("segment_id", ids.tolist())} GROUP BY model HAVING bool_and(list_contains(refs, text))"""
    with store.read() as db:
        return sorted({*db.column(query)} & {*models})


def _scores(sums: Floats, measure: Measure) -> Floats:
    """Higher is better, and a model's mean is its score, up to a constant."""
    beyond_offset = sums[..., 0] - measure.offset * sums[..., 1]
    scores = beyond_offset / np.maximum(sums[..., 1].mean(axis=0), 1e-300)
    if not measure.average_evaluators:  # the sums grow with the number of evaluators, who must not pass for quality
        scores = beyond_offset / np.maximum(sums[..., 1], 1e-300)
    return np.asarray(scores if measure.higher_is_better else -scores)


def _texts(store: Store, sample: Sample, ids: Integers, models: list[str]) -> Integers:
    """By segment and model, the first model with the same output, where one judgment could count for both."""
    first, protocol = np.tile(np.arange(len(models)), (len(ids), 1)), sample.scope.protocol
    if protocol.once_per_segment or protocol.settings.context:
        return first
    with store.read() as db:
        query = f"SELECT segment_id, model, text FROM model_outputs WHERE {among('segment_id', ids.tolist())}"
        texts = {(segment, model): text for segment, model, text in db.rows(query) if text is not None}
    for row, segment in enumerate(ids.tolist()):
        seen: dict[str, int] = {}
        for column, model in enumerate(models):
            if (segment, model) in texts:
                first[row, column] = seen.setdefault(normalize("NFC", texts[segment, model]), column)
    return first


def _summary(found: Finished, picks: dict[str, play.Picks], seed: int) -> pd.DataFrame:
    played = found.round
    curve = play.even_curve(played, int(np.clip(_CURVE_CELLS // played.text.size, 20, 2000)), seed)
    rows: list[tuple[str, float, float, float, float, float, bool]] = []
    for name, own in picks.items():
        regrets, judged = play.regrets(played, own.pick), own.judged.mean()
        # An even split is its own yardstick, and the chance in so few trials must not pass for a saving.
        cost, reached = (judged, True) if name == "even" else play.even_cost(curve, regrets.mean())
        rows.append((name, judged, float(np.mean(regrets < 1e-9)), regrets.mean(), cost, cost / judged, not reached))
    columns = ["policy", "judged", "found_best", "regret", "even_budget", "saving", "at_least"]
    table = pd.DataFrame(rows, columns=columns)
    best = found.models[played.scores.mean(axis=0).argmax()]
    sentences = [f"Over all {counted(len(played.text), 'segment')}, {best} comes first.", *map(_sentence, rows)]
    table.attrs = {"verdict": " ".join(sentences), "notes": found.notes}
    return table


def _sentence(row: tuple[str, float, float, float, float, float, bool]) -> str:
    name, judged, share, _, cost, saving, at_least = row
    sentence = f"{POLICIES[name]} picks it in {share:.0%} of the trials, from {judged:,.0f} judgments"
    if name == "even":
        return f"{sentence}."
    about = "more than" if at_least else "about"
    return f"{sentence}; to pick as well, an even split needs {about} {cost:,.0f} ({fixed(saving, 1)} times as many)."
