"""The course of a session, and the screen's manners."""

import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.acting import (
    PHONE,
    button,
    fill_gaps,
    finished,
    mark,
    no_errors,
    progress,
    rate,
    select,
    shown,
    submit,
    work_through,
)
from tests.support import table

LIKERT = {"name": "ease", "text": "How easy is it?", "choices": ["Hard", "Middling", "Easy"]}


def serious_findings(page):
    found = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        violations = Axe().run(page, ".evalcore").response["violations"]
        found += [
            (scheme, violation["id"], violation["nodes"][0]["html"])
            for violation in violations
            if violation["impact"] in ("serious", "critical")
        ]
    return found


def test_a_whole_session_by_keyboard_ends_with_a_clear_finish(start):
    questions = [{"name": "sense", "text": "Is it right?"}, LIKERT]
    settings = {"practice": 1, "series": 2, "feedback": True, "completion_code": "C1A2B3", "segments": 2}
    round_ = start("da", 3, questions=questions, **settings)
    page = round_.open()
    expect(page.get_by_text("Go by your first careful impression")).to_be_visible()
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", "Not answered")
    assert serious_findings(page) == []

    def press(*keys):
        expect(page.locator("footer .primary")).to_be_enabled()
        for key in keys:
            page.keyboard.press(key)

    press("Control+Enter")
    expect(page.get_by_text("Answer every question.")).to_be_visible()
    for series, comment in enumerate(["Too long", ""]):
        expect(page.get_by_text("This task does not count")).to_be_visible()
        press("1", "Enter", "1", "Enter")
        expect(page.get_by_text("This task does not count")).to_be_hidden()
        press("7", "ArrowRight", "Enter", "3", "Enter")
        expect(page.get_by_role("heading", name="Do you have any comments?")).to_be_visible()
        press(*comment, "Control+Enter")
        if not series:
            expect(page.get_by_role("heading", name="Time for a break")).to_be_visible()
            press("Control+Enter")

    finished(page)
    progress(page, 4, 4)
    expect(page.get_by_text("C1A2B3")).to_be_visible()
    prolific = "https://app.prolific.com/submissions/complete?cc=C1A2B3"
    expect(page.get_by_role("link", name="Prolific")).to_have_attribute("href", prolific)
    counted = [row[:2] for row in round_.rows("question, score, counted", "ratings", "question") if row[2]]
    assert counted == [("ease", 3), ("ease", 3), ("sense", 71), ("sense", 71)]
    assert list(round_.project.comments(round_.name)["comment"]) == ["Too long"]


def test_a_pool_is_asked_again_before_the_finish(start):
    round_ = start("gf", 13, evaluators=("Ana", "Ben"), judgments_per_item=1, assignment="pool")
    page = round_.open()
    progress(page, 0, 10)
    assert serious_findings(page) == []
    work_through(page, lambda page: fill_gaps(page, "river"))
    progress(page, 13, 13)


def test_no_model_name_reaches_the_browser_and_the_first_load_is_small(start, visit, server):
    data = table(8, models=["secret-alpha", "secret-beta"], documents=1)
    round_ = start("mqm-wmt23", data, context=2)
    page = visit("about:blank")
    requests = []
    page.on("requestfinished", lambda request: request.url.startswith("http") and requests.append(request))
    page.goto(round_.links["Ana"])
    shown(page)
    assert sum(r.sizes()["responseBodySize"] + r.sizes()["responseHeadersSize"] for r in requests) < 75_000

    mark(page, "near", "Grammar", "Minor")
    no_errors(page, 1)
    submit(page)
    button(page, "Back").click()
    expect(page.get_by_text("You answered this earlier")).to_be_visible()
    select(page, "and the")
    assert serious_findings(page) == []
    ours = [request.response().body() for request in requests if re.search("/api/(work|submit|earlier)", request.url)]
    assert ours
    for seen in [page.content().encode(), page.evaluate("JSON.stringify(localStorage)").encode(), *ours]:
        assert not re.search(rb"secret-|purpose|damaged", seen)


def test_neighbours_in_the_document_are_shown_and_an_input_can_be_skipped(start):
    data = table(3, models=["alpha"], documents=1)
    round_ = start("da", data, context=1, can_abandon=True)
    page = round_.open()
    outputs = list(data["output"])
    rate(page, 50, 50)
    submit(page)
    assert shown(page) == [outputs[1]]
    expect(page.get_by_label("Earlier in the document").locator(".text")).to_have_text([outputs[0]])
    expect(page.get_by_label("Later in the document").locator(".text")).to_have_text([outputs[2]])

    button(page, "Skip this input").click()
    page.get_by_label("Why can it not be judged?").fill("Cut off")
    page.keyboard.press("Enter")
    progress(page, 2)
    work_through(page, lambda page: rate(page, 50, 50))
    assert round_.project.comments(round_.name)[["occasion", "comment"]].to_numpy().tolist() == [["skipped", "Cut off"]]


def test_a_candidate_waits_trains_against_the_key_and_waits_again(start):
    round_ = start("mqm-data-to-text", table(4, models=["alpha"]), segments=2, practice=1, qualification=1)
    page = round_.open()
    waiting = page.get_by_role("heading", name="Please wait for the organiser")
    expect(waiting).to_be_visible()
    key = round_.open_link(round_.project.key_link(round_.name))
    work_through(key, lambda page: mark(page, "near", "Addition", "Major"))

    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    mark(page, "every", "Word Form", "Minor")
    submit(page)
    expect(page.get_by_label("Your answer").locator(".text .marked")).to_have_text("every")
    expect(page.get_by_label("The expected answer").locator(".text .marked")).to_have_text("near")
    submit(page)
    no_errors(page)
    submit(page)
    expect(waiting).to_be_visible()


def test_a_preview_says_so_and_a_paused_round_resumes(start):
    round_ = start("da", 1)
    expect(round_.open_link(round_.project.preview_link(round_.name)).get_by_text("This is a preview")).to_be_visible()
    round_.project.set_state(round_.name, "paused")
    page = round_.open()
    expect(page.get_by_role("heading", name="This round is paused")).to_be_visible()
    round_.project.set_state(round_.name, "open")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    assert shown(page)


def test_in_arabic_on_a_phone(start):
    wording = {"en": "ar", "Submit": "إرسال", "{done} of {total} done": "أُنجز {done} من {total}", "Back": ""}
    title = "<img src=x> **قيّم** " + "كل نص " * 20
    round_ = start("da", ["أغلق الجسر القديم أمس."], language="de-ar", wording=wording, title=title)
    page = round_.open(**PHONE)
    screen = page.locator(".screen")
    expect(screen).to_have_attribute("dir", "rtl")
    expect(screen).to_have_attribute("lang", "ar")
    expect(page.get_by_role("heading", level=1)).to_have_text(title)
    expect(page.get_by_text("أُنجز 0 من 1")).to_be_visible()
    assert screen.evaluate("(screen) => [screen.scrollWidth, visualViewport.scale]") == [PHONE["viewport"]["width"], 1]

    # Scrolling with a finger that happens to land on a slider is no answer.
    touch, box = page.context.new_cdp_session(page), page.locator(".track").first.bounding_box()
    for kind, rise in [("touchStart", 0), ("touchMove", 30), ("touchMove", 90), ("touchEnd", None)]:
        finger = [] if rise is None else [{"x": box["x"] + 50, "y": box["y"] - rise}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": finger})
    expect(page.locator(".slider.answered")).to_have_count(0)

    for track in page.locator(".track").all():
        track.tap(position={"x": track.bounding_box()["width"] / 4, "y": 3})
    button(page, "إرسال").tap()
    finished(page)
    expect(button(page, "Back")).to_be_visible()
    assert round_.rows("score", "ratings") == [(75,), (75,)]


def test_a_managers_preview_is_the_real_form_and_stores_nothing(start, visit, server):
    round_ = start("mqm-wmt21", 1)
    page = visit(server.local(round_.project.manager_link()))
    page.goto(f"{server.url}/manage?campaign={round_.name}")
    page.get_by_text("Settings", exact=True).click()
    page.get_by_text("Show what evaluators will see").click()
    select(page, "near the")
    page.keyboard.type("grammar2")
    expect(page.locator(".preview .errors li")).to_contain_text("MajorGrammarnear the")
    button(page, "Submit").click()
    expect(page.get_by_text("Nothing that you submit here counts")).to_be_visible()
    assert round_.rows("model", "judgments") == []


def test_a_counter_left_in_english_reads_in_order_in_a_right_to_left_interface(start):
    page = start("da", 5, wording={"Submit": "إرسال"}).open()
    expect(page.locator(".screen")).to_have_attribute("dir", "rtl")
    lefts = page.locator(".count").evaluate("""({firstChild: text}) => [...text.data].map((_, at) => {
      const letter = new Range();
      letter.setStart(text, at);
      letter.setEnd(text, at + 1);
      return letter.getBoundingClientRect().left;
    })""")
    assert len(lefts) == len("0 of 5 done")
    assert lefts == sorted(lefts)
