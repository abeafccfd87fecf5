import io
import re
from functools import partial
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

from evalcore import Project
from evalcore.numbers import fixed
from tests.browser import managing
from tests.reports.judged import ERROR_COLUMNS, bring, crossed, ratings
from tests.serving import Server
from tests.support import add_dataset, evaluator_id

ODD = "<b>$x$ *a* ::JSCODE::1::JSCODE::"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    path = tmp_path_factory.mktemp("results") / "test.duckdb"
    with Project(path) as project:
        bring(project, crossed({ODD: 80, "1.10": 60, "2020": 40}, 35), "rated")
        rows = [(s, "m", "ann", "one two three", "Grammar", "Minor", 4, 7) for s in range(20)]
        rows += [(s, "m", "bob", "one two three", "Mistranslation", "Major", 0, 3) for s in range(20)]
        bring(project, pd.DataFrame(rows, columns=ERROR_COLUMNS), "marked")
        scores = {"a": [2.5, 1.75], "b": [1.25, 0.5]}  # the mean of a is 2.125, which is exactly a half
        bring(project, ratings((s, m, "ann", scores[m][s % 2]) for s in range(40) for m in scores), "halves")
        project.create_campaign("live", [add_dataset(project)], "da", ["ann", "bob"])
        ann, link = evaluator_id(project, "live", "ann"), project.manager_link()
    with Server(path) as running:
        running.ann, running.link = ann, running.local(link)
        yield running


@pytest.fixture
def open_page(server, visit):
    def go(address):
        return visit(server.link, address, viewport={"width": 1280, "height": 1500})

    return go


def rate(server, score):
    with server.project() as project:
        assignment = project.next_tasks(server.ann)["tasks"][0]["assignment"]
        answers = [{"scores": {"adequacy": score, "fluency": score}}]
        project.submit(server.ann, [{"id": f"rated-{score}", "assignment": assignment, "answers": answers}])


def click(page, mark, outcome):
    """Plotly takes clicks on a layer above its marks."""

    page.wait_for_function("document.querySelector('.chart > div')?.sizer")  # set once it listens for clicks
    managing.idle(page)
    mark.hover(force=True)
    expect(page.locator(".hovertext")).to_be_visible()
    page.mouse.down()
    page.mouse.up()
    expect(outcome).to_be_visible()


def parameters(page):
    return parse_qs(urlsplit(page.url).query)


def test_a_judgment_arrives_by_itself_and_keeps_the_filter_sort_and_chart(server, open_page):
    page = open_page("results?campaign=live&by=evaluator&evaluator=ann")
    expect(page.get_by_text("No judgment matches these filters")).to_be_visible()
    rate(server, 40)
    grid = page.frame_locator("iframe")
    expect(grid.get_by_role("gridcell", name="40.0")).to_be_visible()
    header = grid.get_by_role("columnheader", name="Adequacy")
    header.click()
    expect(page.locator(".scatterlayer .point")).to_have_count(1)
    chart = page.locator(".js-plotly-plot").element_handle()
    rate(server, 80)
    expect(grid.get_by_role("gridcell", name="60.0")).to_be_visible()
    expect(header).to_have_attribute("aria-sort", "ascending")
    assert parameters(page) == {"campaign": ["live"], "by": ["evaluator"], "evaluator": ["ann"]}
    # The very same chart shows the new score, so a click on it is not lost.
    page.wait_for_function("chart => chart.isConnected && chart.data[0].x[0] === 60", arg=chart)


def test_a_click_on_a_cell_opens_its_judgments_side_by_side(open_page):
    page = open_page("results?campaign=marked&by=error_type")
    expect(page.get_by_text(re.compile(r"The largest penalty is \S+ for Accuracy"))).to_be_visible()
    click(page, page.locator(".barlayer .point").first, page.get_by_text("Outputs 1 to 15 of 20"))
    assert parameters(page)["error_type"] == ["Accuracy/Mistranslation"]
    expect(page.locator(".judged").first.locator("mark")).to_have_text(["one", "two"])
    page.get_by_role("button", name="Page 2").click()
    expect(page.locator(".judged")).to_have_count(5)
    page.get_by_label("Search").fill("four")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No judgment matches")).to_be_visible()
    assert parameters(page)["search"] == ["four"]


def test_the_ranking_keeps_names_as_text_in_every_tab(open_page):
    page = open_page("ranking?campaign=rated")
    expect(page.get_by_role("heading", name="is the best")).to_contain_text("$x$ *a*")
    expect(page.locator(".ytick").nth(1)).to_have_text("1.10")
    page.get_by_role("tab", name="Head to head").click()
    expect(page.get_by_text("Each cell is the row's score")).to_be_visible()
    expect(page.locator(".scatterlayer .point")).to_have_count(6)
    click(page, page.locator(".scatterlayer .point").nth(2), page.get_by_text("1.10 is better than 2020"))
    page.get_by_role("tab", name="Can we stop?").click()
    expect(page.get_by_text("every model is settled")).to_be_visible()
    page.goto(page.url.partition("results")[0] + "ranking?campaign=rated&tab=Does+it+hold%3F")
    expect(page.frame_locator("iframe").get_by_role("gridcell", name=ODD)).to_have_count(2)


def test_a_cell_of_a_papers_table_opens_its_judgments(open_page):
    page = open_page("results?campaign=rated&tab=Tables+for+a+paper&table=Evaluator+by+model")
    grid = page.frame_locator("iframe")
    expect(grid.get_by_role("columnheader", name="<b>$x$ *a*")).to_be_visible()
    grid.locator('[row-index="1"] [col-id="1"]').click()
    expect(page.get_by_text("Outputs 1 to 15 of 35")).to_be_visible()
    assert (parameters(page)["model"], parameters(page)["evaluator"]) == (["1.10"], ["bob"])
    page.go_back()
    grid.locator('[row-index="0"] [col-id="3"]').click()
    expect(page.get_by_text("Outputs 1 to 15 of 35")).to_be_visible()
    assert (parameters(page)["model"], parameters(page)["evaluator"]) == ([ODD], ["ann"])


def test_the_measure_takes_its_label_from_the_chosen_campaign(server, open_page):
    with server.project() as project:
        project.create_campaign("worded", ["news"], "mqm-data-to-text", 2, {"segments": 2})
    page = open_page("results?campaign=marked")
    measure = page.get_by_role("combobox", name="Measure")
    expect(measure).to_have_value("Error penalty")
    managing.choose(page, "Campaign", "worded")
    expect(measure).to_have_value("Quality score")


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label, exact=True).click()
    return started.value.path().read_bytes()


def test_the_page_its_downloads_and_the_report_give_the_same_figures(server, open_page):
    with server.project() as project:
        expected = project.ranking("halves")
    figures = ["score", "low", "high"]
    shown = [[fixed(value, 2) for value in row] for row in expected[figures].to_numpy()]
    assert shown[0][0] == "2.13"
    page = open_page("results?campaign=halves")
    expect(page.get_by_role("heading", name="is the best")).to_have_text(expected.attrs["verdict"])
    for row, (model, texts) in enumerate(zip("ab", shown, strict=True)):
        cells = page.frame_locator("iframe").first.locator(f'[row-index="{row}"] [role=gridcell]')
        expect(cells).to_contain_text([model, *texts])

    page.get_by_test_id("stPopoverButton").filter(has_text="Download", visible=True).first.click()
    readers = {
        "CSV": pd.read_csv,
        "Excel": partial(pd.read_excel, engine="calamine"),
        "Parquet": pd.read_parquet,
        "JSON Lines": partial(pd.read_json, lines=True, precise_float=True),
    }
    for label, read in readers.items():
        assert read(io.BytesIO(download(page, label)))[figures].to_numpy() == pytest.approx(
            expected[figures].to_numpy()
        )
    for label, between in (("LaTeX", " & "), ("Markdown", " | ")):
        text = download(page, label).decode()
        assert all(between.join(row) in text for row in shown)
    page.keyboard.press("Escape")
    report = re.sub(r"(<[^>]*>\s*)+", "|", download(page, "Download the report").decode())
    assert expected.attrs["verdict"] in report
    assert all(f"|{score}|{low} to {high}|" in report for score, low, high in shown)


def test_an_open_menu_downloads_the_table_as_it_now_stands(server, open_page):
    rate(server, 10)
    page = open_page("results?campaign=live&by=evaluator")
    page.get_by_test_id("stPopoverButton").filter(has_text="Download", visible=True).first.click()
    before = pd.read_csv(io.BytesIO(download(page, "CSV")))["judgments"][0]
    rate(server, 20)
    expect(page.frame_locator("iframe").first.locator('[row-index="0"] [col-id="5"]')).to_have_text(str(before + 1))
    assert pd.read_csv(io.BytesIO(download(page, "CSV")))["judgments"][0] == before + 1


def test_the_url_decides_the_campaign_also_across_signing_in(server, visit):
    page = visit(f"{server.url}/results?campaign=rated&model=1.10")
    expect(page.get_by_text("Open the personal link")).to_be_visible()
    page.wait_for_function("document.cookie.includes('wanted')")
    page.goto(server.link)
    expect(page.get_by_role("heading", name="Only 1.10 has been scored")).to_be_visible()
    managing.choose(page, "Campaign", "halves")
    expect(page.get_by_role("heading", name="a is the best")).to_be_visible()
    assert parameters(page) == {"campaign": ["halves"]}
    page.go_back()
    expect(page.get_by_role("heading", name="Only 1.10 has been scored")).to_be_visible()
    expect(page.get_by_role("combobox", name="Campaign")).to_have_value("rated")
    page.goto(f"{server.url}/results?campaign=mistyped")
    expect(page.get_by_text("There is no campaign called “mistyped”")).to_be_visible()
