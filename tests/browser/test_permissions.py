"""What a limited viewer's browser receives, API tokens on their page, and the watch that an open page keeps."""

import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from evalcore import Project
from evalcore.errors import NotAllowed
from evalcore.web.auth import STAFF_COOKIE
from evalcore.web.navigation import PAGES
from tests.api.world import build
from tests.browser.managing import press, settle, tab, type_in
from tests.browser.test_roles import walk
from tests.serving import Server


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Under a base path, where no other browser test goes."""
    server = Server(tmp_path_factory.mktemp("permissions") / "a.duckdb", env={"STREAMLIT_SERVER_BASE_URL_PATH": "mt"})
    server.url += "/mt"
    with Project(server.path) as project:
        world = build(project)
    with server:
        yield SimpleNamespace(server=server, **world)


def enter(visit, site, role):
    page = visit("about:blank")
    page.context.add_cookies([{"name": STAFF_COOKIE, "value": site.cookies[role], "url": f"{site.server.url}/"}])
    return page


def test_no_page_sends_a_limited_viewer_anything_of_another_campaign(site, visit):
    page, received = enter(visit, site, "limited"), []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda data: received.append(bytes(data))))
    page.goto(f"{site.server.url}/progress")
    expect(page.get_by_role("heading", name="Progress", exact=True)).to_be_visible()
    for name in walk(page, [entry.script for entry in PAGES if "viewer" in entry.roles]):
        expect(page.get_by_text("Go to the front page"), name).to_have_count(0)
    assert any(b"alpha" in message for message in received)
    assert re.findall(rb".{0,60}SECRET.{0,60}|secretmetric", b" ".join(received)) == []


def test_a_manager_makes_a_token_and_after_a_demotion_is_told_so_in_plain_words(site, visit):
    page = enter(visit, site, "manager")
    page.goto(f"{site.server.url}/team")
    tab(page, "API tokens")
    type_in(page, "What will use it?", "Nightly run")
    press(page, "Make the token")
    shown = page.get_by_test_id("stCode").inner_text()
    address, token = re.findall(r"EVALCORE_\w+=(\S+)", shown)
    with Project(address, token=token) as remote, site.server.project() as owner:
        assert len(remote.campaigns()) == 2
        owner.reissue_open_link("pilot")
        # The page would notice the demotion by itself within seconds. The click is to come first.
        page.route("**/api/access*", lambda route: route.abort())
        page.goto(f"{site.server.url}/manage?campaign=pilot")
        turn_off = page.get_by_role("button", name="Turn the open link off")
        turn_off.wait_for()
        settle(page)
        owner.set_role("Mia", "viewer")
        turn_off.click()
        expect(page.get_by_text("Only a manager can do this. Nothing was changed.")).to_be_visible()
        expect(page.get_by_test_id("stException")).to_have_count(0)
        assert owner.open_link("pilot")
        with pytest.raises(NotAllowed, match="revoked"):
            remote.campaigns()


def test_a_page_that_has_gone_blank_draws_itself_again(site, visit):
    page = enter(visit, site, "limited")
    page.goto(f"{site.server.url}/progress")
    page.get_by_role("heading", name="Progress", exact=True).wait_for()
    settle(page)
    with page.expect_navigation():
        page.evaluate("document.getElementById('root').replaceChildren()")
    expect(page.get_by_role("heading", name="Progress", exact=True)).to_be_visible()
