import re

from evalcore import Project
from tests.serving import Server


def test_the_demo_prints_working_links_and_leaves_the_users_database_alone(tmp_path):
    with Server(tmp_path / "mine.duckdb", "--demo") as server:
        manager, *evaluators = re.findall(r"http\S+#\w+", server.log.read_text())
        assert server.client(manager).next == "./"
        assert all(server.client(link).next.startswith("annotate?") for link in evaluators)
        with Project(tmp_path / "evalcore-demo.duckdb") as demo:
            assert len(evaluators) == (demo.campaigns()["state"] == "open").sum()
            assert {"mqm", "da", "gf"} <= set(demo.campaigns()["protocol"])
    assert not server.path.exists()
