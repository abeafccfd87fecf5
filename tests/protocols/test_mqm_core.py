import pytest

from evalcore.errors import InvalidInput
from evalcore.protocols import from_preset
from evalcore.protocols.base import Item
from evalcore.protocols.mqm.protocol import Error, MqmAnswer

ITEM = Item("en-de", " ".join(["word"] * 200), (), " ".join(["Wort"] * 250))
ERRORS = [("Wrong term", "Neutral"), ("Grammar", "Minor"), ("Mistranslation", "Major"), ("Offensive", "Critical")]
ANSWER = MqmAnswer(errors=[Error(type=kind, severity=severity, start=0, end=14) for kind, severity in ERRORS])


def scores(**changes):
    protocol = from_preset("mqm-core", changes)
    return [measure.of(protocol.score(ITEM, ANSWER)) for measure in protocol.measures()[:2]]


def test_the_standard_score_ignores_the_length_of_a_span():
    assert scores() == pytest.approx([100 * (1 - 31 / 200), 155])
    assert scores(scoring="output_words") == pytest.approx([100 * (1 - 31 / 250), 124])


def test_a_type_s_weight_multiplies_the_severity_s():
    kinds = from_preset("mqm-core").settings.model_dump()["error_types"]
    doubled = [kind | {"weight": 2} if kind["name"] == "Accuracy/Mistranslation" else kind for kind in kinds]
    assert scores(error_types=doubled)[0] == pytest.approx(100 * (1 - 36 / 200))
    assert from_preset("mqm-core", {"error_types": doubled}).scheme() != from_preset("mqm-core").scheme()


def test_there_are_seven_dimensions():
    assert len([measure for measure in from_preset("mqm-core").measures() if measure.error_group]) == 7


@pytest.mark.parametrize(
    ("preset", "changes"),
    [("mqm-core", {"pass_mark": 0.99}), ("mqm-core", {"pass_mark": 101}), ("mqm-wmt21", {"critical_fails": True})],
)
def test_a_rule_that_could_not_be_meant_is_refused(preset, changes):
    with pytest.raises(InvalidInput, match=r"pass mark|Critical"):
        from_preset(preset, changes)


def test_an_error_without_a_correction_is_stored_as_it_always_was():
    assert "correction" not in ANSWER.model_dump_json()
