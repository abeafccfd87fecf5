"""Who is told that they have finished, gets the completion code and is marked so for payment."""

import pytest

from tests.campaigns.test_crossings import work
from tests.campaigns.test_dealing import expire
from tests.campaigns.test_submitting import rating, start
from tests.people.test_crowd import pass_time
from tests.support import add_dataset, evaluator_id


def ending(project, who):
    standing = project.next_tasks(who)
    return standing["state"], standing["completion_code"]


@pytest.mark.parametrize(("state", "code"), [("paused", None), ("closed", "C0DE")])
def test_the_end_of_a_batch_is_not_the_end_of_a_stopped_pool(project, state, code):
    ana, _ = start(project, segments=12, assignment="pool", completion_code="C0DE")
    batch = project.next_tasks(ana)["tasks"]
    project.submit(ana, [rating(task) for task in batch])
    project.set_state("c", state)
    assert ending(project, ana) == (state, code)
    project.set_state("c", "open")
    assert work(project, "Ana") == 2
    project.set_state("c", state)
    assert ending(project, ana) == ("finished", "C0DE")


def test_a_drop_out_whose_lease_went_to_another_has_not_finished(project):
    start(project, assignment="pool", judgments_per_item=1)
    work(project, "Ana", screens=1)
    expire(project)
    work(project, "Bo")
    assert project.timesheet("c")[["items", "finished"]].to_numpy().tolist() == [[1, False], [2, True]]
    assert project.progress("c", "evaluator")["finished"].tolist() == [False, True]


def test_someone_taken_off_the_campaign_gets_no_completion_code(project):
    ana, _ = start(project, completion_code="C0DE")
    work(project, "Ana", screens=1)
    project.reassign("c", "Ana")
    assert ending(project, ana) == ("removed", None)


def test_a_candidate_waits_through_a_pause(project):
    ana, _ = start(project, qualification=1, completion_code="C0DE")
    project.key_link("c")
    work(project, "answer key")
    work(project, "Ana")
    project.set_state("c", "paused")
    assert ending(project, ana) == ("paused", None)


def test_a_long_pause_makes_nobody_a_drop_out(project):
    add_dataset(project, segments=4, models=["alpha"])
    project.create_campaign("paused", ["news"], "da", ["Ana", "Bo"], {"assignment": "pool", "judgments_per_item": 1})
    ana, bo = (evaluator_id(project, "paused", name) for name in ("Ana", "Bo"))
    project.submit(ana, [rating(project.next_tasks(ana)["tasks"][0])])
    project.set_state("paused", "paused")
    pass_time(project, 120)
    project.set_state("paused", "open")
    assert project.next_tasks(bo)["state"] == "held"
    assert len(project.next_tasks(ana)["tasks"]) == 3
