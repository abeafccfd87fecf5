"""Commands and `Project` beside the server that holds the file."""

import json
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from evalcore import Project
from evalcore.api import local
from evalcore.api.client import Client
from evalcore.api.operations import OPERATIONS
from evalcore.errors import NotAllowed, NotFound, StorageFailure
from evalcore.formats.source import Reading
from tests.serving import EVALCORE, token_of
from tests.support import add_dataset, table


def run(server, *arguments):
    return subprocess.run([EVALCORE, *map(str, arguments), "--db", server.path], capture_output=True, text=True)


def test_results_errors_progress_and_relative_paths_are_carried(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table().to_csv("news.csv", index=False)
    reports = []
    with server.project() as project:
        project.import_dataset("news.csv", "beside", "de-en", progress=lambda *report: reports.append(report))
        assert "beside" in set(project.datasets()["dataset"])
        with pytest.raises(NotFound, match="no campaign 'nothing'"):
            project.links("nothing")
        assert not project.store.connection.held
    assert reports
    assert all(0 <= share <= 1 and doing for share, doing in reports)


def test_only_the_owner_can_read_the_key_and_a_wrong_one_opens_nothing(server_under_base_path, world):
    server = server_under_base_path
    key_file = Path(f"{server.path}.key")
    socket = json.loads(key_file.read_text())["socket"]
    assert {file.stat().st_mode & 0o777 for file in (key_file, Path(socket))} == {0o600}
    for wrong in ("wrong", world.tokens["manager"]):
        with closing(Client.local(socket, wrong)) as client, pytest.raises(NotAllowed, match="not the server's key"):
            client.call(OPERATIONS["datasets"], {})
    with Project(server.url, token=local.find_server(server.path).key) as public, pytest.raises(NotAllowed):
        public.datasets()


def test_a_caller_who_hangs_up_leaves_the_server_working(server, tmp_path):
    table().to_csv(tmp_path / "late.csv", index=False)

    def interrupt(share, doing):
        raise KeyboardInterrupt

    with server.project() as project:
        with pytest.raises(KeyboardInterrupt):
            project.preview_dataset(tmp_path / "late.csv", "late", Reading("de-en"), progress=interrupt)
        assert "late" not in set(project.datasets()["dataset"])
    assert "Traceback" not in server.log.read_text()


def test_commands_work_through_the_server_but_restore_is_refused(server, tmp_path):
    link = run(server, "link").stdout.strip()
    assert link.startswith(f"{server.url}/signin#")
    assert token_of(link) not in server.log.read_text()
    assert run(server, "backup", tmp_path / "saved.duckdb").returncode == 0
    refused = run(server, "restore", tmp_path / "saved.duckdb", "--force")
    assert (refused.returncode, "Stop the server" in refused.stderr) == (1, True)


def test_a_busy_port_and_a_second_server_are_short_messages(server):
    for port, words in ((server.port, "already in use"), (0, "Another server is already running")):
        refused = run(server, "serve", "--port", port)
        assert refused.returncode == 1
        assert words in refused.stderr
        assert len(refused.stderr.splitlines()) == 1


def test_a_project_outlives_a_kill_and_lets_the_server_start_again(server, tmp_path):
    with server.project() as project:
        add_dataset(project, "before")
        with pytest.raises(StorageFailure, match="stopped before it answered"):
            project.snapshot(tmp_path / "cut off.duckdb", progress=lambda share, doing: server.kill())
        add_dataset(project, "between")
        assert project.manager_link().startswith(server.url)
        server.start()
        assert {"before", "between"} <= set(project.datasets()["dataset"])
