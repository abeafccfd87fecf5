import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from evalcore.web import server, state


@pytest.fixture
def new_browser(project, monkeypatch):
    """Makes clients of the real routes in this process, each with its own cookies and all from one address."""
    monkeypatch.setenv("EVALCORE_DB", str(project.path))
    state.served.cache_clear()
    app = Starlette(routes=server.ROUTES, middleware=server.MIDDLEWARE)
    with state.served():
        yield lambda: TestClient(app, state.public_url())
    state.served.cache_clear()
