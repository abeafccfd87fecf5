import re
import sys

import pytest

from evalcore import Project, cli
from tests.serving import Server, token_of


def test_the_demo_prints_working_links_and_leaves_the_users_database_alone(tmp_path):
    with Server(tmp_path / "mine.duckdb", "--demo") as server:
        manager, evaluator = re.findall(r"http\S+#\w+", server.log.read_text())
        assert server.client(manager).next == "./"
        assert server.client(evaluator).next.startswith("annotate?")
        with Project(tmp_path / "evalcore-demo.duckdb") as demo:
            offered = demo.invitation(token_of(evaluator)).rounds
            assert sum(one.waiting for one in offered) == (demo.campaigns()["state"] == "open").sum()
            assert {"mqm", "da", "gf"} <= set(demo.campaigns()["protocol"])
    assert not server.path.exists()


def test_a_folder_that_the_servers_user_cannot_open_is_named_in_words(monkeypatch, capsys):
    def refused(*_, **__):
        raise PermissionError(13, "Permission denied", "/root/here.duckdb")

    monkeypatch.setattr(Project, "perform", refused)
    monkeypatch.setattr(sys, "argv", ["evalcore", "backup", "here.duckdb"])
    with pytest.raises(SystemExit, match="1"):
        cli.main()
    assert "/root/here.duckdb cannot be used: permission denied. Choose a place" in capsys.readouterr().err
