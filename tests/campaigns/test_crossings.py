"""Features that meet: changes in mid-round against practice, controls, pools, keys and exclusions."""

import pytest

from evalcore.campaigns.design import settings_file
from evalcore.campaigns.design.feasibility import Unmet
from evalcore.demo.simulation import simulate
from evalcore.errors import InvalidInput, NotAllowed, NotFound
from tests.campaigns.test_dealing import expire
from tests.support import add_dataset, evaluator_id, finish, frame, rows, table

MODELS = ["alpha", "beta", "gamma"]


def skip(project, name):
    id_ = evaluator_id(project, "c", name)
    assignment = project.next_tasks(id_)["tasks"][0]["assignment"]
    (reply,) = project.submit(id_, [{"id": f"skipped-{assignment}", "assignment": assignment, "abandon": True}])
    assert reply["status"] == "saved"


def work(project, name, **options):
    return simulate(project.store, "c", name, lambda model, rng: 0.7, **options)


def lift(project):
    project.lift_exclusion("c", int(project.exclusions("c")["exclusion"].iloc[0]))


def test_a_screen_that_the_key_maker_skipped_comes_back(project):
    add_dataset(project)
    project.create_campaign("c", ["news"], "mqm-data-to-text-qualified", ["Ana", "Bo"], {"segments": 2})
    project.key_link("c")
    project.store.write(
        lambda db: db.run(
            """UPDATE assignments SET state = 'abandoned'
               WHERE position = 1 AND evaluator_id IN (SELECT id FROM evaluators WHERE status = 'key')"""
        )
    )
    work(project, "answer key")
    project.key_link("c")
    assert work(project, "answer key") == 1
    assert project.next_tasks(evaluator_id(project, "c", "Ana"))["state"] == "working"


def test_a_practice_segment_cannot_be_replaced_as_if_it_counted(project):
    add_dataset(project)
    project.create_campaign("c", ["news"], "da", 1, {"segments": 2, "practice": 1})
    [(segment,)] = rows(project, "SELECT segment FROM workload WHERE purpose = 'practice'")
    with pytest.raises(NotFound):
        project.replace_segment("c", segment, "Unclear")


@pytest.mark.parametrize("assignment", ["fixed", "pool"])
def test_nobody_practises_again_because_their_work_was_dealt_afresh(project, assignment):
    add_dataset(project, models=MODELS)
    design = {"models": MODELS[:2], "practice": 2, "feedback": True, "assignment": assignment}
    project.create_campaign("c", ["news"], "pe", ["Ana"], design)
    work(project, "Ana", screens=2)
    project.add_models("c", ["gamma"])
    assert work(project, "Ana") == 10 + 1
    assert rows(project, "SELECT count(*) FROM workload WHERE purpose = 'practice'") == [(2,)]


def test_a_replacement_brings_no_model_that_the_campaign_lacks(project):
    add_dataset(project)
    project.create_campaign("c", ["news"], "mqm-data-to-text", ["Ana", "Bo"], {"segments": 3})
    project.import_frame(table()[["segment", "output"]][::2].assign(model="later"), "news", "de-en")
    skip(project, "Ana")
    assert rows(project, "SELECT count(DISTINCT segment), count(DISTINCT model) FROM workload") == [(3, 2)]


def test_a_segment_that_comes_back_has_the_models_added_meanwhile(project):
    add_dataset(project, segments=3, models=MODELS)
    project.create_campaign("c", ["news"], "da", 1, {"models": MODELS[:2]})
    project.replace_segment("c", "s1", "Unclear")
    project.add_models("c", ["gamma"])
    assert work(project, "evaluator-1") == 6
    lift(project)
    assert work(project, "evaluator-1") == 3


@pytest.mark.parametrize("assignment", ["fixed", "pool"])
def test_whoever_skipped_a_sentence_does_not_get_it_again_with_another_hint(project, assignment):
    add_dataset(project, segments=12)
    project.create_campaign("c", ["news"], "gf", ["Ana"], {"can_abandon": True, "assignment": assignment})
    skip(project, "Ana")
    lift(project)
    assert work(project, "Ana") == 11


def test_excluding_one_side_of_a_comparison_excludes_the_comparison(project):
    add_dataset(project, segments=2, models=MODELS)
    project.create_campaign("c", ["news"], "pairwise", 1)
    finish(project, "c")
    counted = "SELECT count(*) FROM judgments WHERE counted AND segment = 's1'"
    project.exclude("c", "Cut off", segment="s1", model="alpha")
    assert rows(project, counted) == [(2,)]
    project.exclude("c", "Cut off", segment="s1", model="beta")
    assert project.exclusions("c")["model"].tolist() == ["alpha", "beta"]
    lift(project)
    assert rows(project, counted) == [(2,)]
    lift(project)
    assert rows(project, counted) == [(6,)]


def test_an_excluded_output_does_not_count_through_a_later_repeat(project):
    add_dataset(project, segments=3)
    project.create_campaign("c", ["news"], "da-wmt", 1, {"assignment": "pool", "repeat_share": 1})
    project.exclude("c", "Cut off", segment="s1", model="alpha")
    finish(project, "c")
    assert rows(project, "FROM judgments WHERE counted AND segment = 's1' AND model = 'alpha'") == []


def test_an_evaluator_is_not_excluded_whole_when_a_model_was_named(project):
    add_dataset(project)
    project.create_campaign("c", ["news"], "da", ["Ana"])
    with pytest.raises(InvalidInput):
        project.exclude("c", "Biased", evaluator="Ana", model="alpha")


def test_a_late_answer_counts_if_only_an_excluded_evaluator_came_first(project):
    add_dataset(project, segments=1, models=["alpha"])
    project.create_campaign("c", ["news"], "da-wmt", ["Ana", "Bo"], {"assignment": "pool", "repeat_share": 0})
    ana = evaluator_id(project, "c", "Ana")
    assignment = project.next_tasks(ana)["tasks"][0]["assignment"]
    expire(project)
    work(project, "Bo")
    project.exclude("c", "Random", evaluator="Bo")
    (reply,) = project.submit(ana, [{"id": "late-one", "assignment": assignment, "answers": [{"scores": {"da": 5}}]}])
    assert reply["status"] == "saved"


def test_every_language_gets_its_share_of_damaged_copies(project):
    for number, source in enumerate(["de", "fr", "es", "it", "pt", "nl", "sv", "fi"]):
        add_dataset(project, f"all/{source}", f"{source}-en", segments=5, seed=number)
    project.create_campaign("c", ["all"], "da-wmt", 1, {"damaged_share": 1})
    assert rows(project, "SELECT count(*) FROM workload WHERE control = 'damaged'") == [(80,)]


@pytest.mark.parametrize("gap", ["translator", "output"])
def test_a_gap_filling_level_is_met_in_spite_of_translators_and_missing_outputs(project, gap):
    data = table(segments=30, models=MODELS[:2])
    people = [f"e{n}" for n in range(9 + (gap == "translator"))]
    if gap == "translator":
        data["translator"] = [f"e{row // 2 % 4}" for row in range(len(data))]
    else:
        data = data.drop(index=[1, 7, 13, 20])
    project.import_frame(data, "news", "de-en")
    project.create_campaign("c", ["news"], "gf-gourmet", people, {"level": "silver"})
    assert project.progress("c")["unassigned"].tolist() == [0]
    dealt = frame(project, "FROM workload").fillna({"model": ""})
    assert not dealt.duplicated(["evaluator", "segment"]).any()
    shares = dealt.groupby(["evaluator", "model"]).size().unstack()
    assert (shares.max(axis=1) - shares.min(axis=1)).max() <= (1 if gap == "translator" else 2)


def test_a_document_that_nobody_may_judge_whole_is_refused_before_launch(project):
    data = table(segments=2, documents=1).assign(translator=["Ana", "Ana", "Bo", "Bo"])
    project.import_frame(data, "news", "de-en")
    with pytest.raises(Unmet, match="whole document"):
        project.create_campaign("c", ["news"], "da", ["Ana", "Bo"], {"context": 1, "bar_translators": True})


def test_rating_and_gap_filling_stay_apart_for_joiners_and_added_datasets(project):
    add_dataset(project)
    add_dataset(project, "french", "fr-en")
    project.create_campaign("gaps", ["news"], "gf", ["Ana"])
    project.create_campaign("c", ["french"], "da", ["Ana"], {"bar_protocols": ["gf"]})
    with pytest.raises(InvalidInput, match="Ana"):
        project.add_segments("c", "news")
    project.create_campaign(
        "crowd", ["news"], "da", 0, {"bar_protocols": ["gf"], "assignment": "pool", "join_limit": 5}
    )
    [(crowd,)] = rows(project, "SELECT id FROM campaigns WHERE name = 'crowd'")
    with pytest.raises(NotAllowed):
        project.join(crowd, "Ana")


def test_a_newcomer_cannot_be_kept_to_a_language_that_the_campaign_lacks(project):
    add_dataset(project)
    project.create_campaign("c", ["news"], "da", 1)
    with pytest.raises(InvalidInput, match="de-en"):
        project.add_evaluators("c", ["Ana"], "en-de")


def test_a_preview_does_not_stand_in_the_way_of_a_new_question(project):
    add_dataset(project)
    project.create_campaign("c", ["news"], "da", 1)
    project.preview_link("c")
    work(project, "tester", screens=1)
    project.update_settings("c", {"questions": [{"name": "style", "text": "It suits the BBC."}]})
    assert project.protocol("c").measures()[0].parts == "style"


def test_a_preview_shows_a_sentence_with_gaps_once(project):
    add_dataset(project, segments=4)
    project.create_campaign("c", ["news"], "gf", 1)
    project.preview_link("c")
    assert work(project, "tester") == 4


@pytest.mark.parametrize(
    ("preset", "change"),
    [("gf", {"gap_share": 0.4}), ("pe", {"from_scratch": False}), ("pairwise", {"pairs_per_segment": 1})],
)
def test_a_setting_that_made_the_screens_cannot_be_changed_under_them(project, preset, change):
    add_dataset(project)
    project.create_campaign("c", ["news"], preset, 1)
    with pytest.raises(InvalidInput, match="The plan rests"):
        project.update_settings("c", change)


def test_languages_set_for_a_misspelt_name_are_refused(project):
    add_dataset(project)
    with pytest.raises(Unmet, match="Anna"):
        project.create_campaign("c", ["news"], "da", ["Ana", "Bo"], {"evaluator_languages": {"Anna": ["fr-en"]}})


def test_an_expired_lease_takes_its_controls_with_it(project):
    add_dataset(project, segments=2)
    project.create_campaign("c", ["news"], "da-wmt", ["Ana", "Bo"], {"assignment": "pool", "repeat_share": 1})
    project.next_tasks(evaluator_id(project, "c", "Ana"))
    expire(project)
    work(project, "Bo")
    assert work(project, "Ana") == 0


def test_leasing_is_no_edit_and_a_stocked_evaluator_writes_nothing(project):
    add_dataset(project)
    project.create_campaign("c", ["news"], "da", ["Ana"], {"assignment": "pool"})
    ana, store = evaluator_id(project, "c", "Ana"), project.store
    edition = store.edition
    assert project.next_tasks(ana)["tasks"]
    version = store.version
    project.next_tasks(ana)
    assert (store.edition, store.version) == (edition, version)
    expire(project)
    project.next_tasks(ana)
    assert rows(project, "FROM assignments WHERE year(leased_until) = 2000") == []


def test_an_excluded_output_stays_out_of_comparisons_with_a_later_model(project):
    add_dataset(project, segments=1, models=MODELS)
    project.create_campaign("c", ["news"], "pairwise", 1, {"models": MODELS[:2]})
    project.exclude("c", "Cut off", segment="s1", model="beta")
    project.add_models("c", ["gamma"])
    finish(project, "c")
    counted = "SELECT model FROM judgments WHERE counted ORDER BY 1"
    assert rows(project, counted) == [("alpha",), ("gamma",)]
    assert project.exclusions("c")["model"].tolist() == ["beta"]
    lift(project)
    finish(project, "c")
    assert len(rows(project, counted)) == 6


def test_an_excluded_evaluators_late_answer_spares_nobody_the_work(project):
    add_dataset(project, segments=2, models=["alpha"])
    project.create_campaign("c", ["news"], "da-wmt", ["Ana", "Bo"], {"repeat_share": 0, "damaged_share": 0})
    ana = evaluator_id(project, "c", "Ana")
    assignment = project.next_tasks(ana)["tasks"][0]["assignment"]
    project.exclude("c", "Random", evaluator="Ana")
    project.reassign("c", "Ana")
    project.submit(ana, [{"id": "late-one", "assignment": assignment, "answers": [{"scores": {"da": 5}}]}])
    assert work(project, "Bo") == 2


def test_counting_an_evaluator_again_takes_back_what_was_dealt_in_their_place(project):
    add_dataset(project, segments=6, models=["alpha"])
    project.create_campaign("c", ["news"], "da", ["Ana", "Bo", "Cy"])
    work(project, "Ana", screens=2)
    project.exclude("c", "By mistake", evaluator="Ana")
    project.deal_missing("c")
    lift(project)
    finish(project, "c")
    assert rows(project, "SELECT count(*) FROM judgments WHERE counted GROUP BY segment") == [(2,)] * 6


def test_an_evaluator_who_counts_again_gets_what_was_added_meanwhile(project):
    add_dataset(project, segments=6)
    project.create_campaign("c", ["news"], "gf", ["Ana"], {"segments": 3})
    project.exclude("c", "By mistake", evaluator="Ana")
    project.add_segments("c", "news")
    lift(project)
    assert work(project, "Ana") == 6


def test_an_excluded_segment_is_not_said_to_lack_a_replacement(project):
    add_dataset(project, segments=2)
    project.create_campaign("c", ["news"], "da", 1)
    project.exclude("c", "Unclear", segment="s1")
    with pytest.raises(InvalidInput, match="already"):
        project.replace_segment("c", "s1", "Unclear")


def test_a_model_that_came_too_late_for_everyone_shows_as_unassigned(project):
    add_dataset(project, segments=3, models=MODELS)
    project.create_campaign("c", ["news"], "gf", 3, {"models": MODELS[:2]})
    finish(project, "c")
    project.add_models("c", ["gamma"])
    assert project.progress("c")["unassigned"].tolist() == [3]


def test_an_output_too_long_to_edit_cannot_be_added(project):
    data = table(segments=2)
    data.loc[1, "output"] = "again " * 1001
    project.import_frame(data, "news", "de-en")
    project.create_campaign("c", ["news"], "pe", 1, {"models": ["alpha"]})
    with pytest.raises(InvalidInput, match="longer than"):
        project.add_models("c", ["beta"])
    project.replace_segment("c", "s1", "One model loops")
    project.add_models("c", ["beta"])
    assert work(project, "evaluator-1") == 1


def test_a_finished_round_goes_on_from_bronze_to_silver(project):
    add_dataset(project, segments=2)
    project.create_campaign("c", ["news"], "da", 2, {"level": "bronze"})
    finish(project, "c")
    project.add_evaluators("c", 1)
    for fewer in (1, None):
        with pytest.raises(InvalidInput, match=r"bronze level takes 2|must be a number"):
            project.update_settings("c", {"judgments_per_item": fewer})
    project.update_settings("c", {"judgments_per_item": 3})
    finish(project, "c")
    assert project.levels()["reached"].tolist() == ["silver"]


def test_silver_does_not_wait_for_candidates_who_may_fail(project):
    add_dataset(project, models=["alpha"])
    plan = project.plan_campaign(["news"], "da", 8, {"level": "silver", "qualification": 1})
    assert plan.settings["judgments_per_item"] == 3


def test_the_bar_between_rating_and_gap_filling_can_be_lifted_for_a_newcomer(project):
    add_dataset(project)
    project.create_campaign("gaps", ["news"], "gf", ["Ana"])
    project.create_campaign("c", ["news"], "da", ["Bo"], {"bar_protocols": ["gf"]})
    project.update_settings("c", {"bar_protocols": []})
    project.add_evaluators("c", ["Ana"])
    assert work(project, "Ana") == 12


@pytest.mark.parametrize("preset", ["da", "pe"])
def test_the_rest_of_a_document_goes_to_whoever_began_it_in_the_same_condition(project, preset):
    add_dataset(project, segments=12, documents=3)
    project.create_campaign("c", ["news"], preset, 3, {"context": 1, "segments": 1, "judgments_per_item": 1})
    for count in (5, 3, 3):
        project.add_segments("c", "news", count)
    readers = """SELECT count(DISTINCT evaluator), count(*) FROM workload JOIN segments s ON s.name = segment
                 GROUP BY document, model"""
    assert set(rows(project, readers)) == {(1, 4)}


def test_a_pool_looks_past_a_translators_own_segments_however_the_name_is_spelt(project):
    data = table(segments=30, models=["alpha"]).assign(translator=["STRAUSS"] * 29 + ["Bo"])
    project.import_frame(data, "news", "de-en")
    project.create_campaign("c", ["news"], "da", ["Strauß", "Cy"], {"assignment": "pool", "bar_translators": True})
    assert work(project, "Strauß") == 1


def test_a_settings_file_from_before_the_review_leaves_its_decisions_alone(project):
    add_dataset(project, segments=2)
    project.create_campaign("c", ["news"], "gf", 1)
    _, saved = settings_file.read(project.settings_toml("c").encode())
    project.decide_gap_answers("c", [("river", "stream", True)])
    project.update_settings("c", saved | {"title": "New"})
    assert project.protocol("c").settings.reviewed == {"river": {"stream": True}}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"questions": [{"name": "style", "text": "It suits the BBC."}]}, "Calibration expects"),
        ({"join_limit": 5}, "shared pool"),
    ],
)
def test_a_change_is_held_to_the_same_rules_as_a_launch(project, change, cause):
    add_dataset(project, segments=2)
    pair = {"reference": "Yes.", "output": "Yes", "expected": {"adequacy": 90}}
    project.create_campaign("c", ["news"], "da", 1, {"calibration": [pair]})
    with pytest.raises(InvalidInput, match=cause):
        project.update_settings("c", change)


def test_damaged_copies_cannot_stand_among_screens_with_suggestions(project):
    add_dataset(project)
    project.create_campaign("first", ["news"], "esa", 1)
    finish(project, "first")
    with pytest.raises(InvalidInput, match="give it away"):
        project.create_campaign("c", ["news"], "esa", 1, {"suggestions_from": "first", "damaged_share": 0.2})
