"""The set-up forms as a hurried manager uses them: a click straight after typing, a change of tab, a reload."""

from playwright.sync_api import expect

from evalcore import Project
from tests.browser import managing
from tests.campaigns.sharing import judge, release
from tests.serving import Server
from tests.support import table


def type_and_click(page, label, text, role, name):
    page.get_by_role("textbox", name=label, exact=True).fill(text)
    page.get_by_role(role, name=name, exact=True).click(delay=150)
    managing.settle(page)


def test_a_next_round_and_changes_to_it(visit, tmp_path):
    texts = table(20, ["v0", "v1"])
    (tmp_path / "v2.txt").write_text("\n".join(release(texts, "v1", "v2", ["s3", "s9", "s17"])["output"]))
    with Project(tmp_path / "rounds.duckdb") as project:
        project.import_frame(texts, "news", "de-en")
        project.create_campaign("one", ["news"], "da", ["Ann", "Bo"])
        judge(project, "one")
    with Server(tmp_path / "rounds.duckdb") as server, server.project() as project:
        page = visit(project.manager_link())
        managing.go(page, "Links and settings")
        page.get_by_role("link", name="Next round like this").click()
        page.locator("input[type=file]").set_input_files(tmp_path / "v2.txt")
        expect(page.get_by_text("Models: v2")).to_be_visible()
        managing.press(page, "Import")
        expect(page.get_by_text("saves 68 of 80 judgments")).to_be_visible()
        managing.press(page, "Launch and get the links")
        expect(page.get_by_text("Send each person their own link")).to_be_visible()
        two = "v2 against v1"
        assert project.links(two).equals(project.links("one"))

        managing.tab(page, "Settings")
        type_and_click(page, "Title", "Notez", "tab", "People")
        expect(page.get_by_text("Your changes under Settings are not saved yet")).to_be_visible()
        page.get_by_label("Names", exact=True).fill("U1; U2; U3")
        expect(page.get_by_text("3 people:")).to_be_visible()
        type_and_click(page, "Names", "Smith, John", "button", "Add")
        expect(page.get_by_text("Each has a link under Links")).to_be_visible()
        assert list(project.links(two)["evaluator"]) == ["Ann", "Bo", "Smith, John"]

        managing.go(page, "New campaign")
        managing.choose(page, "Models", "v2")
        managing.tick(page, "Recruit a crowd through an open link")
        managing.type_in(page, "Completion code", "C0DE")
        managing.type_in(page, "Campaign name", "mine")
        managing.tick(page, "Error marking (MQM)")
        managing.type_in(page, "Segments per dataset", 0)
        expect(page.get_by_text("must be at least 1")).to_be_visible()
        managing.type_in(page, "Segments per dataset", 5)

        managing.go(page, "Links and settings")
        managing.tab(page, "Settings")
        type_and_click(page, "Instructions", "Lisez.", "button", "Save changes")
        expect(page.get_by_text("Saved.")).to_be_visible()
        assert (project.protocol(two).settings.title, project.protocol(two).settings.instructions) == (
            "Notez",
            "Lisez.",
        )

        page.goto(f"{server.url}/new_campaign")
        managing.press(page, "Launch and get the links")
        expect(page.get_by_role("heading", name="Open link")).to_be_visible()
        mine = project.protocol("mine")
    kept = mine.settings.model_dump(include={"models", "segments", "assignment", "completion_code"})
    assert (mine.name, kept) == (
        "mqm",
        {"models": ["v2"], "segments": 5, "assignment": "pool", "completion_code": "C0DE"},
    )
