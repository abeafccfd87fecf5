import pytest

from evalcore.errors import InvalidInput
from tests.support import add_dataset, finish, frame, rows

TWICE = "SELECT DISTINCT segment_id FROM coverage WHERE wanted = 2 ORDER BY 1"


@pytest.mark.parametrize("design", [{"assignment": "pool"}, {"context": 1}], ids=str)
def test_a_share_is_judged_twice_and_weighs_the_same(project, design):
    add_dataset(project, segments=15, documents=3)
    plan = project.create_campaign("c", ["news"], "da", 3, {"double_share": 0.2, **design})
    assert plan.judgments == project.progress("c")["total"].sum() == 2 * (15 + 3)
    finish(project, "c")
    given = frame(project, "FROM ratings WHERE counted AND question = 'adequacy'")
    assert given.groupby("segment")["evaluator"].nunique().ge(2).sum() >= 3
    assert len(given) == project.progress("c")["done"].sum() == 36
    means = given.groupby(["model", "segment"])["score"].mean().groupby("model").mean()
    assert project.report("c").set_index("model")["score"].to_dict() == pytest.approx(means.to_dict())
    assert set(project.agreement("c")["items"]) == {6}
    if "context" in design:
        readers = "SELECT max(n) FROM (SELECT count(*) AS n, document FROM judgments GROUP BY evaluator, document)"
        assert [count for (count,) in rows(project, readers + " GROUP BY document")] == [10] * 3


def test_the_share_follows_changes_and_keeps_the_work_under_way(project):
    add_dataset(project, segments=20, models=("alpha", "beta", "gamma"))
    design = {"double_share": 0.2, "segments": 10, "models": ["alpha", "beta"]}
    project.create_campaign("c", ["news"], "mqm-core", 2, design)
    first = rows(project, TWICE)
    project.add_segments("c", "news")
    project.add_models("c", ["gamma"])
    assert len(rows(project, TWICE)) == 4
    assert set(first) < set(rows(project, TWICE))
    assert project.progress("c")[["total", "unassigned"]].sum().tolist() == [3 * 24, 0]
    before, change = rows(project, TWICE), {"double_share": 0.5}
    assert project.preview_change("c", "update_settings", {"changes": change}) == project.update_settings("c", change)
    assert project.progress("c")[["total", "unassigned"]].sum().tolist() == [3 * 30, 0]
    project.undo_change("c")
    assert len(rows(project, TWICE)) == len(before)
    assert project.progress("c")["total"].sum() == 3 * 24


def test_a_share_that_cannot_be_met_is_refused_with_a_way_out(project):
    add_dataset(project)
    for preset, people in (("mqm-core", 1), ("pairwise", 2), ("gf", 6)):
        with pytest.raises(InvalidInput) as refusal:
            project.plan_campaign(["news"], preset, people, {"double_share": 0.1})
        assert refusal.value.nearest == {"double_share": 0}
