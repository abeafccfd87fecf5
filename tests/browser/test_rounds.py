"""From an uploaded file, through two evaluators on the same items, to the figure on the dashboard."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser import acting, managing
from tests.serving import Server
from tests.support import add_dataset

TEXTS = pd.DataFrame(
    {
        "Source": ["Die Brücke ist offen.", "Der Markt war ruhig."],
        "Reference": ["It is over the bridge.", "It was at the market."],
        "Falcon": ["The bridge is open.", "The market was calm."],
        "Heron": ["The bridge is shut.", "The market was loud."],
    }
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("rounds") / "rounds.duckdb") as running:
        yield running


@pytest.fixture
def start(server, visit, tmp_path):
    """Sets a round up in the browser. Returns the manager's page, on Results, and the evaluators' pages."""

    def set_up(name, method, evaluators="2"):
        TEXTS.to_csv(tmp_path / f"{name}.csv", index=False)
        with server.project() as project:
            manager = visit(project.manager_link(), "new_campaign")
        managing.upload(manager, tmp_path / f"{name}.csv")
        managing.design(manager, method, evaluators=evaluators)
        links = managing.launch(manager, name)
        managing.go(manager, "Results")
        return manager, [visit(link) for link in links]

    return set_up


def is_good(text):
    return text in set(TEXTS["Falcon"])


def test_rating(start):
    manager, (ana, bo) = start("rating", "Rating (Direct Assessment)")
    received = []
    expect(acting.card(bo)).to_be_visible()

    def record(route):
        reply = route.fetch()
        received.append(reply.text())
        route.fulfill(response=reply)

    bo.context.route("**/api/work*", record)
    bo.reload()
    acting.work_through(ana, lambda page: acting.rate(page, 91 if is_good(*acting.shown(page)) else 40, 50))
    expect(managing.grid_row(manager, "Falcon")).to_contain_text("91.0")
    acting.work_through(bo, lambda page: acting.rate(page, 70 if is_good(*acting.shown(page)) else 9, 50))
    # The page was never reloaded.
    expect(managing.grid_row(manager, "Falcon")).to_contain_text("80.5")
    expect(managing.grid_row(manager, "Heron")).to_contain_text("24.5")
    seen = bo.content() + "".join(received)
    bo.context.unroute_all(behavior="ignoreErrors")
    assert received and "bridge" in seen
    assert "Falcon" not in seen
    assert "Heron" not in seen
    managing.go(manager, "Progress")
    expect(manager.get_by_test_id("stMetric").first).to_contain_text("8 of 8")


def test_error_marking(start):
    manager, pages = start("marking", "Error marking (MQM)")
    for page, severity in zip(pages, ("Major", "Minor"), strict=True):

        def answer(page, severity=severity):
            for index, text in enumerate(acting.shown(page)):
                if is_good(text):
                    acting.no_errors(page, index)
                else:
                    acting.mark(page, text.split()[-1].rstrip("."), "Mistranslation", severity, index)

        acting.work_through(page, answer)
    expect(managing.grid_row(manager, "Heron")).to_contain_text("3.00")
    expect(managing.grid_row(manager, "Falcon")).to_contain_text("0.00")


def test_gap_filling(start):
    """Six evaluators put two on each sentence and hint. Of each pair, both use Falcon's hint and one Heron's."""
    manager, pages = start("gaps", "Gap filling", "6")
    for number, page in enumerate(pages):

        def answer(page, number=number):
            shown = page.locator(".form-gf").inner_text()
            helped = any(hint in shown for hint in [*TEXTS["Falcon"], *TEXTS["Heron"][: 2 * (number < 3)]])
            acting.fill_gaps(page, ("BRIDGE" if "over" in shown else "market") if helped else "river")

        acting.work_through(page, answer)
    for hint, rate in {"Falcon": "100.0", "Heron": "50.0", "(no hint)": "0.0"}.items():
        expect(managing.grid_row(manager, hint)).to_contain_text(rate)


def test_a_form_keeps_its_columns_and_its_options(server, visit, tmp_path):
    TEXTS.set_axis(["German", "By hand (English)", "Falcon", "Heron"], axis=1).to_csv(tmp_path / "own.csv", index=False)
    with server.project() as project:
        add_dataset(project)  # a lone dataset would be chosen already
        manager = visit(project.manager_link(), "data")
        managing.go(manager, "Data")
        manager.locator("input[type=file]").set_input_files(tmp_path / "own.csv")
        managing.choose(manager, "By hand", "Human reference")
        managing.press(manager, "Import")
        expect(manager.get_by_text("Added 2 segments, 4 outputs")).to_be_visible()
        assert project.datasets().set_index("dataset").loc["own", "language"] == "de-en"

        managing.go(manager, "New campaign")
        managing.choose(manager, "Datasets", "own")
        managing.design(manager, "Rating (Direct Assessment)")
        managing.type_in(manager, "Segments per dataset", 1)
        managing.tick(manager, "Instructions, questions and translation")
        managing.type_in(manager, "Title", "Notez")
        managing.tab(manager, "Translation")
        managing.choose(manager, "The language of your translation", "French")
        managing.go(manager, "Data")
        managing.go(manager, "New campaign")
        assert len(managing.launch(manager, "kept")) == 2
        expect(manager.get_by_text("These links open on this computer only")).to_be_visible()
        settings = project.protocol("kept").settings
    assert (settings.segments, settings.title, settings.wording) == (1, "Notez", {"en": "fr"})
