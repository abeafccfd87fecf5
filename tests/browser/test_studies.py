"""The three published studies, at a small size, as a manager and an evaluator run them."""

import pytest
from playwright.sync_api import expect

from evalcore import Project
from tests.browser import acting, managing
from tests.serving import Server
from tests.support import add_dataset


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    path = tmp_path_factory.mktemp("studies") / "studies.duckdb"
    with Project(path) as project:
        add_dataset(project, "sentences", segments=9, models=["alpha"])
        add_dataset(project, "others", "fr-en", segments=5, models=["alpha"], documents=5)
        add_dataset(project, "records", "en", segments=12)
    with Server(path) as running:
        yield running


@pytest.fixture
def manager(server, visit):
    with server.project() as project:
        page = visit(project.manager_link(), "new_campaign")
    managing.go(page, "New campaign")
    return page


def test_gourmet_rating(manager, visit, tmp_path):
    managing.choose(manager, "Datasets", "sentences")
    managing.design(manager, "Rating (Direct Assessment)", "GoURMET study")
    expect(manager.get_by_text("3 people, 12 judgments")).to_be_visible()
    (tmp_path / "pairs.csv").write_text("reference,output,adequacy,fluency\nIt rained.,It was rainy.,95,95\n")
    managing.tick(manager, "Calibration pairs (optional)")
    manager.get_by_role("region", name="Upload a table").locator("input").set_input_files(tmp_path / "pairs.csv")
    expect(manager.get_by_text("has 9 usable segments")).to_be_visible()
    managing.settle(manager)
    managing.press(manager, "Use the nearest design")
    ana, bo = map(visit, managing.launch(manager, "rating"))

    acting.progress(ana, 0, 16)
    for _ in range(8):
        acting.rate(ana, 60, 60)
        acting.submit(ana)
    ana.get_by_role("textbox").fill("The *first* half was easy")
    acting.submit(ana)
    acting.work_through(ana, lambda page: acting.rate(page, 60, 60))
    acting.work_through(bo, lambda page: acting.rate(page, 90, 90))

    managing.go(manager, "Evaluators")
    expect(manager.get_by_test_id("stAlert")).to_contain_text("Far from the calibration scores: Ana")
    managing.go(manager, "Review")
    managing.tab(manager, "Comments")
    expect(manager.get_by_text("The *first* half was easy")).to_be_visible()
    managing.go(manager, "Progress")
    managing.tab(manager, "Levels")
    expect(manager.get_by_test_id("stDataFrame")).to_contain_text("BronzeSilver4 more judgments")


def test_gourmet_gap_filling(server, manager, visit):
    managing.choose(manager, "Datasets", "others")
    managing.design(manager, "Gap filling", "GoURMET study", "6")
    managing.press(manager, "Use the nearest design")
    gaps = manager.get_by_test_id("stDataFrame").last
    expect(gaps).to_contain_text("_____")
    drawn = gaps.text_content()
    managing.press(manager, "Draw again")
    expect(gaps).not_to_have_text(drawn)
    links = managing.launch(manager, "gaps")
    assert len(links) == 6
    acting.work_through(visit(links[0]), lambda page: acting.fill_gaps(page, "stream"))

    managing.go(manager, "Review")
    manager.get_by_test_id("stCheckbox").filter(has_text="stream for").first.locator("label").click()
    managing.press(manager, "Accept the ticked ones")
    expect(manager.get_by_text("No answer is waiting for a decision.")).to_be_visible()
    with server.project() as project:
        strict, reviewed = project.report("gaps", ["language"], ["success", "success_reviewed"])["score"]
    assert strict == 0 < reviewed


def mark_first_word(severity):
    def answer(page):
        for index in range(len(acting.shown(page))):
            acting.mark(page, "The", "Word Form", severity, index)

    return answer


def test_data_to_text(server, manager, visit):
    managing.choose(manager, "Datasets", "records")
    managing.design(manager, "Error marking (MQM)", "Data-to-text, with a qualification test", "Ana\nBo\nCy")
    managing.type_in(manager, "Segments per dataset", 2)
    managing.option(manager, "Session", "Practice screens", 1)
    managing.option(manager, "Session", "Qualification screens", 1)
    managing.option(manager, "Checks", "Disagreement to review", 20)
    links = managing.launch(manager, "errors")
    managing.go(manager, "Review")
    managing.press(manager, "Make or change the answer key")
    acting.work_through(
        visit(manager.get_by_role("link", name="Open the answer key").get_attribute("href")), mark_first_word("Minor")
    )

    candidates = [visit(link) for link in links[:2]]
    for page, severity in zip(candidates, ("Minor", "Critical"), strict=True):
        mark_first_word(severity)(page)
        acting.submit(page)
        expect(page.get_by_text("The expected answer")).to_be_visible()
        acting.submit(page)
        mark_first_word(severity)(page)
        acting.submit(page)
        acting.saved(page)
    manager.reload()
    expect(manager.get_by_test_id("stDataFrame").first).to_contain_text("Anacandidate11100")
    for name in ("Ana", "Bo"):
        managing.choose(manager, "Admit", name)
        manager.keyboard.press("Escape")
    managing.press(manager, "Admit them")

    for page, severity in zip(candidates, ("Minor", "Critical"), strict=True):
        page.reload()
        acting.work_through(page, mark_first_word(severity))
    managing.tab(manager, "Adjudication")
    expect(manager.locator(".judges section")).to_have_count(2)
    managing.press(manager, "Discard and replace")
    with server.project() as project:
        assert project.progress("errors")[["done", "total"]].to_numpy().tolist() == [[4, 8]]
        assert project.exclusions("errors")["reason"].tolist() == ["Evaluators differed by 35 points"]
