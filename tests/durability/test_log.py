"""The write-ahead log after a kill: whole, lost, cut short, or left without its database."""

import shlex
import shutil
import subprocess
import sys
import time

import pytest

from evalcore import Project
from evalcore.cli import app
from evalcore.errors import InvalidInput, StorageFailure
from evalcore.store import wal
from evalcore.store.files import backup_folder, commit_count_of, log_of
from tests.support import rows

WRITES = 20


def note(project, number):
    project.store.write(lambda db: db.run("INSERT INTO site VALUES (?)", str(number)))


def notes(path):
    with Project(path) as project:
        return len(rows(project, "FROM site"))


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def as_if_killed(project, folder):
    """Every acknowledged commit is on disk, so a copy of the files is what a kill would leave."""
    shutil.copytree(project.path.parent, folder)
    return folder / project.path.name


@pytest.fixture
def killed(tmp_path, monkeypatch):
    monkeypatch.setattr(wal, "QUIET_SECONDS", 600)
    (tmp_path / "live").mkdir()
    with Project(tmp_path / "live/a.duckdb") as project:
        for number in range(WRITES):
            note(project, number)
            if not number:
                project.backup()
        return as_if_killed(project, tmp_path / "it's killed")


def cut(path):
    log_of(path).write_bytes(log_of(path).read_bytes()[:-40])


def garble(path):
    log = log_of(path).read_bytes()
    log_of(path).write_bytes(log[: len(log) // 2] + bytes(40) + log[len(log) // 2 + 40 :])


def lose(path):
    log_of(path).unlink()


def move_alone(path):
    lose(path)
    commit_count_of(path).unlink()


def swap(path):
    with Project(path.with_name("other.duckdb")) as other:
        note(other, 0)
        shutil.copy(log_of(other.path), log_of(path))


def test_a_whole_log_is_replayed_and_then_goes(killed):
    assert notes(killed) == WRITES
    assert sorted(killed.parent.iterdir()) == [killed, backup_folder(killed)]


@pytest.mark.parametrize(
    ("harm", "cause", "left"),
    [
        (cut, "cut short", [WRITES - 1]),
        (garble, "damaged", range(5, 15)),
        (lose, "is missing", [0]),
        (move_alone, "without its log", [0]),
        (swap, "belongs to another copy", [0]),
    ],
)
def test_lost_commits_are_noticed_and_the_printed_commands_mend_it(killed, harm, cause, left, tmp_path, monkeypatch):
    harm(killed)
    before = contents(killed.parent)
    with pytest.raises(StorageFailure, match=cause) as refusal:
        notes(killed)
    assert contents(killed.parent) == before

    monkeypatch.chdir(tmp_path)
    recover, restore = (shlex.split(line)[1:] for line in str(refusal.value).splitlines() if line.startswith("  "))
    app(recover, standalone_mode=False)
    assert notes(killed) in left
    kept = [file.read_bytes() for file in backup_folder(killed).glob("*.before-restore.*")]
    assert all(before[file] in kept for file in (killed, log_of(killed)) if file in before)
    app(restore, standalone_mode=False)
    assert notes(killed) == 1


def test_a_log_without_its_database_is_never_deleted(killed):
    moved = killed.rename(killed.with_name("moved"))
    before = contents(killed.parent)
    with Project(killed) as project, pytest.raises(StorageFailure, match=r"(?s)is missing, but its log.*restore"):
        note(project, 0)
    assert contents(killed.parent) == before
    moved.rename(killed)
    assert notes(killed) == WRITES


def test_a_log_that_nothing_vouches_for_is_kept(killed):
    commit_count_of(killed).unlink()
    cut(killed)
    log = log_of(killed).read_bytes()
    assert notes(killed) == WRITES - 1
    assert [file.read_bytes() for file in backup_folder(killed).glob("*.wal")] == [log]


def test_after_a_quiet_moment_the_database_file_alone_holds_everything(tmp_path, monkeypatch):
    monkeypatch.setattr(wal, "QUIET_SECONDS", 0.05)
    with Project(tmp_path / "a.duckdb") as project:
        for number in range(1, 3):
            note(project, number)
            version, deadline = project.store.version, time.monotonic() + 30
            while commit_count_of(project.path).exists() and time.monotonic() < deadline:
                time.sleep(0.02)
            assert notes(shutil.copy(project.path, tmp_path / f"{number}.duckdb")) == number
            assert project.store.version == version  # so cached reports stay valid


def test_an_open_reader_only_delays_the_checkpoint(project, tmp_path_factory):
    note(project, 0)
    with project.store.read() as db:
        db.rows("FROM site")
        project.store.write(lambda db: db.run("UPDATE site SET url = 'changed'"))
        project.store.connection.settle()
        note(project, 1)
        assert notes(as_if_killed(project, tmp_path_factory.mktemp("copy") / "killed")) == 2
    project.store.connection.settle()
    assert list(project.path.parent.iterdir()) == [project.path]


def test_a_backup_taken_while_the_log_is_in_use_opens_by_itself(killed):
    (backup,) = backup_folder(killed).glob("*.duckdb")
    assert notes(backup) == 1


def test_nothing_is_acknowledged_into_a_database_that_was_deleted(project, tmp_path):
    note(project, 0)
    project.path.unlink()
    with pytest.raises(StorageFailure, match="moved or deleted"):
        note(project, 1)
    assert notes(project.backup(tmp_path / "rescued.duckdb")) == 1


def test_the_database_and_its_log_are_not_written_over(project, tmp_path):
    note(project, 0)
    (tmp_path / "alias").hardlink_to(project.path)
    for target in (tmp_path / "alias", log_of(project.path), commit_count_of(project.path)):
        with pytest.raises(InvalidInput, match="database itself"):
            project.backup(target, overwrite=True)


def test_importing_the_live_database_as_data_keeps_its_lock(project, tmp_path):
    note(project, 0)
    (tmp_path / "data").mkdir()
    (tmp_path / "data/news.csv").symlink_to(project.path)
    for path in (project.path, log_of(project.path), tmp_path / "data"):
        with pytest.raises(InvalidInput, match="live database"):
            project.import_dataset(path, "news", "de-en")
    second = [sys.executable, "-c", "import duckdb, sys; duckdb.connect(sys.argv[1])", project.path]
    assert "Could not set lock" in subprocess.run(second, capture_output=True, text=True).stderr
