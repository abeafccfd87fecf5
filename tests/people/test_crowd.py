"""Crowd work is people's pay: who gets in, who gets which code, and what the time sheet says."""

import re
from urllib.parse import parse_qsl

import pytest

from evalcore.campaigns.roster.crowd import MOST_JOINERS_A_PLACE
from tests.campaigns.test_submitting import rating
from tests.people.prolific import COMPLETION_URL, Study
from tests.support import add_dataset


def publish(project, places, segments=6, **settings):
    add_dataset(project, segments=segments, models=["alpha"])
    usual = {"assignment": "pool", "judgments_per_item": 1, "completion_code": "DONE", "partial_code": "PART"}
    project.create_campaign("c", ["news"], "da", 0, usual | {"join_limit": places} | settings)
    return Study(project.open_link("c"), places, {"DONE": "APPROVED", "PART": "AWAITING REVIEW"})


def pass_time(project, minutes):
    clocks = {
        "assignments": ("leased_until", "withdrawn_at"),
        "submissions": ("submitted_at",),
        "people": ("created_at",),
        "campaigns": ("stopped_at",),
    }

    def rewind(db):
        for table, columns in clocks.items():
            db.run(f"UPDATE {table} SET " + ", ".join(f"{c} = {c} - INTERVAL {minutes} MINUTE" for c in columns))

    project.store.write(rewind)


class Worker:
    """Does over HTTP what the pages do."""

    def __init__(self, project, study, browser, submission=None):
        self.project, self.study, self.browser = project, study, browser
        self.submission = submission or study.recruit()

    def arrive(self):
        token, query = re.search(r"#(\w+)\?(.*)", self.submission.url).groups()
        ids = dict(parse_qsl(query))
        body = {"token": token, "participant": ids["PROLIFIC_PID"], "submission": ids.get("SESSION_ID")}
        reply = self.browser.post("/api/join", json=body).json()
        if reply.get("ask"):
            reply = self.browser.post("/api/join", json=body | {"start": True}).json()
        if "next" in reply:
            campaign = reply["next"].partition("=")[2]
            identity = self.project.identify(self.browser.cookies[f"evalcore_campaign_{campaign}"])
            self.query = {"campaign": campaign, "evaluator": identity.evaluator_id}
        return reply

    def look(self):
        return self.browser.get("/api/work", params=self.query).raise_for_status().json()

    def send(self, tasks):
        batch = {"submissions": [rating(task) if task["content"] else rating(task, answers=[]) for task in tasks]}
        self.browser.post("/api/submit", params=self.query, json=batch).raise_for_status()

    def answer(self, screens):
        self.send(self.look()["tasks"][:screens])

    def finish(self):
        """Works to the end, goes back to Prolific with any code, and returns the state and that code."""
        while (work := self.look())["tasks"]:
            self.send(work["tasks"])
        if code := work["completion_code"]:
            self.study.complete(self.submission, f"{COMPLETION_URL}?cc={code}")
        return work["state"], code

    def sheet(self, *columns):
        return (
            self.project.timesheet("c").set_index("participant").loc[self.submission.participant, [*columns]].tolist()
        )


def test_a_study_fills_although_people_drop_out(project, arrive, new_browser):
    study = publish(project, 3, segments=9, work_limit=3)
    steady, returns, times_out = (arrive(study) for _ in range(3))
    assert steady.finish() == ("finished", "DONE")
    returns.answer(1)
    times_out.look()

    study.give_up(returns.submission)
    second = Worker(project, study, new_browser())
    assert second.arrive()["wait"]
    pass_time(project, 6)
    assert "next" in second.arrive()
    assert second.finish() == ("held", None)

    pass_time(project, 30)
    study.give_up(times_out.submission, "TIMED-OUT")
    third = arrive(study)
    assert [second.finish(), third.finish()] == [("finished", "DONE")] * 2
    assert (study.count("APPROVED"), study.free_places) == (3, 0)
    assert project.progress("c")[["done", "total"]].to_numpy().tolist() == [[9, 9]]
    sheet = project.timesheet("c")
    approved = {one.participant for one in study.submissions if one.status == "APPROVED"}
    assert set(sheet["participant"][sheet["finished"]]) == approved
    assert list(sheet["outcome"]) == ["finished", "dropped out", "dropped out", "finished", "finished"]

    study.places += 1
    latecomer = Worker(project, study, new_browser()).arrive()
    assert ("is full" in latecomer["error"], "wait" in latecomer) == (True, False)


@pytest.mark.parametrize("feedback", [False, True])
def test_a_drop_out_who_returns_to_an_empty_pool_has_not_finished(project, arrive, feedback):
    study = publish(project, 2, feedback=feedback)
    idler = arrive(study)
    idler.answer(1)
    pass_time(project, 31)
    assert arrive(study).finish() == ("finished", "DONE")
    assert idler.finish() == ("dropped_out", "PART")
    assert idler.sheet("screens", "finished", "code") == [1, False, "partial"]
    assert not project.progress("c", "evaluator")["finished"][0]


def test_slow_work_that_arrives_too_late_still_earns_the_code(project, arrive):
    study = publish(project, 2)
    slow = arrive(study)
    on_screen = slow.look()["tasks"]
    pass_time(project, 31)
    arrive(study).finish()
    slow.send(on_screen)
    assert slow.finish() == ("finished", "DONE")


def test_someone_who_has_the_code_keeps_it_when_work_comes_free(project, arrive):
    study = publish(project, 2, segments=12)
    idler, quick = arrive(study), arrive(study)
    idler.look()
    assert quick.finish() == ("finished", "DONE")
    pass_time(project, 31)
    assert (quick.look()["state"], quick.look()["completion_code"]) == ("finished", "DONE")


def test_one_who_waited_in_vain_is_sent_back(project, arrive):
    study = publish(project, 2)
    first, second = arrive(study), arrive(study)
    first.look()
    assert second.finish() == ("held", None)
    first.finish()
    assert (second.finish(), second.look()["crowd"]) == (("no_work", None), True)


def test_closing_gives_the_code_to_those_at_work_only(project, arrive):
    study = publish(project, 3, segments=30)
    gone, busy = arrive(study), arrive(study)
    gone.answer(1)
    busy.answer(1)
    pass_time(project, 31)
    busy.answer(1)
    project.set_state("c", "paused")
    assert busy.finish() == ("paused", None)
    pass_time(project, 120)
    project.set_state("c", "closed")
    assert [busy.finish(), gone.finish()] == [("closed", "DONE"), ("closed", "PART")]
    assert busy.sheet("outcome", "code") == ["closed", "completion"]


def test_an_excluded_worker_is_told_and_marked_and_replaced(project, arrive):
    study = publish(project, 1)
    careless = arrive(study)
    careless.answer(2)
    project.exclude("c", "Random answers", evaluator=careless.submission.participant)
    assert careless.finish() == ("excluded", "PART")
    assert careless.sheet("screens", "finished", "excluded") == [2, False, True]
    study.give_up(careless.submission, "REJECTED")
    replacement = arrive(study)
    assert replacement.finish() == ("finished", "DONE")
    project.exclude("c", "Also careless", evaluator=replacement.submission.participant)
    assert replacement.sheet("screens", "finished", "excluded") == [6, True, True]


def test_a_worker_gets_back_in_after_signing_out_or_from_another_browser(project, arrive, new_browser):
    study = publish(project, 1)
    worker = arrive(study)
    worker.answer(2)
    project.update_person(worker.submission.participant, name="Wanda")
    worker.browser.post("/api/signout", params=worker.query)
    assert worker.browser.get("/api/work", params=worker.query).status_code in (401, 403)
    assert ("next" in worker.arrive(), worker.look()["done"]) == (True, 2)
    elsewhere = Worker(project, study, new_browser(), worker.submission)
    elsewhere.arrive()
    assert elsewhere.finish() == ("finished", "DONE")
    assert worker.sheet("evaluator", "screens") == ["Wanda", 6]
    worker.submission.url = worker.submission.url[:-4] + "xxxx"
    assert "already joined" in Worker(project, study, new_browser(), worker.submission).arrive()["error"]


def test_without_an_id_a_shared_computer_asks_who_has_come(project, new_browser):
    body, browser = {"token": publish(project, 5).url.partition("#")[2].partition("?")[0]}, new_browser()

    def join(**more):
        return browser.post("/api/join", json=body | more).json()

    join()
    campaign = join(start=True)["next"].partition("=")[2]
    for choice, name in (({}, "evaluator-1"), ({"someone_else": True}, "evaluator-2")):
        browser.post(f"/api/signout?campaign={campaign}")
        assert join()["returning"] == "evaluator-1"
        join(start=True, **choice)
        assert project.identify(browser.cookies[f"evalcore_campaign_{campaign}"]).name == name


def test_one_address_may_fill_more_than_a_hundred_places(project, arrive):
    study = publish(project, 101)
    for _ in range(101):
        arrive(study)
    assert len(project.timesheet("c")) == 101


def test_refilling_has_an_end(project, arrive, new_browser):
    study = publish(project, 1)
    for _ in range(MOST_JOINERS_A_PLACE):
        study.give_up(arrive(study).submission)
        pass_time(project, 6)
    assert "is full" in Worker(project, study, new_browser()).arrive()["error"]


def test_a_next_round_has_codes_that_the_last_ones_workers_do_not_know(project):
    add_dataset(project, models=["alpha", "beta", "gamma"])
    old = {"completion_code": "DONE", "screen_out_code": "OUT"}
    project.create_campaign("c", ["news"], "da", 0, old | {"assignment": "pool", "join_limit": 3, "models": ["alpha"]})
    assert project.plan_next_round("c", ["beta"]).settings["completion_code"] is None  # lest it go to the platform
    one = project.create_next_round("one", "c", ["beta"]).settings
    two = project.create_next_round("two", "c", ["gamma"], settings={"completion_code": "OWN"}).settings
    codes = [settings[name] for settings in (old, one, two) for name in old]
    assert all(codes) and len(set(codes)) == 6
    assert (one["partial_code"], two["completion_code"]) == (None, "OWN")
    assert project.protocol("one").settings.completion_code == one["completion_code"]
