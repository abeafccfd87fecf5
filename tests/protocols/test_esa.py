import pytest

from evalcore.errors import InvalidInput
from evalcore.protocols import from_preset
from evalcore.protocols.base import Item
from evalcore.protocols.esa.protocol import EsaAnswer

ESA = from_preset("esa")
ITEM = Item("en-de", "The dog sleeps.", (), "Die Katze schläft.")


def test_the_rating_and_the_penalty_are_separate():
    errors = [
        {"start": 4, "end": 9, "severity": "major"},
        {"severity": "Minor"},
        {"start": 0, "end": 3, "severity": "undecided"},
    ]
    rating, *penalties = ESA.score(ITEM, EsaAnswer(errors=errors, score=61))
    assert rating[:4] == ("esa", 61, 1, "rating")
    assert [(part.numerator, part.denominator, part.error_type, part.severity) for part in penalties] == [
        (0, 1, None, None),
        (5, 0, "Marked words", "Major"),
        (1, 0, "Missing content", "Minor"),
        (0, 0, "Marked words", "Undecided"),
    ]
    assert penalties[1].detail["text"] == "Katze"


def test_evaluators_are_offered_minor_and_major():
    assert [severity["name"] for severity in ESA.form()["severities"]] == ["Minor", "Major"]
    assert [measure.name for measure in ESA.measures()] == ["esa", "esa_z", "esa_penalty"]


@pytest.mark.parametrize(
    ("errors", "score", "message"),
    [
        ([], 101, "outside 0 to 100"),
        ([{"severity": "Grave"}], 5, "no weight"),
        ([{"end": 99, "severity": "Minor"}], 5, "outside the text"),
    ],
)
def test_an_answer_that_does_not_fit_is_refused(errors, score, message):
    with pytest.raises(InvalidInput, match=message):
        list(ESA.score(ITEM, *ESA.check([ITEM], [EsaAnswer(errors=errors, score=score)])))
