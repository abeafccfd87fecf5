import pytest

from evalcore.errors import InvalidInput
from tests.reports.judged import bring, crossed, ratings, worked_example


def who(table):
    return (table["segment"] + table["evaluator"]).tolist()


def test_filters_choose_judgments_and_colleagues_stand_beside_them(project):
    worked_example(project)
    assert who(project.judgments("c", {"error_type": "fluency"})) == ["2B"]
    assert who(project.judgments("c", {"error_type": "Accuracy", "severity": "Minor"})) == ["1B"]
    beside = project.judgments("c", {"error_type": "fluency"}, colleagues=True)
    assert (who(beside), beside["matches"].tolist()) == (["2B", "2A"], [True, False])
    assert beside["parts"][0][1]["detail"]["text"] == "cd cd cd"
    assert who(project.judgments("c", order="best")) == ["2A", "2B", "1A", "1B"]
    assert who(project.judgments("c", search="CD C")) == ["2A", "2B"]
    assert project.judgments("c", search="%' OR 1=1").empty


def test_pages_hold_every_output_once_in_the_order_asked_for(project):
    table = bring(project, crossed({"a": 40, "b": 60}, 6))
    pages = [project.judgments("c", order="worst", page=page, page_size=5) for page in (1, 2, 3)]
    means = table.groupby(["segment", "model"])["score"].mean()
    assert [
        means[key] for page in pages for key in zip(page["segment"][::2], page["model"][::2], strict=True)
    ] == sorted(means)
    assert pages[2].attrs["outputs"] == 12
    with pytest.raises(InvalidInput):
        project.judgments("c", page=0)


def test_practice_is_listed_only_when_asked_for_and_exclusions_are_marked(project):
    bring(
        project,
        ratings([("1", "a", "x", 5, "practice"), ("2", "a", "x", 6, "test"), ("2", "a", "y", 7, "test")], "purpose"),
    )
    project.exclude("c", "careless", evaluator="y")
    assert project.judgments("c")["counted"].tolist() == [True, False]
    assert who(project.judgments("c", {"purpose": "practice"})) == ["1x"]
