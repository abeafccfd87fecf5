import json
import sys
from datetime import date
from decimal import Decimal
from threading import Semaphore

import pandas as pd
import pytest

from evalcore import Project
from evalcore.errors import InvalidInput, NotFound, StorageFailure
from evalcore.sql import queries, sandbox
from evalcore.sql.memory import allowance
from evalcore.sql.views import VIEWS
from tests.support import add_dataset, finish, rows


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    with Project(tmp_path_factory.mktemp("sql") / "judged.duckdb") as project:
        project.create_campaign("round", [add_dataset(project)], "da", ["ana", "ben"])
        finish(project, "round")
        yield project


def test_a_query_gives_what_the_live_views_hold(judged):
    query = (
        'select model, count(*), sum(score) from RATINGS join "outputs" using (segment, model) group by 1 order by 1;'
    )
    assert list(judged.sql(query).itertuples(index=False, name=None)) == rows(judged, query) != []


def test_a_query_sees_the_last_commit(project):
    assert project.sql("select count(*) as n from outputs")["n"][0] == 0
    add_dataset(project)
    assert project.sql("select count(*) as n from outputs")["n"][0] == 24


def test_values_arrive_exactly(judged):
    found = judged.sql(
        """SELECT * FROM (VALUES (9007199254740993, 170141183460469231731687303715884105727::HUGEINT, 3::HUGEINT,
           1.10, 12345678901234567890.123, [9007199254740993::HUGEINT, NULL], {'a': 'é'}, '{"b": [1]}'::JSON,
           TIMESTAMP '2025-03-01 10:20:30.5', DATE '2025-03-01', INTERVAL 3 MONTH, true, 'NA'),
           (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL))"""
    )
    first = [found[column][0] for column in found]
    assert first[:7] == [
        2**53 + 1,
        2**127 - 1,
        3,
        1.1,
        Decimal("12345678901234567890.123"),
        [2**53 + 1, None],
        {"a": "é"},
    ]
    assert json.loads(first[7]) == {"b": [1]} and found.attrs["json"] == ["col7"]
    assert first[8:] == [pd.Timestamp("2025-03-01 10:20:30.5"), date(2025, 3, 1), "3 months", True, "NA"]
    assert found.iloc[1].isna().all()


def test_columns_of_one_name_are_all_kept(judged):
    assert judged.sql("select 1 a, 2 a, 3 a_1").to_dict("records") == [{"a": 1, "a_2": 2, "a_1": 3}]


def test_only_the_public_views_are_there(judged):
    assert set(judged.sql("select table_name from information_schema.tables")["table_name"]) == set(VIEWS)


def test_a_pivot_reads(judged):
    assert list(judged.sql("pivot ratings on model using avg(score) group by question")) == [
        "question",
        "alpha",
        "beta",
    ]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("-- nothing", "holds none"),
        ("commit; delete from judgments", "holds several"),
        ("drop view judgments", "Only a query that reads"),
        ("set enable_external_access = true", "Only a query that reads"),
        ("explain analyze create table t as select 1", "read-only"),
        ("select token from links", "links does not exist"),
        ("select * from read_text('{folder}/note.txt')", "cannot reach files"),
        ("explain analyze copy (select 1) to '{folder}/written.csv'", "cannot reach files"),
        ("select count(*) from query_table('judg' || 'ments')", "Write judgments out"),
        ("select 'infinity'::DATE AS day", "Cast the column"),
        ("selec 1", "syntax error"),
        ("select 1" + " " * queries.CHARACTERS, "longer than"),
        (f"from range({sandbox.ROWS + 1})", "Add a LIMIT"),
        ("select repeat('x', 100000) from range(6000)", "Add a LIMIT|memory"),
        ("select len(range(1000000000))", "memory"),
    ],
    ids=lambda value: value[:30],
)
def test_a_refusal_says_why(judged, tmp_path, query, message):
    (tmp_path / "note.txt").write_text("private")
    with pytest.raises(InvalidInput, match=message):
        judged.sql(query.format(folder=tmp_path))
    assert [path.name for path in tmp_path.iterdir()] == ["note.txt"]


def test_a_result_at_the_row_limit_is_whole(judged):
    assert judged.sql(f"from range({sandbox.ROWS})")["range"].tolist() == list(range(sandbox.ROWS))


def test_a_slow_query_is_stopped(judged, monkeypatch):
    monkeypatch.setattr(sandbox, "SECONDS", 1)
    with pytest.raises(InvalidInput, match="was stopped"):
        judged.sql("select sum(hash(range)) from range(1000000000000)")


def test_a_query_waits_its_turn_and_then_gives_up(judged, monkeypatch):
    monkeypatch.setattr(sandbox, "SECONDS", 0.01)
    monkeypatch.setattr(queries, "_turns", Semaphore(0))
    with pytest.raises(StorageFailure, match="other queries"):
        judged.sql("select 1")


@pytest.mark.parametrize(("machine_mb", "allowed"), [(1950, (350, 1)), (3900, (1024, 2)), (64_000, (1024, 2))])
def test_queries_and_the_server_fit_in_the_machine(machine_mb, allowed):
    assert allowance(machine_mb, 768) == allowed


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps the whole process")
def test_memory_that_duckdb_does_not_count_is_capped_too(judged, monkeypatch):
    monkeypatch.setattr(queries, "ALLOWED", allowance(1950, 768))
    assert judged.sql("select count(distinct range::VARCHAR) n from range(1000000)")["n"][0] == 1_000_000
    with pytest.raises(InvalidInput, match="more than 350 MB"):
        judged.sql("select length(repeat('x', 700000000))")


def test_saving_never_replaces_a_query_unasked(project):
    project.save_query(" it's; mine ", "select 1")
    with pytest.raises(InvalidInput, match="Another query"):
        project.save_query("it's; mine", "select 2")
    assert project.saved_queries() == {"it's; mine": "select 1"}
    project.save_query("it's; mine", "select 2", overwrite=True)
    assert project.saved_query("it's; mine") == "select 2"
    project.delete_query("it's; mine")
    with pytest.raises(NotFound):
        project.delete_query("it's; mine")
