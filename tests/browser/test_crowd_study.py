"""A crowd study, from an empty start."""

from random import Random

import pandas as pd
from playwright.sync_api import expect

from evalcore import Project
from tests.browser import acting, managing
from tests.browser.test_localisation import faults
from tests.people.prolific import Study
from tests.people.test_entry import Newcomer
from tests.serving import Server
from tests.support import sentence

CONSENT = """We are comparing summaries written by language models. The study takes about 30 minutes.

We keep your Prolific id, your answers and their times. You may stop at any time."""
ARABIC = {"en": "ar", "Before you start": "قبل أن تبدأ", "I agree to take part": "أوافق", "I do not agree": "لا أوافق"}
# A simulated reader tells a summary's quality by its last word.
ENDINGS = {"large-llm": "Splendid.", "medium-llm": "Passable.", "small-llm": "Dreadful."}


def summaries():
    rng = Random(1)

    def text(paragraphs):
        return "\n\n".join(" ".join(sentence(rng) for _ in range(4)) for _ in range(paragraphs))

    articles = [text(8) for _ in range(23)]
    rows = [(article, model, f"{text(3)} {end}") for article in articles for model, end in ENDINGS.items()]
    return pd.DataFrame(rows, columns=["article", "model", "summary"])


def ranks(texts):
    return [1 + list(ENDINGS.values()).index(text.split()[-1]) for text in texts]


def rank(page):
    expect(acting.card(page)).to_be_visible()
    for card in page.locator(".form .judged").all():
        (place,) = ranks([card.locator(".text").first.inner_text()])
        card.get_by_role("radio").nth(place - 1).click()


def work(worker, careful=True):
    """Over HTTP, from the consent page to the code."""
    worker.arrive()
    worker.post(agrees="yes")
    worker.post(q0="English")
    while tasks := (standing := worker.look())["tasks"]:
        for task in tasks:
            given = ranks(output["text"] for output in task["content"]["outputs"])
            answers = [{"rank": place if careful else 4 - place} for place in given]
            sent = {"id": f"simulated-{task['assignment']}", "assignment": task["assignment"], "answers": answers}
            reply = worker.browser.post("/api/submit", params=worker.query, json={"submissions": [sent]})
            assert reply.json()["acknowledgements"][0]["status"] == "saved"
    return standing["completion_code"]


def test_a_crowd_ranks_long_summaries_with_consent_and_a_pass_mark(tmp_path, visit):
    summaries().to_csv(table := tmp_path / "summaries.csv", index=False)
    with Project(tmp_path / "crowd.duckdb") as project:
        link = project.manager_link()
    with Server(project.path) as server, server.project() as project:
        manager = visit(server.local(link), "new_campaign")
        managing.upload(manager, table, "English", "English")
        managing.tick(manager, "Ranking several outputs")
        managing.tick(manager, "Recruit a crowd through an open link")
        for label, value in {
            "Places on the open link": 4, "Completion code": "DONE", "Screen-out code": "OUT",
            "Maximum screens per person": 10, "Qualification screens": 3, "Qualification pass mark": 85,
            "Consent text": CONSENT,
        }.items():  # fmt: skip
            managing.type_in(manager, label, value)
        managing.press(manager, "Add a question")
        for label, value in {
            "Question": "What is your first language?", "Name in reports": "first language",
            "Answers to choose from": "English\nAnother language", "Answers that let someone in": "English",
        }.items():  # fmt: skip
            managing.type_in(manager, label, value)
        managing.type_in(manager, "Campaign name", "c")
        managing.press(manager, "Launch and get the links")
        managing.press(manager, "Make or change the answer key")
        with manager.expect_popup() as opened:
            manager.get_by_role("link", name="Open the answer key").click()
        acting.work_through(opened.value, rank)
        study = Study(manager.get_by_test_id("stCode").locator("code", has_text="://").last.text_content(), 9, {})

        phone = visit(study.recruit().url, **acting.PHONE)
        acting.button(phone, "Start").click()
        expect(phone.get_by_text("You may stop at any time")).to_be_visible()
        assert faults(phone, "html") == []
        for key in ("Tab", "Enter"):
            phone.keyboard.press(key)
        expect(phone.get_by_role("group", name="What is your first language?")).to_be_visible()
        assert faults(phone, "html") == []
        for key in ("Tab", "ArrowDown", "Enter"):
            phone.keyboard.press(key)
        expect(phone.get_by_text("OUT", exact=True)).to_be_visible()

        laptop = visit(study.recruit().url)
        for name in ("Start", "I agree to take part"):
            acting.button(laptop, name).click()
        laptop.get_by_label("English").check()
        acting.button(laptop, "Continue").click()
        acting.work_through(laptop, rank)
        expect(laptop.get_by_text("DONE", exact=True)).to_be_visible()
        codes = [work(Newcomer(project, study, server.client(headers={"origin": server.url})), n > 0) for n in range(4)]
        assert codes == ["OUT", "DONE", "DONE", "DONE"]

        managing.go(manager, "Review")
        expect(manager.get_by_text("random guessers would score")).to_be_visible()
        managing.tab(manager, "Admissions")
        expect(manager.get_by_text("4 admitted, 1 turned away")).to_be_visible()
        managing.go(manager, "Results")
        expect(manager.get_by_text("is the best").first).to_be_visible()
        assert project.ranking("c")["model"].tolist() == list(ENDINGS)

        project.update_settings(
            "c", {"join_limit": 5, "consent": "نقارن ملخصات كتبتها نماذج لغوية (LLM).", "wording": ARABIC}
        )
        arabic = visit(study.recruit().url, **acting.PHONE)
        acting.button(arabic, "Start").click()
        arabic.get_by_text(ARABIC["I do not agree"]).click()
        assert arabic.evaluate("[document.dir, document.documentElement.scrollWidth]") == ["rtl", 390]
        acting.button(arabic, "Leave the study").click()
        expect(arabic.get_by_text("return your submission")).to_be_visible()
