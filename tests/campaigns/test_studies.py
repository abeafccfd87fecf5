"""The published studies, planned at their published sizes."""

import pytest

from evalcore.campaigns.design import settings_file
from evalcore.campaigns.design.feasibility import Unmet
from tests.support import add_dataset, evaluator_id, finish, frame, rows, table

CALIBRATION = [
    {"reference": f"Reference {n}.", "output": f"Written pair {n}.", "expected": {"adequacy": 80, "fluency": 90}}
    for n in range(5)
]
FIVE = ("m1", "m2", "m3", "m4", "m5")


def workload(project, campaign="c"):
    return frame(project, "SELECT * FROM workload WHERE campaign = ? ORDER BY evaluator, position", campaign)


def test_gourmet_rating_has_two_series_of_110_screens(project):
    add_dataset(project, segments=205, models=["alpha"])
    project.create_campaign("c", ["news"], "da-gourmet", 2, {"level": "bronze", "calibration": CALIBRATION})
    work = workload(project)
    assert (work["purpose"] == "test").sum() == 400
    for name, own in work.groupby("evaluator"):
        assert len(own) == 220
        tests, practice = (own[own["purpose"] == purpose] for purpose in ("test", "practice"))
        assert len(tests) == tests["segment"].nunique() == 200
        assert practice["segment"].value_counts().tolist() == [2] * 5
        assert not set(practice["segment"]) & set(tests["segment"])
        for series in (own[:110], own[110:]):
            assert series["purpose"][:5].tolist() == ["practice"] * 5
            assert series["purpose"].value_counts().to_dict() == {"test": 100, "practice": 5, "calibration": 5}
        pauses = rows(
            project,
            """SELECT position, kind FROM assignments a JOIN tasks t ON t.id = task_id
               WHERE evaluator_id = ? AND kind <> 'judge' ORDER BY 1""",
            evaluator_id(project, "c", name),
        )
        assert pauses == [(111, "feedback"), (112, "break"), (223, "feedback")]


@pytest.mark.parametrize(("level", "evaluators", "each"), [("bronze", 4, 2), ("silver", 3, 3), ("silver", 5, 5)])
def test_bronze_is_exactly_twice_and_silver_three_times_or_more(project, level, evaluators, each):
    add_dataset(project, segments=205, models=["alpha"])
    project.create_campaign("c", ["news"], "da-gourmet", evaluators, {"level": level})
    assert set(workload(project).query("purpose == 'test'")["segment"].value_counts()) == {each}


@pytest.mark.parametrize(("evaluators", "each"), [(9, 3), (18, 6)])
def test_gourmet_gap_filling_is_balanced(project, evaluators, each):
    add_dataset(project, segments=60)
    project.create_campaign("c", ["news"], "gf-gourmet", evaluators, {"level": "silver"})
    work = workload(project).fillna({"model": "none"})
    assert work.groupby("evaluator")["segment"].agg(["size", "nunique"]).to_numpy().tolist() == [[30, 30]] * evaluators
    assert work.groupby(["evaluator", "model"]).size().tolist() == [10] * 3 * evaluators
    assert work.groupby(["segment", "model"]).size().tolist() == [each] * 90
    assert rows(project, "SELECT DISTINCT count(DISTINCT setup) FROM items GROUP BY segment_id") == [(1,)]
    assert rows(project, "SELECT count(DISTINCT document) FROM item_facts")[0][0] >= 5


def test_data_to_text_keeps_its_3200_judgments_through_abandons_and_discards(project):
    names = [add_dataset(project, f"set{n}", "en", segments=90, models=FIVE, seed=n) for n in range(4)]
    project.create_campaign("c", names, "mqm-data-to-text", 5)
    wanted = """SELECT dataset, count(*), count(DISTINCT segment) FROM workload w WHERE purpose = 'test'
                GROUP BY ALL ORDER BY ALL"""
    assert rows(project, wanted) == [(name, 800, 80) for name in names]

    finish(project, "c", screens=20)
    for name in ("evaluator-1", "evaluator-2"):
        who = evaluator_id(project, "c", name)
        task = project.next_tasks(who)["tasks"][0]
        skip = {"id": f"skip-{name}", "assignment": task["assignment"], "abandon": True, "note": "Unclear"}
        assert project.submit(who, [skip])[0]["status"] == "saved"
    for dataset, segment in rows(project, "SELECT DISTINCT dataset, segment FROM judgments WHERE counted ORDER BY ALL")[
        ::30
    ]:
        assert project.replace_segment("c", segment, "Too far apart", dataset)
    assert rows(project, wanted) == [(name, 800, 80) for name in names]

    finish(project, "c")
    by_output = (
        "SELECT count(DISTINCT evaluator), count(*) FROM judgments WHERE counted GROUP BY dataset, segment, model"
    )
    assert rows(project, by_output) == [(2, 2)] * 1600
    assert rows(project, "SELECT count(*) FROM judgments WHERE NOT counted")[0][0] > 0
    assert project.progress("c")[["done", "total"]].to_numpy().tolist() == [[3200, 3200]]


def test_wmt_controls_belong_to_outputs_that_the_same_person_rates(project):
    add_dataset(project, segments=100)
    project.create_campaign("c", ["news"], "da-wmt", 2)
    work = workload(project)
    controls = work[work["purpose"] == "control"]
    assert controls.groupby(["evaluator", "control"]).size().tolist() == [15] * 4
    assert len(controls.merge(work[work["purpose"] == "test"], on=["evaluator", "segment", "model"])) == 60
    same = """SELECT control, bool_and(t.output = o.text), bool_or(t.output = o.text)
              FROM items i JOIN item_texts t ON t.item_id = i.id JOIN model_outputs o USING (segment_id, model)
              WHERE purpose = 'control' GROUP BY ALL ORDER BY ALL"""
    assert rows(project, same) == [("damaged", False, False), ("repeat", True, True)]


@pytest.mark.parametrize(
    ("preset", "shape", "evaluators", "settings", "cause", "nearest"),
    [
        ("da-gourmet", {"segments": 50}, 2, {}, "50 usable segments", {"segments": 45}),
        ("da-gourmet", {"segments": 205}, 2, {"level": "silver"}, "needs 3 evaluators and has 2", {"level": "bronze"}),
        ("gf-gourmet", {"segments": 40}, 6, {}, "needs 9 evaluators and has 6", {"models": ["alpha"]}),
        ("gf-gourmet", {"segments": 40, "models": ["a"]}, 9, {"level": "silver"}, "2 models", {"level": "bronze"}),
        ("gf-gourmet", {"segments": 40, "documents": 2}, 9, {}, "2 documents", {"min_documents": 2}),
        ("mqm-data-to-text", {"segments": 80}, 1, {}, "needs 2 evaluators", {"judgments_per_item": 1}),
        ("da", {}, 2, {"work_limit": 3}, "cannot cover", {"work_limit": None}),
    ],
)
def test_an_unmet_design_is_refused_with_one_that_fits(project, preset, shape, evaluators, settings, cause, nearest):
    add_dataset(project, **shape)
    with pytest.raises(Unmet, match=cause) as refusal:
        project.create_campaign("c", ["news"], preset, evaluators, settings)
    assert project.campaigns().empty
    assert refusal.value.nearest == nearest
    assert project.create_campaign("c", ["news"], preset, evaluators, settings | nearest).judgments > 0


def test_gap_filling_needs_references_and_a_stop_list(project):
    project.import_frame(table().drop(columns="reference"), "bare", "de-en")
    with pytest.raises(Unmet, match="no reference") as refusal:
        project.plan_campaign(["bare"], "gf", 3)
    assert refusal.value.nearest is None
    add_dataset(project, language="en-sw")
    with pytest.raises(Exception, match="no list of them for 'sw'"):
        project.plan_campaign(["news"], "gf", 3)
    assert project.plan_campaign(["news"], "gf", 3, {"stop_words": ["The"]}).segments == 12


def test_nobody_judges_their_own_reference_or_takes_both_methods(project):
    texts = table(segments=40, models=["alpha"])
    project.import_frame(texts.assign(translator=["ANA", "x"] * 20), "news", "de-en")
    project.create_campaign("c", ["news"], "da-gourmet", ["Ana", "Bo", "Cy"], {"segments": 30})
    work = workload(project).query("purpose == 'test'")
    assert set(work["segment"].value_counts()) == {2}
    assert not set(work[work["evaluator"] == "Ana"]["segment"]) & set(texts["segment"][::2])

    project.import_frame(texts, "back", "en-de")
    people = ["bo", *"DEFGH"]
    with pytest.raises(Unmet, match=r"Bo \(in 'c'\)") as refusal:
        project.create_campaign("gaps", ["back"], "gf-gourmet", people)
    project.create_campaign("gaps", ["back"], "gf-gourmet", people, refusal.value.nearest)
    assert len(project.links("gaps")) == 6


@pytest.mark.parametrize("preset", ["da-gourmet", "gf-gourmet", "mqm-data-to-text", "da-wmt"])
def test_downloaded_settings_give_the_same_plan(project, preset):
    add_dataset(project, segments=40)
    people = list("ABCDEFGHI")
    project.create_campaign("c", ["news"], preset, people, {"seed": 7, "segments": None, "level": None})
    add_dataset(project, "copy", segments=40)
    named, settings = settings_file.read(project.settings_toml("c").encode())
    project.create_campaign("again", ["copy"], named, people, settings)
    plan = """SELECT e.name, a.position, list_position(a.item_ids, i.id), s.name, i.model, i.purpose, i.texts, i.setup
              FROM assignments a JOIN evaluators e ON e.id = a.evaluator_id JOIN items i USING (task_id)
              JOIN segments s ON s.id = i.segment_id JOIN campaigns c ON c.id = a.campaign_id
              WHERE c.name = ? ORDER BY ALL"""
    assert rows(project, plan, "c") == rows(project, plan, "again") != []
