"""Walks every page and download as every role, in a project whose every name and text is markup."""

import re
from collections import Counter
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from evalcore import Project
from evalcore.paths import ROOT
from tests.browser import acting
from tests.browser.managing import settle
from tests.serving import Server
from tests.support import finish, table

MANAGER, STAFF = {"manager"}, {"manager", "viewer"}

PAGES = {
    **dict.fromkeys(["new_campaign", "data", "manage", "review", "sql", "team"], MANAGER),
    **dict.fromkeys(["progress", "evaluators", "results", "releases", "judgments", "metrics", "judge"], STAFF),
}

MARKUP = "=1+1 <b>a b</b> **a b** [a b](/pwn) ![](/pwn) <img src=/pwn> $a b$ :red[a b] %{x} '\"; DROP TABLE items--"
MODELS = (f"{MARKUP} alpha", f"{MARKUP} beta")
PRESETS = ("mqm-wmt23", "da", "gf", "esa", "pe", "pairwise")
# What MARKUP turns into wherever it is interpreted.
INTERPRETED = (
    'a[href$="/pwn"], img[src$="/pwn"], .katex, '
    ':is(b, strong, tspan[style*="bold"], .stMarkdownColoredText):text-is("a b")'
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("roles") / "a.duckdb")
    texts = table(segments=4, models=MODELS, documents=2)
    for column in ("segment", "document", "source", "reference", "output"):
        texts[column] = f"{MARKUP} " + texts[column]
    with Project(server.path) as project:
        project.import_frame(texts, MARKUP, "de-en")
        for preset in PRESETS:
            name, words = f"{MARKUP} {preset}", {"title": MARKUP, "instructions": MARKUP}
            people = [f"{MARKUP} {preset} {number}" for number in range(3)]
            project.create_campaign(name, [MARKUP], preset, people, settings=words | {"feedback": True})
            finish(project, name, dict(zip(MODELS, (0.9, 0.5), strict=True)))
            project.exclude(name, MARKUP, evaluator=people[2])
        project.store.write(lambda db: db.run("UPDATE submissions SET note = ?", MARKUP))
        project.save_query(MARKUP[:100], "SELECT model, count(*) FROM judgments GROUP BY ALL")
        project.create_campaign("live", [MARKUP], "da", [MARKUP, "Bo"], settings=words)
        own, colleague = map(server.local, project.links("live")["link"])
        server.links = {
            "manager": server.local(project.invite(f"{MARKUP} manager", "manager")),
            "viewer": server.local(project.invite(f"{MARKUP} viewer", "viewer")),
            "evaluator": own,
            "colleague": colleague,
            "stranger": None,
        }
    with server:
        yield server
    assert "Traceback" not in server.log.read_text()


@pytest.fixture
def enter(server, visit):
    """A role's browser, which must call no other host and fetch nothing that a text names."""
    requested = []

    def as_role(role):
        page = visit("about:blank")
        page.context.on("request", lambda request: requested.append(request.url))
        if server.links[role]:
            page.goto(server.links[role])
            page.wait_for_url(lambda address: "/signin" not in address)
        return page

    yield as_role
    own = (f"{server.url}/", "blob:", "data:")
    assert [url for url in requested if not url.startswith(own) or url.endswith("/pwn")] == []


def test_every_page_is_listed_and_none_uses_streamlits_downloads():
    assert {script.stem for script in ROOT.glob("pages/*.py")} == {*PAGES, "welcome", "annotate"}
    # Streamlit's own download button would give its file to anyone who has the address.
    sources = [*ROOT.glob("evalcore/web/**/*.py"), *ROOT.glob("pages/*.py")]
    assert [file.name for file in sources if ".download_button(" in file.read_text()] == []


@pytest.mark.parametrize("role", ["stranger", "evaluator", "viewer"])
def test_a_deep_link_shows_nothing_to_the_wrong_role(server, enter, role):
    """This comes first, so that the stranger's is the first page that the server runs."""
    page = enter(role)
    welcome = {
        "stranger": page.get_by_text("Open the personal link"),
        "evaluator": acting.card(page),
        "viewer": page.get_by_role("heading", name="Progress", exact=True),
    }[role]
    received = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda data: received.append(bytes(data))))
    for name in [name for name, roles in PAGES.items() if role not in roles] + ["annotate"] * (role == "stranger"):
        page.goto(f"{server.url}/{name}")
        expect(page.get_by_text(re.compile("link")).first if name == "annotate" else welcome).to_be_visible()
        expect(page.get_by_text("Page not found")).to_have_count(0)
    assert received
    for secret in [b"signin#"] + [b"alpha", b"mqm-wmt23"] * (role != "viewer"):
        assert not any(secret in message for message in received)


def check_literal(page, place):
    expect(page.get_by_test_id("stException"), place).to_have_count(0)
    assert page.locator(INTERPRETED).evaluate_all("all => all.map((e) => e.parentNode.outerHTML)") == [], place
    for number in range(page.locator("iframe").count()):
        expect(page.locator("iframe").nth(number).content_frame.locator(INTERPRETED), place).to_have_count(0)


def download_all(page):
    """Takes the first format of every download in view, and yields the file and its address."""

    def take(button):
        with page.expect_download() as download:
            button.click()
        return download.value, button.get_attribute("data-address")

    for menu in page.get_by_test_id("stPopoverButton").filter(has_text="Download", visible=True).all():
        menu.click()
        yield take(page.get_by_test_id("stPopoverBody").locator("button[data-address]").first)
        page.keyboard.press("Escape")
        expect(page.get_by_test_id("stPopoverBody")).to_be_hidden()
    yield from map(take, page.locator("button[data-address]").filter(visible=True).all())


def walk(page, names):
    """Opens each tab of each page, and yields the page's name."""
    for name in names:
        page.locator(f'[data-testid=stSidebarNav] a[href*="/{name}"]').click()
        page.wait_for_url(f"**/{name}*")
        settle(page)
        tabs = page.get_by_role("tab").filter(visible=True)
        for label in tabs.all_inner_texts() or [None]:
            if label:
                page.get_by_role("tab", name=label, exact=True).first.click()
                settle(page)
            check_literal(page, f"{name}, {label}")
            yield name


def look_at(server, page, preset):
    page.goto(f"{server.url}/progress?" + urlencode({"campaign": f"{MARKUP} {preset}"}))
    expect(page.get_by_role("heading", name="Progress", exact=True)).to_be_visible()
    settle(page)


@pytest.mark.parametrize(("role", "preset"), [("manager", "mqm-wmt23"), ("viewer", "da")])
def test_staff_see_their_pages_as_plain_text_and_keep_their_downloads(server, enter, role, preset):
    page, taken = enter(role), Counter()
    outsiders = [server.client(server.links[other]) for other in ("evaluator", "stranger", "viewer")]
    look_at(server, page, preset)
    names = [name for name, roles in PAGES.items() if role in roles]
    expect(page.get_by_test_id("stSidebarNav").get_by_role("link")).to_have_count(len(names))
    expect(page.get_by_text(f"{MARKUP} {role} ({role})")).to_be_visible()
    for name in walk(page, names):
        for download, address in download_all(page):
            taken[name] += 1
            assert download.path().stat().st_size > 0
            assert {outsider.get(address).status_code for outsider in outsiders} == {403}
    assert {"progress", "evaluators", "results"} <= set(taken)


@pytest.mark.parametrize("preset", PRESETS[2:])
def test_every_protocols_answers_stay_literal(server, enter, preset):
    page = enter("manager")
    look_at(server, page, preset)
    assert set(walk(page, ["results", "review", "judgments"])) == {"results", "review", "judgments"}
    expect(page.get_by_text(MODELS[0]).first).to_be_visible()


def test_the_evaluators_screen_stays_literal(enter):
    page = enter("evaluator")
    expect(page.get_by_text(MARKUP).first).to_be_visible()
    assert acting.shown(page)[0].startswith(MARKUP)
    check_literal(page, "task")
