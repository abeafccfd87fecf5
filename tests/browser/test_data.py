from playwright.sync_api import expect

from evalcore import Project
from tests.browser.managing import choose, settle
from tests.exchange.files import RATINGS
from tests.serving import Server


def upload(page, name, data):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": data})


def test_from_a_spreadsheet_with_its_own_headings_to_an_export_and_back(tmp_path, visit):
    with Project(tmp_path / "data.duckdb") as project:
        link = project.manager_link()
    with Server(project.path) as server, server.project() as project:
        page = visit(server.local(link), "data")
        upload(page, "news.csv", b"Story,a,b\nGuten Tag,Good day,Nice tag\nDanke,Thanks,Ta\n")
        expect(page.get_by_text("No column holds the source")).to_be_visible()
        choose(page, "Story", "Source (the input)")
        expect(page.get_by_text("Table: 2 segments, 4 outputs.")).to_be_visible()
        choose(page, "Source language", "German")
        choose(page, "Target language", "English")
        page.get_by_role("button", name="Import").click()
        expect(page.get_by_text("Added 2 segments, 4 outputs")).to_be_visible()
        assert project.datasets().loc[0, ["dataset", "language"]].tolist() == ["news", "de-en"]

        page.get_by_role("radio", name="Judgments").click()
        expect(page.get_by_text("judgments that were made elsewhere")).to_be_visible()
        upload(page, "ratings.csv", RATINGS.data)
        choose(page, "Dataset", "news")
        page.get_by_role("button", name="Import").click()
        expect(page.get_by_text("Added 3 judgments")).to_be_visible()

        page.get_by_role("tab", name="Export").click()
        page.get_by_text("CSV", exact=True).click()
        settle(page)
        with page.expect_download() as download:
            page.get_by_role("button", name="Download the judgments").click()
        assert "Nice tag" in download.value.path().read_text()

        page.get_by_role("tab", name="History").click()
        choose(page, "Undo an import", "ratings.csv into ratings")
        page.get_by_role("button", name="Undo this import").click()
        expect(page.get_by_text("The import was undone")).to_be_visible()
        assert project.campaigns().empty
