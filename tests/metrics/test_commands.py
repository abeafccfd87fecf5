import json

import pytest
from typer.testing import CliRunner

from evalcore import Project
from evalcore.cli import app
from tests.support import add_dataset, finish


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    path = tmp_path_factory.mktemp("commands") / "judged.duckdb"
    with Project(path) as project:
        project.create_campaign("round", [add_dataset(project)], "da", 2)
        finish(project, "round")

    def command(*arguments):
        printed = CliRunner().invoke(app, [*map(str, arguments), "--db", str(path)], catch_exceptions=False).stdout
        return json.loads(printed) if "--json" in arguments else printed

    return command


def test_metrics_prints_the_agreed_columns(run):
    rows = run("metrics", "news", "--json")
    assert [list(row) for row in rows] == [["model", "metric", "score", "low", "high", "signature"]] * 6
    assert [row["metric"] for row in rows[::2]] == ["bleu", "chrf", "ter"]
    [row] = run("metrics", "news", "--metric", "BLEU", "--lowercase", "--model", "beta", "--json")
    assert row["model"] == "beta" and "case:lc" in row["signature"]
    [pair] = run("metrics", "news", "--metric", "chrf", "--tests", "--json")
    assert pair["difference"] == pytest.approx(rows[2]["score"] - rows[3]["score"])


def test_correlate_prints_each_of_its_tables(run):
    command = ["correlate", "round", "--metric", "chrf", "--json"]
    assert {row["measure"] for row in run(*command, "--measure", "adequacy", "--measure", "fluency")} == {
        "adequacy",
        "fluency",
    }
    assert len(run(*command, "--points")) == 2 + 24
    assert [row["measure"] for row in run(*command, "--side-by-side")] == ["adequacy"] * 2 + ["chrf"] * 2


def test_sql_prints_values_as_json_has_them(run):
    query = """SELECT sum(2) AS n, 1.50 AS d, 1::HUGEINT << 100 AS big, [1, NULL] AS l, '[1, 2]'::JSON AS j,
               NULL::JSON AS none, 'nan'::DOUBLE AS nan, TIMESTAMP '2025-03-01 10:20:30' AS t, {'a': 'é'} AS s,
               12345678901234567890.123 AS wide"""
    expected = {"n": 2, "d": 1.5, "big": 2**100, "l": [1, None], "j": [1, 2], "none": None, "nan": None}
    expected |= {"t": "2025-03-01T10:20:30", "s": {"a": "é"}, "wide": "12345678901234567890.123"}
    assert run("sql", query, "--json") == [expected]
    assert run("sql", "FROM judgments LIMIT 0", "--json") == []


def test_a_saved_query_runs_by_name(run):
    run("sql", "select count(*) as n from workload where purpose = 'test'", "--save-as", "Items")
    assert run("sql", "--saved", "Items", "--csv") == "n\n48\n"


def test_files_are_written(run, tmp_path):
    run("snapshot", tmp_path / "copy.duckdb")
    run("html-report", "round", "--measure", "fluency", "--to", tmp_path / "report.html")
    assert b"DUCK" in (tmp_path / "copy.duckdb").read_bytes()[:16]
    assert "ranked by “Fluency”" in (tmp_path / "report.html").read_text(encoding="utf-8")
