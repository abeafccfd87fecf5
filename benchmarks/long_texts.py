"""How long the browser's main thread works on each gesture while errors are marked in a 3,000-word text."""

import tempfile
from collections import defaultdict
from pathlib import Path
from random import Random

import pandas as pd

from benchmarks.timing import chromium, p50_p95, table
from evalcore import Project
from tests.browser import acting
from tests.serving import Server
from tests.support import report

WORDS, ERRORS = 3000, 20
_PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
_AIM = """(text, at) => {
  const words = [...text.querySelectorAll(".word")].slice(at, at + 3);
  words[0].scrollIntoView({block: "center"});
  return words.map((word) => word.getClientRects()[0]).map((box) => [box.x + box.width / 2, box.y + box.height / 2]);
}"""


def gestures(page):
    """Milliseconds of processor time by gesture: script, style, layout and paint, whatever else the machine runs."""
    line, spent = page.context.new_cdp_session(page), defaultdict(list)
    line.send("Performance.enable", {"timeDomain": "threadTicks"})

    def clock():
        page.evaluate(_PAINTED)
        metrics = line.send("Performance.getMetrics")["metrics"]
        return 1000 * next(one["value"] for one in metrics if one["name"] == "TaskDuration")

    def timed(name, act, *arguments):
        before = clock()
        act(*arguments)
        spent[name].append(clock() - before)

    for error in range(ERRORS):
        first, _, last = acting.text(page).evaluate(_AIM, 20 + error * WORDS // ERRORS)
        page.mouse.move(*first)
        timed("Press on a word", page.mouse.down)
        timed("Drag to another", page.mouse.move, *last)
        timed("Release, which opens the error types", page.mouse.up)
        page.keyboard.type("mistr")
        timed("Set the severity", page.keyboard.press, "1")
        timed("Arrow down", page.keyboard.press, "ArrowDown")
    assert page.locator(".errors li").count() == ERRORS
    return spent


def run(options):
    path, links, rng = Path(tempfile.mkdtemp(dir=options.scratch), "long.duckdb"), {}, Random(0)
    with Project(path) as project:
        project.import_frame(pd.DataFrame({name: [report(rng, WORDS)] for name in ("source", "alpha")}), "long", "en")
        for shown in ("markdown", "plain"):
            project.create_campaign(shown, ["long"], "mqm-wmt21", [shown], {"text_format": shown})
            links[shown] = project.links(shown)["link"][0]
    rows = []
    with Server(path) as server, chromium() as browser:
        for shown, link in links.items():
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            page.goto(server.local(link))
            acting.card(page).wait_for()
            rows += [(shown, name, *p50_p95(times)) for name, times in gestures(page).items()]
    table(f"Marking {ERRORS} errors in {WORDS:,} words, ms", rows, ["Shown as", "Gesture", "Median", "95th percentile"])
