from itertools import count

import pandas as pd
import pytest

from tests.serving import Server
from tests.support import table

_numbers = count(1)


class Round:
    """A campaign of its own for one test, on the shared server."""

    def __init__(self, server, project, visit, preset, data, language, evaluators, settings):
        self.server, self.project, self.visit = server, project, visit
        self.name = f"round-{next(_numbers)}"
        if isinstance(data, dict):
            project.import_dataset(name=self.name, language=language, **data)
        else:
            project.import_frame(data, self.name, language)
        project.create_campaign(self.name, [self.name], preset, evaluators, settings)
        self.links = {name: server.local(link) for name, link in project.links(self.name).to_numpy()}
        self.errors = []

    def open(self, evaluator="Ana", **options):
        return self.open_link(self.links[evaluator], **options)

    def open_link(self, link, **options):
        page = self.visit(self.server.local(link), **options)
        page.context.on("weberror", lambda failure: self.errors.append(failure.error))
        page.locator(".screen > header").wait_for()
        return page

    def rows(self, columns, view, order="judgment"):
        found = self.project.sql(f"SELECT {columns} FROM {view} WHERE campaign = '{self.name}' ORDER BY {order}")
        return list(found.itertuples(index=False, name=None))


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("screen") / "screen.duckdb") as running:
        yield running


@pytest.fixture
def start(server, visit):
    """Starts a round: on so many generated segments, a list of one model's outputs, a table, or files by argument."""
    rounds = []

    def start_round(preset, data=3, *, language="de-en", evaluators=("Ana",), **settings):
        if isinstance(data, int):
            data = table(data, models=["alpha"])
        elif isinstance(data, list):
            data = pd.DataFrame(
                {"segment": range(len(data)), "source": "Eine Quelle.", "model": "alpha", "output": data}
            )
        settings = {"judgments_per_item": len(evaluators)} | settings
        rounds.append(Round(server, project, visit, preset, data, language, list(evaluators), settings))
        return rounds[-1]

    with server.project() as project:
        yield start_round
        # Ana has one link for all her rounds, and would be asked to choose among those still open.
        for started in rounds:
            project.set_state(started.name, "closed")
    assert [error for started in rounds for error in started.errors] == []
