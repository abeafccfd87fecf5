"""Against Pearmut: the next task in Chromium, saving, the ranking and memory. Also the size of a first load."""

from functools import partial
from math import nan

from benchmarks import rounds
from benchmarks.pearmut import Pearmut
from benchmarks.timing import chromium, megabytes, milliseconds, p50_p95, table
from evalcore import Project
from tests.serving import Server

_SUBMISSIONS = 40  # which everyone has left in a round of 20,000 judgments or more
_ROUNDS = 20
PAINTED = "Submit to next task painted, p50, ms"
RANKING = "Ranking after a new judgment, p50, ms"
MEMORY = "Memory with evaluators alone, MB"
FIRST_LOAD = "An evaluator's first load, kB"

# From the click to just after the first frame that holds another text.
_CLICK_TO_PAINT = """(button, text) => new Promise((resolve, reject) => {
  setTimeout(() => reject(new Error("No other task came.")), 30000);
  const root = button.getRootNode(), read = () => root.querySelector(text)?.textContent;
  const before = read(), start = performance.now();
  const watcher = new MutationObserver(() => {
    if (!read() || read() === before) return;
    watcher.disconnect();
    requestAnimationFrame(() => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => resolve(performance.now() - start);
      port2.postMessage(0);
    });
  });
  watcher.observe(root, { childList: true, subtree: true, characterData: true });
  button.click();
})"""


def _painting(browser, link, slider, button, text):
    page = browser.new_context().new_page()
    transferred = []
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.on("Network.loadingFinished", lambda event: transferred.append(event["encodedDataLength"]))
    page.goto(link)
    page.locator(text).first.wait_for()
    page.wait_for_timeout(2000)
    first_load, times = sum(transferred) / 1000, []
    for _ in range(_SUBMISSIONS):
        page.locator(slider).first.click()
        page.wait_for_timeout(150)
        times.append(page.locator(button).evaluate(_CLICK_TO_PAINT, text))
    page.context.close()
    return first_load, times


def _measure(painting, make_rater, ranking, process):
    first_load, paints = painting
    saves, rankings, alone = [], [], megabytes(process)
    rater = make_rater()
    for _ in range(_ROUNDS + 1):
        rater.fetch()
        saves.append(milliseconds(rater.save))
        rankings.append(milliseconds(ranking))
    return {
        PAINTED: p50_p95(paints)[0],
        "Submit to next task painted, p95, ms": p50_p95(paints)[1],
        "Save acknowledged, p50, ms": p50_p95(saves)[0],
        RANKING: p50_p95(rankings[1:])[0],
        "The first ranking, ms": rankings[0],
        MEMORY: alone,
        "Memory after the rankings, MB": megabytes(process),
        FIRST_LOAD: first_load,
    }


def _ours(browser, path):
    with Project(path) as project:  # a manager's call to the server would load the analysis code
        links = project.links(rounds.CAMPAIGN)["link"]
    with Server(path) as server, server.project() as project:
        link = server.local(links[0])
        painting = _painting(browser, link, "[role=slider]", ".screen footer .primary", ".form .judged > .text")
        rater = partial(rounds.Rater, server, project, links[1])
        return _measure(painting, rater, lambda: project.ranking(rounds.CAMPAIGN), server.process)


def _theirs(browser, path, options):
    with Project(path) as project:
        peer = Pearmut(options.pearmut, options.scratch, project)
    with peer:
        painting = _painting(browser, peer.link("evaluator-1"), ".output_response input", "#button_next", ".output_tgt")
        return _measure(painting, lambda: peer, peer.ranking, peer.process)


def compare(options, browser, judgments):
    """Our figures, and Pearmut's if it is installed."""
    if judgments:
        path = rounds.built(options, rounds.USUAL, judgments)
    else:  # with a small plan, as a new round would have, and enough for each person to do
        path = rounds.built(options, rounds.Shape("small", evaluators=4, overlap=2), 1000, answered=False)
    theirs = _theirs(browser, path, options) if options.pearmut else {}
    return _ours(browser, path), theirs


def run(options):
    if not options.pearmut:
        print("\nPearmut is left out. To include it, give --pearmut or PEARMUT_PYTHON.")
    with chromium() as browser:
        for title, judgments in {"an empty round": 0, "100,000 judgments": 100_000}.items():
            ours, theirs = compare(options, browser, judgments)
            rows = [(work, own, theirs.get(work, nan), theirs.get(work, nan) / own) for work, own in ours.items()]
            table(f"Against Pearmut, with {title}", rows, ["Work", "Evalcore", "Pearmut", "Ratio"])
