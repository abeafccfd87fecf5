"""Later files find their segments by id, by id within a document, or by text."""

import unicodedata
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalcore.errors import InvalidInput
from evalcore.formats import matching
from evalcore.formats.source import Reading
from tests.exchange.files import TEXTS, file, scores
from tests.exchange.test_datasets import everything
from tests.formats.test_tables import bundle
from tests.support import rows

SHEET = file("source,reference,a\nEins,One,1a\nJa,Yes,2a\nZwei,Two,3a\nJa,Aye,4a\n")


def outputs(project, model):
    return dict(rows(project, "SELECT segment, output FROM outputs WHERE model = ?", model))


@settings(max_examples=50)
@given(st.lists(st.sampled_from(["Ja", "Nein", "Grüße", "Zwei"]), min_size=1, max_size=8), st.randoms())
def test_any_order_finds_every_segment_once(sources, rng: Random):
    lines = [f"{source},r{n}\n" for n, source in enumerate(sources)]
    stored = {s.name: s for s in bundle("source,reference\n" + "".join(lines)).segments.values()}
    later = bundle(unicodedata.normalize("NFD", "source,reference\n" + "".join(rng.sample(lines, len(lines)))))
    pairs = matching.match(later, list(later.segments.values()), stored)
    assert [known.references for known in pairs.values()] == [new.references for new in later.segments.values()]


def test_a_new_model_in_another_order_then_a_second_batch(project):
    project.import_dataset(SHEET, "d", "de-en")
    project.import_dataset(file("source,reference,b\nJa,Aye,4b\nZwei,Two,3b\nEins,One,1b\nJa,Yes,2b\n"), "d")
    assert outputs(project, "b") == {n: f"{n}b" for n in "1234"}
    batch = file("source,a\nDrei,5a\nJa,6a\nVier,7a\n")
    project.import_dataset(batch, "d")
    assert outputs(project, "a") == {n: f"{n}a" for n in "1234567"}
    assert project.import_dataset(batch, "d").id is None
    project.import_dataset(None, "d", source=file("Acht\n\n"), models={"a": file("8a")})
    assert outputs(project, "a") == {n: f"{n}a" for n in "12345678"}


@pytest.mark.parametrize(
    ("later", "message"),
    [
        ("source,b\nEins,x\nJa,x\nZwo,x\nJa,x\n", "another source: 'Zwei', not 'Zwo'"),
        ("source,b\nJa,x\nzwei!,x\nEins,x\n", "another source"),
        ("source,a\nEins,x\nZwei,y\n", "another output of 'a'"),
        ("id,source,a\n1,Drei,x\n2,Vier,y\n", "same ids for other texts"),
        ("id,reference\n1,Yes\n2,Two\n3,Aye\n", "those of other segments|Segment '1'"),
        ("source,reference\nEins,One\nZwei,Too\nJa,Yes\n", "no second reference"),
    ],
)
def test_a_slip_is_not_taken_for_something_new(project, later, message):
    project.import_dataset(SHEET, "d", "de-en")
    with pytest.raises(InvalidInput, match=message):
        project.import_dataset(file(later), "d")


def test_a_second_reference_and_its_undoing(project):
    project.import_dataset(SHEET, "d", "de-en")
    before, second = everything(project), file("A\nYes\nB\nC\n")
    added = project.import_dataset(None, "d", references=[second])
    assert added.added == {"reference": 4}
    assert rows(project, "SELECT refs FROM segments ORDER BY id LIMIT 2") == [(["One", "A"],), (["Yes", "Yes"],)]
    assert project.import_dataset(None, "d", references=[second]).id is None
    project.undo_import(added.id)
    assert everything(project) == before


def test_texts_overrule_ids_that_count_from_elsewhere(project):
    project.import_dataset(SHEET, "d", "de-en")
    table = "id,source,model,rater,category,severity,span\n0,Eins,a,x,Other,Major,1a\n2,Zwei,a,x,Other,Minor,a\n"
    result = project.import_judgments(file(table), "c", dataset="d")
    assert rows(project, "SELECT segment, text FROM errors ORDER BY 1") == [("1", "1a"), ("3", "a")]
    assert "its segment '0' is the dataset's '1'" in result.notes[0]


def test_ids_within_documents(project):
    header = "document,segment,model,evaluator,score\n"
    project.import_judgments(file(header + "A,1,a,x,90\nA,2,a,x,90\n"), "c")
    project.import_judgments(file(header + "B,1,a,x,0\nC,1,a,x,0\nA,1,a,y,90\n"), "c")
    project.import_judgments(file(header + "B,1,a,y,0\n"), "c")
    assert (list(outputs(project, "a")), scores(project, "c")) == (["1", "2", "B:1", "C:1"], {"a": 45})


def test_ids_within_documents_where_the_dataset_counts_straight_through(project):
    project.import_dataset(file("doc,source,a\nA,s1,t\nA,s2,t\nB,s3,t\nB,s4,t\nB,s5,t\n"), "d", "de-en")
    project.import_judgments(file("doc,id,model,rater,score\nB,1,a,x,3\nB,3,a,x,5\nA,2,a,x,2\n"), "c", dataset="d")
    assert rows(project, "SELECT segment, score FROM ratings ORDER BY 1") == [("2", 2), ("3", 3), ("5", 5)]


def test_an_id_without_its_document_is_refused(project):
    project.import_dataset(file("doc,id,source,a\nA,1,s1,t\nB,1,s2,t\n"), "d", "de-en")
    with pytest.raises(InvalidInput, match="count within each document"):
        project.import_judgments(file("id,model,rater,score\n1,a,x,3\n"), "c", dataset="d")
    project.import_dataset(None, "d", models={"b": file("doc,id,output\nB,1,second\nA,1,first\n")})
    assert outputs(project, "b") == {"A:1": "first", "B:1": "second"}


@pytest.mark.parametrize(
    ("table", "segments", "expected"),
    [
        ("src,mt,system,rater,score\ns,t,a,x,90\ns,u,b,x,20\ns,t,a,y,70\n", 1, {"a": 80, "b": 20}),
        ("id,src,mt,system,rater,score\n1,s,t,a,x,90\n2,s,u,b,x,20\n", 1, {"a": 90, "b": 20}),
        ("seg_id,src,mt,rater,score\n1,s,t,x,50\n2,r,u,x,51\n", 2, {"mt": 50.5}),
        ("seg_id,src,mt,rater,score\n1,s,t,x,50\n1,s,u,x,60\n", 2, {"mt": 55}),
        ("src,rater,Ours,Ours score,DeepL,DeepL score\ns,x,t,10,u,20\nr,x,v,30,w,\n", 2, {"Ours": 20, "DeepL": 20}),
        (
            "WorkerId,Input.src,Input.sys1,Input.sys2,Input.mt1,Input.mt2,Answer.score1,Answer.score2\n"
            "w,s,a,b,t,u,100,60\nv,s,b,a,u,t,40,80\n",
            1,
            {"a": 90, "b": 50},
        ),
    ],
)
def test_judgments_without_ids_or_a_model_column(project, table, segments, expected):
    added = project.import_judgments(file(table), "c").added
    assert (added["segment"], scores(project, "c")) == (segments, expected)


def test_models_are_never_pooled_on_a_guess(project):
    with pytest.raises(InvalidInput, match="'variant' may name the models"):
        project.import_judgments(file("src,mt,variant,rater,score\ns,t,p,x,9\ns,u,q,x,2\n"), "c")
    project.import_dataset(TEXTS, "d", "de-en")
    with pytest.raises(InvalidInput, match="No column holds the model"):
        project.import_judgments(file("segment,rater,score\n1,x,5\n"), "c", dataset="d")
    project.import_judgments(file("src,mt,rater,score\nDanke,Ta,x,10\nGuten Tag,Good day,x,90\n"), "c", dataset="d")
    project.import_judgments(file("segment,rater,score\n1,y,30\n"), "c", dataset="d", model_name="b")
    assert scores(project, "c") == {"a": 90, "b": 20}


def test_a_quoted_span_is_a_whole_word_and_moves_on_when_quoted_again(project):
    table = "segment,model,evaluator,output,error_type,severity,span\n" + "".join(
        f"1,a,x,For or för for or,Other,Minor,{span}\n" for span in ("or", "or", "fo\u0308r", "Fo")
    )
    project.import_judgments(file(table), "c")
    assert rows(project, "SELECT span_start, span_end FROM errors ORDER BY 1") == [(0, 2), (4, 6), (7, 10), (15, 17)]


def test_composed_and_decomposed_accents_are_the_same(project):
    table = "document,id,source,reference,Zoë\nCafé,é1,Grüße,Naïve,Touché\n"
    project.import_dataset(file(table), "Ægée", "de-en")
    again = project.import_dataset(*(f(unicodedata.normalize("NFD", t)) for f, t in ((file, table), (str, "Ægée"))))
    assert (again.id, again.datasets) == (None, ["Ægée"])


def test_an_unnamed_model_is_named_by_the_user_or_its_file(project):
    project.import_dataset(file("mr,ref\nname[A],One\n"), "d", "en")
    project.import_dataset(file("MR\toutput\nname[A]\tx\n", "tgen.tsv"), "d")
    project.import_dataset(file("mr,hypothesis\nname[A],y\n"), "d", model_name="ours")
    assert list(project.datasets()["models"][0]) == ["ours", "tgen"]


def test_headings_copied_into_files_of_lines_are_no_segment(project):
    project.import_dataset(None, "d", "de-en", source=file("Source\nJa\n"), models={"a": file("MT\nYes\n\n")})
    project.import_dataset(None, "d", models={"b": file("output\nAye\n")})
    assert (outputs(project, "a"), outputs(project, "b")) == ({"1": "Yes"}, {"1": "Aye"})


def test_a_preview_runs_every_check_and_stores_nothing(project):
    project.import_dataset(TEXTS, "d", "de-en")
    before = everything(project)
    fine = project.preview_dataset(file("source,c\nDanke,Cheers\n"), "d", Reading())
    wrong = project.preview_judgments(file("id,model,rater,score\n1,a,x,101\n"), "c", Reading(), dataset="d")
    scored = project.preview_scores(file("id,model,comet\n1,a,0.5\n"), "d", Reading())
    assert (fine.outcome, scored.outcome) == ("This will add 1 output to 'd'.", "This will add 1 score to 'd'.")
    assert "outside 0 to 100" in wrong.problem
    assert everything(project) == before


def test_one_metric_with_opposite_signs_is_kept_apart(project):
    project.import_dataset(TEXTS, "d", "de-en")
    project.import_scores(file("segment,model,MetricX\n1,a,-2\n2,a,-3\n"), "d")
    project.import_scores(file("segment,model,MetricX\n1,b,9\n2,b,8\n"), "d")
    found = project.metric_list().query("imported").set_index("label")["higher_is_better"]
    assert found.to_dict() == {"MetricX": True, "MetricX (lower is better)": False}


def test_the_plan_counts_empty_outputs_and_missing_references(project):
    project.import_dataset(file("source,reference,a,b\nEins,One,x,\nZwei,,y,z\n"), "d", "de-en")
    empty, missing = project.plan_campaign(["d"], "esa", 1).blanks
    assert empty.endswith("judged as they are: 1 of b.")
    assert "missing for 1 of the 2 sampled segments" in missing
