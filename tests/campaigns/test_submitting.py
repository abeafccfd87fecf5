"""No judgment is lost, doubled or counted when it should not be."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from evalcore.errors import InvalidInput, NotAllowed
from tests.campaigns.test_dealing import expire
from tests.support import add_dataset, evaluator_id, finish, rows

_ids = count(10**8)


def rating(task, score=50, **more):
    answers = [{"scores": {"adequacy": score, "fluency": score}}]
    return {"id": str(next(_ids)), "assignment": task["assignment"], "answers": answers, "seconds": 5} | more


def start(project, people=("Ana", "Bo"), segments=3, **settings):
    add_dataset(project, segments=segments, models=["alpha"])
    project.create_campaign("c", ["news"], "da", list(people), settings)
    return [evaluator_id(project, "c", name) for name in people]


def first(project, who):
    return project.next_tasks(who)["tasks"][0]


def counted(project):
    return [
        score
        for (score,) in rows(project, "SELECT score FROM ratings WHERE counted AND question = 'adequacy' ORDER BY 1")
    ]


def statuses(acknowledgements):
    return [acknowledgement["status"] for acknowledgement in acknowledgements]


def test_a_second_evaluator_never_replaces_the_first(project):
    ana, bo = start(project, segments=1)
    project.submit(ana, [rating(first(project, ana), 91)])
    project.submit(bo, [rating(first(project, bo), 9)])
    assert counted(project) == [9, 91]
    assert project.report("c", ["model"], "adequacy")["score"].tolist() == [50]


def test_a_submission_sent_many_times_at_once_is_stored_once(project):
    ana, _ = start(project)
    sent = rating(first(project, ana))
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: project.submit(ana, [sent, sent]), range(8)))
    assert {status for reply in replies for status in statuses(reply)} == {"saved"}
    assert rows(project, "SELECT count(*) FROM answers") == [(1,)]


def test_a_bad_submission_is_refused_with_its_reason_and_spares_the_rest(project):
    ana, bo = start(project)
    own, other = first(project, ana), first(project, bo)
    sent = [
        rating(own, 101),
        rating(other),
        rating(own, answers=[]),
        rating(own, abandon=True),
        "junk",
        rating(own, 70),
    ]
    replies = project.submit(ana, sent)
    assert statuses(replies) == ["refused"] * 5 + ["saved"]
    assert "outside 0 to 100" in replies[0]["reason"]
    assert replies[1]["reason"] == "This task is not yours."
    assert counted(project) == [70]


def test_one_id_for_two_tasks_is_refused_and_not_retried_for_ever(project):
    ana, _ = start(project)
    one, two, _ = project.next_tasks(ana)["tasks"]
    assert statuses(project.submit(ana, [rating(one, id="the-same-id"), rating(two, id="the-same-id")])) == [
        "saved",
        "refused",
    ]


def test_pausing_takes_work_in_hand_and_closing_keeps_it_uncounted(project):
    ana, _ = start(project)
    one, two, three = project.next_tasks(ana)["tasks"]
    project.set_state("c", "paused")
    assert (project.next_tasks(ana)["state"], project.next_tasks(ana)["tasks"]) == ("paused", [])
    assert statuses(project.submit(ana, [rating(one, 1)])) == ["saved"]
    project.set_state("c", "closed")
    assert statuses(project.submit(ana, [rating(two, 2)])) == ["late"]
    assert counted(project) == [1]
    assert project.timesheet("c")["items"].tolist() == [2, 0]
    project.set_state("c", "open")
    assert [task["assignment"] for task in project.next_tasks(ana)["tasks"]] == [two["assignment"], three["assignment"]]


def test_a_pool_never_hands_one_place_to_two_people(project):
    people = start(project, "ABCDEF", segments=25, assignment="pool", judgments_per_item=2)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(project.next_tasks, people * 2))
    assert rows(project, "SELECT count(*), count(DISTINCT evaluator) FROM workload GROUP BY segment") == [(2, 2)] * 25


def test_after_a_lease_expires_the_first_to_finish_counts(project):
    ana, bo = start(project, segments=2, assignment="pool", judgments_per_item=1)
    held = {task["content"]["outputs"][0]["text"]: task for task in project.next_tasks(ana)["tasks"]}
    assert project.next_tasks(bo)["tasks"] == []
    expire(project)
    taken = {task["content"]["outputs"][0]["text"]: task for task in project.next_tasks(bo)["tasks"]}
    one, two = held
    assert statuses(project.submit(bo, [rating(taken[one], 1)])) == ["saved"]
    assert statuses(project.submit(ana, [rating(held[one], 2), rating(held[two], 3)])) == ["late", "saved"]
    assert project.next_tasks(bo)["state"] == "finished"
    assert counted(project) == [1, 3]
    assert rows(project, "SELECT count(*) FROM answers") == [(3,)]


def test_the_open_link_has_a_cap_on_people_and_on_work(project):
    start(
        project, (), segments=30, assignment="pool", join_limit=2, work_limit=12, completion_code="C0DE", feedback=True
    )
    ((campaign,),) = rows(project, "SELECT id FROM campaigns")
    worker = project.join(campaign, "5f3a")
    assert project.next_tasks(worker)["completion_code"] is None
    with pytest.raises(NotAllowed, match="already joined"):
        project.join(campaign, "5F3A")
    project.join(campaign)
    with pytest.raises(NotAllowed, match="full"):
        project.join(campaign)
    finish(project, "c", seconds=30)
    sheet = project.timesheet("c")
    assert sheet[["evaluator", "items", "finished"]].to_numpy().tolist() == [
        ["5f3a", 12, True],
        ["evaluator-1", 12, True],
    ]
    assert sheet["active_minutes"].between(4, 9).all()
    assert project.next_tasks(worker)["completion_code"] == "C0DE"


def test_an_excluded_evaluators_skip_discards_nothing(project):
    ana, _ = start(project, can_abandon=True)
    on_screen = first(project, ana)
    project.exclude("c", "Careless", evaluator="Ana")
    assert len(project.submit(ana, [rating(on_screen, answers=[], abandon=True)])) == 1
    assert project.exclusions("c")["segment"].isna().all()


def test_a_preview_never_counts(project):
    start(project, practice=1, segments=4)
    assert project.preview_link("c") == project.preview_link("c")
    tester = evaluator_id(project, "c", "tester")
    assert set(statuses(project.submit(tester, [rating(task) for task in project.next_tasks(tester)["tasks"]]))) == {
        "saved"
    }
    assert counted(project) == []
    assert project.progress("c")["done"].tolist() == [0]
    assert "tester" not in {*project.links("c")["evaluator"], *project.timesheet("c")["evaluator"]}


def test_the_browser_gets_no_model_purpose_or_expected_score(project):
    pair = {"reference": "A reference.", "output": "A pair.", "expected": {"adequacy": 87.654}}
    ana, _ = start(project, segments=8, damaged_share=0.5, repeat_share=0.5, calibration=[pair])
    work = project.next_tasks(ana)
    assert len(work["tasks"]) == 17
    assert not [word for word in ("alpha", "87.654", "calibration", "damaged", "repeat") if word in json.dumps(work)]
    assert len({json.dumps([sorted(task), sorted(task["content"]), task["kind"]]) for task in work["tasks"]}) == 1


def test_new_weights_rescore_and_leave_the_judgments_alone(project):
    add_dataset(project)
    project.create_campaign("c", ["news"], "mqm-wmt21", 2)
    finish(project, "c")
    answers, penalty = (
        rows(project, "FROM answers ORDER BY id"),
        "SELECT sum(penalty) FROM errors WHERE error_type = 'Accuracy/Mistranslation'",
    )
    ((before,),) = rows(project, penalty)
    project.update_settings("c", {"severities": [{"name": "Minor", "weight": 2}, {"name": "Major", "weight": 10}]})
    assert rows(project, penalty) == [(2 * before,)] != [(0,)]
    for refused in ({"seed": 2}, {"severities": [{"name": "Bad", "weight": 1}]}, {"colour": "red"}):
        with pytest.raises(InvalidInput):
            project.update_settings("c", refused)
    assert rows(project, penalty) == [(2 * before,)]
    assert rows(project, "FROM answers ORDER BY id") == answers
