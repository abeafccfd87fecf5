from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pandas as pd
import pytest

from evalcore.cli import app
from evalcore.errors import InvalidInput, NotFound
from evalcore.sql import pins
from tests.serving import token_of
from tests.support import add_dataset, finish


@pytest.fixture
def sandbox(monkeypatch):
    """Counts the queries that are run, on a clock of its own."""
    state = SimpleNamespace(runs=0, clock=0.0, takes=0.1)

    def sql(store, query):
        state.runs, state.clock = state.runs + 1, state.clock + state.takes
        if "broken" in query:
            raise InvalidInput(f"Syntax error in {query}")
        return pd.DataFrame({"model": ["alpha"] * 1500, "runs": state.runs})

    monkeypatch.setattr(pins, "sql", sql)
    monkeypatch.setattr(pins, "time", SimpleNamespace(monotonic=lambda: state.clock))
    return state


def viewer(project, name, **limits):
    return project.acting_as(project.sign_in(token_of(project.invite(name, **limits)))[0])


def test_viewers_share_one_run_that_is_repeated_only_after_a_change(project, sandbox):
    project.create_campaign("c", [add_dataset(project, segments=2)], "da", 1)
    project.save_query("Counts", "select 1")
    project.pin_query("Counts")
    vic = viewer(project, "Vic")

    def runs_after(seconds):
        sandbox.clock, before = sandbox.clock + seconds, sandbox.runs
        with ThreadPoolExecutor(8) as viewers:
            assert {len(found) for found in viewers.map(lambda _: vic.pinned_queries(), range(8))} == {1}
        return sandbox.runs - before

    assert [runs_after(0), runs_after(2), runs_after(300), runs_after(300)] == [1, 0, 0, 1]
    finish(project, "c")
    sandbox.takes = 20
    assert [runs_after(2), runs_after(30)] == [0, 1]
    project.set_state("c", "closed")
    assert [runs_after(100), runs_after(101)] == [0, 1]  # a slow query rests for longer
    [pin] = vic.pinned_queries()
    assert (pin.rows, len(pin.table), pin.table["runs"][0]) == (1500, 1000, sandbox.runs)


def test_a_limited_viewer_is_shown_no_pin_and_no_viewer_a_query(project, sandbox):
    project.create_campaign("c", [add_dataset(project, segments=2)], "da", 1)
    project.save_query("Secret", "select 1")
    project.pin_query("Secret")
    limited = viewer(project, "Lim", campaigns=["c"])
    assert limited.pinned_queries() == limited.pinned_names() == []
    project.save_query("Secret", "broken", overwrite=True)
    assert "broken" in project.pinned_queries()[0].error
    assert viewer(project, "Vic").pinned_queries()[0].error == "This query failed. A manager can see why."


def test_the_commands_pin_unpin_and_delete(project, sandbox, capsys, monkeypatch):
    def run(*words):
        app(["query", *words, "--db", str(project.path)], standalone_mode=False)
        return capsys.readouterr().out

    for name in ("a", "b"):
        project.save_query(name, "select 1")
    with pytest.raises(NotFound, match="no column 'modle'"):
        run("pin", "a", "--as", "bars", "--x", "modle")
    with pytest.raises(InvalidInput, match="column of numbers"):
        run("pin", "a", "--as", "bars", "--y", "model")
    run("pin", "a", "--as", "bars")
    assert project.pinned_queries()[0].look == pins.Look("bars", "model", "runs")
    monkeypatch.setattr(pins, "MOST_PINS", 1)
    with pytest.raises(InvalidInput, match="Unpin one"):
        run("pin", "b")
    run("unpin", "a")
    run("pin", "b")
    assert run("list", "--csv").lower().split()[1::2] == ["a,false,select", "b,true,select"]
    run("delete", "b", "--yes")
    project.save_query("b", "select 2")
    assert project.pinned_names() == []
