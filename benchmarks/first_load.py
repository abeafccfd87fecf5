"""From a click on an evaluator's link to a task that can be answered, in a new browser on a slow line."""

import tempfile
import time
from pathlib import Path

from benchmarks import rounds
from benchmarks.timing import chromium, table
from evalcore import Project
from tests.serving import Server

KILOBITS = 400
ROUND_TRIPS_MS = (100, 400)
_ROUNDS = {
    "Rating, one output a screen": ("da", {}),
    "MQM, ten outputs a screen, with context": ("mqm-wmt21", {"together": True, "context": 3}),
}


def visit(browser, link, round_trip):
    """Seconds and kB until the first task shows, and kB once the browser has all that it fetches ahead."""
    page, sizes = browser.new_context().new_page(), []
    line = page.context.new_cdp_session(page)
    line.send("Network.enable")
    speeds = dict.fromkeys(["downloadThroughput", "uploadThroughput"], KILOBITS * 1000 / 8)
    line.send("Network.emulateNetworkConditions", {"offline": False, "latency": round_trip, **speeds})
    line.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
    start = time.time()
    page.goto(link, wait_until="commit")
    page.locator(".form .judged").first.wait_for()
    # The browser's own clock, since Playwright looks for the element less and less often.
    shown = page.evaluate("performance.timeOrigin + performance.getEntriesByName('first-task')[0].startTime") / 1000
    needed = sum(sizes)
    page.wait_for_timeout(5000)
    page.context.close()
    return shown - start, needed / 1000, sum(sizes) / 1000


def measure(options, round_trips):
    path, links = Path(tempfile.mkdtemp(dir=options.scratch), "first.duckdb"), {}
    with Project(path) as project:
        project.import_frame(rounds.texts(60, 10, 10, 0), "news", "de-en")
        for title, (preset, settings) in _ROUNDS.items():
            project.create_campaign(title, ["news"], preset, 2, settings)
            links[title] = project.links(title)["link"][0]
    with Server(path) as server, chromium() as browser:
        visit(browser, server.local(links[title]), 0)  # the server's first request loads libraries
        return [
            (title, round_trip, *visit(browser, server.local(link), round_trip))
            for title, link in links.items()
            for round_trip in round_trips
        ]


def run(options):
    rows = measure(options, ROUND_TRIPS_MS)
    columns = ["Round", "Round trip, ms", "First task, s", "kB until then", "kB with the tasks held ahead"]
    table(f"An evaluator's first load at {KILOBITS} kbit/s", rows, columns)
