"""An evaluator's core flows, from the link to the stored answer, in each browser engine."""

import pytest

from tests.browser import engines
from tests.support import table

SENTENCE = "The old harbour master closed the bridge."
ONE_GAP = table(1, models=["alpha"]).assign(reference="It is the bridge.")


@pytest.fixture(scope="module", params=["chromium", "firefox", "webkit"])
def window(request, tmp_path_factory):
    if request.param == "chromium":
        with request.getfixturevalue("browser").new_context() as context:
            yield engines.Chromium(context.new_page())
    else:
        with getattr(engines, request.param)(tmp_path_factory.mktemp(request.param)) as opened:
            yield opened


def begin(window, round_):
    window.sign_in(round_.links["Ana"])
    window.until("document.activeElement.closest('.form') !== null")
    return round_


def focused(window):
    return window.read("document.activeElement.ariaLabel ?? document.activeElement.textContent")


def test_rating_with_a_reload_and_a_correction(window, start):
    round_ = begin(window, start("da", 2, questions=[{"name": "quality", "text": "How good is it?"}]))
    window.press(*"100", "Enter")
    window.shows("1 of 2 done")
    window.press(*"35", "ArrowUp")
    window.go(window.read("location.href"))
    window.until("document.activeElement.ariaValueNow === '36'")
    window.until("!document.querySelector('footer .primary').ariaDisabled")
    window.press("Enter")
    window.shows("You have finished")
    assert round_.rows("score", "ratings") == [(100,), (36,)]
    window.press("Tab")
    assert focused(window) == "Back"
    window.press("Enter")
    window.until("document.activeElement.ariaValueNow === '36'")
    window.press("4", "Control+Enter")
    window.shows("You have finished")
    assert sorted(round_.rows("score", "ratings")) == [(40,), (100,)]


def test_marking_errors_by_keyboard(window, start):
    round_ = begin(window, start("mqm-wmt21", [SENTENCE]))
    window.press("Shift+Tab")
    assert focused(window) == "Source"
    window.press("Tab", "Home", "ArrowRight", "Shift+ArrowRight", "Enter", *"gram", "2")
    window.press("End", "ArrowLeft", "Enter", "[", *"spel", "1", "Home", "Enter", "1")
    window.press("Tab", "Tab", *"why", "Shift+Tab", "Control+z")
    window.press("Tab", "Enter", "Shift+ArrowRight", "Enter", "Control+Enter")
    window.shows("You have finished")
    assert round_.rows("text, error_type, severity, reason", "errors", "span_start") == [
        ("old harbour master", "Fluency/Grammar", "Major", "why"),
        ("ridge", "Fluency/Spelling", "Minor", ""),
    ]


def test_dragging_over_an_error_and_scoring(window, start):
    round_ = begin(window, start("esa", [SENTENCE], practice=0))
    window.drag("harbour master")
    window.press("2", "Control+Enter", *"62", "Enter")
    window.shows("You have finished")
    assert round_.rows("text, severity", "errors") == [("harbour master", "Major")]
    assert round_.rows("score", "ratings") == [(62,)]


def test_filling_a_gap(window, start):
    round_ = begin(window, start("gf", ONE_GAP, evaluators=["Ana", "Ben"], judgments_per_item=1))
    window.press(*"bridge s", "Enter")
    window.shows("Gap 1 takes only one word.")
    window.press("Backspace", "Backspace", "Enter")
    window.shows("You have finished")
    assert round_.rows("answer", "gaps") == [("bridge",)]


def test_post_editing(window, start):
    round_ = begin(window, start("pe", [SENTENCE], from_scratch=0))
    window.press("End", "Backspace", *" today.")
    assert window.read("document.querySelector('ins').textContent").strip() == "today"
    window.press("Control+Enter")
    window.shows("You have finished")
    assert round_.rows("post_edit", "edits") == [(SENTENCE.replace(".", " today."),)]


def test_comparing_two_texts(window, start):
    round_ = begin(window, start("pairwise", table(1).assign(output=["alpha", "beta"])))
    second = window.read("document.querySelectorAll('.judged .text')[1].textContent")
    window.press("2", "Enter")
    window.shows("You have finished")
    assert dict(round_.rows("model, answer->>'result'", "judgments"))[second] == "win"


def test_ranking_long_texts(window, start):
    texts = table(1, models="abc").assign(output=[f"**{name}**\n\n- {SENTENCE * 30}" for name in "abc"])
    round_ = begin(window, start("ranking", texts, language="en"))
    second = window.read("document.querySelectorAll('.judged strong')[1].textContent")
    window.press("3", "Enter", "1", "Enter", "2", "Enter")
    window.shows("You have finished")
    assert dict(round_.rows("model, rank", "rankings"))[second] == 1
