import json

import pytest
from typer.testing import CliRunner

from evalcore import Project
from evalcore.cli import app
from evalcore.errors import InvalidInput
from tests.support import add_dataset, finish


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "test.duckdb"
    with Project(path) as project:
        add_dataset(project)
        for campaign, preset in (("c", "mqm-wmt21"), ("gaps", "gf")):
            project.create_campaign(campaign, ["news"], preset, ["ann", "bob", "cy"])
            finish(project, campaign, {"alpha": 0.95, "beta": 0.2})
    return lambda line: CliRunner().invoke(app, [*line.split(), "--json", "--db", str(path)], catch_exceptions=False)


def test_report_keeps_its_contract_and_its_remarks_out_of_the_data(run):
    result = run("report c --by model")
    rows = json.loads(result.stdout)
    assert list(rows[0])[:9] == ["model", "measure", "score", "low", "high", "segments", "judgments", "rank", "cluster"]
    assert [(row["model"], row["rank"], row["cluster"]) for row in rows] == [("alpha", 1, 1), ("beta", 2, 2)]
    assert "alpha is the best" in result.stderr
    assert "simulated" in result.stderr


def test_options_repeat(run):
    options = "--measure mqm --measure accuracy --where model=alpha --where evaluator=ann --where evaluator=cy"
    rows = json.loads(run(f"report c --by model,evaluator {options}").stdout)
    assert [(row["measure"], row["evaluator"]) for row in rows] == [
        (measure, name) for measure in ("mqm", "accuracy") for name in ("ann", "cy")
    ]
    with pytest.raises(InvalidInput, match="equals sign"):
        run("report c --where alpha")


@pytest.mark.parametrize(
    ("line", "column"),
    [
        ("crosstab c --rows model,dataset --across error_type", "Total"),
        ("ranking c --adjusted", "wins"),
        ("head-to-head c --with-discards", "p_holm"),
        ("drivers c --model alpha --other beta", "contribution"),
        ("stopping c --margin 0.5", "more_judgments"),
        ("detectable --segments 100 --pilot c", "difference"),
        ("robustness c --weight Major=2", "reversals"),
        ("judgments c --search the --order worst", "parts"),
        ("attribute size alpha=7B --campaign c", "value"),
    ],
)
def test_each_result_is_a_table(run, line, column):
    assert json.loads(run(line).stdout)[0][column] is not None


def test_findings(run):
    result = run("findings gaps")
    assert json.loads(result.stdout)
    assert "What was answered" in result.stderr
