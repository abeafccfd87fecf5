"""What other tools export: Appraise, Marot, Pearmut, factgenie, Label Studio, WMT's rankings, COMET and MetricX."""

import csv
import io
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalcore import protocols
from evalcore.errors import InvalidInput
from evalcore.formats import offsets, readers, score_files
from evalcore.formats.bundle import Bundle
from evalcore.formats.source import Reading, Source
from tests.exchange.files import TEXTS, file, scores
from tests.formats.samples import ANSWERS, FACTGENIE, PEARMUT, RAIN, SAMPLES, SPAN, lines, task, zipped
from tests.support import rows


def read(given, protocol=None, companion=None, **reading):
    source = Source(file(given) if isinstance(given, str | list | dict) else given, Reading(**reading))
    with source.blamed():
        return readers.read_judgments(source, protocol, None, companion, lambda _: {})


def answers(bundle):
    return [(judged.model, judged.answer) for judgment in bundle.judgments for judged in judgment.judged]


def marked(bundle):
    found = (judged for judgment in bundle.judgments for judged in judgment.judged)
    return [(one.output[e["start"] : e["end"]], e.get("type")) for one in found for e in one.answer["errors"]]


def table(*cells):
    csv.writer(text := io.StringIO()).writerows(cells)
    return text.getvalue()


@given(st.text("a😀é"), st.text("a😀é", min_size=1), st.text("a😀é"))
def test_a_browser_s_offsets_give_the_marked_characters(before, span, after):
    first, length = (len(text.encode("utf-16-le")) // 2 for text in (before, span))
    expected = {"start": len(before), "end": len(before + span)}
    assert offsets.between(before + span + after, first, first + length - 1) == expected
    assert offsets.quoting(before + span + after, len(before), span) == expected


@pytest.mark.parametrize(
    "rest", ["", ",1.5,9", ",1.5,9,3,501", ",1.5,9,3,501,0", ",d,False", ",d,False,1.5,9,3,501", ",serious-error,1.5,9"]
)
def test_every_layout_of_appraise_s_ratings(rest):
    found = read(f"u,a,1,TGT,eng,deu,70{rest}\nu,b,1,TGT,eng,deu,30{rest}\n")
    assert (found.preset, len(found.segments)) == ("da-appraise", 1)
    assert answers(found) == [("a", {"scores": {"da": 70}}), ("b", {"scores": {"da": 30}})]


def test_appraise_s_dump_with_a_header_keeps_controls_apart():
    header = "taskID,systemID,username,email,groups,segmentID,score,startTime,endTime,durationInSeconds,itemType\n"
    found = read(header + "1,a+b,u,,x,4,70,1,2,1,TGT\n1,a,u,,x,4,5,3,4,1,BAD\n")
    assert [(j.judged[0].model, j.control) for j in found.judgments] == [("a", None), ("b", None), ("a", "damaged")]


def test_appraise_s_answers_tell_ratings_esa_and_mqm_apart(project):
    def export(count, score, spans):
        return table(
            *(["u", "a", n, "TGT", "eng", "deu", score, "d", False, json.dumps(spans), 1, 2] for n in range(count))
        )

    comma = {"start_i": 0, "end_i": 0, "severity": "minor", "error_type": ["Linguistic conventions", "Punctuation"]}
    assert read(export(30, 70, [])).protocol == "da"
    assert read(export(30, 70, []), "esa").protocol == "esa"
    assert read(export(2, 70, [comma])).protocol == "esa"
    project.import_judgments(file(export(2, 0, [comma, comma | {"severity": "critical"}])), "c")
    assert scores(project, "c") == pytest.approx({"a": 5.1})


def test_appraise_s_spans_count_utf_16_in_json_lines_and_with_batches():
    spans = json.dumps([{"start_i": 3, "end_i": 6, "severity": "major"}])
    record = {
        "annotator": "u", "item_id": 1, "item_type": "TGT", "task_type": "PairwiseESA", "source_language": "deu",
        "target_language": "eng", "source_text": "Es regnet.", "document_id": "d",
        "targets": [{"target_id": "a", "target_text": "😀 Rain it.", "score": 20, "mqm_annotations": spans}],
    }  # fmt: skip
    assert marked(read(lines(record))) == [("Rain", None)]
    outputs = [{"targetID": "b", "targetText": "Other"}, {"targetID": "a", "targetText": "😀 Rain it."}]
    batches = [{"task": {"batchNo": 1}, "items": [{"itemID": 1, "documentID": "d", "targets": outputs}]}]
    export = table(["u", "a", 1, "TGT", "deu", "eng", 20, "d", False, spans, 1, 2])
    assert marked(read(zipped({"s.csv": export, "batches.json": json.dumps(batches)}), sheet="s.csv")) == [
        ("Rain", None)
    ]


def marot(*errors):
    return "".join(f"a\td\t1\t1\t{rater}\tJa\t{text}\t{kind}\t{severity}\n" for rater, text, kind, severity in errors)


@pytest.mark.parametrize(
    ("kind", "severity", "weight"),
    [
        ("Fluency/Grammar", "Critical", 5),
        ("Fluency/Grammar", "Trivial", 0.1),
        ("Typography/Punctuation", "minor", 0.1),
        ("Non-translation", "Critical", 25),
        ("Other/Non translation", "Major", 25),
        ("Source issue/Typo", "Critical", 0),
        ("Accuracy/Source language fragment", "Major", 5),
    ],
)
def test_marot_s_weights_are_patterns(kind, severity, weight):
    found = read(marot(("ann", "Yes", kind, severity)))
    scheme = protocols.from_preset(found.preset, found.settings).settings
    level = scheme.severity(severity)
    assert scheme.error_type(kind).weights.get(level.name, level.weight) == weight


def test_automqm_raters_are_models_with_a_campaign_of_their_own(project):
    project.import_judgments(file(marot(("ann", "Yes", "Other", "Minor"), ("AutoMQM-2", "Yes", "Other", "Major"))), "c")
    assert (scores(project, "c"), scores(project, "c/AutoMQM")) == ({"a": 1}, {"a": 5})
    assert rows(project, "SELECT origin FROM answers ORDER BY id") == [("imported",), ("model-labelled",)]


def test_words_that_a_rater_typed_in_are_no_part_of_the_output():
    typed = [
        ("bob", "<v>Most certainly </v>yes", "Accuracy/Omission", "Major"),
        ("bob", "Most certainly <v>yes</v>", "Other", "Minor"),
    ]
    found = read(marot(*typed, ("ann", "yes", "No-error", "No-error")))
    assert marked(found) == [("", "Accuracy/Omission"), ("yes", "Other")]
    with pytest.raises(InvalidInput, match="another output"):
        read(marot(("bob", "Most <v>certainly</v> yes", "Other", "Minor"), ("ann", "yes", "No-error", "No-error")))


def test_the_wmt_mqm_export_has_no_formula_and_comes_back_whole(project):
    header = "segment,model,evaluator,source,output,error_type,severity,start,end\n"
    project.import_judgments(file(header + "1,=m,@ann,'=A1,=1+1,Other,Minor,0,2\n"), "c")
    export = project.export("c", "wmt-mqm")
    assert not any(cell.startswith(tuple("=@")) for cell in export.data.decode().split())
    found = read(export)
    (segment,) = found.segments.values()
    assert (segment.source, segment.outputs, marked(found)) == ("'=A1", {"=m": "=1+1"}, [("=1", "Other")])


def test_rankings_become_comparisons():
    pairs = [
        (*(one.model for one in j.judged), j.judged[0].answer["result"])
        for j in read(SAMPLES["wmt-ranking"][1]).judgments
    ]
    assert pairs == [
        ("a", "b", "win"), ("a", "c", "win"), ("b", "c", "tie"),
        ("d", "b", "loss"), ("d", "a", "loss"), ("b", "a", "loss"),
    ]  # fmt: skip


def test_pearmut_keeps_each_user_s_last_answer_and_sets_checks_aside():
    def entry(user, score, **changes):
        return PEARMUT | {"user_id": user, "annotation": [{"a": {"score": score}}]} | changes

    log = [
        entry("bob", 1), entry("bob", 0, annotation="__RESET__"), entry("ann", 2), PEARMUT,
        entry("ann", 3, item_i="welcome_0"), entry("ann", 4, item_i=1, item=[RAIN | {"validation": {"a": {}}}]),
        entry("ann", 0, item_i="welcome_1", item=[{"text": "Age?", "form": "number"}], annotation=[30]),
    ]  # fmt: skip
    for found in (read(lines(*log)), read({"toy": log})):
        assert [(j.purpose, j.judged[0].answer["score"]) for j in found.judgments] == [
            ("test", 90), ("test", 20), ("practice", 3), ("practice", 4),
        ]  # fmt: skip
        assert marked(found) == [("Rain", None)]


def test_pearmut_s_mqm_gives_errors_and_ratings(project):
    spans = [SPAN | {"category": "Other/Other"}, SPAN | {"start_i": 11, "end_i": 11, "category": "Accuracy/Omission"}]
    log = file(lines(PEARMUT | {"annotation": [ANSWERS | {"b": {"score": 20, "error_spans": spans}}]}))
    assert marked(read(log)) == [("Rain", "Other"), ("", "Accuracy/Omission")]
    project.import_judgments(log, "c")
    assert (scores(project, "c"), scores(project, "c/ratings")) == ({"a": 0, "b": 10}, {"a": 90, "b": 20})


def test_a_pearmut_log_without_texts_needs_its_campaign():
    log = lines({"user_id": "ann", "item_i": 0, "annotation": [{"a": {"sliders": {"Fluency": 4}}}]})
    campaign = file({"campaign_id": "toy", "info": {"protocol": "DA"}, "data": {"bob": [], "ann": [[RAIN]]}})
    assert answers(read(log, companion=campaign)) == [("a", {"scores": {"Fluency": 4}})]
    with pytest.raises(InvalidInput, match="Give its campaign's file"):
        read(log)


def test_factgenie_takes_names_and_texts_from_the_records_or_from_files_beside_them():
    assert marked(read(SAMPLES["factgenie"][1])) == [("twice", "Number")]
    bare = {name: value for name, value in FACTGENIE.items() if name not in ("output", "metadata")}
    output = {name: value for name, value in FACTGENIE.items() if name not in ("annotations", "metadata")}
    config = "model: judge\nannotation_span_categories:\n- name: Name\n- name: Count\n"
    files = zipped({"annotations.jsonl": lines(bare), "config.yaml": config, "outputs/a.jsonl": lines(output)})
    for found in (read(files), read(files, sheet="annotations.jsonl")):
        assert marked(found) == [("twice", "Count")]
        assert [(j.evaluator, j.origin) for j in found.judgments] == [("judge", "model-labelled")]
    assert answers(read(lines(bare)))[0][1]["errors"][0]["type"] == "Category 1"


def test_factgenie_s_early_records():
    record = {name: value for name, value in FACTGENIE.items() if name != "setup_id"}
    found = read(lines(record | {"setup": {"id": "old"}, "flags": {"off_topic": True}}))
    assert marked(found) == [("twice", "Number")]
    assert answers(found.other_campaigns["choices"]) == [("old", {"scores": {"off_topic: yes": 100}})]


def test_label_studio_s_spans_in_html_and_with_a_taxonomy():
    html = {"start": "/text()[1]", "globalOffsets": {"start": 7}, "text": "Hi", "hypertextlabels": ["Grammar"]}
    typed = {"start": 3, "text": "and", "taxonomy": [["Accuracy", "Addition"]]}
    found = read([task("a", "Hi and Hi", ("error", "hypertextlabels", html), ("kind", "taxonomy", typed))])
    assert [(e["start"], e["type"]) for e in answers(found)[0][1]["errors"]] == [
        (7, "Grammar"),
        (3, "Accuracy/Addition"),
    ]


def test_label_studio_s_spans_without_their_words():
    found = read([task("a", "😀 Hi you", ("error", "labels", {"start": 3, "end": 5, "labels": ["Style"]}))])
    assert marked(found) == [("Hi", "Style")]


def test_ids_that_pandas_saved_as_floats():
    assert [name for _, name in read("deueng01,a,17.0,TGT,deu,eng,85.0,1.5,2.5\n").segments] == ["17"]
    assert [name for _, name in read("segment,model,evaluator,score\n17.0,a,ann,85\n").segments] == ["17"]


def test_label_studio_s_kinds_of_answer_each_get_a_campaign(project):
    span = {"start": 0, "end": 6, "text": "Greets"}
    first = task(
        "a", "Greets you",
        ("fluency", "choices", {"choices": ["2 - Poor"]}), ("usable", "choices", {"choices": ["No"]}),
        ("error", "labels", span | {"labels": ["Grammar"]}), ("severity", "choices", span | {"choices": ["Major"]}),
        ("post_edit", "textarea", {"text": ["Hello you"]}), ("remark", "textarea", {"text": ["Odd"]}),
    )  # fmt: skip
    for result in first["annotations"][0]["result"][2:4]:
        result["id"] = "one span"
    second = task("b", "Hello", ("fluency", "choices", {"choices": ["5"]}), ("usable", "choices", {"choices": ["Yes"]}))
    result = project.import_judgments(file([first, second, task("c", "Hi", was_cancelled=True)]), "c")
    assert result.added["segment"] == 1
    assert "answers to 'remark' (1)" in result.notes[-1]
    assert (scores(project, "c"), scores(project, "c/ratings")) == ({"a": 5, "b": 0}, {"a": 2, "b": 5})
    assert scores(project, "c/choices", "usable: Yes") == {"a": 0, "b": 100}
    assert list(scores(project, "c/post-edits")) == ["a"]


def test_label_studio_s_comparisons_go_by_the_names_of_the_texts():
    result = {"from_name": "better", "to_name": "theirs,ours", "type": "pairwise", "value": {"selected": "left"}}
    export = [{"data": {"source": "Ja", "ours": "Yes", "theirs": "Aye"}, "annotations": [{"result": [result]}]}]
    assert [(model, answer["result"]) for model, answer in answers(read(export))] == [
        ("theirs", "win"),
        ("ours", "loss"),
    ]
    result["to_name"] = "t1,t2"
    with pytest.raises(InvalidInput, match="no output of that name"):
        read(export, columns={"ours": "output", "theirs": "output"})


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "log",
            "Predicting: 100%\nx/a/hyp.en\tSegment 0\tscore: 0.5\n"
            "x/b/hyp.en\tSegment 0\tscore: 0.25\tvariance: 0.01\nx/a/hyp.en\tscore: 0.5\n",
            [(0, "a", "comet", 0.5, True), (0, "b", "comet", 0.25, True)],
        ),
        (
            "out.jsonl",
            lines({"source": "Ja", "hypothesis": "Yes", "prediction": 3.5}),
            [(None, None, "MetricX", 3.5, False)],
        ),
        (
            "MetricX-src.seg.score",
            "a\t-3\n\na\tNone\n\n\n",
            [(0, "a", "MetricX-src", -3, True), (1, "a", "MetricX-src", None, True)],
        ),
        (
            "t.csv",
            "segment,model,comet,judge\n1,a,0.5,70\n\n",
            [("1", "a", "comet", 0.5, None), ("1", "a", "judge", 70, None)],
        ),
    ],
)
def test_a_score_file_says_which_way_is_better_only_where_its_format_does(name, text, expected):
    found = score_files.read(Bundle(Source(file(text, name), Reading()), "table"), None, None)
    assert [(s.segment, s.model, s.metric, s.value, s.higher_is_better) for s in found] == expected


def test_score_files_may_end_in_blank_lines_or_name_their_dataset(project):
    project.import_dataset(TEXTS, "news", "de-en")
    assert project.import_scores(file("0.5\n0.7\n\n\n"), "news", "one", "a").added == {"score": 2}
    for dataset in ("news", "newstest2021"):
        table = f"dataset,segment,model,{dataset} score\n{dataset},1,a,0.5\n{dataset},2,a,0.7\n"
        assert project.import_scores(file(table), "news").added == {"score": 2}


@pytest.mark.parametrize("answer", [{"quality": [{"rating": 4}], "score": 0.81}, {"verdict": "Good"}])
@pytest.mark.parametrize("format", ["json", "csv"])
def test_label_studio_s_flat_exports_are_named(project, answer, format):
    task = {"source": "Ja", "translation": "Yes", "model": "a", "id": 1, "annotator": 1, "annotation_id": 7}
    table = pd.DataFrame([task | answer | {"lead_time": 3.2}])
    text = table.to_json(orient="records") if format == "json" else table.to_csv(index=False)
    with pytest.raises(InvalidInput, match=r"JSON-MIN or CSV export.*format called JSON"):
        project.import_judgments(file(text, f"project-1.{format}"), "c")
