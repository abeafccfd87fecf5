import json
import subprocess
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client

import pytest

from evalcore import Project
from evalcore.errors import InvalidInput, NotFound, StorageFailure
from evalcore.store import door
from tests.serving import EVALCORE, Server, token_of
from tests.support import add_dataset, table


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("door") / ("too long for a socket " * 6).strip()
    folder.mkdir()
    with Server(folder / "a.duckdb") as running:
        yield running


def run(server, *arguments):
    return subprocess.run([EVALCORE, *map(str, arguments), "--db", server.path], capture_output=True, text=True)


def test_results_errors_progress_and_relative_paths_are_carried(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table().to_csv("news.csv", index=False)
    reports = []
    with server.project() as project:
        project.import_dataset("news.csv", "news", "de-en", progress=lambda *report: reports.append(report))
        assert "news" in set(project.datasets()["dataset"])
        with pytest.raises(NotFound, match="no campaign 'nothing'"):
            project.links("nothing")
        assert not project.store.connection.held
    assert reports
    assert all(0 <= share <= 1 and doing for share, doing in reports)


class Located(InvalidInput):
    def __init__(self, row, column):
        super().__init__(f"Row {row}, {column}")
        self.row = row


def test_an_error_keeps_its_attributes_and_a_wrong_key_opens_nothing(tmp_path):
    calls = []

    def perform(call):
        calls.append(call.name)
        raise Located(3, "score")

    with door.opened(tmp_path / "a", perform):
        assert {file.stat().st_mode & 0o777 for file in tmp_path.iterdir()} == {0o600}
        address, key = json.loads((tmp_path / "a.key").read_text())
        with pytest.raises(AuthenticationError):
            Client(address, authkey=b"wrong")
        with pytest.raises(Located, match="Row 3, score") as raised:
            door.carry(Client(address, authkey=key.encode()), door.Call("check", (), {}))
    assert (raised.value.row, calls) == (3, ["check"])
    assert not list(tmp_path.iterdir())


def test_only_operations_can_be_called(server):
    with pytest.raises(NotFound, match="does not know 'close'"):
        door.carry(door.knock(server.path), door.Call("close", (), {}))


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


def test_a_project_outlives_a_kill_and_lets_the_server_start_again(server):
    with server.project() as project:
        add_dataset(project, "before")
        line = door.knock(server.path)
        server.kill()
        with pytest.raises(StorageFailure, match="stopped before it answered"):
            door.carry(line, door.Call("datasets", (), {}))
        add_dataset(project, "between")
        assert project.manager_link().startswith(server.url)
        server.start()
        assert {"before", "between"} <= set(project.datasets()["dataset"])
    with Project(server.path) as project:
        assert len(project.team()) == 1
