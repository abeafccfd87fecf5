from concurrent.futures import ThreadPoolExecutor, wait

from evalcore.store import precedence
from tests.support import add_dataset


def unhurried_read(project):
    with precedence.unhurried():
        return len(project.datasets())


def test_only_unhurried_work_waits_for_an_evaluator_and_it_goes_on_when_they_are_done(project, monkeypatch):
    add_dataset(project)
    monkeypatch.setattr(precedence, "PATIENCE_SECONDS", 600)
    with ThreadPoolExecutor() as threads:
        with precedence.urgent():
            dashboard = threads.submit(unhurried_read, project)
            assert project.store.write(lambda db: db.value("SELECT count(*) FROM datasets")) == 1
            assert len(project.datasets()) == 1
            assert not wait([dashboard], 0.1).done
        assert dashboard.result(60) == 1


def test_a_request_that_is_stuck_holds_nobody_up_for_good(project):
    add_dataset(project)
    with ThreadPoolExecutor() as threads, precedence.urgent():
        assert threads.submit(unhurried_read, project).result(60) == 1
