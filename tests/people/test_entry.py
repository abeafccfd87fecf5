"""Consent, the questionnaire and the pass mark, through the real routes and with no manager at hand."""

import re
from html import unescape

import pytest

from evalcore import protocols
from evalcore.demo.simulation import simulate
from evalcore.errors import InvalidInput, NotAllowed
from tests.campaigns.test_submitting import rating
from tests.people.test_crowd import Worker, publish
from tests.support import add_dataset, evaluator_id, finish, rows

CONSENT = "We keep your answers for <b>research</b>.\n\nYou may stop at any time."
NATIVE = {"name": "native language", "text": "Your first language?", "choices": ["English", "Other"]}
ENTRY = {
    "consent": CONSENT,
    "questionnaire": [NATIVE | {"admitted": ["English"]}, {"name": "town", "text": "Where do you live?"}],
    "screen_out_code": "SCREENED",
}


class Newcomer(Worker):
    def page(self):
        return self.browser.get("/annotate", params={"campaign": self.query["campaign"]}).text

    def post(self, page=None, **answers):
        hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page or self.page()))
        return self.browser.post("/enter", params={"campaign": self.query["campaign"]}, data=hidden | answers)

    def rate(self, score):
        tasks = self.look()["tasks"]
        answers = [{"scores": {"adequacy": score, "fluency": score}}]
        batch = {"submissions": [rating(task, answers=answers) for task in tasks]}
        self.browser.post("/api/submit", params=self.query, json=batch).raise_for_status()


@pytest.fixture
def newcomer(project, new_browser):
    def arrive(study):
        worker = Newcomer(project, study, new_browser())
        worker.reply = worker.arrive()
        return worker

    return arrive


def make_key(project, score):
    project.key_link("c")
    maker = rows(project, "SELECT id FROM evaluators WHERE status = 'key'")[0][0]
    answers = [{"scores": {"adequacy": score, "fluency": score}}]
    project.submit(maker, [rating(task, answers=answers) for task in project.next_tasks(maker)["tasks"]])


def test_a_crowd_is_asked_screened_tested_and_given_its_codes_with_nobody_watching(project, newcomer):
    study = publish(project, 1, segments=8, qualification=2, qualification_mark=80, **ENTRY)
    study.places = 9
    assert newcomer(study).reply["wait"]  # no place is taken before there is a key
    make_key(project, 90)

    declining = newcomer(study)
    assert "&lt;b&gt;research" in declining.page()
    assert (declining.look()["state"], declining.look()["tasks"]) == ("entering", [])
    assignment = rows(project, "SELECT min(id) FROM assignments WHERE evaluator_id = ?", declining.query["evaluator"])
    early = {"submissions": [rating({"assignment": assignment[0][0]})]}
    assert declining.browser.post("/api/submit", params=declining.query, json=early).status_code == 403
    declining.post(agrees="no")
    assert declining.finish() == ("declined", None)

    screened = newcomer(study)
    screened.post(agrees="yes")
    form = screened.page()
    assert "admitted" not in form + str(screened.look())
    assert screened.post(q0="Klingon", q1="Oslo").status_code == 400
    screened.post(q0="Other")
    screened.post(form, q0="English")  # the browser's Back button gives no second try
    assert screened.finish() == ("screened_out", "SCREENED")

    for score, end in ((69, ("turned_down", "SCREENED")), (70, ("finished", "DONE"))):
        worker = newcomer(study)
        worker.post(agrees="yes")
        worker.post(q0="English", q1=" Cork ")
        worker.rate(score)
        assert project.admissions("c")["score"].iloc[-1] == pytest.approx(score + 10)
        assert worker.finish() == end

    assert project.timesheet("c")["code"].tolist() == [None, "screen_out", "screen_out", "completion"]
    assert project.report("c", by=["town"])[["town", "judgments"]].to_numpy().tolist() == [["Cork", 6]]
    project.erase_evaluator("c", worker.submission.participant)
    steps = project.admissions("c").tail(3)
    assert steps["outcome"].tolist() == ["agreed", "passed", "admitted"]
    assert steps["wording"].iloc[0] == CONSENT
    assert steps["answers"].isna().all()
    assert worker.submission.participant not in steps.to_csv()


def test_a_new_wording_is_asked_about_and_loses_no_answer(project, newcomer):
    worker = newcomer(publish(project, 1, consent=CONSENT))
    stale = worker.page()
    project.update_settings("c", {"consent": "Second wording."})
    assert "has changed" in worker.post(stale, agrees="yes").text
    worker.post(agrees="yes", evaluator="a colleague")
    assert project.admissions("c").empty
    worker.post(agrees="yes")
    in_hand = worker.look()["tasks"]
    project.update_settings("c", {"consent": "Third wording."})
    worker.send(in_hand[:2])
    assert (worker.look()["state"], worker.look()["done"]) == ("entering", 2)
    assert "Third wording." in unescape(worker.page())
    worker.post(agrees="yes")
    assert worker.finish() == ("finished", "DONE")
    assert project.admissions("c")["wording"].tolist() == ["Second wording.", "Third wording."]


def test_a_fixed_plan_goes_to_those_who_pass_and_the_key_can_come_from_earlier_judgments(project):
    add_dataset(project, segments=8)
    project.create_campaign("gold", ["news"], "pairwise", ["Expert"])
    finish(project, "gold", {"alpha": 1, "beta": 0})
    settings = {"qualification": 3, "qualification_mark": 90, "judgments_per_item": 1}
    project.create_campaign("c", ["news"], "pairwise", ["Ana", "Bo"], settings)
    assert project.guessing_score("c") is None
    assert project.copy_key("c", "gold") == []
    assert project.guessing_score("c") == 100  # three comparisons are too few
    simulate(project.store, "c", "Bo", lambda model, rng: float(model == "beta"))
    assert simulate(project.store, "c", "Ana", lambda model, rng: float(model == "alpha")) == 3 + 5
    assert project.admissions("c")["outcome"].tolist() == ["turned away", "admitted"]
    project.return_evaluator("c", "Bo")
    assert project.next_tasks(evaluator_id(project, "c", "Bo"))["state"] == "waiting"


@pytest.mark.parametrize("preset", ["ranking", "esa", "gf"])
def test_any_protocol_can_be_guessed_at_and_a_next_round_keeps_the_key(project, preset):
    add_dataset(project, segments=5, models=["alpha", "beta", "gamma"])
    project.create_campaign("c", ["news"], preset, ["Ana"], {"qualification": 2, "qualification_mark": 50})
    project.key_link("c")
    maker = rows(project, "SELECT name FROM evaluators WHERE status = 'key'")[0][0]
    simulate(project.store, "c", maker, lambda model, rng: rng.random())
    assert 0 < project.guessing_score("c") <= 100
    if preset == "esa":
        project.create_next_round("d", "c", ["beta", "gamma"], "alpha", ["Newcomer"])
        assert project.key_progress("d") == (2, 2)


def test_no_manager_can_consent_for_someone(project):
    add_dataset(project)
    project.create_campaign("c", ["news"], "da", ["Ana"], {"consent": CONSENT})
    manager, ana = project.acting_with(project.create_token("script", "manager")), evaluator_id(project, "c", "Ana")
    for call in (lambda: manager.give_consent(ana, "", True), lambda: manager.submit(ana, [])):
        with pytest.raises(NotAllowed):
            call()


@pytest.mark.parametrize(
    "questions", [[NATIVE | {"admitted": ["Welsh"]}], [NATIVE, NATIVE], [NATIVE | {"choices": ["A", "a "]}]]
)
def test_a_questionnaire_that_cannot_work_is_refused(questions):
    with pytest.raises(InvalidInput):
        protocols.from_preset("da", {"questionnaire": questions})
