"""One link, a crowd's way in and out, and the manager's screens for people."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import acting, managing
from tests.people.prolific import COMPLETION_URL, Study
from tests.serving import Server
from tests.support import add_dataset


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("people") / "a.duckdb") as server, server.project() as opened:
        add_dataset(opened, segments=2, models=["alpha"])
        yield opened


def rate(page):
    acting.rate(page, 70, 70)


def test_one_link_leads_through_two_rounds_and_asks_before_replacing_a_sign_in(project, visit):
    for name in ("First", "Second"):
        project.create_campaign(name, ["news"], "da", ["Ana", "Bo"], {"title": f"{name} round"})
    page = visit("about:blank")
    page.goto(project.person_link("Ana"))
    page.get_by_role("button", name=re.compile("First round.*German → English")).click()
    acting.work_through(page, rate)
    page.get_by_role("link", name="More work is waiting").click()
    expect(page.get_by_role("heading", name="Second round")).to_be_visible()

    page.goto(project.person_link("Bo"))
    page.get_by_role("button", name="Second round").click()
    acting.button(page, "Stay signed in as Ana").click()
    acting.work_through(page, rate)
    assert project.person_history("Ana")["judgments"].tolist() == [2, 2]


def test_a_worker_signs_out_comes_back_and_returns_to_prolific(project, visit):
    settings = {"assignment": "pool", "join_limit": 1, "judgments_per_item": 1, "completion_code": "DONE"}
    project.create_campaign("Crowd", ["news"], "da", 0, settings)
    study = Study(project.open_link("Crowd"), 1, {"DONE": "APPROVED"})
    submission = study.recruit()
    page = visit(submission.url)

    def stand_in(route):
        study.complete(submission, route.request.url)
        route.fulfill(body="Submission received")

    page.route(f"{COMPLETION_URL}*", stand_in)
    acting.button(page, "Start").click()
    acting.button(page, "Sign out").click()
    expect(page.get_by_role("heading", name="You are signed out")).to_be_visible()
    elsewhere = visit(submission.url)
    expect(acting.card(elsewhere)).to_be_visible()
    page.goto(submission.url)
    acting.work_through(page, rate)
    page.get_by_role("link", name="Prolific").click()
    expect(page.get_by_text("Submission received")).to_be_visible()
    assert submission.status == "APPROVED"


def test_a_waiting_page_carries_on_and_an_excluded_workers_page_ends(project, visit):
    project.create_campaign("Busy", ["news"], "da", 0, {"assignment": "pool", "join_limit": 2, "judgments_per_item": 1})
    holder, waiter = (visit(f"{project.open_link('Busy')}?participant={name}") for name in ("holder", "waiter"))
    for page in (holder, waiter):
        page.clock.install()
    acting.button(holder, "Start").click()
    expect(acting.card(holder)).to_be_visible()
    acting.button(waiter, "Start").click()
    expect(waiter.get_by_role("heading", name="Waiting for a task")).to_be_visible()
    project.exclude("Busy", "Not a native speaker", evaluator="holder")
    for page in (holder, waiter):
        page.clock.fast_forward(30_000)
    expect(holder.get_by_role("heading", name="The organiser has ended your part")).to_be_visible()
    expect(acting.card(waiter)).to_be_visible()


def test_a_manager_invites_two_renames_one_and_removal_ends_an_open_page(project, visit):
    project.add_person("Cy")
    manager = visit(project.manager_link(), "team")
    managing.go(manager, "Team and backups")
    for name in ("Vera", "Wim"):
        managing.type_in(manager, "Name or email address", name)
        managing.press(manager, "Make their link")
    links = manager.get_by_test_id("stCode").locator("code")
    expect(links).to_have_count(2)
    viewer = visit(links.first.text_content())
    expect(viewer.get_by_text("Vera (viewer)")).to_be_visible()
    project.remove_member("Vera")

    managing.tab(manager, "People")
    managing.choose(manager, "Person", "Cy")
    managing.type_in(manager, "Name", "Cy Twombly")
    managing.press(manager, "Save")
    managing.press(manager, "Back to everyone")
    expect(managing.grid_row(manager, "Cy Twombly")).to_be_visible()
    expect(viewer.get_by_text("Open the personal link that you were sent")).to_be_visible()
