"""Labelled scales, choices and free text."""

import krippendorff
import pytest

from evalcore.errors import InvalidInput
from evalcore.protocols import from_preset
from evalcore.protocols.da.protocol import DaAnswer
from tests.exchange.test_round_trip import stored
from tests.support import add_dataset, finish, frame

QUESTIONS = [
    {"name": "usable", "text": "Usable?", "choices": ["No", "Partly", "Yes"]},
    {"name": "tone", "text": "Its tone?", "kind": "choice", "choices": ["Formal", "None", "=Casual"]},
    {"name": "why", "text": "Why?", "kind": "text"},
]


def rating(*questions):
    return from_preset("da", {"questions": list(questions)})


@pytest.mark.parametrize(
    ("questions", "message"),
    [
        (QUESTIONS[1:], "at least one question"),
        ([QUESTIONS[0], QUESTIONS[1] | {"choices": ["Yes", "yes "]}], "wording of its own"),
        ([QUESTIONS[0] | {"kind": "scale", "choices": []}], "at least two"),
        ([QUESTIONS[0] | {"choices": list("abcdefghijkl")}], "at most 11"),
    ],
)
def test_questions_that_cannot_be_used(questions, message):
    with pytest.raises(InvalidInput, match=message):
        rating(*questions)


def test_a_choice_is_needed_and_a_comment_only_if_required():
    answer = DaAnswer(scores={"usable": 2}, choices={"tone": "None"}, comments={"why": " \u200b"})
    assert rating(*QUESTIONS).check([], [answer])[0].model_dump().keys() == {"scores", "choices"}
    for protocol, given in (
        (rating(*QUESTIONS), DaAnswer(scores={"usable": 2})),
        (rating(*QUESTIONS[:2], QUESTIONS[2] | {"required": True}), answer),
    ):
        with pytest.raises(InvalidInput, match="Answer every"):
            protocol.check([], [given])


def test_from_plan_to_results_agreement_and_export(project):
    add_dataset(project, segments=20)
    project.create_campaign("c", ["news"], "da", 2, {"questions": QUESTIONS})
    finish(project, "c")
    tone, comments = (finding.table for finding in project.findings("c"))
    chosen = frame(project, "FROM choices")
    expected = 100 * chosen.groupby("model")["choice"].value_counts(normalize=True)
    assert tone.set_index(["model", "answer"])["percent"].to_dict() == pytest.approx(expected.to_dict())
    assert ((tone["low"] < tone["percent"]) & (tone["percent"] < tone["high"])).all()
    assert len(comments) == len(frame(project, "FROM comments")) > 0 and comments["rating"].is_monotonic_increasing

    alphas = project.agreement("c").set_index(["measure", "statistic"])["value"]
    coded = chosen.assign(code=chosen["choice"].factorize()[0]).pivot(
        index="evaluator", columns=["segment", "model"], values="code"
    )
    nominal = krippendorff.alpha(coded.to_numpy(float), level_of_measurement="nominal")
    assert alphas["tone", "Krippendorff's alpha (nominal)"] == pytest.approx(nominal)
    assert ("da", "Krippendorff's alpha (ordinal)") in alphas

    for format in ("csv", "xlsx"):
        project.import_judgments(project.export("c", format), format)
        assert stored(project, format) == stored(project, "c")
        assert project.protocol(format).settings.questions == project.protocol("c").settings.questions
    for changed in ({"choices": ["Formal", "Other"]}, {"kind": "scale"}):
        with pytest.raises(InvalidInput):
            project.update_settings("c", {"questions": [QUESTIONS[0], QUESTIONS[1] | changed, QUESTIONS[2]]})
