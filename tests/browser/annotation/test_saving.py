"""No work is lost, stored twice or stored under the wrong name."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.acting import button, finished, progress, rate, saved, shown, submit

ONE_QUESTION = {"questions": [{"name": "da", "text": "Is it good?"}]}
SUBMIT = re.compile("/api/submit")


def answer(page, score):
    rate(page, score)
    submit(page)


def scores(round_):
    return [score for (score,) in round_.rows("score", "ratings", "score")]


def reconnect(page):
    page.evaluate("dispatchEvent(new Event('online'))")


def another_tab(page, url=None, press=None):
    tab = page.context.new_page()
    tab.goto(url or page.url)
    if press:
        button(tab, press).click()
    tab.locator(".screen > header").wait_for()
    return tab


def test_five_tasks_submitted_offline_survive_a_closed_tab(start):
    round_ = start("da", 5, **ONE_QUESTION)
    page = round_.open()
    address, context = page.url, page.context
    context.set_offline(True)
    for score in (10, 20, 30, 40, 50):
        answer(page, score)
    expect(page.get_by_text("Not saved yet: 5")).to_be_visible()
    expect(page.get_by_text("You have not finished yet")).to_be_visible()
    page.close()
    assert scores(round_) == []

    context.set_offline(False)
    page = context.new_page()
    page.goto(address)
    finished(page)
    assert scores(round_) == [10, 20, 30, 40, 50]


def test_a_draft_survives_a_reload_and_follows_its_author_to_another_device(start):
    round_ = start("da", 3, **ONE_QUESTION)
    page = round_.open()
    answer(page, 10)
    saved(page)
    second = shown(page)
    rate(page, 73)
    page.reload()
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuenow", "73")
    saved(page)

    phone = round_.open()
    progress(phone, 1, 3)
    expect(phone.get_by_role("slider")).to_have_attribute("aria-valuenow", "73")
    assert shown(phone) == second
    button(phone, "Back").click()
    expect(phone.get_by_role("slider")).to_have_attribute("aria-valuenow", "10")
    answer(phone, 15)
    saved(phone)
    assert shown(phone) == second
    assert round_.rows("score", "ratings") == [(15,)]


def test_only_an_acknowledgement_counts_and_a_lost_one_stores_nothing_twice(start):
    round_ = start("da", 2, **ONE_QUESTION)
    page = round_.open()
    failures = [
        lambda route: route.fulfill(body="<h1>Log in to the hotel's Wi-Fi</h1>"),
        lambda route: route.fulfill(json={"acknowledgements": [{"id": "another", "status": "saved"}]}),
        lambda route: route.fulfill(status=503, json={"error": "The disk is full."}),
        lambda route: (route.fetch(), route.abort()),
    ]
    posts = []

    def fail(route):
        posts.append(route.request.post_data_json["submissions"])
        failures.pop(0)(route) if failures else route.continue_()

    page.route(SUBMIT, fail)
    answer(page, 40)
    expect(page.get_by_text("Not saved yet: 1")).to_be_visible()
    while len(posts) < 5:
        reconnect(page)
    saved(page)
    assert len({sent["id"] for (sent,) in posts}) == 1
    assert posts[0][0]["age"] < posts[-1][0]["age"]
    assert round_.rows("revision, counted", "judgments") == [(1, True)]

    # An answer that a proxy will never let through must not block the outbox for good.
    failures.append(lambda route: route.fulfill(status=413, body="Request Entity Too Large"))
    answer(page, 50)
    expect(page.get_by_text("This answer is too large to save.")).to_be_visible()
    submit(page)
    finished(page)


def test_a_double_click_or_a_second_tab_stores_one_score(start):
    round_ = start("da", 3, **ONE_QUESTION)
    page = round_.open()
    tab = another_tab(page)
    rate(page, 10)
    button(page, "Submit").dblclick()
    progress(page, 1)
    expect(page.locator(".problem")).to_be_empty()
    progress(tab, 1)
    assert shown(tab) == shown(page)

    # A tab that was left behind follows the newer draft, and closing it brings nothing back.
    rate(tab, 30)
    rate(page, 20)
    expect(tab.get_by_role("slider")).to_have_attribute("aria-valuenow", "20")
    tab.close()
    page.reload()
    submit(page)
    progress(page, 2, 3)
    saved(page)
    assert scores(round_) == [10, 20]


def test_a_correction_made_while_the_line_stalls_counts(start):
    round_ = start("da", 2, **ONE_QUESTION)
    page = round_.open()
    stalled = []
    page.route(SUBMIT, lambda route: stalled.append(route), times=1)
    answer(page, 10)
    button(page, "Back").click()
    expect(page.get_by_text("You answered this earlier")).to_be_visible()
    rate(page, 90)
    expect(page.get_by_text("Save correction")).to_be_visible()
    submit(page)
    stalled[0].continue_()
    saved(page)
    assert round_.rows("score, revision", "ratings JOIN judgments USING (judgment, campaign)") == [(90, 2)]


def test_a_device_that_was_left_open_asks_before_it_overwrites(start):
    round_ = start("pe", ["The first text.", "The second text."], from_scratch=False)
    laptop, phone = round_.open(), round_.open()
    for page, words in ((phone, "Careful work."), (laptop, "A hasty edit.")):
        page.route("**/api/draft?*", lambda route: route.abort())
        page.get_by_role("textbox").fill(words)
        expect(page.locator(".saved")).not_to_have_text("Saved")
    for page in (phone, laptop):
        with page.expect_response(SUBMIT):
            submit(page)
    expect(laptop.get_by_role("heading", name="Which one do you want to keep?")).to_be_visible()
    expect(laptop.get_by_label("From elsewhere").get_by_role("textbox")).to_have_value("Careful work.")
    expect(laptop.get_by_text("Not saved yet: 1")).to_be_visible()
    assert round_.rows("post_edit", "edits") == [("Careful work.",)]
    button(laptop.get_by_label("From this page"), "Keep this one").click()
    saved(laptop)
    assert round_.rows("post_edit", "edits") == [("A hasty edit.",)]

    button(phone, "Back").click()
    expect(phone.get_by_role("textbox")).to_have_value("A hasty edit.")


def test_a_reload_without_a_connection_carries_on_with_the_tasks_in_hand(start, server):
    round_ = start("da", 3, **ONE_QUESTION)
    page = round_.open()
    answer(page, 10)
    saved(page)
    page.evaluate("""async () => {
      await navigator.serviceWorker.ready;
      while (!(await caches.match(location.href))) await new Promise((resolve) => setTimeout(resolve, 50));
    }""")
    server.kill()
    try:
        answer(page, 20)
        third = shown(page)
        rate(page, 35)
        expect(page.get_by_text("Carry on")).to_be_visible()
        page.on("dialog", lambda dialog: dialog.accept())
        page.reload()
        assert shown(page) == third
        progress(page, 2, 3)
        submit(page)
        expect(page.get_by_text("You have not finished yet")).to_be_visible()
        expect(page.locator(".banner")).to_have_count(0)
    finally:
        server.start()
    reconnect(page)
    finished(page)
    assert scores(round_) == [10, 20, 35]


def test_unsent_work_waits_for_its_owner_on_a_shared_computer(start):
    round_ = start("da", 2, evaluators=("Ana", "Ben"), **ONE_QUESTION)
    ana = round_.open("Ana")
    ana.route(SUBMIT, lambda route: route.abort())
    answer(ana, 11)
    ben = another_tab(ana, round_.links["Ben"], press="Switch to Ben")
    ana.unroute(SUBMIT)
    reconnect(ana)
    expect(ana.get_by_role("heading", name="You are signed out")).to_be_visible()
    expect(ana.locator(".form")).to_have_count(0)
    answer(ben, 22)
    saved(ben)
    ana.close()
    assert round_.rows("evaluator, score", "ratings") == [("Ben", 22)]

    button(ben, "Sign out").click()
    expect(ben.get_by_role("heading", name="You are signed out")).to_be_visible()
    ben.reload()
    expect(ben.get_by_text("You are not signed in")).to_be_visible()
    saved(another_tab(ben, round_.links["Ana"]))
    assert round_.rows("evaluator, score", "ratings") == [("Ben", 22), ("Ana", 11)]


@pytest.mark.parametrize(
    "breakage",
    [
        "Storage.prototype.setItem = () => { throw new DOMException('full', 'QuotaExceededError'); }",
        "Object.defineProperty(window, 'localStorage', {get() { throw new DOMException('no', 'SecurityError'); }})",
    ],
    ids=["full", "blocked"],
)
def test_work_is_saved_without_local_storage(start, breakage):
    round_ = start("da", 2, **ONE_QUESTION)
    page = round_.open()
    page.add_init_script(breakage)
    page.reload()
    page.route(SUBMIT, lambda route: route.abort())
    answer(page, 10)
    expect(page.get_by_text("Keep this page open")).to_be_visible()
    button(page, "Back").click()
    expect(page.get_by_text("You answered this earlier")).to_be_visible()
    answer(page, 15)
    page.unroute(SUBMIT)
    answer(page, 20)
    finished(page)
    assert scores(round_) == [15, 20]


def test_a_refused_answer_returns_intact_and_a_late_one_says_why(start):
    round_ = start("da", 3, **ONE_QUESTION)
    page = round_.open()
    first = shown(page)
    questions = [*ONE_QUESTION["questions"], {"name": "style", "text": "Does it read well?"}]
    round_.project.update_settings(round_.name, {"questions": questions})
    answer(page, 64)
    expect(page.get_by_text("This answer was not saved. Answer every question.")).to_be_visible()
    expect(page.get_by_role("slider")).to_have_count(2)
    page.reload()
    expect(page.get_by_role("slider").first).to_have_attribute("aria-valuenow", "64")
    assert shown(page) == first
    progress(page, 0)
    expect(page.get_by_text("Not saved yet: 1")).to_be_visible()
    page.get_by_role("slider").last.press("5")
    submit(page)
    saved(page)

    rate(page, 20, 20)
    round_.project.set_state(round_.name, "closed")
    submit(page)
    expect(page.get_by_text("kept, but does not count. The round had closed")).to_be_visible()
    expect(page.get_by_role("heading", name="This round has closed")).to_be_visible()
    assert scores(round_) == [50, 64]


def test_hidden_and_idle_time_is_not_counted(start):
    round_ = start("da", 2, **ONE_QUESTION)
    page = round_.open()
    page.evaluate("""() => {
      let now = performance.now();
      performance.now = () => now;
      window.pass = (seconds) => (now += 1000 * seconds);
      window.hide = (hidden) => {
        Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
        document.dispatchEvent(new Event("visibilitychange"));
      };
    }""")
    answer(page, 10)
    page.evaluate("pass(7), hide(true), pass(3600), hide(false), pass(3600)")
    answer(page, 20)
    finished(page)
    assert round_.rows("seconds", "judgments")[1][0] == pytest.approx(7 + 60)
