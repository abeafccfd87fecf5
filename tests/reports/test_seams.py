"""Where shared texts, carried judgments, metrics and the gate meet, every table tells the same story."""

import numpy as np
import pandas as pd
import pytest

from tests.adaptive.rounds import add_metric, add_texts, work
from tests.campaigns.reviewing import AFTER, DECISIONS, review, score
from tests.campaigns.sharing import judge, repeating, scores
from tests.reports.judged import bring, ratings
from tests.reports.test_release import add, every, rate, second_round
from tests.support import finish, frame, rows


def test_a_closed_round_keeps_its_difference_when_carried_judgments_are_excluded(project):
    add(project, {"new": every(4, -10)}, 60)
    second_round(project, teams=(["ann", "cy"], ["bob"]))
    rate(project, "two")
    project.set_state("two", "closed")
    before = project.head_to_head("two")["difference"][0]
    project.exclude("one", "careless", evaluator="ann")
    after = project.head_to_head("two")
    assert after["segments"][0] < 45 and after["difference"][0] == pytest.approx(before)
    assert project.gate("two")["change"][0] == pytest.approx(-before)
    assert f"{60 - after['segments'][0]} unchanged segments" in " ".join(after.attrs["notes"])

    project.set_state("two", "open")
    assert project.head_to_head("two")["difference"][0] == pytest.approx(before)
    rate(project, "two", screens=5)
    assert project.head_to_head("two")["difference"][0] == pytest.approx(before)
    rate(project, "two")
    assert project.head_to_head("two")["segments"][0] == 60


def test_metrics_do_not_take_the_changed_texts_for_a_random_part(project):
    add(project, {"new": every(4, -10)}, 60)
    add_metric(project, frame(project, "SELECT segment, model, right(output, 2)::INTEGER AS comet FROM outputs"))
    second_round(project)
    rate(project, "two")
    assert "adjusted" not in project.ranking("two", where={"evaluator": "bob"})


@pytest.mark.parametrize("preset", ["mqm-wmt21", "pairwise"])
def test_an_imported_export_counts_a_shared_judgment_once(project, preset):
    project.import_frame(repeating(), "news", "de-en")
    project.create_campaign("c", ["news"], preset, 2)
    finish(project, "c")
    project.import_judgments(project.export("c"), "again")
    own = "SELECT count(*), sum(seconds) FROM judgments WHERE own AND campaign = ?"
    assert rows(project, own, "again")[0] == pytest.approx(rows(project, own, "c")[0])
    for table in (project.agreement, project.head_to_head, lambda name: project.ranking(name, adjusted=True)):
        pd.testing.assert_frame_equal(table("again"), table("c"), atol=0.001)
    checks = [project.evaluator_quality(name).set_index("evaluator") for name in ("c", "again")]
    figures = ["judgments", "mean", "harshness", "shared"]
    pd.testing.assert_frame_equal(checks[1].loc[checks[0].index, figures], checks[0][figures])


def test_an_imported_copy_is_adjudicated_and_carried_by_itself(project):
    review(project, ("vendor", "twin"))
    project.import_judgments(project.export("c"), "again", dataset="ui")
    assert set(project.adjudication_queue("again")["model"]) == {"vendor", "twin"}
    project.adjudicate("again", "s1", DECISIONS, "vendor")
    project.create_next_round("next", "again", ["twin"], "vendor", ["Cy"])
    assert score(project, "next") == AFTER


def test_a_model_that_was_passed_over_gains_no_judgments_by_export_or_exclusion(project):
    add_texts(project, 40, shared=0.5)
    project.create_campaign("c", ["news"], "da", 1, {"goal": "best", "budget": 70, "judgments_per_item": 1})
    work(project, "c")
    query = """SELECT a.segment, a.model FROM judgment_facts a JOIN judgment_facts b USING (answer_id)
               WHERE a.own AND a.chosen <> b.chosen ORDER BY ALL LIMIT 1"""
    [(segment, model)] = rows(project, query)
    before = scores(project, "c", ["segment", "model"])
    project.import_judgments(project.export("c"), "again")
    assert scores(project, "again", ["segment", "model"]) == before
    project.exclude("c", "garbled", segment=segment, model=model)
    before.pop((segment, model), None)
    assert scores(project, "c", ["segment", "model"]) == before


@pytest.mark.parametrize("failed", [-999, 1e300])
def test_a_metrics_failed_calls_do_not_decide(project, failed):
    texts, rng = add_texts(project, 120, ["alpha", "beta"]), np.random.default_rng(0)
    texts["score"] = (55 + 8 * (texts["model"] == "alpha") + rng.normal(0, 8, len(texts))).round().astype(int)
    judged = texts["segment"].isin(texts["segment"].drop_duplicates().sample(30, random_state=1))
    bring(project, texts[judged].assign(evaluator="ann"), "news", control_variates=True)
    metric = texts[["segment", "model"]].assign(comet=texts["score"] / 100)
    metric.loc[texts.index[~judged & (texts["model"] == "alpha")][::10], "comet"] = failed
    add_metric(project, metric)
    [pair] = project.head_to_head("news").to_dict("records")
    assert "adjusted" in project.ranking("news")
    alpha, beta = texts.groupby("model")["score"].mean()
    assert (pair["better"], pair["difference"]) == ("alpha", pytest.approx(alpha - beta, abs=1))


def test_the_gate_and_head_to_head_explain_each_other(project):
    gains = {"de-en": 12, "fr-en": -5}
    judged = [
        (number, model, "ann", 60 + (gain + number % 3) * (model == "new"), language, f"{model} {number}")
        for language, gain in gains.items() for number in range(30) for model in ("old", "new")
    ]  # fmt: skip
    bring(project, ratings(judged, "language", "output"), preset="da", baseline="old", gate_by="language")
    pairs, gate = project.head_to_head("c"), project.gate("c", by="language", margin=1)
    assert (pairs["better"][0], gate.attrs["outcome"]) == ("new", "fail")
    assert "for the gate to say" in " ".join(pairs.attrs["notes"])
    assert "Head to head shows new to be the better" in " ".join(gate.attrs["notes"])
    assert "Fail: new is worse than old" in project.html_report("c")
    assert "Head to head" not in " ".join(project.gate("c", where={"language": "de-en"}).attrs["notes"])


@pytest.mark.parametrize(("preset", "measure"), [("pairwise", None), ("da", "adequacy_z")])
def test_pooled_rounds_do_not_credit_a_model_with_weaker_rivals(project, preset, measure):
    add_texts(project, 24, ["weak", "old", "new"])
    for name, models in (("one", ["weak", "old"]), ("two", ["old", "new"])):
        project.create_campaign(name, ["news"], preset, ["Ann"], {"models": models})
        finish(project, name, {"weak": 0.1, "old": 0.7, "new": 0.7})
    alone, pooled = (project.head_to_head(names, measure) for names in ("two", ["one", "two"]))
    pooled = pooled[(pooled[["model", "other"]] != "weak").all(axis=1)]
    assert pooled["difference"].abs().tolist() == pytest.approx(alone["difference"].abs().tolist(), abs=0.01)
    assert pooled["p"].tolist() == pytest.approx(alone["p"].tolist(), abs=0.02)
    behind = project.drivers(["one", "two"], *alone.loc[0, ["model", "other"]], measure, most=24)
    assert behind["contribution"].sum() == pytest.approx(alone["difference"][0])
    assert project.ranking(["one", "two"], measure)["model"].iloc[-1] == "weak"
    project.html_report(["one", "two"], measure)


def test_a_summary_does_not_call_ties_an_earlier_round(project):
    project.import_frame(repeating(), "news", "de-en")
    project.create_campaign("c", ["news"], "pairwise", 1)
    judge(project, "c")
    assert "earlier round" not in project.summary("c")
