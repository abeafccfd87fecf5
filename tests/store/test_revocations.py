"""A restore does not give back access that was taken away, or a name that was erased."""

import shutil
from types import SimpleNamespace

import pytest

from evalcore import Project
from evalcore.errors import NotAllowed
from evalcore.people.tokens import bearer
from evalcore.store.files import backup_folder
from evalcore.store.revocations import FILE
from tests.serving import token_of
from tests.support import add_dataset, rows
from tests.upgrade import released

EVALUATORS = ["Anastasia", "Bartholomew", "Cornelia", "Demetrios", "Evangeline", "Ferdinand"]


def admits(project, link):
    try:
        return project.sign_in(token_of(link))[1]
    except NotAllowed:
        return None


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """A backup, and then every way of taking something away."""
    was = SimpleNamespace(home=tmp_path_factory.mktemp("history"))
    with Project(was.home / "a.duckdb") as project:
        add_dataset(project)
        for name in ("first", "second"):
            project.create_campaign(name, ["news"], "da", EVALUATORS, settings={"assignment": "pool", "join_limit": 2})
        project.manager_link()
        was.links = {name: project.person_link(name) for name in EVALUATORS}
        was.links |= {name: project.invite(name, "manager") for name in ("removed", "demoted", "forgiven")}
        was.links["limited"] = project.invite("limited", "viewer")
        was.tokens = {name: project.create_token(name) for name in ("revoked", "kept")}
        was.open_link = project.open_link("first")
        was.links["merged"] = project.add_person("Nellie")
        project.create_campaign("third", ["news"], "da", ["Nellie"], {"judgments_per_item": 1, "segments": 1})
        was.backup = project.backup().relative_to(was.home)

        project.revoke_link("first", "Anastasia")
        project.reissue_person_link("Bartholomew")
        was.new_link = project.reissue_person_link("Bartholomew")
        project.merge_people("Nellie", "Cornelia")
        project.stand_down("Cornelia")
        project.erase_person("Demetrios")
        project.erase_evaluator("first", "Evangeline")
        project.stand_down("Ferdinand")
        project.bring_back("Ferdinand")
        project.remove_member("removed")
        for name, role in (("demoted", "viewer"), ("forgiven", "viewer"), ("forgiven", "manager")):
            project.set_role(name, role)
        project.limit_viewer("limited", ["second"])
        project.revoke_token("revoked")
        project.revoke_open_link("first")
    return was


def intact(database, backup):
    return database


def without_the_record(database, backup):
    (backup.parent / FILE).unlink()
    return database


def damaged(database, backup):
    database.write_bytes(database.read_bytes()[:20_000])
    return database


def on_another_machine(database, backup):
    """Only a copy of the backup folder is left."""
    database.unlink()
    return database.with_name("elsewhere.duckdb")


@pytest.mark.parametrize("fate", [intact, without_the_record, damaged, on_another_machine])
def test_what_was_taken_away_stays_away(history, fate, tmp_path):
    home = shutil.copytree(history.home, tmp_path / "home")
    backup = home / history.backup
    assert not any(name in (backup.parent / FILE).read_text() for name in EVALUATORS)
    with Project(fate(home / "a.duckdb", backup)) as project:
        project.restore(backup, overwrite=True)
        assert b"Demetrios" not in project.path.read_bytes()
        admitted = {name: admits(project, link) for name, link in history.links.items()}
        assert {name: who.role for name, who in admitted.items() if who} == {
            "Evangeline": "evaluator",
            "Ferdinand": "evaluator",
            "demoted": "viewer",
            "forgiven": "manager",
            "limited": "viewer",
        }
        assert admitted["limited"].campaign_ids == {
            rows(project, "SELECT id FROM campaigns WHERE name = 'second'")[0][0]
        }
        assert admits(project, history.new_link).name == "Bartholomew"
        assert list(project.links("first")["evaluator"]) == ["Bartholomew", "Ferdinand"]
        assert list(project.links("second")["evaluator"]) == ["Bartholomew", "Evangeline", "Ferdinand"]
        assert rows(project, "SELECT count(*) FROM evaluators WHERE name LIKE 'erased-%'") == [(3,)]
        assert rows(project, "SELECT DISTINCT name FROM evaluators WHERE status = 'active' AND name LIKE 'A%'") == []
        assert project.open_link("first") is None
        assert bearer(project.store, history.tokens["kept"])
        with pytest.raises(NotAllowed):
            bearer(project.store, history.tokens["revoked"])


def test_a_browser_that_signed_out_stays_signed_out(project):
    link = project.manager_link()
    out, still_in = (project.sign_in(token_of(link))[0] for _ in range(2))
    backup = project.backup()
    project.sign_out(out)
    project.restore(backup, overwrite=True)
    assert project.identify(out) is None
    assert project.identify(still_in).role == "manager"


def test_the_record_of_another_database_erases_nobody(history, project):
    shutil.copytree(history.home / history.backup.parent, backup_folder(project.path))
    add_dataset(project)
    project.create_campaign("first", ["news"], "da", EVALUATORS, settings={"assignment": "pool", "join_limit": 2})
    project.restore(project.backup(), overwrite=True)
    assert list(project.links("first")["evaluator"]) == EVALUATORS


def test_a_backup_of_the_last_release_restores_without_what_was_erased_since(tmp_path):
    backup, campaign = released.unpack(tmp_path / "old.duckdb"), "Rating (DA)"
    with Project(tmp_path / "a.duckdb") as project:
        project.restore(backup)
        (erased, link), (_, other_link) = project.links(campaign).to_numpy()[:2]
        judgments = rows(project, "SELECT count(*) FROM judgments")
        project.erase_evaluator(campaign, erased)
        project.restore(backup, overwrite=True)
        assert rows(project, "SELECT count(*) FROM judgments") == judgments
        assert erased not in list(project.evaluator_quality(campaign)["evaluator"])
        assert not admits(project, link) and admits(project, other_link)
