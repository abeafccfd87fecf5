"""A restore that is killed, run in the wrong folder, or would bring back what was taken away."""

import os
import shutil
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from evalcore import Project
from evalcore.cli import app
from evalcore.errors import InvalidInput
from evalcore.store import backups, wal
from evalcore.store.files import backup_folder, scratch
from tests.support import rows


def note(project, text):
    project.store.write(lambda db: db.run("INSERT INTO site VALUES (?)", text))


def notes(path):
    with Project(path) as project:
        return [text for (text,) in rows(project, "FROM site")]


def test_a_restore_killed_at_any_step_leaves_the_old_database_or_the_new(tmp_path, monkeypatch):
    monkeypatch.setattr(wal, "QUIET_SECONDS", 600)
    (tmp_path / "live").mkdir()
    with Project(tmp_path / "live/a.duckdb") as project:
        note(project, "backed up")
        backup = project.backup(tmp_path / "saved.duckdb")
        note(project, "only in the log")
        home = shutil.copytree(tmp_path / "live", tmp_path / "home")

    # Before each rename and each deletion, a copy of the folder is what a kill at that moment would leave.
    moments, numbers = [], count()

    def watched(step):
        def copy_first(path, *args, **kwargs):
            moments.append(shutil.copytree(home, tmp_path / str(next(numbers)), symlinks=True))
            return step(path, *args, **kwargs)

        return copy_first

    with monkeypatch.context() as patch, Project(home / "a.duckdb") as project:
        patch.setattr(Path, "replace", watched(Path.replace))
        patch.setattr(Path, "unlink", watched(Path.unlink))
        project.restore(backup, overwrite=True)

    old, new = ["backed up", "only in the log"], ["backed up"]
    found = [notes(folder / "a.duckdb") for folder in moments]
    assert old in found and new in found
    assert found == [old] * found.count(old) + [new] * found.count(new)
    (kept,) = backup_folder(moments[found.index(new)] / "a.duckdb").glob("*.before-restore.duckdb")
    assert notes(kept) == old


def test_a_killed_backup_leaves_nothing_once_the_database_is_opened_again(tmp_path):
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    with Project(tmp_path / "a.duckdb") as project:
        note(project, "x")
        (project.backup().parent / ".partial-of-an-automatic-one").mkdir()
    die = (
        "import os, pathlib, sys; from evalcore.store import backups, database;"
        "pathlib.Path.replace = lambda *_: os.kill(os.getpid(), 9);"
        "backups.backup(database.Store(pathlib.Path(sys.argv[1])), sys.argv[2])"
    )
    assert subprocess.run([sys.executable, "-c", die, project.path, elsewhere]).returncode == -signal.SIGKILL
    assert list(elsewhere.glob(".*/copy.duckdb"))
    assert notes(project.path) == ["x"]
    assert not list(tmp_path.rglob(".*"))


def test_opening_the_database_again_spares_the_temporary_folders_of_this_process(project):
    note(project, "x")
    with scratch(project.path) as folder:
        project.store.connection.release()
        note(project, "y")
        assert folder.is_dir()


def test_a_restore_from_another_folder_makes_no_stray_database(project, tmp_path, monkeypatch):
    note(project, "x")
    backup = project.backup()
    project.close()
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    monkeypatch.delenv("EVALCORE_DB", raising=False)
    with pytest.raises(InvalidInput, match=f"--db {project.path}"):
        app(["restore", str(backup), "--force"], standalone_mode=False)
    assert not list(Path().iterdir())


def test_ids_that_were_handed_out_since_the_backup_are_not_used_again(project):
    def new_id():
        return project.store.write(lambda db: db.new_ids(1))[0]

    new_id()
    backup = project.backup()
    for lost in (False, True):
        used = new_id()
        if lost:
            project.store.connection.release()
            project.path.unlink()
        project.restore(backup, overwrite=True)
        assert new_id() > used


def test_a_new_database_warns_of_earlier_backups_and_spares_the_last(project, caplog):
    note(project, "x")
    backups.back_up_if_due(project.store)
    project.store.connection.release()
    project.path.unlink()
    note(project, "y")
    ((kind, file),) = project.backups()[["kind", "file"]].to_numpy()
    assert kind == "earlier-database"
    assert f"evalcore restore {file}" in caplog.text


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can restore another user's database")
def test_a_restore_by_root_leaves_everything_to_the_databases_owner(project):
    note(project, "x")
    backup = project.backup()
    os.chown(project.path, 1234, 1234)
    kept = project.restore(backup, overwrite=True)
    assert {path.stat().st_uid for path in (project.path, kept, kept.parent)} == {1234}
