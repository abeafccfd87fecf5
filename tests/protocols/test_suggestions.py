import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalcore.errors import InvalidInput
from evalcore.protocols import from_preset
from evalcore.protocols.base import Item
from evalcore.protocols.esa.protocol import EsaAnswer
from tests.support import add_dataset, evaluator_id, finish, frame, rows


def span(start, end, severity="Minor", side="output", **more):
    return {"side": side, "start": start, "end": end, "severity": severity, **more}


def origins(suggested, sent):
    item = Item("de-en", "Quelle", (), "one two three four", setup={"suggested": {"errors": suggested}})
    (answer,) = from_preset("esa").check([item], [EsaAnswer(errors=sent, score=50)])
    return [error.origin for error in answer.errors]


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        ([span(4, 7, reason="agreed")], ["accepted"]),
        ([span(4, 7, "Major")], ["changed"]),
        ([span(4, 13)], ["changed"]),
        ([span(7, 13)], ["own"]),
        ([span(4, 6, side="source")], ["own"]),
        ([span(0, 7), span(4, 7)], ["own", "accepted"]),
        ([span(0, 0), span(0, 0, "Major"), span(0, 0, "Major")], ["own", "accepted", "own"]),
        ([span(0, 0)], ["changed"]),
        ([span(0, 3, origin="accepted"), span(4, 7, origin="own")], ["own", "accepted"]),
    ],
)
def test_the_server_decides_where_each_span_came_from(sent, expected):
    assert origins([span(4, 7), span(0, 0, "Major")], sent) == expected


spans = st.lists(st.builds(lambda a, n: span(a, a + n), st.integers(0, 12), st.integers(0, 6)), max_size=6)


@given(spans, spans)
def test_one_suggestion_accounts_for_one_span_at_most(suggested, sent):
    assert sum(origin != "own" for origin in origins(suggested, sent)) <= len(suggested)
    assert set(origins(suggested, suggested)) <= {"accepted"}


def test_mqm_errors_become_esa_spans_without_a_rating_or_reasons():
    errors = [
        span(0, 3, "Critical", type="Style/Awkward", reason="as GPT does"),
        span(4, 7, "Neutral", type="Other"),
        span(2, 5, "Major", "source", type="Accuracy/Omission"),
        span(2, 5, "Major", "source", type="Source error"),
        span(0, 0, type="Fluency/Grammar"),
    ]
    expected = [span(0, 3, "Major"), span(4, 7), span(0, 0, "Major")]
    assert from_preset("esa").suggest({"errors": errors}) == {"errors": expected}


def test_a_type_is_mapped_by_name_or_left_for_the_evaluator():
    errors = [
        span(0, 3, type="Style/Awkward"),
        span(4, 7, type="Unheard of"),
        span(4, 7),
        span(0, 0),
        span(0, 0, type="Other"),
    ]
    suggested = from_preset("mqm-wmt23").suggest({"errors": errors})
    assert [error["type"] for error in suggested["errors"]] == [
        "Style/Unnatural or awkward",
        "",
        "",
        "Accuracy/Omission",
    ]


def test_only_spans_can_be_suggested():
    with pytest.raises(InvalidInput, match="in which errors were marked"):
        from_preset("esa").suggest({"scores": {"da": 5}})
    with pytest.raises(InvalidInput, match="cannot start from suggestions"):
        from_preset("da").suggest({"errors": []})


@pytest.mark.parametrize(("preset", "rest"), [("esa", {"score": 70}), ("mqm-wmt23", {})])
def test_suggestions_count_only_once_a_person_submits_them(project, preset, rest):
    add_dataset(project, segments=4)
    project.create_campaign("labelled", ["news"], "mqm-wmt21", ["labeller"])
    finish(project, "labelled", {"alpha": 0, "beta": 0})
    project.create_campaign("c", ["news"], preset, ["Ada"], {"suggestions_from": "labelled"})
    assert rows(project, "SELECT count(*) FROM parts WHERE campaign = 'c'") == [(0,)]

    ada = evaluator_id(project, "c", "Ada")
    tasks = project.next_tasks(ada)["tasks"]
    assert not any(name in json.dumps(tasks) for name in ("labeller", "alpha", "beta"))
    task = next(task for task in tasks if all(offered["errors"] for offered in task["suggested"]))
    sent = {"id": "first-try", "assignment": task["assignment"], "answers": [s | rest for s in task["suggested"]]}
    assert project.submit(ada, [sent])[0]["status"] == "saved"
    (earlier,) = project.earlier_tasks(ada, task["position"] + 1)
    assert project.submit(ada, [sent | {"id": "correction", "answers": earlier["answers"]}])[0]["status"] == "saved"

    errors = frame(project, "SELECT span_origin FROM errors WHERE campaign = 'c'")
    assert errors["span_origin"].tolist() == ["accepted"] * sum(len(s["errors"]) for s in task["suggested"])
    query = "SELECT DISTINCT detail ->> 'suggested_by' FROM parts WHERE campaign = 'c' AND kind = 'error'"
    assert rows(project, query) == [("labeller",)]


def test_a_repeat_starts_from_the_same_suggestion_as_its_original(project):
    add_dataset(project, segments=2, models=["alpha"])
    project.create_campaign("first", ["news"], "esa", 1)
    finish(project, "first")
    project.create_campaign("c", ["news"], "esa", ["Ana"], {"suggestions_from": "first", "repeat_share": 1})
    tasks = project.next_tasks(evaluator_id(project, "c", "Ana"))["tasks"]
    assert (len(tasks), len({json.dumps([task["content"], task["suggested"]]) for task in tasks})) == (4, 2)
