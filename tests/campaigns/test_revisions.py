"""An answer names the texts that were shown and the revision that it was based on."""

import json

import pytest

from evalcore import Project
from evalcore.campaigns.session.drafts import Draft
from tests.campaigns.test_submitting import counted, first, rating, start, statuses
from tests.support import add_dataset, evaluator_id, rows


def answer(task, score, *based_on, **more):
    """As a browser sends it."""
    return (
        rating(task, score, shown=task["shown"], ticket=task["ticket"], based_on=[sent["id"] for sent in based_on])
        | more
    )


def held(task, score, corrects=None):
    """As it is sent for a task that Evalcore 0.1 left in a browser."""
    return rating(task, score, based_on=[], held={"kind": "judge", "content": task["content"], "answers": corrects})


def test_a_correction_counts_whatever_the_clocks_say(project):
    ana, _ = start(project)
    task = first(project, ana)
    original = answer(task, 10, age=0)
    assert statuses(project.submit(ana, [original, answer(task, 20, original, age=3600), original])) == ["saved"] * 3
    assert counted(project) == [20]
    assert rows(project, "SELECT revision, latest, seconds FROM answers ORDER BY id") == [(1, False, 5), (2, True, 10)]


def test_an_answer_that_knows_nothing_of_the_stored_one_is_kept_and_asked_about(project):
    ana, _ = start(project, can_abandon=True)
    task = first(project, ana)
    phone, laptop = answer(task, 10), answer(task, 90)
    _, conflict, again, skip = project.submit(ana, [phone, laptop, laptop, answer(task, 0, answers=[], abandon=True)])
    assert statuses([conflict, again, skip]) == ["conflict", "conflict", "late"]
    assert (conflict["task"]["answers"], conflict["task"]["based_on"]) == (phone["answers"], [phone["id"]])
    assert counted(project) == [10]
    assert rows(project, "SELECT count(*) FROM answers") == [(2,)]
    assert statuses(project.submit(ana, [answer(task, 90, phone), answer(task, 90)])) == ["saved", "saved"]
    assert counted(project) == [90]


@pytest.fixture
def restore(project, tmp_path):
    """Takes a backup, and returns a function that opens it as the project."""
    opened = []

    def back_up():
        file = project.backup(tmp_path / "backup.duckdb")
        return lambda: opened.append(Project(file)) or opened[-1]

    yield back_up
    for restored in opened:
        restored.close()


def judged_texts(project):
    query = """SELECT o.output, r.score FROM ratings r JOIN outputs o USING (dataset, segment, model)
               WHERE question = 'adequacy' AND evaluator = 'Ana'"""
    return dict(rows(project, query))


def test_after_a_restore_no_answer_is_stored_against_another_text(project, restore):
    ana, bo = start(project, segments=30, assignment="pool", judgments_per_item=1)
    project.submit(bo, [answer(task, 99) for task in project.next_tasks(bo)["tasks"][:2]])
    open_backup = restore()
    project.exclude("c", "Careless", evaluator="Bo")
    tasks = project.next_tasks(ana)["tasks"]
    given = {task["content"]["outputs"][0]["text"]: answer(task, n, ticket=[]) for n, task in enumerate(tasks)}

    restored = open_backup()
    restored.next_tasks(ana)
    verdicts = dict(zip(given, statuses(restored.submit(ana, list(given.values()))), strict=True))
    assert "gone" in verdicts.values()
    saved = {
        text: sent["answers"][0]["scores"]["adequacy"] for text, sent in given.items() if verdicts[text] == "saved"
    }
    assert judged_texts(restored) == saved


def test_after_a_restore_an_answer_finds_its_task_under_another_id(project, restore):
    ana, _ = start(project, segments=3, assignment="pool")
    open_backup = restore()
    project.add_evaluators("c", ["Cy"])  # uses up some ids
    task = project.next_tasks(ana)["tasks"][1]
    original = answer(task, 10)
    project.submit(ana, [original])

    restored = open_backup()
    assert not restored.has_submission(ana, original["id"])
    replies = restored.submit(ana, [original, answer(task, 20, original), original])
    assert statuses(replies) == ["saved"] * 3
    assert replies[0]["assignment"] != task["assignment"]
    assert judged_texts(restored) == {task["content"]["outputs"][0]["text"]: 20}


def test_showing_the_source_or_the_reference_midway_refuses_nothing(project):
    ana, _ = start(project, show_source=True, show_reference=False)
    task = first(project, ana)
    project.update_settings("c", {"show_source": False, "show_reference": True})
    assert first(project, ana)["shown"] != task["shown"]
    assert statuses(project.submit(ana, [answer(task, 10)])) == ["saved"]


def test_answers_left_by_the_first_release_are_checked_in_the_same_way(project):
    ana, _ = start(project)
    one, two, _ = project.next_tasks(ana)["tasks"]
    original = held(one, 10)
    sent = [original, held(one, 20, original["answers"]), held(one, 30, original["answers"]), held(one, 40)]
    assert statuses(project.submit(ana, sent)) == ["saved", "saved", "conflict", "conflict"]
    assert statuses(project.submit(ana, [held(two | {"content": {"outputs": [{"text": "Other."}]}}, 5)])) == ["gone"]
    assert counted(project) == [20]


def test_a_draft_replaces_only_one_whose_edits_it_holds(project):
    ana, bo = start(project)
    task = first(project, ana)

    def offer(version, who=ana, shown=task["shown"]):
        stored = project.save_draft(who, task["assignment"], shown, Draft(version=version, answers=[version]))
        return stored and stored["version"]

    assert [offer({"a": 2}), offer({"a": 1}), offer({"b": 9})] == [{"a": 2}] * 3
    assert offer({"a": 2, "b": 1}) == first(project, ana)["draft"]["version"] == {"a": 2, "b": 1}
    assert offer({"a": 9, "b": 9}, who=bo) is offer({"a": 9, "b": 9}, shown={"kind": "judge", "outputs": "0"}) is None
    project.submit(ana, [answer(task, 10)])
    assert offer({"a": 9, "b": 9}) is None
    assert rows(project, "FROM drafts") == []


def test_asking_for_no_tasks_takes_none_from_a_pool(project):
    ana, _ = start(project, assignment="pool")
    assert [project.next_tasks(ana, count=count)["total"] for count in (0, 1)] == [0, 3]
    assert len(project.next_tasks(ana, count=1)["tasks"]) == 1


def test_fewer_screens_are_sent_ahead_when_each_has_many_outputs(project):
    add_dataset(project, segments=20, models=list("abcdefghij"))
    project.create_campaign("c", ["news"], "da", ["Ana"], {"together": True})
    assert len(project.next_tasks(evaluator_id(project, "c", "Ana"))["tasks"]) == 8


def test_a_calibration_pair_has_context_like_any_other_screen(project):
    add_dataset(project, segments=12, documents=3)
    pair = {"source": "Ein Paar.", "reference": "A pair.", "output": "One pair.", "expected": {"adequacy": 90}}
    project.create_campaign("c", ["news"], "da", 3, {"context": 1, "calibration": [pair], "judgments_per_item": 1})
    who = evaluator_id(project, "c", project.links("c")["evaluator"][0])
    tasks = project.next_tasks(who)["tasks"]
    (calibration,) = [task for task in tasks if task["content"]["outputs"][0]["text"] == "One pair."]
    (around,) = calibration["context"]
    borrowed = [neighbour["output"]["text"] for neighbour in around["before"] + around["after"]]
    assert borrowed
    others = json.dumps([task for task in tasks if task is not calibration])
    assert not [text for text in borrowed if text in others]
    assert project.next_tasks(who)["tasks"] == tasks
