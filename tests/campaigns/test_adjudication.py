import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalcore.campaigns.review.adjudication.decisions import Decision, decide, final_answer
from evalcore.campaigns.review.adjudication.points import points_of
from evalcore.errors import InvalidInput
from evalcore.protocols import from_preset
from evalcore.protocols.base import Item
from tests.campaigns.reviewing import AFTER, BEFORE, DECISIONS, OUTPUT, add_texts, answer, error, review, score
from tests.support import evaluator_id, frame, rows


def test_the_result_counts_and_the_originals_stay(project):
    review(project, ("vendor", "twin"))
    watched = (project.agreement, project.evaluator_quality, project.timesheet)
    before = [table("c") for table in watched]
    case = project.adjudication_case("c", "s1", "twin")
    assert case.points["evaluators"].tolist() == [["Ana", "Bo"], ["Ana"], ["Bo"], ["Bo"]]
    assert case.points["contested"].tolist() == [False, True, True, False]
    assert project.adjudication_queue("c")["segment"].tolist() == ["s1", "s2"]

    assert project.adjudicate("c", "s1", DECISIONS, "twin", version=case.version) == {"mqm": pytest.approx(20)}
    assert project.report("c")["score"].tolist() == pytest.approx([AFTER, AFTER])
    assert score(project, originals=True) == BEFORE
    assert project.report("c", "severity")["score"].sum() == pytest.approx(100 - AFTER)
    assert project.report("c", "evaluator")["score"].tolist() == pytest.approx([86, 38])
    assert all(table("c").equals(earlier) for table, earlier in zip(watched, before, strict=True))
    assert project.adjudication_queue("c")["segment"].tolist() == ["s2"]
    assert project.judgments("c", {"severity": "Critical"}).empty
    assert len(project.judgments("c", {"severity": "Critical"}, originals=True)) == 2
    assert rows(project, "SELECT sum(penalty) FROM errors WHERE adjudicated GROUP BY judgment") == [(8,)] * 4
    decided = project.sql(
        "SELECT evaluator, action, text, given_severity, severity FROM adjudications WHERE number = 4"
    )
    assert decided.to_numpy().tolist() == [["Bo", "change", "zehn", "Critical", "Minor"]]

    project.adjudicate("c", "s1", project.adjudication_case("c", "s1", "vendor").decisions, "vendor")
    assert score(project) == AFTER
    project.remove_models("c", ["twin"])
    assert score(project) == AFTER
    project.undo_adjudication("c", "s1")
    assert score(project) == BEFORE


def test_a_later_round_follows_the_adjudications_of_what_it_carries(project):
    review(project, ("vendor", "twin"), models=["vendor"])
    project.adjudicate("c", "s1", DECISIONS)
    project.create_next_round("next", "c", ["twin"])
    assert (score(project, "next"), score(project, "next", originals=True)) == (AFTER, BEFORE)
    project.adjudicate("c", "s2", [{"number": 1, "action": "reject", "reason": "Fine"}])
    assert score(project, "next") == score(project, ["c", "next"]) == AFTER + 1
    with pytest.raises(InvalidInput, match="earlier round"):
        project.adjudicate("next", "s3", model="twin")


def test_a_decision_that_cannot_be_meant_changes_nothing(project):
    review(project)
    settled = DECISIONS[:2]
    for decisions, complaint in [
        ([], "disagree here.*2, 3"),
        ([*settled, {"number": 9, "action": "accept"}], "no number 9"),
        ([*settled, settled[0]], "twice"),
        ([*settled, {"number": 1, "action": "reject"}], "Number 1: Give a reason"),
        ([*settled, {"number": 1, "action": "change", "reason": "x"}], "Nothing is changed"),
        ([*settled, {"number": 1, "action": "change", "severity": "Huge", "reason": "x"}], "Huge"),
        ([*settled, {"number": 1, "action": "change", "type": "Omission", "reason": "x"}], "marked in the source"),
        ([*settled, DECISIONS[3] | {"text": "elf"}], "not in the output"),
    ]:
        with pytest.raises(InvalidInput, match=complaint):
            project.adjudicate("c", "s1", decisions)
    with pytest.raises(InvalidInput, match="meanwhile"):
        project.adjudicate("c", "s1", settled, version="earlier")
    assert project.adjudications("c").empty


def test_what_happens_afterwards(project):
    tasks = review(project)
    project.adjudicate("c", "s1", DECISIONS)

    def correct(segment):
        sent = {"id": f"correction-{segment}", "assignment": tasks["Ana"][segment]["assignment"]}
        return project.submit(evaluator_id(project, "c", "Ana"), [sent | {"answers": [{"errors": []}]}])[0]["status"]

    assert (correct("s1"), correct("s2")) == ("late", "saved")
    assert (score(project), score(project, originals=True)) == (84, 63)

    severities = project.protocol("c").settings.model_dump()["severities"]
    project.update_settings("c", {"severities": [one | {"weight": 2 * one["weight"]} for one in severities]})
    assert score(project) == 68
    kinds = [kind for kind in project.protocol("c").settings.model_dump()["error_types"] if "Wrong" not in kind["name"]]
    with pytest.raises(InvalidInput, match="Wrong term"):
        project.update_settings("c", {"error_types": kinds})

    project.exclude("c", "Careless", evaluator="Bo")
    project.add_evaluators("c", ["Cy"])
    answer(project, "Cy")
    assert score(project) == 68
    assert project.adjudication_queue("c")[["segment", "state"]].to_numpy().tolist() == [["s1", "answered again"]]
    project.exclude("c", "Careless too", evaluator="Ana")
    assert score(project) == 100

    project.erase_evaluator("c", "Ana")
    assert "Ana" not in project.adjudications("c").to_csv()


def test_an_evaluator_reads_their_corrections_and_no_name(project):
    review(project)
    project.adjudicate("c", "s1", DECISIONS)
    project.adjudicate("c", "s3")
    bo = evaluator_id(project, "c", "Bo")
    project.create_campaign("later", ["ui"], "da", ["Bo"])
    bo = evaluator_id(project, "later", "Bo")  # to which their link now leads
    (found,) = project.corrections(bo)
    assert (found["reviewed"], found["corrected"], project.next_tasks(bo)["reviewed"]) == (2, 1, 2)
    changes = found["outputs"][0]["changes"]
    assert [(one["action"], (one["result"] or one["given"])["text"]) for one in changes] == [
        ("reject", "acht"), ("change", "zehn"), ("add", "acht"), ("add", "fünf"),
    ]  # fmt: skip
    assert changes[0]["reason"] == "[…] is right, and […]'s spelling is wrong"
    assert not [name for name in ("ana", "vendor") if name in json.dumps(found).lower()]


def test_an_export_imports_to_the_same_scores(project):
    review(project)
    project.adjudicate("c", "s1", DECISIONS)
    project.import_judgments(project.export("c", "wmt-mqm"), "marot")
    imported = project.import_judgments(file := project.export("c", "csv"), "copy")
    assert (score(project, "marot"), score(project, "copy"), score(project, "copy", originals=True)) == (
        AFTER,
        AFTER,
        BEFORE,
    )
    assert (
        project.adjudications("copy").drop(columns="dataset").equals(project.adjudications("c").drop(columns="dataset"))
    )
    assert project.adjudication_case("copy", "s1").decisions == project.adjudication_case("c", "s1").decisions
    assert frame(project, "FROM errors WHERE campaign = 'copy'")["correction"].dropna().tolist() == ["vier"] * 2
    assert not project.import_judgments(file, "copy").added
    assert "Ana is right" not in project.export("c", pseudonyms=True).data.decode()
    project.adjudicate("copy", "s2")
    with pytest.raises(InvalidInput, match="adjudicated"):
        project.undo_import(imported.id)
    project.undo_adjudication("copy", "s2")
    project.undo_import(imported.id)
    assert rows(project, "SELECT count(DISTINCT adjudication_id) FROM adjudication_measures") == [(1,)]


def test_scores_are_accepted_rejected_or_changed_and_cover_repeats(project):
    add_texts(project)
    project.create_campaign("c", ["ui"], "da", ["Ana", "Bo"], {"repeat_share": 1})
    for name, adequacy in (("Ana", 90), ("Bo", 10)):
        answer(project, name, lambda _, adequacy=adequacy: {"scores": {"adequacy": adequacy, "fluency": 70}})
    rejected = {"number": 1, "action": "reject", "reason": "Too low"}
    with pytest.raises(InvalidInput, match="Every score"):
        project.adjudicate("c", "s1", [rejected, rejected | {"number": 2}])
    changed = {"number": 2, "action": "change", "score": 100, "reason": "Flawless"}
    assert project.adjudicate("c", "s1", [rejected, changed]) == {"adequacy": 100, "fluency": 70}
    assert score(project) == 60
    (change,) = project.corrections(evaluator_id(project, "c", "Bo"))[0]["outputs"][0]["changes"]
    assert (change["given"]["score"], change["result"]["score"], change["reason"]) == (10, 100, "Too low")


_errors = st.lists(
    st.builds(
        error, st.sampled_from(["eins", "eins zwei", "zwei", "zehn"]), severity=st.sampled_from(["Minor", "Major"])
    ),
    max_size=4,
)


@given(_errors, _errors)
def test_accepting_everything_loses_no_error_and_counts_a_shared_one_once(first, second):
    protocol, item = from_preset("mqm-core"), Item("en-de", "one", (), OUTPUT)

    def accepted(*lists):
        points = points_of(protocol, item, {id_: {"errors": errors} for id_, errors in enumerate(lists, 1)})
        decisions = [Decision(action="accept", number=number + 1) for number in range(len(points))]
        return len(final_answer(protocol, decide(protocol, item, points, decisions))["errors"])

    assert accepted(first) == accepted(first, first) == len(first)
    assert max(len(first), len(second)) <= accepted(first, second) <= len(first) + len(second)
