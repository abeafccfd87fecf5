import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from evalcore.web import server, state
from tests.people.test_crowd import Worker


@pytest.fixture
def new_browser(project, monkeypatch):
    """Makes clients of the real routes in this process, each with its own cookies and all from one address."""
    monkeypatch.setenv("EVALCORE_DB", str(project.path))
    state.served.cache_clear()
    app = Starlette(routes=server.ROUTES, middleware=server.MIDDLEWARE)
    with state.served():
        yield lambda: TestClient(app, state.public_url())
    state.served.cache_clear()


@pytest.fixture
def arrive(project, new_browser):
    def one_more(study):
        worker = Worker(project, study, new_browser())
        assert "next" in worker.arrive()
        return worker

    return one_more
