"""Acts as a manager, through what a person sees."""

from playwright.sync_api import expect


def settle(page):
    """Wait until Streamlit has finished the rerun that the last action began, and its expanders have stopped."""
    page.wait_for_timeout(300)
    idle(page)


def idle(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    # Playwright scrolls a half-open expander to reach a field, and that scrolling shuts any list of options.
    page.wait_for_function("[...document.querySelectorAll('details')].every(one => !one.getAnimations().length)")


def press(page, name):
    page.get_by_role("button", name=name).first.click()
    settle(page)


def go(page, title):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
    expect(page.get_by_role("heading", name=title, exact=True)).to_be_visible()
    settle(page)


def tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()
    settle(page)


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label).first
    box.wait_for()
    idle(page)
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()
    settle(page)


def type_in(page, label, value):
    field = page.get_by_label(label, exact=True).first
    field.fill(str(value))
    field.blur()
    settle(page)


def tick(page, text):
    page.get_by_text(text, exact=True).first.click()
    settle(page)


def upload(page, path, source="German", target="English"):
    go(page, "New campaign")
    if page.get_by_text("Or upload a new file").count():
        tick(page, "Or upload a new file")
    page.locator("input[type=file]").first.set_input_files(path)
    choose(page, "Source language", source)
    choose(page, "Target language", target)
    press(page, "Import")
    expect(page.get_by_role("heading", name="2. Method")).to_be_visible()


def design(page, method, preset=None, evaluators="Ana\nBo"):
    tick(page, method)
    if preset:
        choose(page, "Design", preset)
    type_in(page, "Evaluators", evaluators)


def option(page, group, label, value):
    if not page.get_by_role("tab", name=group, exact=True).is_visible():
        tick(page, "Checks and other options")
    tab(page, group)
    type_in(page, label, value)


def launch(page, name):
    """Returns the evaluators' links, in order."""
    type_in(page, "Campaign name", name)
    press(page, "Launch and get the links")
    expect(page.get_by_text("Send each person their own link")).to_be_visible()
    settle(page)
    links = page.get_by_test_id("stCode").locator("code")
    expect(links).to_have_count(page.get_by_test_id("stMain").get_by_test_id("stText").count())
    return links.all_text_contents()


def grid_row(page, name):
    """The row of the first dashboard table that holds a name."""
    return page.frame_locator("iframe[title*=grid i]").first.get_by_role("row").filter(has_text=name)
