"""Long texts in Markdown: ranked, rated with comments, and marked."""

from random import Random

import pandas as pd
from playwright.sync_api import expect

from tests.browser import acting
from tests.browser.annotation.test_frame import serious_findings
from tests.support import report

HOSTILE = "\n\n![pixel](/pixel.png) <img src=/pixel.png onerror=alert(1)> [a link](/pixel.png)"


def lefts(page):
    return [round(box.bounding_box()["x"]) for box in page.locator(".form .card").all()]


def test_long_texts_are_ranked_by_keyboard_corrected_and_stacked_on_a_phone(start):
    rng = Random(0)
    shared = report(rng, 200)
    texts = {name: [f"{shared}\n\nSigned {name}{HOSTILE}"] for name in ("one", "two", "three")}
    round_ = start(
        "ranking", pd.DataFrame({"source": [report(rng)], **texts}), language="en",
        criteria=[{"name": "style", "text": "And its style?"}], wording={"Submit": "إرسال"},
    )  # fmt: skip
    page = round_.open()
    assert lefts(page) == sorted(set(lefts(page)), reverse=True)
    expect(acting.card(page).get_by_role("cell", name="1990").first).to_be_attached()
    expect(page.locator(".form :is(img, a)")).to_have_count(0)
    order = [text.partition("Signed ")[2].partition("pixel")[0] for text in acting.shown(page)]
    page.keyboard.press("ArrowDown")  # it scrolls the first text
    expect(page.get_by_role("radio", checked=True)).to_have_count(0)
    for key in ["2", "Enter", "1", "Enter", "1", "Enter", "1", "Enter", "2", "Enter", "3", "Enter"]:
        page.keyboard.press(key)
    acting.finished(page)
    ranks = round_.rows("measure, model, rank", "rankings", "measure, position")
    assert ranks == [(measure, *own) for measure, places in (("style", [1.5, 1.5, 3]), ("win_rate", [2.5, 1, 2.5]))
                     for own in zip(order, places, strict=True)]  # fmt: skip

    page.reload()
    acting.button(page, "Back").click()
    expect(page.locator("label:has(:checked)")).to_have_text(
        ["2", "1 (best)", "1 (best)", "1 (best)", "2", "3 (worst)"]
    )
    acting.button(page, "Highlight differences").click()
    expect(page.locator(".highlighting mark")).to_have_text(order)
    assert serious_findings(page) == []
    page.set_viewport_size(acting.PHONE["viewport"])
    assert len(set(lefts(page))) == 1
    assert page.locator(".screen").evaluate("screen => screen.scrollWidth <= screen.clientWidth")


def test_best_and_worst_then_a_choice_and_a_comment(start):
    picking = start("ranking-best-worst", pd.DataFrame({"source": ["Q"], **{name: [name] for name in "abcd"}}))
    page = picking.open()
    order = acting.shown(page)
    for output, choice in ((0, "Best"), (1, "Best"), (3, "Worst")):
        acting.card(page, output).get_by_label(choice, exact=True).check()
    acting.submit(page)
    acting.finished(page)
    assert picking.rows("model, rank", "rankings", "position") == list(zip(order, [2.5, 1, 2.5, 4], strict=True))

    tone = {"name": "tone", "text": "Its tone?", "kind": "choice", "choices": ["Formal", "Casual"]}
    scale = {"name": "quality", "text": "Good?", "choices": ["No", "Yes"]}
    rating = start("da", 2, evaluators=["Bo"], questions=[scale, tone, {"name": "why", "text": "Why?", "kind": "text"}])
    page = rating.open("Bo")
    assert serious_findings(page) == []
    page.keyboard.type("2\n2\n\n")
    acting.progress(page, 1)
    page.keyboard.type("1\n1\nToo <b>stiff\nand long")
    page.reload()
    expect(page.get_by_label("Why?")).to_have_value("Too <b>stiff\nand long")
    acting.submit(page)
    acting.finished(page)
    assert rating.rows("choice", "choices") == [("Casual",), ("Formal",)]
    assert rating.rows("comment", "comments") == [("Too <b>stiff\nand long",)]


def test_spans_in_markdown_are_spans_of_the_stored_text(start):
    output = f"# 😀 Title\n\n{report(Random(1), 600)}\n\n1. An **awful** mess\n\n| a | b |\n|-|-|\n| wrong cell | c |"
    round_ = start("esa", [output], language="en")
    page = round_.open()
    for words in ("awful mess", "wrong cell", "Title"):
        acting.mark(page, words, None, "Major")
    acting.rate(page, 40)
    acting.submit(page)
    acting.finished(page)
    spans = round_.rows("span_start, span_end", "errors", "span_start")
    assert [output[first:last] for first, last in spans] == ["Title", "awful** mess", "wrong cell"]
