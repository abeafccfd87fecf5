import duckdb
import pytest
from playwright.sync_api import expect

from evalcore import Project
from tests.browser.managing import choose
from tests.serving import Server
from tests.support import add_dataset, finish

MARKUP = "<b>**m**</b>"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    path = tmp_path_factory.mktemp("metrics") / "judged.duckdb"
    with Project(path) as project:
        project.create_campaign("round", [add_dataset(project, models=("alpha", "beta", MARKUP))], "da", 2)
        finish(project, "round")
    with Server(path) as running:
        yield running


@pytest.fixture
def open_page(server, visit):
    def opened(name):
        with server.project() as project:
            return visit(server.local(project.manager_link()), name)

    return opened


def download(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    return started.value.path()


def test_a_manager_queries_charts_saves_pins_and_deletes(server, open_page):
    page = open_page("sql")
    query = page.get_by_role("textbox", name="Query")
    query.fill("select modle from outputs")
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_text('"modle" not found')).to_be_visible()
    query.fill("select model, count(*) as n from outputs group by all")
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("heading", name="3 rows")).to_be_visible()
    page.get_by_role("tab", name="Chart").click()
    expect(page.locator(".ytick", has_text=MARKUP)).to_be_visible()

    page.get_by_role("button", name="Save").click()
    page.get_by_role("textbox", name="Name").fill("Outputs")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Every manager finds it")).to_be_visible()
    with server.project() as project:
        assert project.saved_query("Outputs").startswith("select model")
    with duckdb.connect(download(page, "Download a snapshot"), read_only=True) as copy:
        assert copy.sql("SELECT count(*) FROM judgments").fetchall() == [(72,)]

    page.get_by_role("button", name="Pin this chart").click()
    page.get_by_role("button", name="Save and pin").click()
    expect(page.get_by_text("Pinned. It is on")).to_be_visible()
    dashboard = open_page("results?tab=Pinned")
    expect(dashboard.locator("[class*=st-key-pin-] .ytick", has_text=MARKUP)).to_be_visible()

    choose(page, "Start from", "Saved: Outputs")
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("and taken off the dashboard")).to_be_visible()
    with server.project() as project:
        assert project.pinned_names() == ["Outputs"]
        page.get_by_role("button", name="Delete it").click()
        expect(page.get_by_text("Deleted.")).to_be_visible()
        assert project.saved_queries() == {}


def test_the_metrics_page_shows_the_apis_figures(server, open_page):
    page = open_page("metrics")
    expect(page.locator(".ytick", has_text=MARKUP)).to_have_count(2)
    with server.project() as project:
        bleu = project.metric_scores("news", ["bleu"])["score"][0]
        pearson = project.metric_correlations("round", metrics=["bleu"])["value"][0]
    grid = page.frame_locator("iframe").first
    expect(grid.get_by_text(f"{bleu:.2f}", exact=True).first).to_be_visible()
    page.emulate_media(color_scheme="dark")
    expect(grid.locator(".ag-root-wrapper")).to_have_css("background-color", "rgb(18, 24, 27)")
    page.get_by_role("tab", name="Agreement with people").click()
    expect(page.locator(".legendtext", has_text=MARKUP)).to_be_visible()
    expect(grid.get_by_text(f"{pearson:.2f}", exact=True).first).to_be_visible()
    page.get_by_role("tab", name="Side by side").click()
    expect(grid.get_by_text("round: Adequacy ↑")).to_be_visible()


def test_the_report_downloads_from_results(open_page):
    page = open_page("results")
    report = download(page, "Download the report").read_text(encoding="utf-8")
    assert "2 evaluators gave 72 judgments of 3 models" in report
