"""Keys, double clicks and drags while marking, and where the picker stands on each kind of screen."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.acting import (
    PHONE,
    button,
    card,
    finished,
    mark,
    pick,
    points,
    progress,
    select,
    shown,
    submit,
    text,
)
from tests.support import table

SENTENCE = "The old harbour master closed the bridge."
ONE_GAP = table(1, models=["alpha"]).assign(reference="It is the bridge.")
FOUR_LINES = " ".join(f"word{number}" for number in range(10, 56))
LAPTOP = {"viewport": {"width": 1440, "height": 760}}
SCREENS = {
    "laptop": LAPTOP,
    "tablet": PHONE | {"viewport": {"width": 820, "height": 1100}},
    "phone": PHONE,
    "sideways phone": PHONE | {"viewport": {"width": 844, "height": 390}},
}
SEVERITIES = [{"name": name, "weight": n} for n, name in enumerate(["Neutral", "Minor", "Major", "Critical"])]
# The words of the picker that are drawn on more than one line.
BROKEN = """(picker) => [...picker.querySelectorAll(".name")].flatMap(({ firstChild: node }) =>
  [...node.data.matchAll(/\\w+/g)].filter((word) => {
    const range = new Range();
    range.setStart(node, word.index);
    range.setEnd(node, word.index + word[0].length);
    return range.getClientRects().length > 1;
  }))"""
# The words of a text that cannot be pointed at, as they are covered or out of the window.
HIDDEN = """(text) => [...text.querySelectorAll(".word")].filter((word) => {
  const box = word.getBoundingClientRect();
  return document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2) !== word;
}).map((word) => word.textContent)"""


def long_texts(output=FOUR_LINES):
    return table(1, models=["alpha"]).assign(source=FOUR_LINES, output=output)


def test_a_text_leaves_the_browser_its_own_keys(start):
    page = start("esa", long_texts(" ".join([FOUR_LINES] * 6)), practice=0).open()
    page.evaluate("addEventListener('keydown', (event) => (window.last = event), true)")
    for key in ["Control+f", "F3", "Alt+ArrowUp", "PageDown"]:
        text(page).press(key)
        assert not page.evaluate("last.defaultPrevented"), key
    page.keyboard.press("Tab")
    expect(button(page, "Something is missing")).to_be_focused()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Shift+Tab")
    expect(text(page)).not_to_be_focused()


def test_words_are_copied_without_the_clipboard_interface_that_plain_http_lacks(start):
    page = start("mqm-wmt21", [SENTENCE]).open()
    page.evaluate("delete Navigator.prototype.clipboard")
    select(page, "harbour master")
    page.keyboard.press("Control+c")
    page.keyboard.press("Control+v")
    expect(page.get_by_label("Find an error type")).to_have_value("harbour master")


def test_a_double_click_marks_the_word_under_it_and_presses_nothing_else(start):
    round_ = start("mqm-wmt23", long_texts())
    page = round_.open(**LAPTOP)
    # The open instructions leave the picker no room, so the page has to move between the two clicks.
    page.mouse.dblclick(*points(page, "word12")[0], delay=30)
    expect(page.get_by_role("dialog").locator("q")).to_have_text("word12")
    page.keyboard.press("1")
    button(page, "Instructions").click()
    before = points(page, "word30")
    page.mouse.dblclick(*before[0], delay=30)
    assert points(page, "word30") == before
    page.keyboard.press("2")
    submit(page)
    finished(page)
    assert round_.rows("text", "errors", "span_start") == [("word12",), ("word30",)]

    page = start("esa", [SENTENCE], practice=0).open()
    select(page, "old")
    track, choice = page.get_by_role("slider").bounding_box(), button(page, "Major")
    choice.evaluate(
        "(button, y) => (button.style.translate = `0 ${y - button.getBoundingClientRect().y}px`)", track["y"] + 40
    )
    choice.dblclick(delay=30)
    expect(card(page).locator(".error")).to_have_count(1)
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", "Not answered")


@pytest.mark.parametrize("screen", SCREENS)
def test_the_picker_covers_no_word_and_breaks_none(start, screen):
    output = FOUR_LINES[: 20 * 7 - 1] if "phone" in screen else FOUR_LINES
    page = start("mqm-wmt23", long_texts(output), severities=SEVERITIES).open(**SCREENS[screen])
    point = points(page, "word10")[0]
    page.mouse.click(*point) if screen == "laptop" else page.touchscreen.tap(*point)
    picker, window = page.get_by_role("dialog"), page.viewport_size
    box = picker.bounding_box()
    assert 0 <= box["x"] <= window["width"] - box["width"] + 1
    assert 0 <= box["y"] <= window["height"] - box["height"] + 1
    assert text(page).evaluate(HIDDEN) == []
    assert picker.evaluate(BROKEN) == []
    assert picker.locator(".types").evaluate("(list) => list.scrollWidth <= list.clientWidth")


def test_an_error_is_extended_and_stays_one_error_with_its_reason(start):
    round_ = start("mqm-wmt21", [SENTENCE])
    page = round_.open()
    mark(page, "old harbour", "Grammar", "Minor")
    mark(page, "bridge", "Spelling", "Minor")
    first, quote = card(page).locator(".errors li").first, page.get_by_role("dialog").locator("q")
    first.get_by_label("Reason").fill("stiff")
    page.keyboard.press("Control+z")
    expect(card(page).locator(".errors li")).to_have_count(2)
    first.get_by_label("Reason").fill("stiff")
    button(page, "Undo").click()
    first.locator(".error").click()
    select(page, "harbour master")
    expect(quote).to_have_text("old harbour master")
    page.keyboard.down("Shift")
    select(page, "The")
    page.keyboard.up("Shift")
    pick(page, "Grammar", "Major")
    submit(page)
    finished(page)
    assert round_.rows("text, severity, reason", "errors") == [("The old harbour master", "Major", "stiff")]


def test_a_selection_across_cells_holds_no_markup(start):
    data = pd.DataFrame(
        [{"segment": 1, "source": "name[The Eagle], area[riverside]", "model": "m", "output": "A pub."}]
    )
    round_ = start("mqm-data-to-text", data, language="en", segments=1)
    page = round_.open()
    mark(page, "Eaglearea" + "riverside", "Omission", "Major", "source")
    expect(card(page).locator(".error q")).to_have_text("Eagle area riverside")
    submit(page)
    finished(page)
    assert round_.rows("text", "errors") == [("Eagle area riverside",)]


def test_an_empty_output_is_a_non_translation_and_never_free_of_errors(start):
    round_ = start("mqm-wmt21", table(1).assign(output=["\u200b", SENTENCE]))
    page = round_.open()
    empty = card(page, 1 - shown(page).index(SENTENCE))
    expect(empty).to_contain_text("This text is empty.")
    expect(empty.get_by_role("button")).to_have_text(["Mark as Non-translation"])
    button(page, "The other texts have no errors: submit").click()
    expect(page.get_by_text("an empty text is an error")).to_be_visible()
    page.keyboard.press("Enter")
    submit(page)
    finished(page)
    assert round_.rows("model, error_type, penalty", "errors") == [("alpha", "Non-translation", 25)]


def test_the_enter_of_an_input_method_does_not_submit_a_gap(start):
    round_ = start("gf", ONE_GAP, evaluators=["Ana", "Ben"], judgments_per_item=1)
    page = round_.open()
    page.keyboard.insert_text("橋")
    # As Safari sends it: after the composition has ended, and known only by its code.
    enter = {"type": "rawKeyDown", "key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 229}
    page.context.new_cdp_session(page).send("Input.dispatchKeyEvent", enter)
    page.keyboard.insert_text("梁")
    page.keyboard.press("Enter")
    finished(page)
    assert round_.rows("answer", "gaps") == [("橋梁",)]


def test_a_long_scale_is_answered_by_the_numbers_on_its_labels(start):
    question = {"name": "quality", "text": "How good?", "choices": [str(number) for number in range(11)]}
    page = start("da", 1, questions=[question]).open()
    for number in ["10", "7", "0"]:
        page.keyboard.type(number)
        expect(page.get_by_role("radio", name=number, exact=True)).to_be_checked()


def test_a_double_click_on_submit_does_not_rate_the_next_task(start):
    page = start("da", 2, questions=[{"name": "quality", "text": "How good is it?"}]).open()
    page.keyboard.press("7")
    button(page, "Submit").click()
    progress(page, 1, 2)
    # The second half of the click, where a longer text has brought the slider under the pointer.
    page.get_by_role("slider").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", "Not answered")
