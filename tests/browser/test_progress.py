from datetime import date

from playwright.sync_api import expect

from evalcore import Project
from tests.browser.managing import press, tab
from tests.campaigns.test_overview import age, work
from tests.serving import Server
from tests.support import add_dataset


def test_a_manager_sets_a_deadline_and_reassigns_stalled_work_from_the_first_page(tmp_path, visit):
    with Project(tmp_path / "round.duckdb") as project:
        project.add_person("BBC_German_01", pay_rate=30)
        project.create_campaign("c", [add_dataset(project)], "da", ["BBC_German_01", "*Bo*"], {"judgments_per_item": 1})
        work(project, "BBC_German_01")
        age(project, 3)
        link = project.manager_link()
    with Server(tmp_path / "round.duckdb") as server:
        page = visit(server.local(link))
        expect(page.get_by_text("The work of *Bo* has not been started after 3 days.")).to_be_visible()
        expect(page.get_by_text("Cost so far")).to_be_visible()

        press(page, "Set a deadline")
        page.get_by_role("spinbutton", name="year").click()
        page.keyboard.type("20410328")
        page.wait_for_timeout(2500)  # a refresh must not empty the form
        press(page, "Save")
        expect(page.get_by_text("28 Mar 2041")).to_be_visible()
        with page.expect_download() as started:
            page.get_by_role("button", name="One-page summary").click()
        assert "The deadline is 28 March 2041." in started.value.path().read_text(encoding="utf-8")

        page.get_by_role("link", name="Time sheet").click()
        tab(page, "Organisations")
        press(page, "Enter each evaluator's organisation")
        page.wait_for_timeout(2500)
        press(page, "Save")
        expect(page.frame_locator("iframe").get_by_text("BBC")).to_be_visible()

        page.get_by_role("link", name="Reassign their work").click()
        press(page, "Give their remaining work to the others")
        with server.project() as project:
            [one] = project.overview()
        assert (one.deadline, one.concerns, one.effort.unrated) == (date(2041, 3, 28), (), 0)
