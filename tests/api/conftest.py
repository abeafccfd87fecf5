import shutil
from types import SimpleNamespace

import pytest

from evalcore import Project
from tests.api.world import build
from tests.serving import Server


@pytest.fixture(scope="package")
def world(tmp_path_factory):
    path = tmp_path_factory.mktemp("world") / "world.duckdb"
    with Project(path) as project:
        return SimpleNamespace(path=path, **build(project))


@pytest.fixture
def copied(world, tmp_path):
    with Project(shutil.copy(world.path, tmp_path / "copy.duckdb")) as project:
        yield project


@pytest.fixture(scope="package")
def server(world, tmp_path_factory):
    with Server(shutil.copy(world.path, tmp_path_factory.mktemp("hosted"))) as running:
        yield running


@pytest.fixture(scope="package")
def server_under_base_path(world, tmp_path_factory):
    """Its folder is also too long for a socket, which then goes elsewhere."""
    folder = tmp_path_factory.mktemp("based") / ("too long for a socket " * 6).strip()
    folder.mkdir()
    running = Server(shutil.copy(world.path, folder), env={"STREAMLIT_SERVER_BASE_URL_PATH": "team/evalcore"})
    running.url += "/team/evalcore"
    with running:
        yield running


@pytest.fixture
def remote(server, world):
    with Project(server.url, token=world.tokens["manager"]) as project:
        yield project
