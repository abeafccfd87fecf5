"""Adaptive rounds, from their plan to their end."""

import pytest

from evalcore.campaigns.design.feasibility import Unmet
from evalcore.errors import InvalidInput
from tests.adaptive.rounds import QUALITY, add_texts, paid, work
from tests.support import rows

STEADY = {"goal": "best", "stop_when_settled": False}


def progress(project, campaign="c"):
    return tuple(project.progress(campaign)[["done", "total"]].sum())


@pytest.mark.parametrize("design", [{}, {"together": True}, {"repeat_share": 0.3, "judgments_per_item": 2}], ids=str)
def test_the_budget_goes_to_the_contenders(project, design):
    add_texts(project, models=[*QUALITY][::-1], shared=0.4)
    plan = project.create_campaign("c", ["news"], "da", ["Ana", "Bo"], STEADY | {"budget": 90} | design)
    each = plan.settings["judgments_per_item"]
    assert (plan.judgments, plan.settings["assignment"]) == (90, "adaptive")
    work(project, "c", turns=2)
    assert 90 - 5 * each < progress(project)[1] <= 90
    work(project, "c")
    assert progress(project) == (paid(project),) * 2
    assert 90 - 5 * each < paid(project) <= 90

    spent = project.spending("c").set_index("model")
    assert spent["judgments"].sum() == pytest.approx(paid(project))
    assert spent["segments"].max() > 1.5 * spent.loc["omega", "segments"]
    assert spent["chance_best"].idxmax() == project.ranking("c")["model"][0]
    assert "holds however often you look" in " ".join(project.ranking("c").attrs["notes"])
    # A model counts on the segments that it was chosen for, and not wherever it shares a contender's text.
    chosen = "SELECT model, count(*) FROM items WHERE chosen AND purpose = 'test' GROUP BY ALL"
    assert dict(rows(project, chosen)) == project.ranking("c").set_index("model")["segments"].to_dict()
    assert rows(project, "SELECT 1 FROM judgment_facts WHERE NOT counted")
    assert not rows(project, "SELECT 1 FROM coverage WHERE done <> wanted")
    people = "SELECT DISTINCT count(DISTINCT evaluator_id) FROM judgment_facts GROUP BY segment_id"
    assert rows(project, people) == [(each,)]


def test_a_round_stops_by_itself_and_can_be_told_to_go_on(project):
    add_texts(project, 80, ["alpha", "gamma", "omega"])
    project.create_campaign("c", ["news"], "da", ["Ana", "Bo"], {"goal": "best"})
    assert not project.spending("c").attrs["settled"]
    work(project, "c")
    spent = project.spending("c")
    assert spent.attrs["verdict"] == "Settled: alpha is the best."
    assert "The round has stopped by itself." in spent.attrs["notes"]
    assert project.ranking("c").attrs["verdict"].startswith("alpha is the best")
    assert progress(project) == (paid(project),) * 2
    assert paid(project) < 120
    project.update_settings("c", {"stop_when_settled": False})
    assert progress(project)[1] > paid(project)


def test_a_budget_alone_splits_evenly_and_can_be_raised(project):
    add_texts(project, models=["alpha", "beta"])
    project.create_campaign("c", ["news"], "da", ["Ana"], {"budget": 21})
    work(project, "c")
    assert project.ranking("c")["segments"].tolist() == [10, 10]
    assert "however often" not in " ".join(project.ranking("c").attrs["notes"])
    assert project.preview_change("c", "update_settings", {"changes": {"budget": 30}})
    assert progress(project) == (20, 20)
    project.update_settings("c", {"budget": 30})
    assert progress(project) == (20, 30)


def test_hours_become_judgments_at_the_measured_pace(project):
    add_texts(project, models=["alpha", "beta"])
    project.create_campaign("c", ["news"], "da", ["Ana"], {"budget_hours": 0.4, "stop_when_settled": False})
    work(project, "c")
    assert rows(project, "SELECT sum(seconds) / 3600 FROM submissions")[0][0] == pytest.approx(0.4, rel=0.1)


def test_the_gate_spends_nothing_on_identical_texts_and_stops_when_decided(project):
    add_texts(project, 120, ["gamma", "alpha"], shared=0.4)
    project.create_campaign("c", ["news"], "da", ["Ana"], {"goal": "gate", "baseline": "gamma"})
    work(project, "c")
    assert project.spending("c").attrs["verdict"] == "Settled: against gamma, alpha passes."
    assert project.gate("c").attrs["outcome"] == "pass"
    assert paid(project) < 100
    assert not rows(project, "SELECT 1 FROM judgment_facts WHERE NOT own")


def test_a_model_that_is_added_catches_up_within_the_budget(project):
    add_texts(project)
    models = ["beta", "gamma", "omega"]
    project.create_campaign("c", ["news"], "da", ["Ana"], STEADY | {"budget": 80, "models": models})
    work(project, "c", turns=2)
    project.add_models("c", ["alpha"])
    work(project, "c")
    assert paid(project) <= 80
    assert project.ranking("c")["model"][0] == max(QUALITY, key=QUALITY.get)


@pytest.mark.parametrize(
    ("preset", "settings", "nearest"),
    [
        ("da", {"goal": "best", "budget": 5}, {"budget": 15}),
        ("pairwise", {"goal": "best"}, {"goal": "rank"}),
        ("da-wmt", {"goal": "best"}, {"ranking_test": "permutation"}),
        ("da", {"goal": "gate"}, None),
    ],
)
def test_a_goal_that_cannot_be_met_is_refused(project, preset, settings, nearest):
    add_texts(project, 12)
    with pytest.raises(Unmet) as refusal:
        project.plan_campaign(["news"], preset, 2, settings)
    assert refusal.value.nearest == nearest


def test_a_fixed_round_cannot_be_given_a_budget(project):
    add_texts(project, 12)
    project.create_campaign("c", ["news"], "da", 2)
    with pytest.raises(InvalidInput, match="launched with a goal"):
        project.update_settings("c", {"budget": 30})
