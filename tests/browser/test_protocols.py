"""ESA, post-editing, pairwise and a custom scheme, each from the set-up page to the dashboard."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from evalcore import Project
from evalcore.web.annotation import interface_strings
from tests.browser import acting, managing
from tests.browser.annotation.test_frame import serious_findings
from tests.serving import Server

GOOD, BAD = "The old bridge is closed", "The new bridge is open"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    path = tmp_path_factory.mktemp("protocols") / "test.duckdb"
    rows = [
        {"segment": str(n), "source": f"Die alte Brücke {n} schließt", "model": model, "output": output}
        for n in range(2)
        for model, output in (("alpha", GOOD), ("beta", BAD))
    ]
    with Project(path) as project:
        project.import_frame(pd.DataFrame(rows), "bridge", "de-en")
        project.create_campaign("mqm", ["bridge"], "mqm-wmt21", 1)
    with Server(path) as running:
        yield running


@pytest.fixture
def manager(server, visit):
    return visit(
        server.local(server.project().manager_link()), "new_campaign", viewport={"width": 1280, "height": 1400}
    )


def design(manager, method, evaluators="1"):
    managing.go(manager, "New campaign")
    managing.design(manager, method, evaluators=evaluators)


def expect_cell(manager, row, figure):
    cells = managing.grid_row(manager, row).get_by_role("gridcell")
    expect(cells.filter(has_text=re.compile(rf"^{re.escape(figure)}0*$")).first).to_be_visible()


def test_esa(server, manager, visit):
    design(manager, "Error marking and rating (ESA)")
    (link,) = managing.launch(manager, "esa")
    bad_scores = iter([30, 45])

    def answer(page):
        if acting.shown(page) == [GOOD]:
            return acting.rate(page, 91)
        acting.mark(page, "open", None, "Major")
        acting.button(page, "Something is missing").click()
        acting.pick(page, None, "Minor")
        return acting.rate(page, next(bad_scores))

    acting.work_through(visit(server.local(link)), answer)
    managing.go(manager, "Results")
    expect_cell(manager, "alpha", "91.")
    expect_cell(manager, "beta", "37.5")
    managing.choose(manager, "Measure", "Error penalty")
    expect_cell(manager, "beta", "6.")


def test_post_editing(server, manager, visit):
    design(manager, "Post-editing", "Ana\nBo\nCy")
    for link in managing.launch(manager, "pe"):
        acting.work_through(visit(server.local(link)), lambda page: page.get_by_role("textbox").fill(GOOD))
    managing.go(manager, "Results")
    expect_cell(manager, "alpha", "0.")
    expect_cell(manager, "beta", "40.")
    managing.tab(manager, "More")
    managing.tick(manager, "More findings")
    expect(manager.get_by_role("heading", name="Time saved")).to_be_visible()


def test_pairwise_by_keyboard_alone(server, manager, visit):
    design(manager, "Side-by-side comparison")
    (link,) = managing.launch(manager, "pairwise")
    page = visit(server.local(link))
    for done in range(2):
        acting.progress(page, done)
        expect(page.get_by_role("radio").first).to_be_focused()
        expect(page.get_by_role("radio", checked=True)).to_have_count(0)
        assert not serious_findings(page)
        page.keyboard.press("3" if done else str(acting.shown(page).index(GOOD) + 1))
        page.keyboard.press("Enter")
    acting.finished(page)
    managing.go(manager, "Results")
    expect_cell(manager, "alpha", "75.")
    managing.tab(manager, "More")
    managing.tick(manager, "More findings")
    expect_cell(manager, "alpha", "0.55")  # half the log of odds of three to one
    expect(manager.get_by_text("no sign of a lean")).to_be_visible()


def type_in_first_row(manager, x, value):
    """The table is a canvas, so a cell is found by its place. Its twin for screen readers takes the focus."""
    canvas = manager.get_by_test_id("data-grid-canvas").filter(visible=True)
    canvas.scroll_into_view_if_needed()
    canvas.locator("tbody td").first.wait_for(state="attached")
    box = canvas.bounding_box()
    manager.mouse.move(box["x"] + x, box["y"] + 52, steps=3)
    manager.mouse.click(box["x"] + x, box["y"] + 52, delay=100)
    expect(canvas.locator("tbody tr:first-child td[aria-selected=true]")).to_be_focused()
    manager.keyboard.press("Enter")
    editor = manager.locator(".gdg-input")
    editor.fill(value)
    manager.keyboard.press("Enter")
    managing.settle(manager)


def test_a_scheme_is_reweighted_renamed_translated_and_previewed(server, manager, visit):
    def answer(page):
        bad = acting.shown(page).index(BAD)
        acting.mark(page, "open", "Mistranslation", "Minor", bad)
        acting.no_errors(page, 1 - bad)

    project = server.project()
    acting.work_through(visit(server.local(project.links("mqm")["link"][0])), answer)
    judgments = "SELECT * FROM judgments WHERE campaign = 'mqm' ORDER BY judgment"
    given = project.sql(judgments)
    manager.goto(f"{server.url}/manage?campaign=mqm")
    managing.tab(manager, "Settings")
    managing.type_in(manager, "Title", "Marquez *les* erreurs")
    managing.tab(manager, "Questions and scoring")
    managing.type_in(manager, "Weight", 2.5)
    type_in_first_row(manager, 100, "Sens/Contresens")
    managing.press(manager, "Save changes")
    expect(manager.get_by_text("put its old name under")).to_be_visible()
    managing.settle(manager)
    type_in_first_row(manager, 830, "Accuracy/Mistranslation")
    managing.tab(manager, "Translation")
    english = interface_strings("mqm")[0]
    type_in_first_row(manager, 760, "Traduit")
    managing.tick(manager, "Show what evaluators will see")
    expect(manager.get_by_role("heading", name="Marquez *les* erreurs")).to_be_visible()
    managing.press(manager, "Save changes")
    expect(manager.get_by_text("Your changes are not saved yet")).to_be_hidden()

    assert project.protocol("mqm").settings.wording == {english: "Traduit"}
    by_type = project.report("mqm", by=["error_type"], where={"model": "beta"})
    assert by_type.set_index("error_type")["score"].loc[lambda score: score > 0].to_dict() == {"Sens/Contresens": 2.5}
    assert project.sql(judgments).equals(given)
