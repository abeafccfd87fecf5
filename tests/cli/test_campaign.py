import json
import subprocess

import pytest

from evalcore import Project
from tests.serving import EVALCORE
from tests.support import add_dataset, finish


@pytest.fixture
def run(tmp_path):
    with Project(tmp_path / "evalcore.duckdb") as project:
        add_dataset(project, segments=40)
    return lambda *arguments: subprocess.run([EVALCORE, *arguments], cwd=tmp_path, capture_output=True, text=True)


def test_an_unmet_design_names_the_mend_and_fit_takes_it(run):
    create = ["campaign", "create", "c", "--dataset", "news", "--preset", "da-gourmet", "--evaluators", "Ana, Bo"]
    refused = run(*create)
    assert refused.returncode == 1
    assert "segments = 35" in refused.stderr
    assert "Traceback" not in refused.stderr
    assert [row["judgments"] for row in json.loads(run(*create, "--fit", "--json").stdout)] == [70, 70]
    links = json.loads(run("campaign", "links", "c", "--json").stdout)
    assert [row["evaluator"] for row in links] == ["Ana", "Bo"]
    assert len({row["link"] for row in links}) == 2


def test_a_round_is_run_from_its_settings_file(run, tmp_path):
    (tmp_path / "design.toml").write_text('preset = "gf-gourmet"\nsegments = 12\n')
    run(
        "campaign",
        "create",
        "c",
        "--dataset",
        "news",
        "--evaluators",
        "9",
        "--level",
        "Silver",
        "--settings",
        "design.toml",
    )
    with Project(tmp_path / "evalcore.duckdb") as project:
        finish(project, "c")
    assert json.loads(run("campaign", "levels", "--json").stdout)[0]["reached"] == "silver"
    assert run("campaign", "exclude", "c", "--evaluator", "evaluator-1", "--reason", "Copied").returncode == 0
    (progress,) = json.loads(run("campaign", "progress", "c", "--json").stdout)
    assert (progress["done"], progress["total"], progress["unassigned"]) == (96, 108, 12)
