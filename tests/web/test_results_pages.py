"""Every tab draws for every protocol: with no judgment, with one, and with all."""

from contextlib import nullcontext

import pytest
from streamlit.testing.v1 import AppTest

from evalcore.demo.simulation import simulate
from evalcore.paths import ROOT
from evalcore.reports.query import Query
from evalcore.web import auth, live
from evalcore.web.results.view import View
from tests.reports.judged import PRESETS
from tests.support import add_dataset, finish

TABS = ["Head to head", "Can we stop?", "Does it hold?", "Tables for a paper", "Evaluators' spread"]
VIEWS = [
    ("results", {}),
    ("judgments", {}),
    *(("results", {"tab": tab}) for tab in [*TABS, "More findings", "Model size"]),
    ("results", {"by": "evaluator", "and": "model"}),
]


def draw(page, parameters):
    app = AppTest.from_file(ROOT / f"pages/{page}.py", default_timeout=120)
    app.query_params.update(parameters)
    app.run()
    assert not app.exception and not app.error, (page, parameters)
    return app


@pytest.fixture(autouse=True)
def signed_in(project, monkeypatch):
    monkeypatch.setattr(auth, "require", lambda *roles: project)
    monkeypatch.setattr(auth, "staff", lambda: None)
    monkeypatch.setattr(live, "sharing", nullcontext)  # these runs follow the judgments at once


@pytest.mark.parametrize("preset", PRESETS)
def test_every_view_draws(project, preset):
    project.create_campaign("c", [add_dataset(project, models=("alpha", "beta", "gamma"))], preset, ["ann", "bob"])
    project.set_model_attribute("Parameters", {"alpha": "7B", "beta": "220M"})
    for page in ("results", "judgments"):
        assert "yet" in draw(page, {}).info[0].value
    simulate(project.store, "c", "ann", lambda model, rng: 0.5, screens=1)
    for view in VIEWS[:5]:
        draw(*view)
    finish(project, "c")
    for view in VIEWS:
        assert not any("yet" in message.value for message in draw(*view).info)


def test_a_filter_that_the_campaign_lacks_is_removed_openly(project):
    project.create_campaign("c", [add_dataset(project)], "da", ["ann", "bob"])
    app = draw("results", {"model": ["alpha", "omega"]})
    assert "omega" in app.toast[0].value
    assert app.multiselect(key="url-model").value == ["alpha"]


def test_languages_are_named_but_filtered_by_code(project, monkeypatch):
    datasets = [add_dataset(project), add_dataset(project, "other", "fr-en")]
    project.create_campaign("c", datasets, "da", ["ann", "bob"])
    finish(project, "c")
    assert any("German → English" in text.value for text in draw("results", {"by": "language"}).markdown)
    assert draw("results", {"measure": "adequacy_z"}).selectbox[2].options == ["German → English", "French → English"]

    opened = []
    monkeypatch.setattr("evalcore.web.results.view.leave_for", opened.append)
    protocol = project.protocol("c")
    View(project, Query.of("c", "adequacy"), protocol, protocol.measures()[0]).open_judgments(
        {"language": "French → English"}
    )
    assert opened == ["judgments?campaign=c&measure=adequacy&language=fr-en"]
