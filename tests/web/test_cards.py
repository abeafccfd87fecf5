from xml.etree import ElementTree

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from evalcore.web.marks import highlight
from evalcore.web.results import cards
from tests.reports.judged import ERROR_COLUMNS, bring


@given(
    st.text("a<&>م😀 ", min_size=1, max_size=12), st.lists(st.tuples(st.integers(0, 12), st.integers(1, 5)), max_size=4)
)
def test_overlapping_marks_keep_the_text_and_cover_just_their_spans(words, places):
    spans = [(start, start + length, "1") for start, length in places]
    root = ElementTree.fromstring(f"<p>{highlight(words, spans)}</p>")
    assert "".join(root.itertext()) == words
    covered = (char for index, char in enumerate(words) if any(start <= index < end for start, end, _ in spans))
    assert "".join(mark.text for mark in root) == "".join(covered)


def card(project):
    html = cards.card(project.judgments("c", colleagues=True).to_dict("records"), project.protocol("c"))
    return ElementTree.fromstring(html)


def test_evaluators_stand_side_by_side_and_their_words_stay_text(project):
    output, name = "NASA <b> أطلقت صاروخا", "<i>&"
    rows = [(name, name, name, output, name, "Major", 9, 14), (name, name, "bob", output, "No-error", "No-error", 0, 0)]
    bring(project, pd.DataFrame(rows, columns=ERROR_COLUMNS).assign(reason=[name, ""]), language="en-ar")
    first, second = card(project).iter("section")
    assert [mark.text for mark in first.iter("mark")] == ["أطلقت"]
    assert ("".join(second.find("p").itertext()), second.find("p").get("dir")) == (output, "rtl")
    assert "".join(first.find("ol").itertext()) == "<i>&, Major. <i>&"


def test_a_post_edit_shows_what_changed(project):
    row = {"segment": "1", "model": "m", "evaluator": "ann", "output": "a red <cat>", "post_edit": "a black <cat>"}
    bring(project, pd.DataFrame([row]))
    assert [card(project).find(f".//{tag}").text for tag in ("del", "ins")] == ["red ", "black "]
