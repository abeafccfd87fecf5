import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import TER

from evalcore.errors import InvalidInput
from evalcore.protocols import from_preset
from evalcore.protocols.base import Item, Segment
from evalcore.protocols.pe.hter import MOST_WORDS, count_edits
from evalcore.protocols.pe.protocol import PeAnswer
from tests.support import SHARED, evaluator_id, frame, needs_shared

PE = from_preset("pe")
sentences = st.lists(st.sampled_from(["a", "A", "b", "c,", "İ", "ß", "नमस्ते", " ", "\n", "\u00a0"]), max_size=14).map(
    " ".join
)


@given(sentences, sentences)
def test_edits_are_sacrebleus(output, post_edit):
    expected = TER().sentence_score(output, [post_edit])
    assert count_edits(output, post_edit) == (expected.num_edits, expected.ref_length)


@pytest.mark.parametrize(
    ("output", "post_edit", "expected"),
    [
        ("The cat sat", "the CAT  sat", (0, 3)),
        ("on the mat the cat sat", "the cat sat on the mat", (1, 6)),
        ("", "two words", (2, 2)),
        ("我喜欢北京。", "我喜欢上海。", (1, 4)),
        ("ฉันชอบแมว", "ฉันชอบหมา", (1, 3)),
    ],
)
def test_known_edits(output, post_edit, expected):
    assert count_edits(output, post_edit) == expected


@needs_shared
def test_all_published_mlqe_pe_values():
    folder = SHARED / "post-editing" / "mlqe-pe-ro-en"
    outputs, edited, published = ((folder / f"test20.{end}").read_text().splitlines() for end in ("mt", "pe", "hter"))
    parts = [next(PE.score(Item("ro-en", output=o), PeAnswer(text=e))) for o, e in zip(outputs, edited, strict=True)]
    assert len(parts) == 1000
    assert [part.detail["hter"] / 100 for part in parts] == pytest.approx(list(map(float, published)), abs=1e-6)
    assert sum(p.numerator for p in parts) / sum(p.denominator for p in parts) == pytest.approx(0.242748, abs=1e-6)


def test_overlong_text_is_left_out_of_a_plan_and_refused_as_an_edit():
    long = "word " * (MOST_WORDS + 1)
    assert "longer than" in PE.unfit(Segment(1, 1, "s", "de-en", None, "kurz", (), None, {"m": long}))
    assert count_edits(long, long) == (0, MOST_WORDS + 1)
    with pytest.raises(InvalidInput, match="up to 1,000 words"):
        count_edits("word", long)


def test_a_blank_translation_is_refused():
    with pytest.raises(InvalidInput, match="Write the translation"):
        PE.check([Item("de-en", "Quelle")], [PeAnswer(text=" \n")])


def test_unrecorded_effort_is_no_effort_of_zero():
    parts = PE.score(Item("de-en", "zwei Wörter", (), "a"), PeAnswer(text="a", keystrokes=0))
    assert [part[:3] for part in parts] == [("hter", 0, 1), ("keystrokes", 0, 2)]


def test_a_round_from_plan_to_report(project):
    outputs = ["one two three four", "a b c d e f"]
    table = pd.DataFrame(
        {"segment": ["1", "2"], "source": ["eins zwei", "drei vier fünf"], "model": "m", "output": outputs}
    )
    project.import_frame(table, "d", "de-en")
    project.create_campaign("c", ["d"], "pe-gourmet", ["A", "B"])
    edits = {outputs[0]: "one two three five", outputs[1]: "x y", "": "by hand"}
    for name in "AB":
        id_ = evaluator_id(project, "c", name)
        for task in project.next_tasks(id_)["tasks"]:
            output = task["content"]["outputs"][0]["text"]
            answer = {"text": edits[output], "keystrokes": 5 if output else 20, "seconds": 15 if output else 25}
            project.submit(
                id_, [{"id": f"example-{task['assignment']}", "assignment": task["assignment"], "answers": [answer]}]
            )

    view = frame(project, "SELECT hter, post_edit FROM edits ORDER BY model, segment")
    assert view["hter"].fillna(-1).tolist() == [25, 100, -1, -1]
    assert view["post_edit"].tolist()[2:] == ["by hand"] * 2

    def scores(measure):
        return project.report("c", by=["model"], measure=measure).set_index("model")["score"].dropna().to_dict()

    assert scores("hter") == pytest.approx({"m": 100 * (1 + 6) / (4 + 2)})
    assert scores("seconds_per_word") == pytest.approx({"m": 6, PE.baseline: 10})
    assert scores("keystrokes_per_word") == pytest.approx({"m": 2, PE.baseline: 8})
    (saved,) = PE.findings(frame(project, "SELECT * FROM measure_facts"))
    assert saved.table.loc[
        0, ["percent_saved", "seconds_per_word_editing", "seconds_per_word_from_scratch"]
    ].tolist() == [40, 6, 10]
    assert saved.table["low"].isna().all()


def timed(model, segment, seconds, evaluator="A"):
    shared = {"dataset_id": 1, "document": None, "measure": "seconds", "denominator": 10}
    return shared | {"model": model, "segment_id": segment, "numerator": seconds, "evaluator": evaluator}


def test_time_saved_compares_only_segments_done_both_ways():
    both = [row for n in range(40) for row in (timed("m", n, 20 + n % 2 * 10), timed(None, n, 100))]
    (found,) = PE.findings(pd.DataFrame([*both, timed("m", 98, 9999), timed(None, 99, 1)]))
    row = found.table.iloc[0]
    assert (row["percent_saved"], row["segments"]) == (75, 40)
    assert 73 < row["low"] < 75 < row["high"] < 77
    assert "people's speed" not in found.explanation


def test_time_saved_says_when_different_people_did_the_two():
    (found,) = PE.findings(pd.DataFrame([timed("m", 1, 5, "quick"), timed(None, 1, 10, "slow")]))
    assert "people's speed" in found.explanation
    assert PE.findings(pd.DataFrame([timed("m", 1, 5)])) == []


def test_a_zero_width_character_between_spaces_is_no_word_to_edit():
    assert count_edits("one \u200b two", "one two") == (0, 2)
