"""Selecting words and marking errors, in MQM and ESA."""

import json

import pandas as pd
from playwright.sync_api import expect

from tests.browser.acting import (
    PHONE,
    button,
    card,
    finished,
    mark,
    no_errors,
    pick,
    points,
    rate,
    select,
    shown,
    submit,
    text,
    work_through,
)
from tests.support import table

SENTENCE = "The old harbour master closed the bridge."
SPANS = "side, span_start, span_end, text, error_type, severity"
# Where each character is drawn, within its text.
PLACES = """(text) => {
  const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT), range = new Range(), found = [];
  while (walker.nextNode())
    for (let at = 0; at < walker.currentNode.length; at += 1) {
      range.setStart(walker.currentNode, at);
      range.setEnd(walker.currentNode, at + 1);
      found.push(range.getBoundingClientRect().x);
    }
  return found;
}"""


def errors(page, output=0):
    return card(page, output).locator(".errors li")


def test_one_error_and_submit_takes_three_clicks(start):
    round_ = start("mqm-wmt23", table(1))
    page = round_.open()
    page.mouse.click(*points(page, "near")[0])
    button(page, "Non-translation: Major").click()  # a type with no subtypes, and the last of 27
    button(page, "The other texts have no errors: submit").click()
    finished(page)
    assert round_.rows("text, error_type, severity", "errors") == [("near", "Non-translation", "Major")]
    assert len(round_.rows("model", "judgments")) == 2


def test_offsets_and_words_hold_in_every_script(start):
    # The output, the characters pointed at, and the word that they belong to.
    cases = {
        "😀 👩‍👩‍👧‍👦 families travel": ("milie", "families"),
        "We 👩‍👩‍👧‍👦 travel": ("👧", "👩‍👩‍👧‍👦"),
        "यह किताब अच्छी है": ("त", "किताब"),
        "我们今天在图书馆学习中文": ("习", "学习"),
        "<b>one</b>  **two**\n![x](y) 𝒳 three": ("hre", "three"),
    }
    round_ = start("mqm-wmt21", list(cases))
    page = round_.open()

    def answer(page):
        pointed, word = cases[shown(page)[0]]
        mark(page, pointed, "Grammar", "Minor")
        assert "".join(text(page).locator(".marked").all_text_contents()) == word

    work_through(page, answer)
    expected = {(output.index(word), output.index(word) + len(word), word) for output, (_, word) in cases.items()}
    assert set(round_.rows("span_start, span_end, text", "errors")) == expected


def test_marking_right_to_left_text_moves_no_word(start):
    output = "BBC قالت إن الجسر 25 القديم أغلق أمس."
    round_ = start("mqm-wmt21", [output], language="de-ar")
    page = round_.open()
    plain = text(page).evaluate(
        f"(text) => {{ const copy = text.cloneNode(); copy.textContent = text.textContent; text.after(copy);"
        f" const places = ({PLACES})(copy); copy.remove(); return places; }}"
    )
    assert plain[0] > plain[-1], "it runs from right to left, although it opens with a Latin name"
    mark(page, "BBC قالت", "Grammar", "Minor")
    for key in ["Home", "ArrowLeft", "ArrowLeft", "ArrowLeft", "Shift+ArrowLeft", "Enter", "[", "[", "2"]:
        page.keyboard.press(key)
    assert max(abs(a - b) for a, b in zip(plain, text(page).evaluate(PLACES), strict=True)) < 3
    submit(page)
    finished(page)
    assert round_.rows("text", "errors", "span_start") == [("BBC قالت",), ("جسر 25",)]


def test_errors_overlap_never_stack_and_can_be_changed(start):
    round_ = start("mqm-wmt21", [SENTENCE])
    page = round_.open()
    button(page, "Submit").click()
    expect(page.get_by_text("mark an error, or choose “No errors”")).to_be_visible()
    no_errors(page)
    for severity in ("Minor", "Minor", "Major"):
        mark(page, "old harbour", "Mistranslation", severity)
    expect(errors(page)).to_have_count(1)
    mark(page, "harbour master", "Awkward", "Minor")
    expect(text(page).locator(".overlapped")).to_have_text("harbour")
    select(page, "bridge")
    button(page, "Spelling: Minor").dblclick()
    expect(errors(page)).to_have_count(3)
    button(errors(page).last, "Delete").click()
    button(errors(page).last, "Delete").click()
    page.keyboard.press("Control+z")
    errors(page).last.get_by_label("Reason").fill("=1+1 <i>stiff</i>")
    errors(page).last.locator(".error").click()
    pick(page, "Register", "Major")
    select(page, "closed")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Choose what kind of error this is")).to_be_visible()
    page.keyboard.press("Escape")
    page.reload()
    expect(errors(page)).to_have_count(2)
    submit(page)
    finished(page)
    assert round_.rows(f"{SPANS}, reason", "errors", "span_start") == [
        ("output", 4, 15, "old harbour", "Accuracy/Mistranslation", "Major", ""),
        ("output", 8, 22, "harbour master", "Fluency/Register", "Major", "=1+1 <i>stiff</i>"),
    ]


def test_by_keyboard_alone_and_narrowed_without_splitting_a_character(start):
    data = table(1, models=["alpha"]).assign(output="यह किताब अच्छी है")
    round_ = start("mqm-wmt23", data, language="de-hi")
    page = round_.open()
    expect(text(page)).to_be_focused()
    for key in ["0", "ArrowRight", "ArrowRight", "Enter", "[", "]", *"spel", "2", "Control+Enter"]:
        page.keyboard.press(key)
    finished(page)
    assert round_.rows(SPANS, "errors") == [("output", 5, 7, "ता", "Fluency/Spelling", "Major")]


def test_by_touch_on_a_phone(start):
    round_ = start("mqm-wmt23", [SENTENCE])
    page = round_.open(**PHONE)
    assert points(page, "old")[0][1] > 400, "under the instructions, the text lies where the picker will open"
    for word in ("old", "master"):
        page.touchscreen.tap(*points(page, word)[0])
    sheet, line = page.get_by_role("dialog").bounding_box(), text(page).locator(".selected").last.bounding_box()
    assert line["y"] + line["height"] <= sheet["y"]
    target = button(page, "Time format: Minor")
    assert min(target.bounding_box()["height"], target.bounding_box()["width"]) >= 44
    target.tap()
    button(page, "Submit").tap()
    finished(page)
    assert round_.rows("text, error_type", "errors") == [("old harbour master", "Locale convention/Time format")]


def test_an_omission_is_pointed_at_in_the_data_for_the_text_that_is_meant(start):
    record = {"name": "Café 😀 Rouge", "area": "river side"}
    outputs = {"alpha": "Café Rouge is a café.", "beta": "There is a café by the river."}
    data = pd.DataFrame([{"segment": 1, "source": record, "model": m, "output": o} for m, o in outputs.items()])
    round_ = start("mqm-data-to-text", data, language="en", segments=1)
    page = round_.open()
    expect(page.locator(".data dd")).to_have_text(list(record.values()))
    alpha = shown(page).index(outputs["alpha"])

    select(page, "river side", "source")
    pick(page, "Omission", "Major")
    expect(page.get_by_text("First say which text")).to_be_visible()
    button(page, f"Text {alpha + 1}").click()
    expect(page.get_by_role("dialog")).to_contain_text(outputs["alpha"])
    pick(page, "Omission", "Major")
    button(card(page, 1 - alpha), "Something is missing").click()
    mark(page, "Rouge", "Omission", "Critical", "source")
    button(card(page, 1 - alpha), "Something is missing").click()
    pick(page, "Omission", "Minor")
    submit(page)
    finished(page)
    assert round_.rows("model, side, text, severity", "errors", "model, severity") == [
        ("alpha", "source", "river side", "Major"),
        ("beta", "source", "Rouge", "Critical"),
        ("beta", "output", "", "Minor"),
    ]


def test_esa_spans_are_suggested_to_mqm_and_count_only_once_submitted(start):
    esa = start("esa", [SENTENCE], practice=0)
    page = esa.open()
    mark(page, "old", None, "Minor")
    mark(page, "bridge", None, "Major")
    button(page, "Something is missing").click()
    page.keyboard.press("2")
    button(page, "Submit").click()
    expect(page.get_by_role("slider")).to_be_focused()
    rate(page, 62)
    page.keyboard.press("Enter")
    finished(page)
    assert esa.rows("text, severity", "errors", "span_start") == [("", "Major"), ("old", "Minor"), ("bridge", "Major")]
    assert esa.rows("score", "ratings") == [(62,)]

    mqm = start("mqm-wmt21", [SENTENCE], suggestions_from=esa.name)
    page = mqm.open()
    expect(page.get_by_text("Suggested", exact=True)).to_have_count(3)
    button(page, "Submit").click()
    expect(page.get_by_text("A suggested error has no type")).to_be_visible()
    assert mqm.rows("model", "judgments") == []
    button(errors(page).first, "Delete").click()
    errors(page).first.locator(".error").click()
    pick(page, "Grammar", "Minor")
    submit(page)
    finished(page)
    assert mqm.rows("text, span_origin", "errors", "span_start") == [("", "accepted"), ("bridge", "changed")]


def test_a_table_keeps_its_merged_and_highlighted_cells(start, tmp_path):
    def cell(value, header=False, columns=1, rows=1):
        return {"value": value, "is_header": header, "column_span": columns, "row_span": rows}

    cells = [[cell("Crossings", True, columns=2)], [cell("1990", rows=2), cell("Old bridge")], [cell("Ferry")]]
    record = {"table": cells, "highlighted_cells": [[2, 0]], "table_page_title": "Harbour", "table_section_title": ""}
    record |= {"example_id": 1, "sentence_annotations": [{"final_sentence": "A ferry ran in 1990."}]}
    (tmp_path / "tables.jsonl").write_text(json.dumps(record))
    (tmp_path / "alpha.txt").write_text("Something ran in 1990.\n")
    files = {"file": tmp_path / "tables.jsonl", "models": {"alpha": tmp_path / "alpha.txt"}}
    round_ = start("mqm-data-to-text", files, language="en", segments=1)
    page = round_.open()
    expect(page.locator(".data th[colspan='2']")).to_have_text("Crossings")
    expect(page.locator(".data td[rowspan='2']")).to_have_text("1990")
    expect(page.get_by_role("cell", name="Highlighted: Ferry")).to_be_visible()
    mark(page, "Ferry", "Omission", "Major", "source")
    submit(page)
    finished(page)
    assert round_.rows("side, text", "errors") == [("source", "Ferry")]


def test_translated_error_types_are_stored_under_their_own_names(start):
    round_ = start("mqm-wmt21", [SENTENCE], wording={"Mistranslation": "Contresens", "Major": "Grave"})
    page = round_.open()
    select(page, "harbour")
    page.keyboard.type("contre")
    pick(page, "Contresens", "Grave")
    expect(card(page).locator(".error")).to_contain_text("GraveContresens")
    submit(page)
    finished(page)
    assert round_.rows("error_type, severity", "errors") == [("Accuracy/Mistranslation", "Major")]
