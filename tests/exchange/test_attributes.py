"""Other columns are kept as attributes of segments and evaluators."""

import pytest

from evalcore.errors import InvalidInput
from tests.exchange.files import TEXTS, file
from tests.exchange.test_datasets import everything
from tests.support import rows

RATINGS = file(
    "segment,model,evaluator,score,Domain,type,Organisation,email,mood\n"
    "1,a,ann,80,news,=x,BBC,ann@example.org,calm\n1,b,bob,40,news,=x,DW,bob@example.org,calm\n"
    "2,a,bob,60,chat,y,DW,bob@example.org,late\n2,b,ann,50,chat,y,BBC,ann@example.org,calm\n"
)


def attributes(project, name):
    segments = "SELECT segment, attribute, value FROM public_segment_attributes WHERE dataset = ? ORDER BY ALL"
    people = "SELECT evaluator, attribute, value FROM public_evaluator_attributes WHERE campaign = ? ORDER BY ALL"
    return rows(project, segments, name) + rows(project, people, name)


def test_each_column_goes_to_what_it_describes_and_comes_back_from_an_export(project):
    assert "Columns left out: email, mood." in project.import_judgments(RATINGS, "c").notes
    assert attributes(project, "c") == [
        ("1", "domain", "news"), ("1", "type", "=x"), ("2", "domain", "chat"), ("2", "type", "y"),
        ("ann", "organisation", "BBC"), ("bob", "organisation", "DW"),
    ]  # fmt: skip
    for format in ("csv", "xlsx"):
        project.import_judgments(project.export("c", format), format)
        assert attributes(project, format) == attributes(project, "c")
    assert "BBC" not in project.export("c", pseudonyms=True).data.decode()
    query = "SELECT avg(score) FROM ratings JOIN segment_attributes USING (dataset, segment) WHERE value = 'news'"
    assert project.sql(query).squeeze() == 60


def test_a_dataset_keeps_attributes_whose_names_are_those_of_roles(project):
    table = file("id,src,mt,text,notes\n1,s,t,short,see\n")
    project.import_dataset(table, "d", "de-en", columns={"text": "attribute", "notes": "attribute"})
    project.import_frame(project.dataset_rows("d"), "copy")
    assert attributes(project, "copy") == attributes(project, "d") == [("1", "notes", "see"), ("1", "text", "short")]


def test_later_attributes_never_replace_stored_ones_and_can_be_undone(project):
    project.import_dataset(TEXTS, "d", "de-en")
    before = everything(project)
    first = project.import_dataset(file("id,domain\n2,chat\n"), "d")
    second = project.import_judgments(RATINGS, "c", dataset="d", columns={"type": "ignore"})
    third = project.import_dataset(file("source,domain\nDanke,news\n"), "d")
    assert third.id is None
    assert "Left out: the domain of 1 segment with another one already stored." in third.notes
    assert attributes(project, "d") == [("1", "domain", "news"), ("2", "domain", "chat")]
    project.undo_import(second.id)
    project.undo_import(first.id)
    assert everything(project) == before


@pytest.mark.parametrize("role", ["attribute", "evaluator_attribute"])
def test_a_chosen_attribute_must_have_one_value(project, role):
    with pytest.raises(InvalidInput, match=r"row \d: .*mood"):
        project.import_judgments(RATINGS, "c", columns={"mood": role})
