"""What a page leaves behind: a refresh that is still on its way, and work that nobody waits for any more."""

import time

import psutil
import pytest
from playwright.sync_api import expect

from evalcore import Project
from evalcore.metrics import worker
from tests.browser import managing
from tests.serving import Server
from tests.support import add_dataset, finish

# Work that can only end by being stopped.
ENDLESS = f"import sys, threading\nif {worker.__name__!r} in sys.orig_argv:\n    threading.Event().wait(600)"
KEEP_SENT = """
const send = WebSocket.prototype.send;
window.sent = [];
WebSocket.prototype.send = function (data) {
  const copy = data.slice();
  sent.push(() => send.call(this, copy));
  send.call(this, data);
};"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("leaving")
    (folder / "sitecustomize.py").write_text(ENDLESS)
    with Project(folder / "a.duckdb") as project:
        add_dataset(project)
        project.create_campaign("c", ["news"], "da", ["Ana", "Bo"])
        finish(project, "c")
        link = project.manager_link()
    with Server(folder / "a.duckdb", env={"PYTHONPATH": str(folder)}) as running:
        running.link = running.local(link)
        yield running


def busy_worker(server):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        for child in psutil.Process(server.process.pid).children():
            if worker.__name__ in child.cmdline():
                return child
        time.sleep(0.05)
    raise AssertionError("No metric is being computed.")


@pytest.mark.parametrize("how", ["another page", "closed tab"])
def test_leaving_the_metrics_stops_their_computation(server, visit, how):
    page = visit(server.link, then="metrics")
    expect(page.get_by_text("Comparing the outputs with their references")).to_be_visible()
    process = busy_worker(server)
    page.close() if how == "closed tab" else managing.go(page, "Data")
    process.wait(30)


def test_closing_the_tab_stops_the_report(server, visit):
    page = visit(server.link, then="results")
    page.get_by_role("button", name="Download the report").click()
    process = busy_worker(server)
    page.close()
    process.wait(30)


@pytest.mark.parametrize("address", ["progress", "results"])
def test_a_late_refresh_does_not_harm_a_page_that_ended_early(server, visit, address):
    page = visit(server.link, then="api/health")
    page.add_init_script(KEEP_SENT)
    page.goto(f"{server.url}/{address}?campaign=c")
    expect(page.get_by_role("tab").first).to_be_visible()
    page.evaluate("sent.length = 0")
    page.wait_for_function("sent.length > 1")  # with nobody at the page, these can only be refreshes
    page.evaluate("""() => {
        window.late = sent.at(-1);
        history.pushState(null, '', '?campaign=gone');
        dispatchEvent(new PopStateEvent('popstate'));
    }""")
    expect(warning := page.get_by_text("There is no campaign called")).to_be_visible()
    managing.idle(page)
    page.evaluate("late()")
    managing.settle(page)
    expect(warning).to_be_visible(timeout=1)
    expect(page.get_by_role("tab")).to_have_count(0, timeout=1)
    managing.go(page, "Data")
