"""Long texts, and the Markdown in them."""

import re
from random import Random

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalcore.formats import table_writers
from evalcore.formats.source import Upload
from evalcore.protocols import from_preset, markdown
from evalcore.protocols.base import Item
from tests.support import evaluator_id, report, rows, sentence

TAGS = set("p blockquote ul ol li table tr th td em strong s u span small code pre hr h3 h4 h5".split())  # noqa: SIM905
PIECES = [
    *"*_`~|#>[]()\\<!\t ", "\n", "\n\n", "\r\n", "- ", "7. ", "**", "```", "    ", "---", "é", "中", "😀", "word",
    "عربي", "[x]: y", "[x](y 'z')", "![x](y)", "<i>", "|x|y|\n|-|-|\n", "|x|y|z|\n",
]  # fmt: skip


def walk(children):
    for child in children:
        yield child
        if isinstance(child, dict):
            yield from walk(child["children"])


def drawn(text):
    def draw(child):
        if isinstance(child, dict):
            return f"<{child['tag']}>{''.join(map(draw, child['children']))}</>"
        return child if isinstance(child, str) else text[slice(*child)]

    return "".join(map(draw, markdown.layout(text)["children"]))


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=16).map("".join))
def test_every_letter_is_drawn_once_and_in_order(text):
    nodes = list(walk((markdown.layout(text) or {"children": [[0, len(text)]]})["children"]))
    shown = [at for node in nodes if isinstance(node, list) for at in range(*node)]
    assert shown == sorted(set(shown))
    assert {at for at, letter in enumerate(text) if letter.isalpha()} <= set(shown)
    elements = [node for node in nodes if isinstance(node, dict)]
    assert all(node["tag"] in TAGS and node.keys() <= {"tag", "start", "children"} for node in elements)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("😀 **é** `a|b` \\* &amp;", "<p>😀 <strong>é</> <code>a|b</> * &</>"),
        ("3. one\n4. two", "<ol><li>one</><li>two</></>"),
        ("[a](http://b) ![c](d.png)", "<p><u>a</><small>http://b</> <span>c</><small>d.png</></>"),
        ("<script>x()</script>", "<p><script>x()</script></>"),
        ("|a|\n|-|\n|b<br>c|d|", "<table><tr><th>a</></><tr><td>b\nc</><td><small>d</></></></>"),
    ],
)
def test_what_is_drawn(text, expected):
    assert drawn(text) == expected


def test_a_text_that_is_too_intricate_stays_plain():
    assert markdown.layout(">" * 50_000) is markdown.layout("*a* " * 25_000) is None


@pytest.mark.parametrize(
    ("chosen", "language", "output", "is_drawn"),
    [
        ("auto", "en", "- a\n- b", True), ("auto", "en-en", "**a**", True),
        ("auto", "en", "1. FC Köln won", False), ("auto", "de-fr", "- a\n- b", False),
        ("plain", "en", "- a\n- b", False), ("markdown", "de-fr", "*a*", True),
    ],
)  # fmt: skip
def test_markdown_is_drawn_in_generated_texts(chosen, language, output, is_drawn):
    assert ("layout" in from_preset("da", {"text_format": chosen}).output(Item(language, output=output))) == is_drawn


def test_long_texts_are_imported_whole_and_few_are_held_ahead(project):
    rng = Random(0)
    texts = pd.DataFrame({name: [report(rng, 3000) for _ in range(4)] for name in ("source", "alpha", "beta", "gamma")})
    long = texts.melt("source", var_name="model", value_name="output")
    for format in ("csv", "xlsx", "jsonl"):
        project.import_dataset(Upload(f"t.{format}", table_writers.write(long, format)), format, "en")
        query = "SELECT output FROM outputs WHERE dataset = ? AND model = 'beta' ORDER BY segment"
        assert [output for (output,) in rows(project, query, format)] == texts["beta"].tolist()
    project.create_campaign("c", ["csv"], "ranking", ["Ana"])
    tasks = project.next_tasks(evaluator_id(project, "c", "Ana"))["tasks"]
    assert len(tasks) == 2 and re.match("## ", tasks[0]["content"]["outputs"][0]["text"])


@pytest.mark.parametrize("format", ["csv", "jsonl"])
@pytest.mark.parametrize(("heading", "words"), [("article", 600), ("Document", 600), ("prompt", 0), ("input", 0)])
def test_an_article_or_a_prompt_is_the_source(project, heading, words, format):
    rng = Random(0)
    inputs = [report(rng, words) or " ".join(sentence(rng) for _ in range(rng.randint(1, 4))) for _ in range(30)]
    outputs = {name: [report(rng, rng.randint(100, 400)) for _ in inputs] for name in ("gpt-4o", "llama")}
    table = pd.DataFrame({heading: inputs, **outputs})
    project.import_dataset(Upload(f"t.{format}", table_writers.write(table, format)), "d", "en")
    assert rows(project, "SELECT list(DISTINCT model ORDER BY model), max(document) FROM outputs") == [
        ([*outputs], None)
    ]
    assert {source for (source,) in rows(project, "SELECT source FROM outputs")} == {*inputs}
