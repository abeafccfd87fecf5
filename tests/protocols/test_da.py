import pytest

from evalcore.errors import InvalidInput
from evalcore.protocols import from_preset
from evalcore.protocols.base import Item
from evalcore.protocols.da.protocol import DaAnswer

ITEM = Item("de-en", "Quelle", ("reference",), "output")
LIKERT = {"questions": [{"name": "fluency", "text": "Ça se lit bien ?", "choices": ["Non", "Un peu", "Oui"]}]}


def test_measures_are_named_after_the_questions_unless_there_is_one():
    assert [m.name for m in from_preset("da").measures()] == ["adequacy", "adequacy_z", "fluency", "fluency_z"]
    assert [(m.name, m.parts) for m in from_preset("da", LIKERT).measures()] == [("da", "fluency"), ("da_z", "fluency")]


def test_the_reference_is_shown_or_else_the_source():
    protocol = from_preset("da")
    assert set(protocol.show([ITEM])) == {"reference", "outputs"}
    assert set(protocol.show([Item("de-en", "Quelle", (), "output")])) == {"source", "outputs"}


def test_every_question_must_be_answered():
    with pytest.raises(InvalidInput, match="every question"):
        from_preset("da").check([ITEM], [DaAnswer(scores={"adequacy": 50})])


@pytest.mark.parametrize(("changes", "low", "high"), [({}, 0, 100), (LIKERT, 1, 3)])
def test_a_rating_lies_on_its_scale(changes, low, high):
    def score(rating):
        return [part.numerator for part in from_preset("da", changes).score(ITEM, DaAnswer(scores={"fluency": rating}))]

    assert score(low) + score(high) == [low, high]
    for outside in (low - 1, high + 1):
        with pytest.raises(InvalidInput, match=f"outside {low} to {high}"):
            score(outside)


def test_an_answered_scale_can_be_reworded_but_not_resized():
    before = from_preset("da", LIKERT)
    reworded = from_preset("da", {"questions": [{"name": "fluency", "text": "?", "choices": list("abc")}]})
    assert reworded.conflict(before, []) is None
    assert reworded.scheme() == before.scheme()
    assert "from 1 to 3" in from_preset("da").conflict(before, [])


@pytest.mark.parametrize(
    ("questions", "message"),
    [
        ([{"name": "a", "text": "?"}, {"name": "a_z", "text": "?"}], "same name"),
        ([{"name": "a", "text": "?", "choices": ["only"]}], "at least two"),
    ],
)
def test_questions_that_cannot_be_reported_are_refused(questions, message):
    with pytest.raises(InvalidInput, match=message):
        from_preset("da", {"questions": questions})
