"""Each manager's page in Chromium, from the click in the navigation to the end of its run."""

import time
from functools import partial

import numpy as np
from playwright.sync_api import expect

from benchmarks import rounds
from benchmarks.timing import chromium, milliseconds, table
from evalcore.web.live import REFRESH_SECONDS
from evalcore.web.navigation import PAGES
from tests.serving import Server

_PATIENCE = 300_000


def _open(page, title):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
    page.get_by_role("heading", name=title, exact=True).wait_for(timeout=_PATIENCE)
    page.wait_for_function(
        "() => document.querySelector('[data-testid=stApp]').dataset.testScriptState === 'notRunning'",
        timeout=_PATIENCE,
    )
    expect(page.get_by_test_id("stException")).to_have_count(0)


def _measure(options, browser, shape, judgments):
    with Server(rounds.built(options, shape, judgments)) as server, server.project() as project:
        page = browser.new_context().new_page()
        page.goto(project.manager_link())
        for entry in PAGES:  # the first visit also loads the page's libraries, in Python and in the browser
            _open(page, entry.title)
        times = []
        for entry in PAGES:
            project.set_state(rounds.CAMPAIGN, "open")  # any commit, so that no cached result is timed
            times.append(round(milliseconds(lambda title=entry.title: _open(page, title))))
        page.context.close()
    return times


def results(options, browser, judgments):
    """The median time to open Results after a new judgment, and after a change that leaves nothing to reuse."""
    with Server(rounds.built(options, rounds.USUAL, judgments)) as server, server.project() as project:
        page = browser.new_context().new_page()
        page.goto(project.manager_link())
        rater = rounds.Rater(server, project, project.links(rounds.CAMPAIGN)["link"][0])
        rater.fetch()

        def after(change):
            _open(page, "SQL")
            change()
            time.sleep(REFRESH_SECONDS)  # for which viewers share what they are shown
            return milliseconds(lambda: _open(page, "Results"))

        after(rater.save)
        changes = (rater.save, partial(project.set_state, rounds.CAMPAIGN, "open"))
        times = [np.median([after(change) for _ in range(5)]) for change in changes]
        page.context.close()
    return times


def run(options):
    with chromium() as browser:
        columns = {title: _measure(options, browser, shape, size) for title, shape, size in rounds.chosen(options)}
    table("Opening a page, ms", {"Page": [entry.title for entry in PAGES]} | columns)
