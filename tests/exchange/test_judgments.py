import pytest

from evalcore.errors import InvalidInput
from tests.exchange.files import RATINGS, TEXTS, file, scores
from tests.support import add_dataset, evaluator_id, rows

MQM = [
    "a\td:de-en\t2\t12\tr1\tZwei\tT<v>wo</v>\tFluency/Punctuation\tminor",
    'a\td:de-en\t1\t11\tr1\t"Eins" sagte er\t"One" <v>said</v> he\tStyle/Awkward\tMajor',
    'a\td:de-en\t1\t11\tr1\t"Eins" <v>sagte</v> er\t"One" said he\tSource issue\tMinor',
    'a\td:de-en\t1\t11\tr2\t"Eins" sagte er\t „"One" said <v>he\tOther\tMinor',
    "a\td:de-en\t2\t12\tr2\tZwei\tTwo\tFound\tHOTW-test",
    "a\td:de-en\t2\t12\tr2\tZwei\tTwo\tNo-error\tNo-error",
]
OLD = "system\tdoc\tdoc_id\tseg_id\trater\tsource\ttarget\tcategory\tseverity"
NEW = "system\tdoc\tdocSegId\tglobalSegId\trater\tsource\ttarget\tcategory\tseverity\tmetadata\t# Documentation"


@pytest.mark.parametrize(
    ("header", "preset", "first"), [(OLD, "mqm-wmt21", 3.5), (NEW, "mqm-wmt23", 3), ("", "mqm-wmt23", 3)]
)
def test_wmt_mqm(project, header, preset, first):
    result = project.import_judgments(file("\n".join([header, *MQM])), "c")
    assert (result.preset, result.added["judgment"]) == (preset, 4)
    assert scores(project, "c") == {"a": pytest.approx((first + 0.05) / 2)}
    assert rows(project, "SELECT name FROM segments ORDER BY id") == [("11",), ("12",)]
    assert rows(project, "SELECT language, side, text FROM errors ORDER BY judgment, side") == [
        ("de-en", "output", "said"), ("de-en", "source", "sagte"), ("de-en", "output", "he"), ("de-en", "output", "wo"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a\td:de-en\t2\t12\tr3\tZwei\tTwo\tOther\tAwful", "row 8: The severity 'Awful' has no weight"),
        ("a\td:de-en\t2\t12\tr3\tZwei\tSomething else\tOther\tMinor", "row 8: .*another output"),
    ],
)
def test_wmt_mqm_that_cannot_be_scored(project, row, message):
    with pytest.raises(InvalidInput, match=message):
        project.import_judgments(file("\n".join([OLD, *MQM, row])), "c")
    assert project.campaigns().empty


def test_the_texts_of_wmt_mqm_make_a_dataset(project):
    result = project.import_dataset(file("\n".join([OLD, *MQM])), "d")
    assert result.added == {"segment": 2, "output": 2}
    assert list(project.dataset_rows("d")["output"]) == ['"One" said he', "Two"]


def wmt_da(*rows):
    header = "HITId WorkerId Input.src Input.trg Input.item hit sys_id rid type sid score time\n"
    return file(header + "".join(f'NA\tw1\t{pair} ad NA\t"sys 1" NA {rest}\t0\n' for pair, rest in rows))


def test_wmt_da_keeps_languages_controls_and_second_ratings_apart(project):
    ratings = ["SYSTEM 1 80", "SYSTEM 1 70", "REPEAT 1 60", "BAD_REF 1 5", "REF 1 100"]
    da = wmt_da(*(("cs en", rest) for rest in ratings), ("no en", "SYSTEM 1 10"))
    assert project.import_judgments(da, "c").datasets == ["c/cs-en", "c/no-en"]
    assert scores(project, "c", "da", "language") == {"cs-en": 70, "no-en": 10}
    assert rows(project, "SELECT control FROM judgments WHERE NOT counted ORDER BY 1") == [("damaged",), ("reference",)]
    assert project.import_judgments(da, "c").id is None


def test_z_scores_are_refused(project):
    with pytest.raises(InvalidInput, match="z-scores"):
        project.import_judgments(wmt_da(("cs en", "SYSTEM 1 0.62"), ("cs en", "SYSTEM 2 -0.03")), "c")


def test_appraise_ratings_keep_the_latest_and_leave_out_whole_documents(project):
    export = "u,s,1,TGT,eng,liv,30,d,False,10,25\nu,s,1,TGT,eng,liv,20,d,False,1,5\nu,s,2,TGT,eng,liv,99,d,True,1,5\n"
    assert project.import_judgments(file(export + "u,s,1,BAD,eng,liv,2,d,False,1,5\n"), "c").preset == "da-appraise"
    assert rows(project, "SELECT language, answer, seconds FROM judgments WHERE counted") == [
        ("en-liv", '{"scores":{"da":30.0}}', 15)
    ]


def test_appraise_esa_takes_segments_and_texts_from_its_batches(project):
    def batch(number, line, document, text):
        item = {"itemID": 1, "documentID": document, "sourceText": f"S{line}", "targetText": text}
        return {"task": {"batchNo": number}, "items": [item | {"_item": f"m | {line} | d"}]}

    spans = '"[{""start_i"":4,""end_i"":6,""severity"":""major""},{""start_i"":""missing"",""end_i"":""missing"",""severity"":""minor""}]"'  # noqa: E501
    export = file(f"x0b,w.m,1,TGT,eng,deu,40,d#m,False,{spans},1,2\nx02,w.m,1,TGT,eng,deu,90,e#m,False,[],1,2\n")
    with pytest.raises(InvalidInput, match="--batches"):
        project.import_judgments(export, "c")
    batches = [batch(1, 5, "d#m", "Not this"), batch(11, 7, "d#m", "Ein Hut da"), batch(2, 8, "e#m", "Gut")]
    project.import_judgments(export, "c", batches=file(batches))
    assert scores(project, "c") == {"m": 65}
    assert rows(project, "SELECT segment, text, penalty FROM errors ORDER BY 3") == [("7", "", 1), ("7", "Hut", 5)]


@pytest.mark.parametrize(
    ("table", "measure", "expected"),
    [
        ("segment;model;evaluator;score\n1;a;x;85,5\n2;a;x;n/a\n", "da", {"a": 85.5}),
        ("segment,model,evaluator,question,score\n1,a,x,tone,10\n1,a,x,style,30\n", "style", {"a": 30}),
        ("segment,model,evaluator,score\n1,a,x,10\n１,a,y,３０\n2,a,x,40\n", "da", {"a": 30}),
        ("segment,model,evaluator,adequacy,fluency\n1,a,x,10,30\n", "fluency", {"a": 30}),
        ("segment,model,evaluator,gap,key,answer\n1,,x,1,Tea,tea \n1,,x,2,None,\n", "success", {"(no hint)": 50}),
        ("segment,model,evaluator,output,post_edit\n1,a,x,one two six,one two three four\n", "hter", {"a": 50}),
        ("segment,model,evaluator,category,severity\n1,a,x,Other,Major\n1,a,x,Other,Minor\n2,a,x,,\n", "mqm", {"a": 3}),
        ("segment,model,evaluator,score,severity\n1,a,x,70,Major\n1,a,x,,Minor\n", "esa_penalty", {"a": 6}),
        ("id,model_a,model_b,judge,winner\n1,b,a,x,a\n2,b,a,x,tie\n", "win_rate", {"a": 75, "b": 25}),
    ],
)
def test_plain_tables(project, table, measure, expected):
    project.import_judgments(file(table), "c", language="de-en")
    assert scores(project, "c", measure) == expected


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("segment,model,evaluator,score\n1,a,x,50\n2,a,x,101\n", "row 3: The rating 101 .* outside 0 to 100"),
        ("segment,model,evaluator,score\n1,a,x,good\n", "row 2: The score 'good' is not a number"),
        ("segment,model,score\n1,a,50\n", "No column holds the evaluator"),
        ('segment,model,evaluator,score,seconds\n1,a,x,5,"1,200"\n', "thousands or decimals"),
        ("segment,model,evaluator,post_edit\n1,a,x,text\n", "output that was edited is missing"),
        ("segment,model,evaluator,output,type,severity,start,end\n1,a,x,Hi,Other,Major,1,9\n", "does not fit"),
        ("segment,source,mt\n1,a,b\n", "not judgments in a known format"),
    ],
)
def test_plain_tables_that_are_refused(project, table, message):
    with pytest.raises(InvalidInput, match=message):
        project.import_judgments(file(table), "c")


def test_post_edits_in_lines(project):
    project.import_judgments(file("a b c d\ne\n"), "c", source=file("s\nt\n"), models={"m": file("a b c x\ne\n")})
    assert scores(project, "c") == {"m": 20}


def test_a_second_file_adds_judgments_but_never_a_contradiction(project):
    project.import_judgments(RATINGS, "c")
    more = project.import_judgments(file("segment,model,evaluator,score\n1,a,ann,80\n1,a,bob,20\n"), "c")
    assert (more.added, scores(project, "c")) == ({"judgment": 1}, {"a": 55, "b": 40})
    with pytest.raises(InvalidInput, match="already has a different answer from ann"):
        project.import_judgments(file("segment,model,evaluator,score\n1,a,ann,81\n"), "c")
    with pytest.raises(InvalidInput, match="has the preset da "):
        project.import_judgments(RATINGS, "c", "da-wmt")
    with pytest.raises(InvalidInput, match="never share a campaign"):
        project.import_judgments(RATINGS, "c", origin="model-labelled")


def test_a_file_cannot_add_to_a_collected_campaign(project):
    project.import_dataset(TEXTS, "d", "de-en")
    project.create_campaign("c", ["d"], "da", 1)
    with pytest.raises(InvalidInput, match="is run in Evalcore"):
        project.import_judgments(RATINGS, "c")


def test_model_labelled_spans_are_kept_as_such_and_can_be_suggested(project):
    project.import_dataset(TEXTS, "d", "de-en")
    marked = {"segment": 1, "model": "b", "category": "Mistranslation", "severity": "major", "span": "tag"}
    spans = file([marked, {"segment": 1, "model": "a", "category": "No-error", "severity": "No-error", "span": ""}])
    labels = project.import_judgments(spans, "labels", dataset="d", origin="model-labelled", evaluator="judge")
    assert rows(project, "SELECT DISTINCT origin, evaluator FROM judgments") == [("model-labelled", "judge")]
    project.create_campaign("c", ["d"], "mqm-wmt21", ["ann"], {"suggestions_from": "labels"})
    tasks = project.next_tasks(evaluator_id(project, "c", "ann"))["tasks"]
    (error,) = [error for task in tasks for one in task["suggested"] if one for error in one["errors"]]
    assert (error["start"], error["end"], error["type"]) == (5, 8, "Accuracy/Mistranslation")
    with pytest.raises(InvalidInput, match="supplies the suggestions of c"):
        project.undo_import(labels.id)


@pytest.mark.parametrize("format", ["csv", "wmt-mqm"])
def test_an_export_that_would_be_empty_says_so(project, format):
    project.create_campaign("c", [add_dataset(project)], "mqm-wmt21", 1)
    with pytest.raises(InvalidInput, match="no judgments to export"):
        project.export("c", format)


def test_a_corrected_export_is_not_counted_beside_the_first(project):
    project.import_judgments(RATINGS, "first")
    export = project.export("first").data.decode()
    project.import_judgments(file(export), "c")
    with pytest.raises(InvalidInput, match="already has a different answer from ann"):
        project.import_judgments(file(export.replace(",80.0,", ",81.0,")), "c")


def test_two_questions_in_two_files_are_not_pooled(project):
    project.import_judgments(file("segment,model,evaluator,adequacy\n1,a,ann,10\n"), "c")
    with pytest.raises(InvalidInput, match="'fluency' is not among the questions: adequacy"):
        project.import_judgments(file("segment,model,evaluator,fluency\n1,a,bob,90\n"), "c")
    later = project.import_judgments(file("segment,model,evaluator,adequacy,fluency\n2,a,Ann,30,\n"), "c", None, "en")
    assert later.notes == ["These evaluators have nearly the same name, and were kept apart: Ann and ann."]
    assert scores(project, "c", "da") == {"a": 20}


def test_an_empty_row_is_not_faultless_where_others_say_no_error(project):
    table = "segment,model,evaluator,category,severity\n1,a,x,Other,Major\n2,a,x,,\n"
    with pytest.raises(InvalidInput, match="row 3: It names no error"):
        project.import_judgments(file(table + "3,a,x,No error,\n"), "c")
    assert "count as faultless (1): 3." in project.import_judgments(file(table), "c").notes[0]


def test_a_plain_table_with_wmt_s_names_keeps_its_spans(project):
    header = "system,doc,seg_id,rater,source,target,category,severity,start,end\n"
    project.import_judgments(file(header + "a,d,1,r,Hallo,Hi you,Other,Major,3,6\n"), "c")
    assert rows(project, "SELECT text FROM errors") == [("you",)]


def test_wmt_da_whose_lines_a_spreadsheet_has_quoted(project):
    lines = wmt_da(("cs en", "SYSTEM 1 80")).data.decode().replace('"', '""').splitlines()
    project.import_judgments(file("".join(f'"{line}"\n' for line in lines)), "c")
    assert scores(project, "c", "da") == {"sys 1": 80}


def test_a_letter_that_may_be_a_column_or_a_model_is_refused(project):
    with pytest.raises(InvalidInput, match="could be a column or a model"):
        project.import_judgments(file("id,model_a,model_b,judge,winner\n1,B,C,x,A\n"), "c")


def test_an_empty_line_is_no_post_edit(project):
    project.import_judgments(file("a b\n\n"), "c", models={"m": file("a b\nc d\n")})
    assert scores(project, "c") == {"m": 0}


@pytest.mark.parametrize(("stored", "given"), [("123", "012"), ("012", "123")])
def test_ids_that_are_off_by_one_are_refused(project, stored, given):
    project.import_dataset(file("segment,source,a\n" + "".join(f"{n},s{n},t{n}\n" for n in stored)), "d")
    table = file("segment,model,evaluator,score\n" + "".join(f"{n},a,x,5\n" for n in given))
    with pytest.raises(InvalidInput, match="off by one"):
        project.import_judgments(table, "c", dataset="d")
    with pytest.raises(InvalidInput, match="off by one"):
        project.import_scores(table, "d", "comet")


def test_a_score_of_another_output_is_refused(project):
    project.import_dataset(TEXTS, "d")
    with pytest.raises(InvalidInput, match="This score is for 'Thanks'"):
        project.import_scores(file({"a.txt": [{"mt": mt, "COMET": 0.5} for mt in ("Thanks", "Good day")]}), "d")
    with pytest.raises(InvalidInput, match="This score is for 'Ta'"):
        project.import_scores(file("segment,model,mt,comet\n2,a,Ta,0.5\n"), "d")
    assert project.import_scores(file("segment,model,mt,comet\n1,a,good day .,0.5\n"), "d").added == {"score": 1}


def test_measures_follow_texts_that_come_later_and_go_again(project):
    project.import_judgments(file("segment,model,evaluator,output,post_edit,seconds\n1,a,x,Good day,Hi,6\n"), "c")
    texts = project.import_dataset(TEXTS, "c")
    assert scores(project, "c", "seconds_per_word") == {"a": 3}
    project.undo_import(texts.id)
    assert project.report("c", "model", "seconds_per_word")["score"].dropna().empty
    assert scores(project, "c") == {"a": 200}


def test_undoing_a_second_languages_judgments_leaves_the_first(project):
    table = "segment,model,evaluator,source,output,score\n1,alpha,{0},From {0},To {0},50\n"
    project.import_judgments(file(table.format("Ana")), "c", dataset="one", language="de-en")
    before = project.export("c"), project.campaigns().to_csv()
    later = project.import_judgments(file(table.format("Bo")), "c", dataset="two", language="fr-en")
    assert project.undo_effects(later.id) == []
    project.undo_import(later.id)
    assert (project.export("c"), project.campaigns().to_csv()) == before


def test_undoing_the_only_evaluators_import_leaves_the_staffs_links(project):
    links = project.manager_link(), project.invite("Vi", "viewer")
    project.undo_import(project.import_judgments(RATINGS, "c").id)
    assert [project.sign_in(link.partition("#")[2])[1].role for link in links] == ["manager", "viewer"]
