from random import Random

import pandas as pd
import pytest

from evalcore.errors import InvalidInput
from evalcore.protocols import from_preset
from evalcore.protocols.base import Item
from evalcore.protocols.mqm.protocol import Error, MqmAnswer
from tests.support import evaluator_id

ITEM = Item("de-en", "Der Hund schläft.", (), "The cat sleeps, 👩‍🔬 naïvely.")


def error(kind, severity="Minor", start=0, end=3, **more):
    return Error(type=kind, severity=severity, start=start, end=end, **more)


def penalty(preset, *errors, item=ITEM, **changes):
    return sum(part.numerator for part in from_preset(preset, changes).score(item, MqmAnswer(errors=errors)))


def check(*errors, preset="mqm-wmt21"):
    return from_preset(preset).check([ITEM], [MqmAnswer(errors=errors)])[0].errors


def test_the_worked_example(project):
    outputs = {"1": " ".join(["word"] * 20), "2": " ".join(["word"] * 30)}
    project.import_frame(
        pd.DataFrame({"segment": list(outputs), "source": "data", "model": "m", "output": list(outputs.values())}),
        "d",
        "en",
    )
    project.create_campaign("c", ["d"], "mqm-data-to-text", ["A", "B"], {"segments": 2})
    marked = {
        ("A", 20): [error("Intrinsic", "Major", 0, 9), error("Omission", "Critical", 0, 24)],
        ("B", 20): [error("Intrinsic", "Minor", 0, 9)],
        ("A", 30): [],
        ("B", 30): [error("Duplication", "Minor", 5, 19)],
    }
    for name in "AB":
        id_ = evaluator_id(project, "c", name)
        for task in project.next_tasks(id_)["tasks"]:
            errors = marked[name, len(task["content"]["outputs"][0]["tokens"])]
            sent = {"id": f"example-{task['assignment']}", "assignment": task["assignment"]}
            project.submit(id_, [sent | {"answers": [MqmAnswer(errors=errors).model_dump()]}])

    scores = [project.report("c", by=["model"], measure=m)["score"].item() for m in ("mqm", "accuracy", "fluency")]
    assert scores == pytest.approx([82, 85, 97])
    by_type = project.report("c", by=["error_type"]).set_index("error_type")["score"]
    expected = {"Accuracy/Inaccuracy Intrinsic": 8, "Accuracy/Omission": 7, "Fluency/Duplication": 3}
    assert by_type[by_type > 0].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("kind", "severity", "wmt21", "wmt23"),
    [
        ("Accuracy/Mistranslation", "Major", 5, 5),
        ("Accuracy/Mistranslation", "minor", 1, 1),
        ("Accuracy/Mistranslation", "Neutral", 0, 0),
        ("Fluency/Punctuation", "Minor", 0.1, 0.1),
        ("Fluency/Punctuation", "Major", 5, 5),
        ("Non-translation!", "Major", 25, 25),
        ("Source error", "Major", 5, 0),
        ("Accuracy/Creative Reinterpretation", "Minor", 1, 0),
        ("A type from another tool", "Major", 5, 5),
    ],
)
def test_wmt_weights(kind, severity, wmt21, wmt23):
    assert [penalty(preset, error(kind, severity)) for preset in ("mqm-wmt21", "mqm-wmt23")] == [wmt21, wmt23]


@pytest.mark.parametrize(("start", "end", "words"), [(0, 7, 2), (1, 5, 2), (14, 15, 1), (8, 28, 2)])
def test_length_is_the_words_touched_and_never_zero(start, end, words):
    assert penalty("mqm-data-to-text", error("Word Form", "Major", start, end)) == 3 * words


def test_an_empty_output_adds_its_errors_and_no_words():
    parts = list(
        from_preset("mqm-data-to-text").score(
            Item("en", "data", (), ""), MqmAnswer(errors=[error("Omission", "Critical", 0, 0)])
        )
    )
    assert (sum(part.numerator for part in parts), sum(part.denominator for part in parts)) == (7, 0)


def test_an_unknown_severity_is_never_a_silent_zero():
    with pytest.raises(InvalidInput, match="'Critical' has no weight"):
        penalty("mqm-wmt21", error("Other", "Critical"))


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (error("Invented"), "not an error type"),
        (error(""), "Choose a type"),
        (error("Other", end=99), "outside the text"),
        (error("Other", start=16, end=17), "splits a character"),
        (error("Other", start=3, end=1), "outside the text"),
        (error("Fluency/Grammar", end=0), "Select the words"),
        (error("Fluency/Grammar", side="source"), "marked in the output"),
        (error("Accuracy/Omission"), "marked in the source"),
    ],
)
def test_an_error_that_does_not_fit_is_refused(wrong, message):
    with pytest.raises(InvalidInput, match=message):
        check(wrong)


def test_the_same_words_marked_twice_are_one_error_but_two_things_can_be_missing():
    assert len(check(error("Fluency/Grammar"), error("grammar", "MINOR"))) == 1
    assert len(check(error("Omission", end=0), error("Omission", end=0))) == 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"severities": [{"name": "a", "weight": 1}, {"name": "A", "weight": 2}]}, "same name"),
        ({"severities": [{"name": "Minor", "weight": -1}]}, "must be at least 0"),
        ({"severities": [{"name": "Minor", "weight": 1, "offered": False}]}, "must be offered"),
        ({"error_types": [{"name": "x"}, {"name": "X"}]}, "same name"),
        ({"error_types": [{"name": "x", "weights": {"Grave": 1}}]}, "unknown severity: Grave"),
    ],
)
def test_a_scheme_that_cannot_score_is_refused(changes, message):
    with pytest.raises(InvalidInput, match=message):
        from_preset("mqm-wmt21", changes)


def test_groups_with_like_names_get_measures_of_their_own():
    kinds = [{"name": name} for name in ("MQM/a", "Word order/b", "word_order/c")]
    names = [measure.name for measure in from_preset("mqm-wmt21", {"error_types": kinds}).measures()]
    assert len(set(names)) == 4


def test_the_method_states_every_weight():
    method = from_preset("mqm-wmt21").method()
    assert "Minor 1, Major 5, Neutral 0, except: Minor Fluency/Punctuation 0.1; Minor Non-translation 25;" in method
    assert "Critical 7. Each weight was multiplied" in from_preset("mqm-data-to-text").method()


def test_only_weights_decide_whether_campaigns_pool():
    first = from_preset("mqm-wmt21")
    assert first.scheme() == from_preset("mqm-wmt21", {"title": "Autre"}).scheme() != from_preset("mqm-wmt23").scheme()


def test_a_type_in_use_is_renamed_only_with_its_old_name_kept():
    before, marked = from_preset("mqm-wmt21"), ["Fluency/Punctuation", "Imported type"]
    assert "Fluency/Punctuation" in from_preset("mqm-wmt21", {"error_types": [{"name": "Commas"}]}).conflict(
        before, marked
    )
    renamed = from_preset("mqm-wmt21", {"error_types": [{"name": "Commas", "aliases": ["Fluency/Punctuation"]}]})
    assert renamed.conflict(before, marked) is None
    forgetful = from_preset("mqm-wmt21", {"error_types": [{"name": "Commas"}]})
    assert "Fluency/Punctuation" in forgetful.conflict(renamed, ["Commas"])


@pytest.mark.parametrize("output", ["", " \u200b"])
@pytest.mark.parametrize(
    ("preset", "changes", "points"),
    [("mqm-wmt21", {}, 25), ("mqm-wmt23", {}, 25), ("mqm-data-to-text", {}, 7),
     ("mqm-wmt21", {"error_types": [{"name": "Wrong"}]}, 5)],
)  # fmt: skip
def test_an_empty_output_can_and_must_have_an_error_in_any_scheme(output, preset, changes, points):
    protocol, item = from_preset(preset, changes), Item("de-en", "Der Hund schläft.", (), output)
    with pytest.raises(InvalidInput, match="An empty text is an error"):
        protocol.check([item], [MqmAnswer(errors=[])])
    (answer,) = protocol.check([item], protocol.simulate([item], [1], Random(0)))
    assert sum(part.numerator for part in protocol.score(item, answer)) == points


def test_a_non_translation_needs_words_wherever_there_are_some():
    with pytest.raises(InvalidInput, match="Select the words"):
        check(error("Non-translation", "Major", 0, 0))
