"""A round like an earlier one judges only what has changed."""

import pytest

from evalcore import Project
from evalcore.cli import app
from evalcore.errors import InvalidInput
from tests.campaigns.sharing import judge, release, scores
from tests.support import finish, rows, table

CHANGED = ["s3", "s9", "s17"]


@pytest.fixture
def texts(project):
    found = table(20, ["v0", "v1"], documents=20)
    project.import_frame(found, "news", "de-en")
    return found


def first_round(project, texts, preset="da", team=("Ann", "Bo", "Cy"), **settings):
    plan = project.create_campaign("one", ["news"], preset, team, settings)
    judge(project, "one")
    project.import_frame(new := release(texts, "v1", "v2", CHANGED), "news", "de-en")
    return plan, new


def test_only_what_changed_is_judged_by_the_same_people(project, texts):
    one, v2 = first_round(project, texts, "mqm-wmt21", together=False)
    two = project.create_next_round("two", "one")
    assert (two.models, two.settings["baseline"], two.judgments) == (["v1", "v2"], "v1", 12)
    assert 6 * two.judgments <= one.judgments and "17 unchanged segments" in two.savings[0]
    assert project.links("two").equals(project.links("one"))
    pairs = "SELECT DISTINCT count(*) FROM workload WHERE campaign = 'two' GROUP BY evaluator, segment"
    assert rows(project, pairs) == [(2,)]
    judge(project, "two")
    assert scores(project, "two")["v1"] == scores(project, "one")["v1"]
    assert rows(project, "SELECT sum(done), sum(seconds) FROM progress WHERE campaign = 'two'") == [(12, 120)]
    project.import_judgments(project.export("two"), "again")
    assert scores(project, "again") == scores(project, "two")

    project.import_frame(release(v2, "v2", "v3", ["s1"]), "news", "de-en")
    three = project.create_next_round("three", "two")
    assert (three.models, three.judgments) == (["v2", "v3"], 4)
    judge(project, "three")
    before = scores(project, "two")
    assert scores(project, "three")["v2"] == before["v2"]
    assert scores(project, ["one", "two", "three"])["v2"] == before["v2"]

    doubled = [one | {"weight": 2 * one["weight"]} for one in three.settings["severities"]]
    project.update_settings("three", {"severities": doubled})
    assert scores(project, "three", ["model", "severity"])["v2", "Major"] == pytest.approx(
        2 * scores(project, "two", ["model", "severity"])["v2", "Major"]
    )
    assert scores(project, "two") == before

    project.exclude("one", "careless", evaluator="Ann")
    carried = "SELECT DISTINCT evaluator FROM judgments WHERE campaign = 'three' AND carried AND counted"
    assert sorted(rows(project, f"{carried} AND segment NOT IN ('s3', 's9', 's17')")) == [("Bo",), ("Cy",)]


def test_a_harsher_team_does_not_pass_for_a_worse_model(project, texts):
    first_round(project, texts, team=2)
    gaps = []
    for name, harshness in (("same", 0), ("harsh", 0.1)):
        plan = project.create_next_round(name, "one", ["v2"], "v1", evaluators=2)
        assert list(plan.shares["evaluator"]) == ["evaluator-3", "evaluator-4"]
        judge(project, name, harshness)
        for adjusted in (False, True):
            found = project.ranking(name, adjusted=adjusted).set_index("model")["score"]
            gaps.append(found["v2"] - found["v1"])
    assert scores(project, "harsh")["v1"] < scores(project, "same")["v1"] - 0.5
    assert gaps == pytest.approx([gaps[0]] * 4, abs=0.1) and abs(gaps[0]) > 0.5


def test_a_model_that_joins_has_the_baseline_judged_beside_it(project, texts):
    first_round(project, texts)
    project.create_next_round("two", "one")
    project.import_frame(release(texts, "v1", "v3", ["s1"]), "news", "de-en")
    assert project.add_models("two", ["v3"]).judgments == 4
    judge(project, "two")
    query = "SELECT model, count(*), bool_or(carried) FROM judgments WHERE campaign = 'two' AND segment = 's1'"
    assert rows(project, query + " GROUP BY 1 ORDER BY 1") == [(model, 2, False) for model in ("v1", "v2", "v3")]
    with pytest.raises(InvalidInput, match="baseline"):
        project.remove_models("two", ["v1"])


def test_what_is_not_carried(project, texts):
    project.create_campaign("unjudged", ["news"], "da", 2)
    with pytest.raises(InvalidInput, match="no new model"):
        project.plan_next_round("unjudged")
    project.create_campaign("gaps", ["news"], "gf", 3, {"segments": 12})
    project.create_campaign("pairs", ["news"], "pairwise", 1)
    first_round(project, texts)
    assert project.plan_next_round("unjudged").judgments == 2 * 23
    assert project.plan_next_round("pairs").judgments == 2 * 3
    other = project.plan_next_round("one", settings={"show_source": True})
    assert other.judgments == 2 * 23 and "saw other texts" in other.savings[-1]
    project.create_next_round("more gaps", "gaps", settings={"segments": 8})
    assert rows(project, "SELECT count(DISTINCT segment) FROM workload WHERE campaign LIKE '%gaps'") == [(20,)]
    with pytest.raises(InvalidInput, match="no outputs from: v9"):
        project.plan_next_round("one", ["v9"])


def test_a_candidate_that_failed_does_not_become_the_baseline(project, texts):
    project.create_campaign("one", ["news"], "da", 1, {"baseline": "v0"})
    finish(project, "one", {"v0": 0.9, "v1": 0.2})
    project.import_frame(release(texts, "v0", "v2", CHANGED), "news", "de-en")
    command = ["campaign", "create", "two", "--like", "one", "--db", str(project.path)]
    project.close()
    assert not app(command, standalone_mode=False)
    with Project(project.path) as again:
        assert (again.judged_models("two"), again.progress("two")["total"].sum()) == (["v0", "v2"], 6)


def test_a_text_that_loses_its_carried_judgments_is_judged_again(project, texts):
    first_round(project, texts, team=["Ann", "Bo"], judgments_per_item=1)
    project.create_next_round("two", "one", evaluators=["Cy"])
    [(lost,)] = rows(project, "SELECT count(*) FROM judgments WHERE carried AND evaluator = 'Ann' AND model = 'v1'")
    project.exclude("one", "careless", evaluator="Ann")
    assert lost and project.progress("two", "evaluator")["total"].sum() == 6 + lost
    project.lift_exclusion("one", project.exclusions("one")["exclusion"][0])
    assert project.progress("two", "evaluator")["total"].sum() == 6
    project.exclude("one", "careless", evaluator="Ann")
    judge(project, "two")
    assert list(project.report("two", by=["model"])["segments"]) == [20, 20]


@pytest.mark.parametrize("preset", ["da", "mqm-wmt21"])
def test_removing_a_wrong_model_brings_back_the_carried_judgments(project, texts, preset):
    first_round(project, texts, preset)
    planned = project.create_next_round("two", "one").judgments
    before = scores(project, "two")
    project.import_frame(release(texts, "v1", "wrong", ["s1", "s2", "s3"]), "news", "de-en")
    added = project.add_models("two", ["wrong"]).judgments
    assert project.preview_change("two", "undo_change").judgments == project.undo_change("two").judgments == -added
    assert scores(project, "two") == before
    judge(project, "two")
    assert rows(project, "SELECT count(*) FROM judgments WHERE campaign = 'two' AND own") == [(planned,)]


def test_a_newcomer_is_kept_apart_from_carried_judgments_unless_they_made_them(project, texts):
    first_round(project, texts, team=["Ann", "evaluator-1"])
    project.create_next_round("two", "one", evaluators=["Di", "Ed"])
    project.add_evaluators("two", 1)
    project.add_evaluators("two", ["Ann"])
    assert list(project.links("two")["evaluator"]) == ["Di", "Ed", "evaluator-2", "Ann"]
    project.exclude("two", "careless", evaluator="Ann")
    counted = "SELECT DISTINCT evaluator FROM judgments WHERE campaign = 'two' AND counted"
    assert rows(project, counted) == [("evaluator-1",)]
