import shutil
from datetime import datetime, timedelta

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalcore import Project
from evalcore.errors import EvalcoreError, InvalidInput, StorageFailure
from evalcore.store import backups
from evalcore.store.files import log_of
from tests.serving import token_of
from tests.support import add_dataset, finish, rows


@pytest.fixture
def saved(project, tmp_path):
    add_dataset(project)
    return project.backup(tmp_path / "it's saved.duckdb")


def test_backup_destroy_restore_gives_identical_reports_and_working_links(tmp_path):
    home = tmp_path / "home"
    home.mkdir()

    def reports(project):
        return [project.report(name, by=["model", "evaluator"]) for name in ("mqm-wmt23", "da", "gf")]

    with Project(home / "a.duckdb") as project:
        add_dataset(project)
        for preset in ("mqm-wmt23", "da", "gf"):
            project.create_campaign(preset, ["news"], preset, 3)
            finish(project, preset)
        before, link = reports(project), project.links("da")["link"][0]
        cookie, identity = project.sign_in(token_of(link))
        project.backup(tmp_path / "saved.duckdb")
    shutil.rmtree(home)
    home.mkdir()

    with Project(home / "a.duckdb") as project:
        assert project.restore(tmp_path / "saved.duckdb") is None
        for was, now in zip(before, reports(project), strict=True):
            assert len(was) > 0
            pd.testing.assert_frame_equal(was, now)
        assert project.sign_in(token_of(link))[1] == project.identify(cookie) == identity
        ((highest,),) = rows(project, "SELECT max(id) FROM answers")
        assert project.store.write(lambda db: db.new_ids(1))[0] > highest


def test_a_backup_overwrites_only_when_told_and_never_the_database(project, saved):
    with pytest.raises(InvalidInput, match="exists"):
        project.backup(saved)
    with pytest.raises(InvalidInput, match="itself"):
        project.backup(project.path, overwrite=True)
    assert project.backup(saved, overwrite=True) == saved
    assert project.backup(saved.parent).parent == saved.parent


def test_restore_overwrites_only_when_told_and_keeps_what_it_replaces(project, saved):
    add_dataset(project, "later")
    with pytest.raises(InvalidInput, match="--force"):
        project.restore(saved)
    assert len(project.datasets()) == 2
    kept = project.restore(saved, overwrite=True)
    assert len(project.datasets()) == 1
    assert project.audit_log()["action"][0] == "restore"
    project.restore(kept, overwrite=True)
    assert len(project.datasets()) == 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"news", b"mews"),
        lambda data: b"segment,model\n",
        lambda data: b"",
    ],
    ids=["cut", "flipped", "text", "empty"],
)
def test_a_damaged_backup_is_refused(project, saved, damage):
    add_dataset(project, "later")
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(StorageFailure, match="damaged"):
        project.restore(saved, overwrite=True)
    assert len(project.datasets()) == 2


def test_a_snapshot_is_no_backup(project, saved):
    with pytest.raises(EvalcoreError, match="not an Evalcore database"):
        project.restore(project.snapshot(saved, overwrite=True), overwrite=True)


def test_a_damaged_database_and_its_log_make_way(saved, tmp_path):
    broken = tmp_path / "broken.duckdb"
    broken.write_bytes(b"ruined")
    log_of(broken).write_bytes(b"stale")
    with Project(broken) as project:
        kept = project.restore(saved, overwrite=True)
        assert len(project.datasets()) == 1
    assert (kept.read_bytes(), log_of(kept).read_bytes()) == (b"ruined", b"stale")


def test_a_backup_never_fills_the_disk(project, saved, monkeypatch):
    nearly_full = shutil.disk_usage(saved)._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: nearly_full)
    with pytest.raises(StorageFailure, match="MB free"):
        project.backup()


def test_automatic_backups_follow_changes_and_rotate(project):
    add_dataset(project)
    manual = project.backup()
    for hour in range(10):
        manual.with_name(f"2020-01-01-{hour:02}0000-000000.automatic.duckdb").touch()
    backups.back_up_if_due(project.store)
    backups.back_up_if_due(project.store)
    assert project.backups()["kind"].value_counts().to_dict() == {"automatic": backups.KEPT_LATEST, "manual": 1}
    assert not project.backup_is_due(timedelta(0))
    add_dataset(project, "later")
    assert project.backup_is_due(timedelta(0))
    assert not project.backup_is_due()


@given(st.sets(st.integers(0, 24 * 40), min_size=1, max_size=200))
def test_rotation_keeps_the_newest_and_one_a_day(hours):
    names = {f"{datetime(2026, 1, 1) + timedelta(hours=hour):%Y-%m-%d-%H}" for hour in hours}
    kept = names - backups.outdated(names)
    assert set(sorted(names)[-backups.KEPT_LATEST :]) <= kept
    assert len(kept) < backups.KEPT_LATEST + backups.KEPT_DAYS
    assert {name[:10] for name in kept} == set(sorted({name[:10] for name in names})[-backups.KEPT_DAYS :])
