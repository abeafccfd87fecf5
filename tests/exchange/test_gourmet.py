import csv
import io
import zipfile

import pytest

from evalcore.errors import InvalidInput
from tests.exchange.files import file
from tests.support import evaluator_id, rows

PAIRS = [
    {"original": f"O{kind}", "humanTranslation": f"H{kind}", "machineTranslation": f"M{kind}", "sentencePairType": kind}
    for kind in "CaB"
]
PROBLEM = {
    "id": "s1", "translationSystem": "sys", "source": "Quelle", "translation": "A red fox ran", "hint": "Red fox runs",
    "problem": "A { } fox { }", "correctAnswers": ["red", "ran"], "gapDensity": "20",
}  # fmt: skip


def work(project, answer):
    id_ = evaluator_id(project, "set", "ann")
    tasks = project.next_tasks(id_)["tasks"]
    for number, task in enumerate(tasks):
        given = {"answers": [answer]} if task["content"] else {"note": "Fine, thanks"}
        (reply,) = project.submit(
            id_, [{"id": f"submission{number}", "assignment": task["assignment"], "seconds": 3.001} | given]
        )
        assert reply["status"] == "saved"
    return tasks


def unzipped(download):
    archive = zipfile.ZipFile(io.BytesIO(download.data))
    return {
        name: list(map(",".join, csv.reader(archive.read(name).decode().splitlines()))) for name in archive.namelist()
    }


@pytest.mark.parametrize(
    ("spelling", "language"),
    [
        (
            {
                "possibleEvaluatorIds": ["ann", "bob", "tester"],
                "sourceLanguage": "ENGLISH",
                "targetLanguage": "BULGARIAN",
            },
            None,
        ),
        ({"evaluatorIds": ["ann", "bob"]}, "en-bg"),
    ],
)
def test_a_rating_set_runs_and_exports_as_in_the_tool(project, spelling, language):
    project.import_dataset(given := file(spelling | {"sentences": PAIRS}), "set", language)
    assert project.import_dataset(given, "set", language).id is None
    assert list(project.links("set")["evaluator"]) == ["ann", "bob"]
    tasks = work(project, {"scores": {"adequacy": 70, "fluency": 40}})
    assert [(task["kind"], task["practice"]) for task in tasks] == [
        ("judge", True), ("judge", False), ("judge", False), ("feedback", False),
    ]  # fmt: skip
    download = project.export("set", "gourmet-da")
    assert download.name == "BG.zip"
    assert unzipped(download) == {
        "BG-sentence-pair-scores.csv": [
            "sentence pair id,sentence pair type,evaluator id,q1 score,q2 score,target language,human translation,"
            "machine translation,original",
            "BG_SE_1,A,ann,70,40,BG,Ha,Ma,Oa",
            "BG_SE_2,C,ann,70,40,BG,HC,MC,OC",
            "BG_SE_3,B,ann,70,40,BG,HB,MB,OB",
        ],
        "BG-feedback.csv": ["evaluator id,feedback,target language", "ann,Fine, thanks,BG"],
    }
    assert project.report("set")["score"].tolist()[0] == 70
    assert "ann" not in str(unzipped(project.export("set", "gourmet-da", pseudonyms=True)))


def test_a_gap_filling_set_runs_and_exports_as_in_the_tool(project):
    given = {"sourceLanguage": "de", "targetLanguage": "en", "possibleEvaluatorIds": ["ann"], "segments": [PROBLEM]}
    project.import_judgments(file(given), "set")
    (task,) = work(project, {"gaps": ["RED", "fled"]})
    assert (task["content"]["sentence"]["pieces"], task["content"]["hint"]["text"]) == (
        ["A ", " fox ", ""],
        "Red fox runs",
    )
    project.update_settings("set", {"reviewed": {"ran": {"fled": True}}})
    texts = "3001,1501,A { } fox { },Red fox runs,A red fox ran,Quelle"
    assert unzipped(project.export("set", "gourmet-gf")) == {
        "de-gap-fill-answers.csv": [
            "Gap Id,Evaluator Id,Sentence Id,Source Language,Number of Gaps,Hint Type,Missing Word,Answer Given,"
            "Auto Answer Match,Manual Answer Match,Sentence Submission Time (ms),Mean Time per Gap (ms),"
            "Sentence as seen by evaluator,Hint sentence as seen by evaluator,Sentence without gaps,Source",
            f"s1_1,ann,s1,de,2,sys,red,RED,YES,YES,{texts}",
            f"s1_2,ann,s1,de,2,sys,ran,fled,NO,YES,{texts}",
        ]
    }


def test_a_set_that_nobody_began_can_be_undone(project):
    project.undo_import(project.import_dataset(file({"sentences": PAIRS}), "set").id)
    assert rows(project, "SELECT (SELECT count(*) FROM items), count(*) FROM campaigns") == [(0, 0)]


def test_gaps_and_answers_must_agree(project):
    with pytest.raises(InvalidInput, match="row 1: The problem has 2 gaps and 1 correctAnswers"):
        project.import_dataset(file({"segments": [PROBLEM | {"correctAnswers": ["red"]}]}), "set")


def test_an_added_evaluator_gets_the_whole_set_in_its_order(project):
    project.import_dataset(file({"evaluatorIds": ["ann", "bob"], "sentences": PAIRS}), "set", "en-bg")
    project.add_evaluators("set", ["cy"])
    screens = {
        name: [
            (task["kind"], task["content"]) for task in project.next_tasks(evaluator_id(project, "set", name))["tasks"]
        ]
        for name in ("ann", "bob", "cy")
    }
    assert len(screens["cy"]) == 4
    assert screens["cy"] == screens["ann"] == screens["bob"]
