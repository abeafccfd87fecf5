import gzip

import pytest

from evalcore.errors import InvalidInput, NotFound
from evalcore.formats.source import Upload
from tests.exchange.files import RATINGS, TEXTS, file
from tests.support import add_dataset, finish, rows


def everything(project):
    own = "('audit', 'migrations', 'log_in_use', 'ticket_key')"
    tables = rows(project, f"SELECT table_name FROM duckdb_tables() WHERE table_name NOT IN {own}")
    return {table: rows(project, f"FROM {table} ORDER BY ALL") for (table,) in tables}


def test_only_a_line_end_ends_a_line_and_an_empty_one_keeps_its_place(project):
    outputs = Upload("a.txt.gz", gzip.compress("x\u2028y\x85z\r\n\r\nNone".encode()))
    project.import_dataset(
        None, "d", "de-en", source=file("1\n2\n3\n"), references=[file("r\n\ns\n")], models={"a": outputs}
    )
    assert rows(project, 'SELECT source, "references", output FROM outputs ORDER BY segment') == [
        ("1", ["r"], "x\u2028y\x85z"), ("2", [], ""), ("3", ["s"], "None"),
    ]  # fmt: skip


def test_misaligned_files_give_both_counts_and_store_nothing(project):
    with pytest.raises(InvalidInput, match=r"a.txt: It has 2 lines, but src.txt has 3 lines"):
        project.import_dataset(
            None, "d", "de-en", source=file("1\n2\n3\n", "src.txt"), models={"a": file("1\n2\n", "a.txt")}
        )
    assert project.datasets().empty


def test_outputs_keyed_by_their_input_may_come_in_any_order(project):
    inputs = file('mr,ref\n"name[A], food[B]",One\nname[C],Two\n')
    project.import_dataset(inputs, "d", "en", models={"m": file('MR\toutput\nname[C]\tc\n"name[A], food[B]"\ta\n')})
    assert rows(project, "SELECT reference, output FROM outputs ORDER BY segment") == [("One", "a"), ("Two", "c")]


def test_the_same_texts_twice_add_nothing(project):
    project.import_dataset(TEXTS, "d", "de-en")
    before = everything(project)
    again = project.import_dataset(Upload("copy.csv", TEXTS.data.replace(b"\n", b"\r\n")), "d")
    assert (again.id, everything(project)) == (None, before)


def test_a_later_file_adds_models_and_references_and_can_be_undone(project):
    first = project.import_dataset(TEXTS, "d", "de-en")
    before = everything(project)
    later = project.import_dataset(None, "d", references=[file("Hello\nCheers\n")], models={"c": file("Hi\nThx\n")})
    assert rows(project, "SELECT reference, output FROM outputs WHERE model = 'c' AND segment = '2'") == [
        ("Cheers", "Thx")
    ]
    with pytest.raises(InvalidInput, match="Undo them first"):
        project.undo_import(first.id)
    project.undo_import(later.id)
    assert everything(project) == before


def test_an_unknown_language_can_be_given_later(project):
    project.import_dataset(TEXTS, "d")
    named = project.import_dataset(TEXTS, "d", "German to English")
    assert list(project.datasets()["language"]) == ["de-en"]
    project.undo_import(named.id)
    assert list(project.datasets()["language"]) == ["und"]


def test_a_conflicting_text_refuses_the_whole_file(project):
    project.import_dataset(TEXTS, "d", "de-en")
    before = everything(project)
    with pytest.raises(InvalidInput, match=r"row 3: 'd' exists and differs.*output of 'a'"):
        project.import_dataset(file("segment,source,a\n3,Ja,Yes\n2,Danke,Thank you\n"), "d")
    assert everything(project) == before


def test_languages_and_datasets_are_kept_apart(project):
    table = "dataset,lp,id,src,mt\nnews,en-de,1,a,b\nnews,en-fr,1,a,c\nbio,en-de,1,d,e\n"
    assert project.import_dataset(file(table), "d").datasets == ["d/news/en-de", "d/news/en-fr", "d/bio"]
    assert project.import_dataset(file("dataset,lp,id,src,mt\nbio,en-de,2,f,g\n"), "d").datasets == ["d/bio"]
    with pytest.raises(InvalidInput, match="could belong to"):
        project.import_dataset(file("id,src,mt\n9,x,y\n"), "d", "en-de")


def test_a_dataset_comes_back_as_it_went_in(project):
    project.import_dataset(file("id,src,ref,ref2,a\n007,s,r1,r2,o\n"), "d", "de-en")
    project.import_frame(project.dataset_rows("d"), "copy")
    assert project.dataset_rows("copy").drop(columns="dataset").to_dict("records") == [
        {"language": "de-en", "segment": "007", "source": "s", "reference": "r1", "reference2": "r2"}
        | {"model": "a", "output": "o"}
    ]


def test_undoing_judgments_leaves_no_trace(project):
    empty = everything(project)
    project.import_dataset(TEXTS, "d", "de-en")
    project.import_judgments(RATINGS, "c", dataset="d")
    before = everything(project)
    more = project.import_judgments(file("segment,model,evaluator,score\n1,a,cy,5\n3,a,ann,6\n"), "c", dataset="d")
    project.undo_import(more.id)
    assert everything(project) == before
    for id_ in project.imports()["id"]:
        project.undo_import(id_)
    assert everything(project) == empty
    with pytest.raises(NotFound):
        project.undo_import(more.id)


def test_collected_judgments_keep_their_import(project):
    add_dataset(project, segments=2)
    (id_,) = project.imports()["id"]
    project.create_campaign("c", ["news"], "da", 1)
    finish(project, "c")
    with pytest.raises(InvalidInput, match="judgments collected in c"):
        project.undo_import(id_, with_campaigns=True)


def test_a_campaign_that_nobody_began_goes_only_when_asked(project):
    add_dataset(project, segments=2)
    (id_,) = project.imports()["id"]
    project.create_campaign("c", ["news"], "da", 1)
    assert project.undo_effects(id_) == ["c"]
    with pytest.raises(InvalidInput, match="--with-campaigns"):
        project.undo_import(id_)
    project.undo_import(id_, with_campaigns=True)
    assert rows(project, "SELECT count(*) FROM (SELECT id FROM campaigns UNION SELECT person_id FROM links)") == [(0,)]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("segment,model,comet\n1,a,0.5\n2,a,-0.25\n", {}),
        ("seg_id;system;metric;score\n1;a;comet;0,5\n2;a;comet;-0,25\n2;z;comet;1\n", {}),
        ("0.5\n-0.25\n", {"metric": "comet", "model": "a"}),
        ("a\t0.5\na\t-0.25\nb\tNone\nb\tNone\n", {"metric": "comet"}),
        ({"out/a.txt": [{"mt": "x", "COMET": 0.5}, {"mt": "y", "COMET": -0.25}]}, {}),
    ],
)
def test_outside_scores(project, text, names):
    project.import_dataset(TEXTS, "d", "de-en")
    project.import_scores(file(text), "d", **names)
    assert project.import_scores(file(text), "d", **names).id is None
    query = "SELECT s.name, model, metric, score FROM outside_scores JOIN segments s ON s.id = segment_id ORDER BY 1"
    assert rows(project, query) == [("1", "a", "comet", 0.5), ("2", "a", "comet", -0.25)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a 0.5\n", "1 scores for 'a', but 'd' has 2 segments"),
        ("0.5\n0.6\n", "which model"),
        ("segment,model,score\n1,z,1\n", "whose models are: a, b"),
        ("segment,model,score\n1,a,1\n1,a,2\n", "row 3: .*already has the m score 1"),
    ],
)
def test_outside_scores_that_do_not_fit(project, text, message):
    project.import_dataset(TEXTS, "d", "de-en")
    with pytest.raises(InvalidInput, match=message):
        project.import_scores(file(text), "d", "m")
