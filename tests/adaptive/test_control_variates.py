"""Stored metrics narrow the intervals, and leave the estimate that of the human score."""

import numpy as np
import pytest

from evalcore.demo.simulation import simulate
from tests.adaptive.rounds import add_metric, add_texts
from tests.reports.judged import bring

SEGMENTS, JUDGED = 240, 40


@pytest.fixture
def truth(project):
    """Every output's human score, of which a part has been brought in."""
    texts, rng = add_texts(project, SEGMENTS, ["alpha", "beta"]), np.random.default_rng(0)
    texts["score"] = (55 + 4 * (texts["model"] == "alpha") + rng.normal(0, 10, len(texts))).round().astype(int)
    return texts.assign(evaluator="ann")


def widths(table, low="low", high="high"):
    return (table[high] - table[low]).to_numpy()


def with_metric(project, truth, values, judged=JUDGED):
    part = truth[truth["segment"].isin(truth["segment"].drop_duplicates().sample(judged, random_state=1))]
    bring(project, part, "news")
    add_metric(project, truth[["segment", "model"]].assign(comet=values))
    plain = project.ranking("news"), project.head_to_head("news")
    assert "adjusted" not in plain[0]  # nothing says that imported judgments are a random part
    project.update_settings("news", {"control_variates": True})
    return plain, (project.ranking("news"), project.head_to_head("news"))


def test_a_good_metric_narrows_the_intervals_whatever_its_bias(project, truth):
    noise = np.random.default_rng(1).normal(0, 2, len(truth))
    (ranking, pairs), (assisted, compared) = with_metric(
        project, truth, -(truth["score"] + noise + 30 * (truth["model"] == "beta"))
    )
    assert assisted["score"].tolist() == ranking.set_index("model")["score"][assisted["model"]].tolist()
    assert (widths(assisted, "adjusted_low", "adjusted_high") < 0.7 * widths(assisted)).all()
    # All the segments are themselves a sample, so the interval can never be narrower than theirs would be.
    assert (JUDGED / SEGMENTS) ** 0.5 * 0.8 < widths(compared) / widths(pairs) < 0.7
    means = truth.groupby("model")["score"].mean()
    assert assisted.set_index("model")["adjusted"].to_dict() == pytest.approx(means.to_dict(), abs=1)
    assert "comet" in " ".join(assisted.attrs["notes"])
    gate = project.gate("news", compared["model"][0], compared["other"][0])
    assert gate[["change", "p"]].values[0] == pytest.approx(compared[["difference", "p"]].values[0])


def test_a_metric_that_is_noise_costs_little(project, truth):
    (_, pairs), (_, compared) = with_metric(project, truth, np.random.default_rng(1).normal(size=len(truth)))
    assert 0.97 < widths(compared) / widths(pairs) < 1.06


def test_a_fully_judged_round_keeps_its_figures(project, truth):
    plain, assisted = with_metric(project, truth, truth["score"], SEGMENTS)
    assert all(before.equals(after) for before, after in zip(plain, assisted, strict=True))
    project.exclude("news", "garbled", segment="s1", model="beta")
    assert "adjusted" not in project.ranking("news")  # or the metric would put that output back


def test_a_metric_that_lacks_a_model_is_used_only_without_that_model(project):
    texts = add_texts(project, 60, [f"m{number}" for number in range(11)])
    texts["score"] = np.random.default_rng(0).integers(100, size=len(texts))
    bring(project, texts.assign(evaluator="ann"), "news")
    add_metric(
        project, texts.loc[texts["model"] != "m0", ["segment", "model", "score"]].rename(columns={"score": "comet"})
    )
    assert not project.replay("news", 60, 2).attrs["notes"]
    assert "comet" in project.replay("news", 60, 2, where={"model": ["m1", "m2"]}).attrs["notes"][0]


@pytest.mark.parametrize(("covered", "used"), [(1, True), (0.5, False)])
def test_a_planned_sample_uses_the_metrics_that_cover_its_dataset(project, truth, covered, used):
    scores = truth[["segment", "model"]].assign(comet=truth["score"])
    add_metric(project, scores.sample(frac=covered, random_state=0))
    project.create_campaign("c", ["news"], "da", ["Ana"], {"segments": 15})
    simulate(project.store, "c", "Ana", lambda model, rng: 0.6)
    assert ("adjusted" in project.ranking("c")) == used
