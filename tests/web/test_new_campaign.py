"""The set-up page, where a manager could otherwise be left with no way on."""

import pandas as pd
import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from evalcore.errors import InvalidInput
from evalcore.paths import ROOT
from evalcore.web import auth, upload_parts
from tests.support import add_dataset

SWAHILI = ["Bei ya mafuta na chakula", "Shule ya mji na kijiji", "Mvua ya jana na leo"]


@pytest.fixture
def app(project, monkeypatch):
    monkeypatch.setattr(auth, "require", lambda *roles: project)
    monkeypatch.setattr(st, "switch_page", lambda *page, **place: None)
    return AppTest.from_file(ROOT / "pages/new_campaign.py", default_timeout=60)


def labelled(widgets, start):
    return next((widget for widget in widgets if widget.label.startswith(start)), None)


def start_gap_filling(project, app):
    texts = pd.DataFrame({"source": ["a", "b", "c"], "reference": SWAHILI, "alpha": SWAHILI})
    project.import_frame(texts, "habari", "en-sw")
    app.run().radio(key="method").set_value("gf").run()
    app.text_area(key="Evaluators").set_value("6").run()


def test_gap_filling_asks_for_function_words_where_it_has_no_list(project, app):
    start_gap_filling(project, app)
    box = labelled(app.text_area, "Function words in Swahili")
    assert box.value == "na, ya"
    box.set_value("na, ya Jana\nleo").run()
    labelled(app.button, "Launch").click().run()
    assert project.protocol("habari: Gap filling").settings.stop_words == ["jana", "leo", "na", "ya"]


def test_function_words_do_not_follow_a_change_of_language(project, app):
    start_gap_filling(project, app)
    labelled(app.button, "Draw again").click().run()
    add_dataset(project)
    app.run().multiselect(key="datasets").set_value(["news"]).run()
    labelled(app.button, "Launch").click().run()
    assert project.protocol("news: Gap filling").settings.stop_words is None


def test_calibration_pairs_that_are_refused_leave_the_typed_instructions(project, app, monkeypatch):
    def refuse(*_):
        raise InvalidInput("No column holds an expected score.")

    add_dataset(project)
    labelled(app.run().text_area, "Instructions").set_value("Typed with care")
    monkeypatch.setattr("evalcore.web.setup.calibration.calibration_form", refuse)
    assert app.run().error and not labelled(app.button, "Launch")
    assert labelled(app.text_area, "Instructions").value == "Typed with care"


def test_a_second_campaign_is_offered_a_free_name(project, app):
    project.create_campaign("news: Rating (Direct Assessment)", [add_dataset(project)], "da", 2)
    app.run().text_area(key="Evaluators").set_value("2").run()
    assert labelled(app.text_input, "Campaign name").value == "news: Rating (Direct Assessment) 2"


def test_an_unknown_language_is_named_with_the_way_out(monkeypatch):
    monkeypatch.setattr(st, "session_state", {"k-from": "en", "k-into": "Elvish"})
    assert upload_parts.chosen_language("k") is None
    with pytest.raises(InvalidInput, match=r"not know the language 'Elvish'\. .* three-letter code"):
        upload_parts.check_language("k")
