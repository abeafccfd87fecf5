"""Quality control, review and progress, on simulated evaluators."""

import json
from datetime import timedelta

import pytest
from scipy import stats

from evalcore.campaigns.design import calibration_table
from evalcore.demo.simulation import simulate
from evalcore.errors import InvalidInput
from evalcore.formats.source import Upload
from evalcore.store.session import now
from tests.campaigns.test_crossings import skip
from tests.support import SHARED, add_dataset, evaluator_id, finish, frame, needs_shared, rows

TRUTH = {"alpha": 0.8, "beta": 0.68, "gamma": 0.55}


def opinion(shift=0.0):
    return lambda model, rng: TRUTH.get(model, 0.7) + shift


def ranking(project):
    return project.report("c", ["model"]).sort_values("rank")["model"].tolist()


@pytest.mark.parametrize(("preset", "settings"), [("da-wmt", {}), ("da", {"judgments_per_item": 4})])
def test_a_round_with_a_random_clicker_a_harsh_evaluator_and_a_drop_out(project, preset, settings):
    add_dataset(project, segments=120, models=list(TRUTH))
    project.create_campaign(
        "c", ["news"], preset, ["Ana", "Bo", "Cy", "Harsh", "Random", "Gone"], {"judgments_per_item": 2} | settings
    )
    simulate(project.store, "c", "Gone", opinion(), screens=7)
    project.reassign("c", "Gone")
    for name, shift in {"Ana": 0, "Bo": 0.03, "Cy": -0.03, "Harsh": -0.25}.items():
        simulate(project.store, "c", name, opinion(shift))
    simulate(project.store, "c", "Random", lambda model, rng: rng.random(), attentive=False)

    assert project.flagged_evaluators("c")["evaluator"].tolist() == ["Random"]
    assert project.exclusions("c").empty
    quality = project.evaluator_quality("c").set_index("evaluator")
    assert quality["harshness"].idxmax() == "Harsh"
    progress = project.progress("c").iloc[0]
    assert progress["done"] == progress["total"] == 360 * settings.get("judgments_per_item", 2)
    assert ranking(project) == list(TRUTH)
    project.exclude("c", "To compare", evaluator="Harsh")
    assert ranking(project) == list(TRUTH)


def test_the_damage_test_is_a_one_sided_paired_t_test(project):
    add_dataset(project, segments=40)
    project.create_campaign("c", ["news"], "da-wmt", ["Ana"])
    assert project.evaluator_quality("c")["damage_test"].tolist() == ["untested"]
    finish(project, "c")
    pairs = frame(
        project,
        """SELECT d.score AS damaged, o.score AS original
           FROM ratings d JOIN judgments j USING (judgment)
           JOIN ratings o ON (o.segment, o.model) = (d.segment, d.model)
           WHERE j.control = 'damaged' AND o.purpose = 'test'""",
    )
    row = project.evaluator_quality("c").iloc[0]
    assert row["damage_p"] == pytest.approx(
        stats.ttest_rel(pairs["damaged"], pairs["original"], alternative="less").pvalue
    )
    assert (row["damaged_pairs"], row["damage_test"]) == (12, "passed")


@needs_shared
def test_wmt21s_published_quality_control_is_reproduced(project):
    published = json.loads((SHARED / "expected.json").read_text())["da"]["wmt21-crowd/cs-en"]["quality_control"]
    project.import_judgments(SHARED / "da/wmt21-crowd/ad-csen-good-raw.restored.csv", "c")
    quality = project.evaluator_quality("c").set_index("evaluator")
    for worker, expected in published.items():
        assert quality.loc[worker, "damaged_pairs"] == expected["pairs"]
        assert quality.loc[worker, "damage_p"] == pytest.approx(expected["published_p"], rel=1e-5)


def answer_all(project, name, answers, **more):
    who = evaluator_id(project, "c", name)
    replies = []
    while tasks := project.next_tasks(who)["tasks"]:
        sent = [
            {"id": f"answer-{task['assignment']}", "assignment": task["assignment"], **more}
            | {"answers": answers(task) if task["content"] else []}
            for task in tasks
        ]
        replies += project.submit(who, sent)
        assert {reply["status"] for reply in replies} == {"saved"}, replies
    return replies


def test_constant_rushing_and_miscalibrated_evaluators_are_flagged(project):
    add_dataset(project, segments=12)
    upload = Upload(
        "pairs.csv", "Reference;MT;Expected adequacy;fluency\nIt rained.;It was rainy.;90,0;80\n".encode("utf-16")
    )
    pairs = calibration_table.read(upload, ["adequacy", "fluency"])
    project.create_campaign("c", ["news"], "da", ["Ana", "Lazy"], {"calibration": pairs, "series": 2, "feedback": True})
    simulate(project.store, "c", "Ana", lambda model, rng: 0.85)
    answer_all(
        project, "Lazy", lambda task: [{"scores": {"adequacy": 30, "fluency": 50}}], seconds=0.8, note="Too long"
    )
    assert project.flagged_evaluators("c").to_numpy().tolist() == [
        ["Lazy", "Far from the calibration scores; Rushing; Gives the same answer every time"]
    ]
    lazy = project.calibration("c").query("evaluator == 'Lazy'")
    assert lazy.drop(columns="evaluator").to_numpy().tolist() == [
        ["adequacy", 30, 90, 60, 0],
        ["fluency", 50, 80, 30, 0],
    ]
    assert set(project.comments("c")["comment"]) == {"Too long"}


def test_someone_who_skips_input_after_input_is_flagged(project):
    add_dataset(project, models=["alpha"])
    project.create_campaign("c", ["news"], "da", ["Ana"], {"can_abandon": True})
    for _ in range(5):
        skip(project, "Ana")
    assert project.flagged_evaluators("c")["flag"].tolist() == ["Skips many inputs"]


def test_someone_who_calls_every_comparison_a_tie_is_flagged(project):
    add_dataset(project)
    project.create_campaign("c", ["news"], "pairwise", ["Ana"])
    answer_all(project, "Ana", lambda task: [{"result": "tie"}] * 2)
    assert project.flagged_evaluators("c")["flag"].tolist() == ["Gives the same answer every time"]


LIKERT = [{"name": name, "text": "It is good.", "choices": list("12345")} for name in ("meaning", "style")]


def test_calibration_is_judged_on_the_questions_own_scale(project):
    add_dataset(project, segments=2)

    def design(expected):
        return {"questions": LIKERT, "calibration": [{"reference": "Ja", "output": "Yes", "expected": expected}]}

    with pytest.raises(InvalidInput, match="1 to 5"):
        project.create_campaign("c", ["news"], "da", 1, design({"style": 90}))
    project.create_campaign("c", ["news"], "da", ["Near", "Far"], design({"style": 5}))
    for name, score in {"Near": 4, "Far": 1}.items():
        answer_all(project, name, lambda task, score=score: [{"scores": {"meaning": 3, "style": score}}])
    assert project.flagged_evaluators("c")["evaluator"].tolist() == ["Far"]


def test_correcting_the_first_showing_does_not_turn_the_drift_round(project):
    add_dataset(project, segments=1)
    pair = {"reference": "Ja", "output": "Yes", "expected": {"adequacy": 50}}
    project.create_campaign("c", ["news"], "da", ["Ana"], {"calibration": [pair], "series": 2})
    answer_all(project, "Ana", lambda task: [{"scores": {"adequacy": 50, "fluency": 50}}])
    [(first,)] = rows(project, "SELECT min(assignment_id) FROM judgment_facts WHERE purpose = 'calibration'")
    correction = {"id": "corrected", "assignment": first, "answers": [{"scores": {"adequacy": 40, "fluency": 50}}]}
    project.submit(evaluator_id(project, "c", "Ana"), [correction])
    assert project.calibration("c")["drift"].tolist() == [10, 0]


def test_a_rating_test_scores_every_question(project):
    add_dataset(project, segments=3)
    project.create_campaign("c", ["news"], "da", ["Ana"], {"questions": LIKERT, "qualification": 1})
    project.key_link("c")
    answer_all(project, "answer key", lambda task: [{"scores": {"meaning": 5, "style": 5}}])
    answer_all(project, "Ana", lambda task: [{"scores": {"meaning": 5, "style": 1}}])
    assert project.candidates("c")["score"].tolist() == [50]


def error(start, end, kind="Fluency/Word Form", severity="Minor"):
    return {"start": start, "end": end, "type": kind, "severity": severity, "reason": f"At {start}"}


def test_candidates_train_sit_the_test_and_are_admitted(project):
    add_dataset(project, language="en", segments=14, models=["alpha"])
    project.create_campaign("c", ["news"], "mqm-data-to-text-qualified", ["Best", "Half", "Idle"], {"segments": 4})
    best = evaluator_id(project, "c", "Best")
    assert project.next_tasks(best)["state"] == "waiting"
    project.key_link("c")
    key = [error(0, 3), error(0, 0, "Accuracy/Omission", "Major")]
    answer_all(project, "answer key", lambda task: [{"errors": key}])

    replies = answer_all(project, "Best", lambda task: [{"errors": key}])
    assert ["expected" in reply for reply in replies] == [True] * 3 + [False] * 5
    answer_all(project, "Half", lambda task: [{"errors": [error(0, 2, severity="Major"), error(8, 9)]}])
    ranked = project.candidates("c").set_index("evaluator")
    assert ranked.index.tolist() == ["Best", "Half", "Idle"]
    assert ranked.loc["Half", ["position", "type", "severity"]].tolist() == [50, 50, 0]
    assert ranked.loc["Best", "score"] == 100
    assert "At 8" in set(project.candidate_errors("c")["reason"])
    assert project.next_tasks(best)["state"] == "waiting"

    project.admit("c", ["Best", "Half"])
    assert project.next_tasks(best)["state"] == "working"
    uses = "SELECT purpose, count(DISTINCT segment), count(DISTINCT evaluator) FROM workload GROUP BY 1 ORDER BY 1"
    assert rows(project, uses) == [("practice", 3, 3), ("qualification", 5, 3), ("test", 4, 2)]
    assert rows(project, "SELECT count(DISTINCT segment) FROM workload") == [(12,)]
    assert rows(project, "SELECT count(*) FROM judgments WHERE counted") == [(0,)]


def test_disagreements_are_queued_and_span_overlap_is_measured(project):
    add_dataset(project, language="en", segments=3, models=["alpha"])
    project.create_campaign("c", ["news"], "mqm-data-to-text", ["Ana", "Bo"], {"segments": 2, "disagreement": 20})
    answer_all(project, "Ana", lambda task: [{"errors": [error(0, 3, severity="Critical")]}])
    answer_all(project, "Bo", lambda task: [{"errors": [error(0, 1)]}])
    assert project.agreement("c").set_index("statistic").loc["Span overlap", "value"] == 2 * 1 / (3 + 1)
    kept, dropped = project.disagreements("c").to_dict("records")
    assert kept["difference"] == pytest.approx(100 * (7 - 1) / 17)
    project.keep_item("c", kept["item"])
    assert project.replace_segment("c", dropped["segment"], "Too far apart")
    assert project.disagreements("c").empty
    assert project.progress("c")[["done", "total"]].to_numpy().tolist() == [[2, 4]]
    assert not project.replace_segment("c", kept["segment"], "The reserve is empty now")


def test_accepted_synonyms_give_a_second_rate_and_leave_the_first(project):
    add_dataset(project, segments=6)
    project.create_campaign("c", ["news"], "gf", 3)
    for name, word in zip(project.links("c")["evaluator"], ["Thing", " thing ", "other"], strict=True):
        answer_all(
            project, name, lambda task, word=word: [{"gaps": [word] * (len(task["content"]["sentence"]["pieces"]) - 1)}]
        )
    answers = project.gap_answers("c")
    assert set(answers["answer"]) == {"thing", "other"}
    assert not answers.duplicated(["key", "answer"]).any()
    assert not {"model", "evaluator"} & set(answers)
    project.decide_gap_answers(
        "c", [(key, given, given == "thing") for key, given in answers[["key", "answer"]].to_numpy()]
    )
    assert project.gap_answers("c")["accepted"].notna().all()
    assert project.report("c", ["language"], "success")["score"].tolist() == [0]
    assert project.report("c", ["language"], "success_reviewed")["score"].tolist() == [pytest.approx(200 / 3)]


def test_exclusions_need_a_reason_and_can_be_lifted(project):
    add_dataset(project, segments=4)
    project.create_campaign("c", ["news"], "da", ["Ana", "Bo"])
    finish(project, "c")
    before = project.report("c", ["model"])
    with pytest.raises(InvalidInput, match="reason"):
        project.exclude("c", " ", evaluator="Ana")
    left = []
    for target in ({"segment": "s1", "model": "beta"}, {"segment": "s2"}, {"evaluator": "Ana"}):
        project.exclude("c", "Why", **target)
        left += rows(project, "SELECT count(*) FROM judgments WHERE counted")[0]
    assert left == [14, 10, 5]
    for exclusion in project.exclusions("c")["exclusion"][::-1]:
        project.lift_exclusion("c", exclusion)
    assert project.report("c", ["model"]).equals(before)


def test_a_forecast_that_was_kept_through_a_pause_is_the_one_that_would_be_made_now(project, monkeypatch):
    project.create_campaign("c", [add_dataset(project, segments=10)], "da", 1)
    finish(project, "c", screens=5, seconds=30)
    project.store.write(lambda db: db.run("UPDATE answers SET submitted_at = submitted_at - INTERVAL 1 DAY"))
    finish(project, "c", screens=5, seconds=30)
    project.progress("c")
    tomorrow = now() + timedelta(days=1)
    monkeypatch.setattr("evalcore.campaigns.monitoring.progress.now", lambda: tomorrow)
    kept = project.progress("c")
    add_dataset(project, "other")
    assert kept.equals(project.progress("c"))


def test_progress_and_levels_follow_the_work(project):
    add_dataset(project, segments=10)
    project.create_campaign("c", ["news"], "da", 2)
    finish(project, "c", screens=10, seconds=30)
    people = project.progress("c", "evaluator")
    assert people[["done", "total"]].to_numpy().tolist() == [[10, 20]] * 2
    assert people["pace"].between(20, 45).all()
    assert ((people["expected_finish"] - now()).dt.total_seconds()).between(240, 360).all()
    assert project.levels()[["next", "missing"]].to_numpy().tolist() == [["bronze", "20 more judgments"]]
    finish(project, "c")
    assert project.levels()[["reached", "missing"]].to_numpy().tolist() == [["bronze", "20 more judgments"]]
    assert project.progress("c")["expected_finish"].isna().all()


def test_what_a_gap_filler_leaves_undone_shows_as_missing(project):
    add_dataset(project, segments=5)
    project.create_campaign("c", ["news"], "gf", ["Ana", "Bo", "Gone"])
    simulate(project.store, "c", "Gone", opinion(), screens=3)
    project.reassign("c", "Gone")
    finish(project, "c")
    assert project.progress("c")[["done", "total", "unassigned"]].to_numpy().tolist() == [[13, 15, 2]]


def test_post_edits_reach_gold_and_are_rated_blind_by_others(project):
    add_dataset(project, segments=4, models=["alpha"])
    project.create_campaign("c", ["news"], "pe-gourmet", ["Ana", "Bo", "Cy"], {"segments": None})
    finish(project, "c")
    assert project.levels()["reached"].tolist() == ["gold"]
    with pytest.raises(InvalidInput, match="own texts"):
        project.review_post_edits("c", "review", ["ana"])
    project.review_post_edits("c", "review", ["Di"])
    with pytest.raises(InvalidInput, match="own texts"):
        project.add_evaluators("review", ["BO"])
    edited = rows(project, "SELECT post_edit FROM edits ORDER BY 1")
    assert rows(project, "SELECT output FROM outputs WHERE dataset = 'review' ORDER BY 1") == edited
    assert rows(project, "SELECT count(*), count(DISTINCT model) FROM workload WHERE campaign = 'review'") == [(12, 2)]
