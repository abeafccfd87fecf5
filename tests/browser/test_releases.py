"""A release from its verdict to the words that changed, and the same verdict as a command against the server."""

import pandas as pd
import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from evalcore import Project
from evalcore.cli import app
from tests.reports.judged import ERROR_COLUMNS, bring
from tests.serving import Server

NEW = "<b>new</b> *2*"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    path, rows = tmp_path_factory.mktemp("releases") / "test.duckdb", []
    for segment in range(12):
        for language in ("de-en", "fr-en"):
            rows.append((segment, "old", "ann", "It is <i>on</i> Monday", "No-error", "No-error", 0, 0, language))
            wrong = ("It is <i>on</i> Friday", "Accuracy/Mistranslation", "Major", 16, 22)
            rows.append((segment, NEW, "ann", *(wrong if language == "fr-en" else rows[-1][3:8]), language))
    with Project(path) as project:
        bring(project, pd.DataFrame(rows, columns=[*ERROR_COLUMNS, "language"]), preset="mqm-wmt21", baseline="old")
        project.update_settings("c", {"gate_by": "language"})
        link, token = project.manager_link(), project.create_token("CI", campaigns=["c"])
    with Server(path) as running:
        running.link, running.token = running.local(link), token
        yield running


def test_from_the_verdict_to_the_words(server, visit):
    page = visit(server.link, "releases?language=de-en")
    expect(page.get_by_role("alert").filter(has_text="Fail:")).to_contain_text("French → English")
    page.get_by_role("button", name="Remove the filters").click()
    page.get_by_role("tab", name="New and fixed errors").click()
    expect(page.get_by_text("12 new and 0 fixed")).to_be_visible()
    page.get_by_role("tab", name="Segments").click()
    card = page.locator("article.changed").first
    expect(card).to_contain_text(f"Candidate: {NEW}")
    expect(card.locator("del")).to_have_text("Monday")
    expect(card.locator("ins mark")).to_have_text("Friday")
    expect(card).to_contain_text("It is <i>on</i> Friday")
    assert "tab=Segments" in page.url
    page.get_by_role("tab", name="Trend").click()
    expect(page.get_by_text("Scores as each round gave them")).to_be_visible()


@pytest.mark.parametrize(("options", "code"), [("", 3), ("--where language=de-en", 0), ("--where segment=1", 4)])
def test_the_exit_code_comes_through_a_server(server, options, code):
    line = ["--server", server.url, "gate", "c", *options.split()]
    assert CliRunner().invoke(app, line, env={"EVALCORE_TOKEN": server.token}, catch_exceptions=False).exit_code == code
