import resource
import shutil
import signal
from contextlib import suppress

import pytest

from evalcore import Project
from evalcore.errors import StorageFailure
from evalcore.store.files import log_of
from tests.durability import kills
from tests.serving import Server
from tests.support import add_dataset


def test_kills_lose_and_duplicate_nothing(tmp_path):
    outcome = kills.run(tmp_path, 2)
    assert outcome["acknowledged"] >= 3 * kills.EVALUATORS
    assert outcome["resent"] > 0
    assert (outcome["lost"], outcome["duplicated"]) == (0, 0)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux can limit a running process's files")
def test_a_full_disk_is_reported_and_the_server_recovers_by_itself(tmp_path):
    path = tmp_path / "full.duckdb"
    (evaluator,) = kills.prepare(path, 1)
    first, second, third = evaluator.assignments[:3]
    with Server(path) as server, server.project() as project:
        evaluator.sign_in(server)
        assert evaluator.send(1, first).status_code == 200

        # Room for the start of a commit, so that the log is left with half of one.
        room = log_of(path).stat().st_size + 50
        usual = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (room, usual[1]))
        assert [evaluator.send(2, second).status_code for _ in range(3)] == [503] * 3
        with pytest.raises(StorageFailure):
            add_dataset(project, "more")
        assert list(project.datasets()["dataset"]) == ["news"]
        health = server.client().get("/api/health")
        assert (health.status_code, health.json()["status"]) == (503, "failing")
        assert server.log.read_text().count(f"will retry. The disk that holds {tmp_path} is full") == 1

        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)
        assert evaluator.send(2, second).status_code == 200
        assert evaluator.send(3, third).status_code == 200
        assert server.client().get("/api/health").json() == {"status": "ok"}
        assert "Saving works again" in server.log.read_text()
    assert kills.compare(path, [evaluator]) == {"acknowledged": 3, "resent": 0, "lost": 0, "duplicated": 0}


def test_health_recovers_without_another_save_and_knows_a_full_disk_before_one_fails(project, monkeypatch):
    def fail(db):
        raise StorageFailure("The disk is full.")

    connection = project.store.connection
    project.invite("Ana")
    with pytest.raises(StorageFailure):
        project.store.write(fail)
    assert "failed" in connection.health.problem()
    connection.settle()  # as the writer does every few seconds
    assert connection.health.problem() is None
    full = shutil.disk_usage(project.path)._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: full)
    assert "disk is full" in connection.health.problem()


def test_the_store_reopens_a_database_that_a_fatal_error_invalidated(project):
    add_dataset(project)
    with pytest.raises(StorageFailure), project.store.connection.cursor() as db:
        db.run("SET debug_checkpoint_abort = 'before_header'")
        db.run("CHECKPOINT")
    add_dataset(project, "more")
    assert set(project.datasets()["dataset"]) == {"news", "more"}


def test_the_writer_outlives_whatever_a_change_raises(project):
    def stop(db):
        raise SystemExit

    with suppress(SystemExit):
        project.store.write(stop)
    assert project.store.write(lambda db: db.value("SELECT 7")) == 7


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_closes_cleanly(tmp_path, stop):
    with Server(tmp_path / "a.duckdb") as server:
        with server.project() as project:
            add_dataset(project)
        server.process.send_signal(stop)
        assert server.process.wait(60) == 0
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a.duckdb", "a.duckdb.backups", "a.log"]
    assert "Traceback" not in server.log.read_text()
    with Project(server.path) as project:
        assert len(project.datasets()) == 1
