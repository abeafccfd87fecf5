"""Replays: a policy gets no score that it has not paid for, and spends no more than it has."""

import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from evalcore.cli import app
from evalcore.errors import InvalidInput
from evalcore.stats import contenders
from evalcore.stats import replay as play
from tests.reports.judged import bring, crossed


def played(seed=0, segments=120, models=6):
    rng = np.random.default_rng(seed)
    quality = -0.15 * np.arange(models) + rng.normal(size=(segments, 1)) + rng.normal(size=(segments, models))
    text = np.where(rng.random(quality.shape) < 0.2, 0, np.arange(models))
    metrics = (quality + rng.normal(size=quality.shape))[..., None]
    return play.Round(quality, text, metrics, np.arange(segments) // 5)


def one_trial(finished, policy, seed):
    rng = np.random.default_rng(seed)
    market = play.Market(finished, 1, 150, rng)
    return play.POLICIES[policy](market, rng)[0], market


@pytest.mark.parametrize("policy", play.POLICIES)
@pytest.mark.parametrize("seed", range(4))
def test_changing_every_unpaid_score_changes_nothing(policy, seed):
    finished = played(seed)
    pick, market = one_trial(finished, policy, seed)
    place, model = np.nonzero(~np.isnan(market.seen[0]))
    segment = market.order[0, place]
    texts = {*zip(segment, finished.text[segment, model], strict=True)}
    assert len(texts) == market.spent[0] > 140
    assert market.spent[0] <= 150

    paid = np.isin(finished.scores, market.seen[0, place, model])
    assert paid.sum() == len(texts)  # one judgment buys one score, even of a text that was judged several times
    other = np.where(paid, finished.scores, 1000 * np.random.default_rng(9).normal(size=paid.shape))
    again, replayed = one_trial(finished._replace(scores=other), policy, seed)
    assert again == pick
    np.testing.assert_array_equal(replayed.seen, market.seen)


@pytest.mark.parametrize("policy", play.POLICIES)
def test_a_budget_for_everything_finds_the_best(policy):
    finished = played(segments=20)._replace(text=np.indices((20, 6))[1])
    picks = play.replay(finished, policy, 120, 10)
    assert (picks.judged == 120).all()
    assert not play.regrets(finished, picks.pick).any()


def test_the_adaptive_policy_beats_an_even_split_and_outgrows_a_biased_metric():
    finished = played(segments=400)
    regret = lambda data, policy: play.regrets(data, play.replay(data, policy, 240, 150).pick).mean()  # noqa: E731
    assert regret(finished, "adaptive") < 0.6 * regret(finished, "even")
    flattered = finished._replace(metrics=finished.metrics + 3 * (np.arange(6) == 5)[:, None])
    assert (play.replay(flattered, "adaptive", 240, 150).pick == 5).mean() < 0.02


def test_harshness_and_units_do_not_move_the_belief():
    finished, rng = played(), np.random.default_rng(1)
    scores = np.where(rng.random(finished.scores.shape) < 0.5, finished.scores, np.nan)[None]
    known = finished.metrics[None], finished.metrics.mean(axis=0), 500
    harsh = 10 * scores + rng.normal(0, 50, (1, 120, 1))
    np.testing.assert_allclose(contenders.believe(harsh, *known).mean, 10 * contenders.believe(scores, *known).mean)


def test_no_model_is_dropped_for_good():
    trials, purse = 4000, contenders.Purse(*np.full((3, 4000), [[1000.0], [990], [5000]]))
    place, plenty = np.tile(np.arange(8), (trials, 1)), np.full((trials, 8), 50.0)
    shares = contenders.choose(place, plenty, plenty, purse, np.random.default_rng(0).random(place.shape)).mean(axis=0)
    assert shares[:2].tolist() == [1, 1]
    assert 0 < shares[2:].min() <= shares[2:].max() < 0.05


def test_every_start_of_the_order_is_fair_to_long_and_short_documents():
    document, rng = np.repeat(np.arange(21), [20] + [1] * 20), np.random.default_rng(0)
    starts = np.array([document[play.arrival_order(document, rng)[:10]] for _ in range(300)])
    assert (starts == 0).mean() == pytest.approx(0.5, abs=0.03)


def test_the_command_gives_a_row_for_each_trial(project):
    bring(project, crossed({"a": 70, "b": 60, "c": 40}, evaluators=["ann"]))
    arguments = ["replay", "c", "--budget", "30", "--trials", "5", "--policy", "rank", "--json", "--db", project.path]
    table = pd.DataFrame(json.loads(CliRunner().invoke(app, list(map(str, arguments))).stdout))
    assert list(table.columns) == ["policy", "budget", "trial", "pick", "judged"]
    assert table.values.tolist() == [["rank", 30, trial, "a", 30] for trial in range(1, 6)]
    assert project.replay_summary("c", 30, 20)["policy"].tolist() == ["even", "rank", "adaptive"]
    for wrong in ({"budget": 2}, {"budget": 30, "policy": "best"}, {"budget": 30, "where": {"model": "a"}}):
        with pytest.raises(InvalidInput):
            project.replay("c", **wrong)
