"""Changes in mid-round: previewed, checked like a launch, reversible, and counted in one total."""

import tracemalloc

import pandas as pd
import pytest

from evalcore.campaigns.assignment import reconcile
from evalcore.campaigns.assignment.ledger import is_complete
from evalcore.errors import InvalidInput, NotFound
from evalcore.formats.source import Upload
from tests.campaigns.test_crossings import MODELS, lift, work
from tests.campaigns.test_dealing import expire
from tests.campaigns.test_submitting import rating
from tests.support import add_dataset, evaluator_id, finish, rows, table

PLAN = "SELECT evaluator, position, segment, model FROM workload ORDER BY ALL"


def launch(project, preset="da", people=("Ana", "Bo"), **settings):
    add_dataset(project, segments=8, models=MODELS)
    project.create_campaign("c", ["news"], preset, list(people), {"segments": 4, "models": MODELS[:2]} | settings)


def fetch(project, name):
    return project.next_tasks(evaluator_id(project, "c", name))["tasks"]


def complete(project):
    with project.store.read() as db:
        return is_complete(db, db.value("SELECT id FROM campaigns WHERE name = 'c'"))


def test_a_preview_gives_judgments_hours_and_people_and_changes_nothing(project):
    launch(project)
    before = rows(project, PLAN), len(project.audit_log())
    assert project.preview_change("c", "add_segments", {"dataset": "news"}).summary == (
        "Adds 16 judgments, about 5 minutes of work if each takes 18 seconds. Hands 16 judgments to 2 evaluators."
    )
    assert project.preview_change("c", "reassign", {"evaluator": "Ana"}).summary == (
        "Takes back 8 unfinished judgments. 8 judgments have nobody, so 1 more person is needed."
    )
    assert (rows(project, PLAN), len(project.audit_log())) == before
    effect = project.preview_change("c", "add_models", {"models": ["gamma"]})
    assert (effect.judgments, effect.hours) == (8, pytest.approx(8 * 18 / 3600))
    project.add_segments("c", "news")
    finish(project, "c", seconds=3600)
    effect = project.preview_change("c", "add_models", {"models": ["gamma"]})
    assert (effect.judgments, effect.hours) == (16, pytest.approx(16, rel=0.2))
    for change, arguments in [("drop_tables", {}), ("add_segments", {"dataset": 5}), ("reassign", {"who": "Ana"})]:
        with pytest.raises(InvalidInput, match=change):
            project.preview_change("c", change, arguments)


@pytest.mark.parametrize("preset", ["da", "mqm-wmt21", "pairwise"])
def test_changes_are_undone_to_the_plan_that_stood(project, preset):
    launch(project, preset, people=["Ana", "Bo", "Cy"])
    plan = rows(project, PLAN)
    project.add_segments("c", "news", 2)
    project.add_models("c", ["gamma"])
    project.replace_segment("c", plan[0][2], "Unclear")
    project.undo_change("c")
    project.update_settings("c", {"judgments_per_item": 3})
    project.reassign("c", "Ana")
    assert project.changes("c")["description"].tolist() == [
        "Took Ana off the campaign", "Changed Evaluators per item (it was 2)", "Added to the models: gamma",
        "Added 2 segments of 'news'",
    ]  # fmt: skip
    for _ in range(4):
        project.undo_change("c")
    assert sorted(row[2:] for row in rows(project, PLAN)) == sorted(row[2:] for row in plan)
    with pytest.raises(NotFound):
        project.undo_change("c")


def test_what_has_been_judged_cannot_be_undone(project):
    launch(project)
    project.add_models("c", ["gamma"])
    project.add_segments("c", "news")
    project.add_evaluators("c", ["Cy"])
    finish(project, "c")
    for change in project.changes("c")["change"]:
        with pytest.raises(InvalidInput, match="too late"):
            project.undo_change("c", change)


def test_someone_who_returns_gets_back_what_nobody_finished(project):
    launch(project, judgments_per_item=1, practice=1)
    plan = rows(project, PLAN)
    project.reassign("c", "Ana")
    project.return_evaluator("c", "Ana")
    assert rows(project, PLAN) == plan
    project.reassign("c", "Ana")
    work(project, "Bo", screens=1 + 4 + 1)
    assert project.return_evaluator("c", "Ana").handed_out == 3
    assert project.deal_missing("c").summary == "Nobody's work changes."


def test_translations_cannot_join_a_data_to_text_round_and_a_new_language_is_pointed_out(project):
    add_dataset(project, "records", "en")
    add_dataset(project, "german", "en-de")
    add_dataset(project, "french", "fr")
    project.create_campaign("c", ["records"], "mqm-data-to-text", 2, {"segments": 2})
    with pytest.raises(InvalidInput, match=r"translations \(en-de\)"):
        project.add_segments("c", "german")
    assert "a new language: fr" in project.preview_change("c", "add_segments", {"dataset": "french"}).summary
    project.add_segments("c", "french")
    project.undo_change("c")
    assert project.campaign_datasets("c") == ["records"]


def test_evaluators_per_item_needs_the_people_and_can_be_lowered(project):
    launch(project, people="ABCDE")
    with pytest.raises(InvalidInput, match="needs 30 evaluators and has 5"):
        project.update_settings("c", {"judgments_per_item": 30})
    with pytest.raises(InvalidInput, match="cannot cover"):
        project.update_settings("c", {"work_limit": 1})
    assert project.update_settings("c", {"judgments_per_item": 1}).judgments == -8
    assert rows(project, "SELECT count(*) FROM workload GROUP BY segment, model") == [(1,)] * 8


def test_a_wrong_model_is_removed_and_its_import_undone_while_an_answer_is_on_its_way(project):
    launch(project, preset="da-wmt", people=["Ana"], damaged_share=0, repeat_share=0)
    work(project, "Ana")
    wrong = project.import_frame(table(8)[["segment", "output"]][::2].assign(model="wrong"), "news", "de-en")
    project.add_models("c", ["wrong"])
    task = fetch(project, "Ana")[0]
    project.remove_models("c", ["wrong"])
    project.undo_import(wrong.id)
    sent = {"id": "on-its-way", "assignment": task["assignment"], "answers": [{"scores": {"da": 5}}]}
    assert project.submit(evaluator_id(project, "c", "Ana"), [sent])[0]["status"] == "late"
    assert (project.judged_models("c"), complete(project)) == (MODELS[:2], True)
    with pytest.raises(InvalidInput, match="too late"):
        project.remove_models("c", ["alpha"])


@pytest.mark.parametrize("assignment", ["fixed", "pool"])
@pytest.mark.parametrize("preset", ["da", "mqm-wmt21"])
def test_excluded_work_is_not_handed_out_until_it_counts_again(project, preset, assignment):
    launch(project, preset, segments=None, assignment=assignment)
    project.exclude("c", "Unclear", segment="s1")
    project.exclude("c", "Cut off", segment="s2", model="alpha")
    project.exclude("c", "Random", evaluator="Bo")
    finish(project, "c")
    assert rows(project, "SELECT count(*), count(*) FILTER (counted) FROM judgments") == [(13, 13)]
    for _ in range(3):
        lift(project)
    finish(project, "c")
    assert rows(project, "SELECT count(*) FROM judgments WHERE counted GROUP BY segment, model") == [(2,)] * 16


def test_a_round_has_one_total_and_a_stopped_one_no_finish_time(project):
    launch(project, "da-wmt", practice=1, judgments_per_item=2, repeat_share=0.5)
    work(project, "Ana", screens=5)
    project.reassign("c", "Ana")
    work(project, "Bo", screens=5)
    (round_,), people = project.progress("c").to_dict("records"), project.progress("c", "evaluator")
    held = round_["total"] - round_["unassigned"]
    assert (round_["total"], people["total"].sum()) == (16, held)
    assert rows(project, "SELECT sum(done), sum(assigned), sum(total) FROM progress") == [(round_["done"], held, 16)]
    assert pd.notna(round_["expected_finish"])
    project.set_state("c", "closed")
    people = project.progress("c", "evaluator")
    assert people["state"].tolist() == ["removed", "closed"]
    assert people["expected_finish"].isna().all()
    assert project.progress("c")["expected_finish"].isna().all()
    assert not complete(project)


def test_excluding_someone_after_the_end_gives_nobody_work_until_the_round_reopens(project):
    launch(project, judgments_per_item=1)
    finish(project, "c")
    project.set_state("c", "closed")
    project.exclude("c", "Random", evaluator="Ana")
    assert project.progress("c", "evaluator")["finished"].tolist() == [True, True]
    project.set_state("c", "open")
    assert work(project, "Bo") == 4


def test_an_imported_campaign_is_complete_and_cannot_be_opened(project, tmp_path):
    table(2).assign(evaluator="Ana", score=50).to_csv(tmp_path / "scores.csv", index=False)
    project.import_judgments(tmp_path / "scores.csv", "c", language="de-en")
    assert complete(project)
    with pytest.raises(InvalidInput, match="imported judgments"):
        project.set_state("c", "open")
    project.set_state("c", "archived")


def test_a_pool_never_shows_a_sentence_with_gaps_again_after_its_lease_ran_out(project):
    launch(project, "gf", people=["Ana", "Bo", "Cy", "Di"], assignment="pool", judgments_per_item=1)
    assert len(fetch(project, "Ana")) == 4
    expire(project)
    for name in ("Bo", "Cy", "Di"):
        work(project, name, screens=4 if name != "Di" else 0)
    query = "SELECT count(*) FROM workload WHERE evaluator = 'Ana'"
    kept = rows(project, query)
    fetch(project, "Ana")
    assert rows(project, query) == kept != [(4,)]


def test_a_new_hint_is_not_dealt_for_a_sentence_that_is_in_a_browser(project):
    launch(project, "gf", people=["Ana", "Bo", "Cy"])
    sent = fetch(project, "Ana")
    project.add_models("c", ["gamma"])
    assert fetch(project, "Ana") == sent
    assert rows(project, "SELECT count(*) > 0 FROM workload WHERE model = 'gamma'") == [(True,)]


def test_candidates_can_be_turned_down_and_the_key_says_when_it_is_complete(project):
    launch(project, qualification=2, judgments_per_item=1)
    project.key_link("c")
    assert project.key_progress("c") == (0, 2)
    work(project, "answer key")
    assert project.key_progress("c") == (2, 2)
    project.turn_down("c", ["Bo"])
    assert (work(project, "Bo"), project.progress("c", "evaluator")["state"][1]) == (0, "turned_down")
    project.return_evaluator("c", "Bo")
    assert work(project, "Bo") == 2


def test_a_design_that_is_too_large_is_counted_before_it_is_built(project):
    texts = [(f"s{s}", "Quelle", f"m{m}", f"Text {m}") for s in range(600) for m in range(100)]
    project.import_frame(pd.DataFrame(texts, columns=["segment", "source", "model", "output"]), "news", "de-en")
    project.create_campaign("c", ["news"], "pairwise", 1, {"segments": 1})
    tracemalloc.start()
    for attempt in (lambda: project.plan_campaign(["news"], "pairwise", 1), lambda: project.add_segments("c", "news")):
        with pytest.raises(InvalidInput, match="5,940,000 judgments"):
            attempt()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6


def test_a_sample_spreads_over_the_documents_unless_context_needs_them_whole(project):
    add_dataset(project, segments=60, documents=10)
    documents = "SELECT count(DISTINCT document) FROM item_facts JOIN campaigns c ON c.id = campaign_id WHERE name = ?"
    project.create_campaign("c", ["news"], "da", 1, {"segments": 6})
    project.add_segments("c", "news", 4)
    project.create_campaign("whole", ["news"], "da", 1, {"segments": 6, "context": 1})
    assert (rows(project, documents, "c"), rows(project, documents, "whole")) == ([(10,)], [(1,)])


def test_a_model_added_to_shared_screens_is_never_shown_alone(project):
    launch(project, "mqm-wmt21", judgments_per_item=1)
    work(project, "Ana")
    project.add_models("c", ["gamma"])
    sizes = {name: [len(task["content"]["outputs"]) for task in fetch(project, name)] for name in ("Ana", "Bo")}
    assert sizes == {"Ana": [2, 2], "Bo": [3, 3]}
    finish(project, "c")
    assert rows(project, "SELECT count(*) FROM judgments WHERE counted GROUP BY segment, model") == [(1,)] * 12
    project.import_judgments(Upload("c.csv", project.export("c").data), "again")
    assert rows(project, "SELECT count(*) FROM judgments WHERE counted AND campaign = 'again'") == [(12,)]


def test_suggestions_cover_all_of_a_segments_outputs_or_none(project):
    texts = table(4, MODELS)
    project.import_frame(texts, "news", "de-en")
    project.import_frame(texts.assign(model="other-" + texts["model"]).drop(index=[0, 2, 5, 8, 11]), "copy", "de-en")
    project.create_campaign("labels", ["copy"], "esa", 1)
    finish(project, "labels")
    with pytest.raises(InvalidInput, match="gamma"):
        project.create_campaign("c", ["news"], "esa", 1, {"suggestions_from": "labels"})
    project.create_campaign("c", ["news"], "esa", ["Ana"], {"suggestions_from": "labels", "models": MODELS[:2]})
    assert sum(task["suggested"] != [None] for task in fetch(project, "Ana")) == 6
    with pytest.raises(InvalidInput, match="stand out"):
        project.add_models("c", ["gamma"])


@pytest.mark.parametrize("design", [{"show_source": True}, {"together": True}])
def test_a_calibration_pair_must_look_like_any_other_screen(project, design):
    pair = {"reference": "Yes.", "output": "Yes", "expected": {"adequacy": 90}}
    launch(project, calibration=[pair])
    with pytest.raises(InvalidInput, match="calibration pair"):
        project.plan_campaign(["news"], "da", 1, {"calibration": [pair]} | design)
    with pytest.raises(InvalidInput, match="calibration pair"):
        project.update_settings("c", {"show_source": True})


@pytest.mark.parametrize("change", ["newcomer", "leaver"])
def test_an_answer_that_arrives_while_work_is_being_dealt_is_not_asked_for_again(project, monkeypatch, change):
    launch(project, judgments_per_item=1)
    ana, tasks, hand_out = evaluator_id(project, "c", "Ana"), fetch(project, "Ana"), reconcile.hand_out

    def interrupted(*arguments):
        monkeypatch.undo()
        assert {reply["status"] for reply in project.submit(ana, [rating(task) for task in tasks])} == {"saved"}
        return hand_out(*arguments)

    monkeypatch.setattr(reconcile, "hand_out", interrupted)
    project.add_evaluators("c", ["Cy"]) if change == "newcomer" else project.reassign("c", "Ana")
    assert rows(project, "SELECT count(*) FROM workload GROUP BY segment, model") == [(1,)] * 8
