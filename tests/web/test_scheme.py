"""The scheme editor, drawn from each protocol's settings."""

import pytest
from streamlit.testing.v1 import AppTest

from evalcore import protocols
from evalcore.web.widgets import plain


def page():
    import streamlit as st

    from evalcore.web.scheme import scheme_editor

    st.session_state["changes"] = scheme_editor(st.session_state["protocol"], "scheme")


def editor(protocol):
    app = AppTest.from_function(page, default_timeout=60)
    app.session_state["protocol"] = protocols.from_preset(protocol) if isinstance(protocol, str) else protocol
    return app.run()


def labelled(widgets, label, index=0):
    return [widget for widget in widgets if widget.label == label][index]


def changes(app):
    app.run()
    assert not app.exception
    return app.session_state["changes"]


@pytest.mark.parametrize("preset", protocols.preset_names())
def test_an_untouched_editor_changes_nothing(preset):
    app = editor(preset)
    assert changes(app) == {}
    assert not app.error


def test_awkward_values_come_back_as_they_went_in():
    kinds = [{"name": " None ", "aliases": ["a; b"], "weights": {"Minor": 10.0}}, {"name": "NA"}]
    settings = {
        "title": " **Titre** ",
        "error_types": kinds,
        "wording": {"Submit": "Envoyer", "From the server": "Du serveur"},
    }
    assert changes(editor(protocols.from_preset("mqm-wmt21", settings))) == {}


def test_a_question_is_removed_and_a_likert_one_added():
    app = editor("da")
    labelled(app.button, "Remove this question").click().run()
    labelled(app.button, "Add a question").click().run()
    assert app.error[1].value == plain("Questions, number 2, Name in reports: fill this in.")
    labelled(app.text_input, "Name in reports", 1).set_value("وضوح")
    labelled(app.text_input, "Question or statement", 1).set_value("هل النص واضح؟")
    labelled(app.selectbox, "Answered with", 1).set_value("scale").run()
    labelled(app.text_area, "Answers to choose from").set_value("لا\n\n نعم \n")
    kept, added = changes(app)["questions"]
    assert (kept["name"], added["name"], added["choices"]) == ("fluency", "وضوح", ["لا", "نعم"])
    assert not app.error


def test_a_weight_that_cannot_be_used_is_explained_and_not_dropped():
    app = editor("esa")
    labelled(app.number_input, "Weight", 1).set_value(-2.0)
    assert changes(app)["severities"][1]["weight"] == -2
    assert "must be at least 0" in app.error[0].value


def test_a_stop_list_is_typed_and_cleared():
    app = editor("gf")
    labelled(app.text_area, "Function words").set_value("na\nya")
    assert changes(app) == {"stop_words": ["na", "ya"]}
    labelled(app.text_area, "Function words").set_value("")
    assert changes(app) == {}


def test_another_preset_starts_afresh_and_so_does_coming_back():
    app = editor("esa")
    labelled(app.text_input, "Title").set_value("Mine")
    labelled(app.button, "Remove this severity").click()
    assert set(changes(app)) == {"title", "severities"}
    for preset in ("pairwise", "esa"):
        app.session_state["protocol"] = protocols.from_preset(preset)
        assert changes(app) == {}
