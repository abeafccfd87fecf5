import duckdb
import pytest

from evalcore.errors import InvalidInput
from evalcore.sql.views import VIEWS
from tests.support import add_dataset, finish, rows


def test_a_snapshot_holds_the_views_and_no_credential(project, tmp_path):
    project.create_campaign("round", [add_dataset(project)], "mqm-wmt21", ["ana", "ben"])
    finish(project, "round")
    tokens = [link.rpartition("#")[2] for link in [*project.links("round")["link"], project.manager_link()]]
    with duckdb.connect(project.snapshot(tmp_path / "it's [a] copy.duckdb"), read_only=True) as copy:
        assert {name for (name,) in copy.sql("SHOW TABLES").fetchall()} == set(VIEWS)
        held = {view: copy.sql(f"FROM {view} ORDER BY ALL").fetchall() for view in VIEWS}
        tags = copy.sql("SELECT tags FROM duckdb_databases() WHERE NOT internal").fetchall()[0][0]
    for view in ("judgments", "workload", "outputs", "errors", "parts"):
        assert held[view] == rows(project, f"FROM {view} ORDER BY ALL")
    assert held["errors"] and not any(token in str(held) for token in tokens)
    assert tags["storage_version"].startswith("v1.0.0")


def test_a_snapshot_replaces_a_file_only_when_told_and_never_the_database(project, tmp_path):
    add_dataset(project)
    path = tmp_path / "notes.duckdb"
    path.write_text("mine")
    with pytest.raises(InvalidInput, match="already exists"):
        project.snapshot(path)
    assert path.read_text() == "mine"
    with pytest.raises(InvalidInput, match="live database"):
        project.snapshot(project.path, overwrite=True)
    with pytest.raises(InvalidInput, match="folder that exists"):
        project.snapshot(tmp_path / "absent" / "copy.duckdb")
    assert b"DUCK" in project.snapshot(path, overwrite=True).read_bytes()[:16]
