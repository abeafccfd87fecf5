import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        found = shutil.which("chromium") or shutil.which("chromium-browser")
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def visit(browser):
    """Opens a URL as a new person, with their own cookies and storage. Options go to `new_context`.

    With `then`, the URL is a link that signs in without loading its first page, and `then` is the page to open.
    """
    contexts = []

    def open_page(url, then=None, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1280, "height": 900}} | options))
        page = contexts[-1].new_page()
        if then is not None:
            root, _, token = url.partition("signin#")
            assert page.request.post(f"{root}api/signin", data={"token": token}).ok
            url = root + then
        page.goto(url)
        if "/signin" in url:
            page.wait_for_url(lambda address: "/signin" not in address)
        return page

    yield open_page
    for context in contexts:
        context.close()
