import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

import evalcore.api.project
from evalcore import Project
from evalcore.errors import InvalidInput, StorageFailure
from evalcore.store import migrations
from tests.serving import EVALCORE
from tests.support import add_dataset, rows


@pytest.fixture
def path(tmp_path):
    with Project(tmp_path / "a.duckdb") as project:
        add_dataset(project)
    return project.path


@pytest.fixture
def release(tmp_path, monkeypatch):
    """The folder of SQL files of a later release."""
    shutil.copytree(migrations.ROOT / "db", tmp_path / "release/db")
    monkeypatch.setattr(migrations, "ROOT", tmp_path / "release")
    return tmp_path / "release/db"


def test_reading_a_missing_database_leaves_no_file(project, tmp_path):
    assert project.campaigns().empty
    assert not list(tmp_path.iterdir())


def test_a_failed_first_write_leaves_no_file(project, tmp_path):
    def fail(db):
        db.run("INSERT INTO site VALUES ('x')")
        raise InvalidInput("no")

    with pytest.raises(InvalidInput):
        project.store.write(fail)
    assert not list(tmp_path.iterdir())
    add_dataset(project)
    assert len(project.datasets()) == 1


def test_a_database_that_appears_later_is_seen(project, path):
    assert project.datasets().empty
    shutil.copy(path, project.path)
    assert len(project.datasets()) == 1


def test_opening_a_current_database_writes_nothing(path):
    before = path.read_bytes()
    with Project(path) as project:
        assert len(project.datasets()) == 1
        assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == before


def test_files_are_for_their_owner_only(project, tmp_path):
    usual = os.umask(0o022)
    try:
        add_dataset(project)
        project.backup()
    finally:
        os.umask(usual)
    assert {file.stat().st_mode & 0o077 for file in tmp_path.rglob("*")} == {0}


def test_two_projects_in_one_process_share_one_writer(path):
    def add(project):
        return project.store.write(lambda db: db.run("UPDATE datasets SET import_id = import_id + 1").fetchall())

    with Project(path) as first:
        ((before,),) = rows(first, "SELECT import_id FROM datasets")
        with Project(path) as second, ThreadPoolExecutor(4) as pool:
            list(pool.map(add, [first, second] * 20))
        second.close()
        assert rows(first, "SELECT import_id FROM datasets") == [(before + 40,)]
    with pytest.raises(StorageFailure, match="closed"):
        first.datasets()


def test_a_second_process_waits_and_then_explains(path, monkeypatch):
    hold = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-c", hold, path], stdin=-1, stdout=-1) as other, Project(path) as project:
        other.stdout.readline()
        with monkeypatch.context() as patch, pytest.raises(StorageFailure, match="in use by another command"):
            patch.setattr(evalcore.api.project, "PATIENCE_SECONDS", 0.2)
            project.datasets()
        other.stdin.close()
        assert len(project.datasets()) == 1


def test_a_migration_is_preceded_by_a_backup(path, release):
    (release / "migrations/900_later.sql").write_text("CREATE TABLE later (x INTEGER)")
    with Project(path) as project:
        assert rows(project, "FROM later") == []
        ((kind, file),) = project.backups()[["kind", "file"]].to_numpy()
    assert kind == "before-upgrade"
    with duckdb.connect(file) as old:
        assert old.sql("SELECT max(version) < 900, (SELECT name FROM datasets) FROM migrations").fetchall() == [
            (True, "news")
        ]


def test_a_failed_migration_changes_nothing(path, release):
    (release / "migrations/900_later.sql").write_text("DELETE FROM datasets; SELECT no_such_column FROM segments")
    with Project(path) as project:
        with pytest.raises(StorageFailure, match="unchanged"):
            project.datasets()
        (release / "migrations/900_later.sql").unlink()
        assert len(project.datasets()) == 1
        assert project.backups().empty


def test_changed_views_are_replaced(path, release):
    (release / "views/9_later.sql").write_text("CREATE OR REPLACE VIEW later AS SELECT 5;")
    with Project(path) as project:
        assert rows(project, "FROM later") == [(5,)]


def newer(path):
    with duckdb.connect(path) as db:
        db.execute("PRAGMA disable_checkpoint_on_shutdown; INSERT INTO migrations VALUES (900, now())")
    return path


def foreign(path):
    with duckdb.connect(path.with_name("other.duckdb")) as db:
        db.execute("CREATE TABLE mine (x INTEGER)")
    return path.with_name("other.duckdb")


def table(path):
    path.with_name("table.csv").write_text("a,b\n1,2\n")
    return path.with_name("table.csv")


@pytest.mark.parametrize(
    ("make", "message"), [(newer, "newer Evalcore"), (foreign, "not an Eval"), (table, "table.csv")]
)
def test_a_file_that_is_not_ours_to_change_is_refused_untouched(path, make, message):
    refused = make(path)
    before = {file: file.read_bytes() for file in path.parent.iterdir()}
    with Project(refused) as project, pytest.raises(StorageFailure, match=message):
        project.invite("Ana")
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == before


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:20_000], lambda data: data[:12_288] + bytes(len(data) - 12_288)],
    ids=["empty", "cut", "overwritten"],
)
def test_a_damaged_database_is_called_so_and_points_to_its_backup(path, damage):
    with Project(path) as project:
        backup = project.backup()
    path.write_bytes(damage(path.read_bytes()))
    with Project(path) as project, pytest.raises(StorageFailure, match="is damaged") as refusal:
        project.datasets()
    assert f"evalcore restore {backup} --force --db {path}" in str(refusal.value)


def test_damage_that_a_read_comes_upon_is_called_so_too(path):
    with Project(path) as project:
        project.store.write(lambda db: db.run("CREATE TABLE big AS SELECT md5(range::VARCHAR) FROM range(50000)"))
        project.store.connection.settle()
        ((block,),) = rows(project, "SELECT max(block_id) FROM pragma_storage_info('big')")
    with path.open("r+b") as file:
        file.seek(12_288 + block * 262_144 + 100)
        file.write(b"damage")
    with Project(path) as project, pytest.raises(StorageFailure, match="is damaged"):
        rows(project, "FROM big")


@pytest.mark.parametrize("name", ["a.duckdb", "new.duckdb"])
def test_a_read_only_folder_is_named(path, name):
    command = [EVALCORE, "serve", "--port", "0", "--db", path.with_name(name)]
    if os.geteuid() == 0:  # root may write anywhere, unless it gives that up
        command = ["setpriv", "--bounding-set", "-dac_override", *command]
    path.parent.chmod(0o500)
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    finally:
        path.parent.chmod(0o700)
    assert done.returncode == 1
    assert done.stderr.startswith(f"Error: Evalcore may not write to {path.parent}: it is read-only")


def test_a_missing_folder_is_named(tmp_path):
    with Project(tmp_path / "no/a.duckdb") as project, pytest.raises(StorageFailure, match="There is no folder"):
        project.invite("Ana")


def test_threads_are_as_few_as_the_memory_allows(path, monkeypatch):
    monkeypatch.setenv("EVALCORE_MEMORY", "200MB")
    with Project(path) as project:
        assert rows(project, "SELECT current_setting('threads')") == [(1,)]
    monkeypatch.setenv("EVALCORE_MEMORY", "plenty")
    with Project(path) as project, pytest.raises(InvalidInput, match="EVALCORE_MEMORY"):
        project.datasets()
