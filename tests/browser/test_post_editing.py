"""The post-editing form, as translators use it."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from evalcore import Project
from tests.browser import acting
from tests.browser.annotation.test_frame import serious_findings
from tests.serving import Server

OUTPUTS = {
    "de-en": "The old bridge <b>is</b> closed today.",
    "en-zh": "我喜欢",
    "en-ja": "私は",
    "en-hi": "मुझे ",
    "en-ar": "BBC قالت إن الجسر مغلق.",
}
CAMPAIGNS = {language: language for language in OUTPUTS} | {"effort": "de-en", "idle": "de-en"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    path = tmp_path_factory.mktemp("pe") / "test.duckdb"
    with Project(path) as project:
        for name, language in CAMPAIGNS.items():
            table = pd.DataFrame({"segment": ["1", "2"], "source": ["one two", "three four"], "model": "m"})
            project.import_frame(table.assign(output=OUTPUTS[language]), name, language)
            project.create_campaign(name, [name], "pe", [f"Ada {name}"], {"from_scratch": False})
    with Server(path) as running:
        yield running


def start(server, visit, campaign, **options):
    page = visit(server.local(server.project().links(campaign)["link"][0]), **options)
    page.clock.install()  # it runs as usual, and a test can move it on
    page.reload()
    box = page.get_by_role("textbox", name="Translation to correct")
    expect(box).to_be_focused()
    return page, box


def stored(server, page, campaign):
    acting.submit(page)
    acting.progress(page, 1)
    acting.saved(page)
    return server.project().sql(f"SELECT * FROM edits WHERE campaign = '{campaign}'").iloc[0]


def test_changes_show_as_they_are_typed(server, visit):
    page, box = start(server, visit, "de-en")
    expect(page.get_by_text("None yet.")).to_be_visible()
    box.fill("The bridge <b>is</b> shut again today.")
    assert [text.strip() for text in page.locator("del").all_text_contents()] == ["old", "closed"]
    assert "".join(page.locator("ins").all_text_contents()).split() == ["shut", "again"]
    assert not page.locator(".form b").count()
    assert not serious_findings(page)
    box.fill(" ")
    box.press("Control+Enter")
    expect(page.get_by_text("Write the translation before you submit.")).to_be_visible()


def test_time_and_keystrokes_survive_a_reload_and_add_up_over_a_correction(server, visit):
    page, box = start(server, visit, "effort")

    def work(typed, seconds):
        box.press_sequentially(typed)
        page.clock.fast_forward(seconds * 1000)

    work("ab", 50)
    page.reload()
    expect(box).to_have_value(re.compile("ab"))
    work("c", 50)
    first = stored(server, page, "effort")
    assert (first["keystrokes"], first["seconds"] // 50) == (3, 2)

    acting.button(page, "Back").click()
    expect(box).to_have_value(first["post_edit"])
    work("de", 50)
    page.reload()
    expect(box).to_have_value(re.compile("de"))
    work("f", 50)
    second = stored(server, page, "effort")
    assert (second["keystrokes"], second["seconds"] // 50) == (6, 4)


def test_the_clock_stops_while_the_page_is_hidden_or_idle(server, visit):
    page, box = start(server, visit, "idle")
    hide = """(hidden) => {
        Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
        document.dispatchEvent(new Event("visibilitychange"));
    }"""
    page.evaluate(hide, True)
    page.clock.fast_forward("30:00")
    page.evaluate(hide, False)
    box.press("x")
    page.clock.fast_forward("30:00")
    assert stored(server, page, "idle")["seconds"] // 60 == 1


@pytest.mark.parametrize(
    ("language", "stages", "word"),
    [
        ("en-zh", ["b", "bei", "beijing"], "北京"),
        ("en-ja", ["ね", "ねこ"], "猫"),
        ("en-hi", ["ह", "हि", "हिन्", "हिन्दी"], "हिन्दी"),
    ],
)
def test_an_input_method_composes_undisturbed(server, visit, language, stages, word):
    page, box = start(server, visit, language)
    box.evaluate("box => box.setSelectionRange(box.value.length, box.value.length)")
    devtools = page.context.new_cdp_session(page)

    def press(method, arguments):
        key = {"key": "Process", "windowsVirtualKeyCode": 229}
        devtools.send("Input.dispatchKeyEvent", key | {"type": "rawKeyDown"})
        devtools.send(method, arguments)
        devtools.send("Input.dispatchKeyEvent", key | {"type": "keyUp"})

    for stage in stages:
        press("Input.imeSetComposition", {"text": stage, "selectionStart": len(stage), "selectionEnd": len(stage)})
        expect(box).to_have_value(OUTPUTS[language] + stage)
    press("Input.insertText", {"text": word})
    expect(page.locator("ins")).to_have_text(word)
    edit = stored(server, page, language)
    assert (edit["post_edit"], edit["keystrokes"]) == (OUTPUTS[language] + word, len(stages) + 1)
    assert 0 < edit["hter"] <= 50


def test_right_to_left_text_fits_a_phone(server, visit):
    page, box = start(server, visit, "en-ar", **acting.PHONE)
    box.fill("BBC قالت إن الجسر القديم مغلق.")
    expect(box).to_have_css("direction", "rtl")
    expect(page.locator("ins")).to_have_css("direction", "rtl")
    expect(page.locator("ins")).to_have_text("القديم")
    assert page.locator(".screen").evaluate("screen => screen.scrollWidth <= screen.clientWidth")
