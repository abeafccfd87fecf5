"""Rounds that were open in a database of format 1 carry on to their end."""

from evalcore import Project
from evalcore.campaigns.assignment.ledger import is_complete
from tests.support import finish, rows
from tests.upgrade.released import unpack


def test_every_open_round_carries_on_to_its_end(tmp_path):
    with Project(unpack(tmp_path / "old.duckdb")) as project:
        rounds = project.campaigns().query("state == 'open' and campaign != 'Crowd'")
        assert set(rounds["protocol"]) == {"da", "esa", "gf", "mqm", "pairwise", "pe"}
        project.update_settings("Crowd", {"work_limit": None})
        for name in [*rounds["campaign"], "Crowd"]:
            before = project.progress(name)[["done", "total"]].sum()
            assert not project.protocol(name).merges_identical
            assert 0 < before["done"] < before["total"]
            project.deal_missing(name)
            finish(project, name)
            if people := project.shortfall(name).people:  # in place of one who was excluded
                project.add_evaluators(name, people)
                finish(project, name)
            assert project.progress(name)[["done", "total"]].sum().tolist() == [before["total"]] * 2, name
        twice = "FROM judgments WHERE purpose = 'test' AND protocol <> 'pairwise' QUALIFY count(*) OVER"
        assert not rows(project, f"{twice} (PARTITION BY campaign, evaluator, dataset, segment, model) > 1")
        with project.store.read() as db:
            assert all(is_complete(db, id_) for id_ in db.column("SELECT id FROM campaigns"))
