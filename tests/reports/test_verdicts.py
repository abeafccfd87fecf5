"""The headline and `better` on data that once misled them, and on seeded rounds whose models are equal."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks import simulation
from evalcore.errors import InvalidInput
from evalcore.formats.source import Upload
from evalcore.reports.estimators.default import default_estimator
from evalcore.reports.estimators.outputs import Outputs
from tests.reports.judged import bring, crossed, ratings
from tests.support import SHARED, add_dataset, finish, needs_shared


def bring_onto(project, table, campaign, **options):
    """Into a campaign of its own, on a dataset that other campaigns judge too."""
    file = Upload(f"{campaign}.csv", table.to_csv(index=False).encode())
    project.import_judgments(file, campaign, language="de-en", dataset="shared", **options)


def test_strangers_of_one_name_are_not_merged(project):
    bring_onto(project, crossed({"old": 50}, evaluators=["evaluator-1"]), "spring")
    bring_onto(project, crossed({"new": 70}, evaluators=["evaluator-1"]), "autumn")
    both = ["spring", "autumn"]
    assert project.head_to_head(both)["better"].isna().all()
    assert project.ranking(both).attrs["verdict"].startswith("The models cannot be ranked")
    names = ["evaluator-1 (spring)", "evaluator-1 (autumn)"]
    assert project.report(both, "evaluator")["evaluator"].tolist() == names
    assert project.report(both, where={"evaluator": names[1]})["model"].tolist() == ["new"]
    assert set(project.judgments(both, {"evaluator": names[1]})["model"]) == {"new"}
    assert len(project.report(both, where={"evaluator": "evaluator-1"})) == 2


def test_one_person_in_two_campaigns_links_their_models(project):
    dataset = add_dataset(project, segments=30)
    for model in ("alpha", "beta"):
        project.create_campaign(model, [dataset], "da", ["Ann"], {"models": [model]})
        finish(project, model)
    assert project.report(["alpha", "beta"], "evaluator")["evaluator"].tolist() == ["Ann"]
    assert project.head_to_head(["alpha", "beta"])["better"].tolist() == ["alpha"]


@pytest.mark.parametrize("preset", ["da", "da-wmt"])
@pytest.mark.parametrize("late", [90, 12])
def test_a_late_model_that_only_a_new_team_judged_is_not_ranked(project, preset, late):
    table = pd.concat([crossed({"a": 70, "b": 40}), crossed({"late": late}, evaluators=["cy", "di"])])
    bring(
        project,
        table.rename(columns={"score": "adequacy"} if preset == "da" else {}).assign(
            **({"fluency": 50} if preset == "da" else {})
        ),
        preset=preset,
    )
    found = project.ranking("c")
    assert found["model"].tolist() == ["a", "b", "late"]
    assert found["rank"].isna().tolist() == [False, False, True]
    assert "late is not ranked against the others" in found.attrs["verdict"]
    assert project.head_to_head("c")["better"].notna().tolist() == [True, False, False]


def test_a_models_labels_are_never_pooled_with_peoples(project):
    bring_onto(project, crossed({"a": 60, "b": 50}), "people")
    bring_onto(project, crossed({"a": 20, "b": 90}, evaluators=["judge"]), "labels", origin="model-labelled")
    assert project.compatible_campaigns("people") == project.compatible_campaigns("labels") == []
    with pytest.raises(InvalidInput, match="a model's labels"):
        project.ranking(["people", "labels"])
    with pytest.raises(InvalidInput):
        bring_onto(project, crossed({"a": 20}, evaluators=["judge"]), "people", origin="model-labelled")


def test_filters_that_print_alike_do_not_share_their_numbers(project):
    bring(project, ratings((f"s{n}", "a", "x", 100 * (n % 2)) for n in range(300)))
    even, odd = (pd.Series([f"s{n}" for n in (*range(10), *range(10 + k, 290, 2), *range(290, 300))]) for k in (0, 1))
    assert repr(even) == repr(odd)
    low, high = (project.report("c", where={"segment": names})["score"][0] for names in (even, odd))
    assert (low, high) == (6.25, 93.75)


def test_a_model_that_lacks_a_dataset_has_no_average(project):
    easy, hard = crossed({"a": 90, "b": 85, "c": 80}, 12), crossed({"a": 40, "b": 35}, 12)
    bring(project, pd.concat([easy.assign(dataset="easy"), hard.assign(dataset="hard")]))
    assert project.crosstab("c")["Average"].isna().tolist() == [False, False, True]
    assert project.ranking("c")["model"].tolist() == ["a", "b", "c"]


def test_worst_first_leaves_excluded_judgments_out_of_the_order(project):
    bring(project, ratings([("1", "m", "ann", 90), ("1", "m", "bob", 0), ("2", "m", "ann", 60), ("2", "m", "bob", 99)]))
    project.exclude("c", "careless", evaluator="bob")
    assert project.judgments("c", order="worst")["segment"][0] == "2"


def test_results_break_down_and_filter_by_attributes(project):
    table = crossed({"a": 60, "b": 40}, 24)
    table = table.assign(domain=np.where(table["segment"].str[1:].astype(int) < 12, "news", "it's speech"))
    bring(project, table.assign(organisation=table["evaluator"].map({"ann": "North", "bob": "South"})))
    assert project.attribute_keys("c") == ["domain", "organisation"]
    found = project.report("c", "model,Domain")
    assert found.set_index(["domain", "model"])["score"].to_dict() == pytest.approx(
        table.groupby(["domain", "model"])["score"].mean().to_dict()
    )
    assert found["rank"].tolist() == [1, 2, 1, 2]
    where = {"domain": "it's speech", "organisation": "north"}
    assert project.report("c", where=where)["judgments"].tolist() == [12, 12]
    assert len(project.judgments("c", where, page_size=99)) == 24


def test_an_unfinished_round_is_held_to_the_stricter_rule_and_never_has_two_verdicts(project):
    project.create_campaign("c", [add_dataset(project, segments=12)], "da", ["ann", "bob"])
    quality = {"alpha": 0.9, "beta": 0.4}
    for finished in (False, True):
        finish(project, "c", quality, screens=None if finished else 20)
        ranking, stopping = project.ranking("c"), project.stopping("c")
        assert ranking.attrs["verdict"].startswith("alpha is the best") == finished
        assert stopping.attrs["verdict"].startswith("Yes" if finished else "Not yet")
        assert (
            (ranking["cluster"].max() == 2)
            == stopping["settled"][0]
            == (project.head_to_head("c")["p"][0] < 0.05)
            == finished
        )


def test_adjusted_p_values_can_be_small_among_three_hundred_models():
    scores = np.random.default_rng(0).normal(np.arange(300) * 3.0, 1, (30, 1, 300))
    estimator = default_estimator(Outputs(simulation.sample_of(scores, np.zeros(scores.shape, int))))
    assert (estimator.p_holm < 0.05).mean() > 0.99
    assert estimator.claims[299].sum() == 299


@pytest.mark.parametrize(
    "design",
    [
        simulation.Design(models=12, documents=30),
        simulation.Design(evaluators=20, together=True, documents=30, models=5),
    ],
    ids=str,
)
def test_equal_models_seldom_get_a_false_win(design):
    rng = np.random.default_rng(0)
    found = [default_estimator(Outputs(simulation.equal_models(rng, design))) for _ in range(60)]
    assert np.mean([one.wins.sum() / len(one.first) for one in found]) < 0.075
    assert sum(map(simulation.claims_anything, found)) <= 6


@needs_shared
def test_wmt23s_models_made_equal_are_seldom_told_apart():
    rng = np.random.default_rng(0)
    for real in simulation.real_samples(SHARED / "wmt23"):
        samples = [simulation.shuffled(rng, real) for _ in range(25)]
        found = [default_estimator(Outputs(sample)) for sample in samples]
        assert np.mean([one.wins.sum() / len(one.first) for one in found]) < 0.07
        by_segment = [replace(one, judgments=one.judgments.assign(document_place=-1)) for one in samples]
        assert sum(default_estimator(Outputs(one)).wins.sum() for one in by_segment) > sum(o.wins.sum() for o in found)
