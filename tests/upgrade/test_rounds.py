"""Rounds that were open in a database of format 1 carry on to their end."""

import duckdb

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


def test_revoked_links_drop_outs_and_exclusions_from_before_are_treated_like_todays(tmp_path):
    path = unpack(tmp_path / "old.duckdb")
    with duckdb.connect(path) as old:  # as that release stored each of them

        def evaluator(campaign, name):
            query = "SELECT e.id FROM evaluators e JOIN campaigns c ON c.id = campaign_id WHERE c.name = ?"
            return old.execute(query + " AND e.name = ?", [campaign, name]).fetchone()[0]

        revoked, ana, ben = evaluator("Rating (DA)", "You"), evaluator("Pool", "Ana"), evaluator("Pool", "Ben")
        old.execute(f"""
            UPDATE links SET revoked_at = '2020-01-01' WHERE evaluator_id = {revoked};
            INSERT INTO exclusions (id, campaign_id, segment_id, reason, excluded_at)
            SELECT nextval('ids'), i.campaign_id, segment_id, 'Garbled', '2020-01-01' FROM assignments a
            JOIN items i USING (task_id) WHERE evaluator_id = {revoked} AND state = 'open' ORDER BY position LIMIT 1;
            UPDATE submissions SET submitted_at = '2020-01-01' WHERE evaluator_id = {ben};
            INSERT INTO assignments SELECT * REPLACE (nextval('ids') AS id, {ana} AS evaluator_id)
            FROM assignments WHERE evaluator_id = {ben} AND state = 'open';
            UPDATE assignments SET state = 'withdrawn', leased_until = '2020-01-02'
            WHERE evaluator_id = {ben} AND state = 'open'""")
    with Project(path) as project:
        assert project.timesheet("Pool").set_index("evaluator")["outcome"]["Ben"] == "dropped out"
        excluded = """FROM assignments JOIN items USING (campaign_id, task_id)
                      JOIN exclusions USING (campaign_id, segment_id) WHERE state = 'open'"""
        assert not rows(project, excluded)
        project.reissue_link("Rating (DA)", "You")
        assert project.next_tasks(revoked)["state"] == "working"
